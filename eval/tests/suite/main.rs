//! The tests are one program, so that what they share is compiled once.

mod analysis;
mod matches;
mod solve;
mod statistics;
mod strength;
