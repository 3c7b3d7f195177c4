//! The tests are one program, so that what they share is compiled once.
#![cfg(feature = "train")]

mod commands;
mod common;
mod damage;
mod experiments;
mod lost_work;
mod questions;
mod rules;
mod signals;
mod train;
mod writers;
mod wrong_numbers;
