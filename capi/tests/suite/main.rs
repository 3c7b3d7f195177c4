//! The tests are one program, so that what they share is compiled once.
#![cfg(unix)]

mod from_c;
mod from_csharp;
