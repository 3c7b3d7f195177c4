//! Display names.

use crate::refusal::Refusal;
use unicode_normalization::UnicodeNormalization;

const MAX_CHARACTERS: usize = 24;

/// `typed` as it is shown: composed, and with single spaces.
pub fn tidy(typed: &str) -> Result<String, Refusal> {
    let name: String = Vec::from_iter(typed.split_whitespace()).join(" ").nfc().collect();
    if folded(&name).trim().is_empty() || name.chars().count() > MAX_CHARACTERS {
        return Err(Refusal::BadName(format!("a name has 1 to {MAX_CHARACTERS} characters")));
    }
    if name.contains(|letter: char| letter.is_control() || turns_text_round(letter)) {
        return Err(Refusal::BadName("a name cannot hold control characters".to_owned()));
    }
    Ok(name)
}

/// What two names share if they differ only in case, in width or in what cannot be seen.
pub fn folded(name: &str) -> String {
    name.nfkc().filter(|&letter| !is_invisible(letter)).flat_map(char::to_lowercase).collect()
}

fn turns_text_round(letter: char) -> bool {
    matches!(letter, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// Emoji and some scripts need joiners and selectors, so these are allowed.
fn is_invisible(letter: char) -> bool {
    matches!(letter, '\u{ad}' | '\u{200b}'..='\u{200f}' | '\u{2060}'..='\u{2064}' | '\u{fe00}'..='\u{fe0f}' | '\u{feff}')
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_that_look_alike_are_one_name() {
        for twin in ["  ZOË ", "Zoe\u{308}", "Ｚｏë", "Zo\u{200b}ë"] {
            assert_eq!(folded(&tidy(twin).unwrap()), "zoë");
        }
        assert_eq!(tidy("<b>a \t b</b>").unwrap(), "<b>a b</b>");
        for bad in ["", " \u{200b} ", "a\u{1b}[2J", "a\u{202e}b", &"a".repeat(25)] {
            assert!(tidy(bad).is_err(), "{bad:?}");
        }
    }
}
