//! The tests are one program, so that what they share is compiled once.

mod common;
mod die;
mod literal;
mod options;
mod positions;
mod render;
mod rules;
mod vector;
