//! The tests are one program, so that what they share is compiled once.

mod common;
mod leaving;
mod limits;
mod players;
mod storage;
mod tables;
