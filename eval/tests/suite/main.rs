//! The tests are one program, so that what they share is compiled once.

mod analysis;
mod common;
mod matches;
mod players;
mod rollouts;
mod rule_study;
mod solve;
mod statistics;
mod strength;
