//! The tests are one program, so that what they share is compiled once.

mod compatibility;
mod data_sets;
mod distilling;
mod timed;
mod training;
