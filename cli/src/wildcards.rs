//! The shells of Windows leave `runs/wide-*` for the program to expand.

use std::ffi::OsString;

/// The paths that `argument` matches, in order. One that matches none stays as it is, as it does in a Unix shell.
pub fn expand(argument: OsString) -> Vec<OsString> {
    // No file name on Windows has a star in it. Brackets may be part of one, and so are taken as they are.
    let pattern = argument.to_str().filter(|text| cfg!(windows) && text.contains('*'));
    let pattern = pattern.map(|text| Vec::from_iter(text.split('*').map(glob::Pattern::escape)).join("*"));
    let matches = pattern.and_then(|pattern| glob::glob(&pattern).ok()).into_iter().flatten().flatten();
    let paths = Vec::from_iter(matches.map(OsString::from));
    if paths.is_empty() { vec![argument] } else { paths }
}
