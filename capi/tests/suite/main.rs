//! The tests are one program, so that what they share is compiled once.

mod from_c;
#[cfg(unix)]
mod from_csharp;
