//! Splitting a command into words.

/// The words of `command`, as this system's shell would split them. `None` if a quotation is left open.
pub(super) fn split(command: &str) -> Option<Vec<String>> {
    if cfg!(windows) { split_as_windows(command) } else { shlex::split(command) }
}

/// Only double quotes group words, and a backslash is part of a path.
fn split_as_windows(command: &str) -> Option<Vec<String>> {
    let mut words = Vec::new();
    let mut word: Option<String> = None;
    let mut is_quoted = false;
    for letter in command.chars() {
        match letter {
            '"' => {
                is_quoted = !is_quoted;
                word.get_or_insert_default();
            }
            _ if letter.is_whitespace() && !is_quoted => words.extend(word.take()),
            _ => word.get_or_insert_default().push(letter),
        }
    }
    words.extend(word);
    (!is_quoted).then_some(words)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn windows_keeps_backslashes_and_apostrophes() {
        let words = split_as_windows(r#" py  "C:\My Bots\it's.py" \\host\x "" "#).unwrap();
        assert_eq!(words, ["py", r"C:\My Bots\it's.py", r"\\host\x", ""]);
        assert_eq!(split_as_windows(r#"py "bot"#), None);
    }
}
