//! The tests are one program, so that what they share is compiled once.

mod baselines;
mod close_moves;
mod common;
mod evaluator_file;
mod fast_paths;
mod literal_facts;
mod moves;
mod network;
mod opponent;
mod protocol;
mod reasons;
