//! Display names.

use crate::player::TAG_BYTES;
use crate::refusal::Refusal;
use icu_casemap::CaseMapper;
use icu_properties::CodePointSetData;
use icu_properties::props::{BidiControl, DefaultIgnorableCodePoint, GraphemeExtend};
use unicode_normalization::UnicodeNormalization;
use unicode_security::skeleton;

const MAX_CHARACTERS: usize = 24;
/// It is drawn as a space, though Unicode calls it a symbol.
const BLANK_BRAILLE: char = '\u{2800}';

/// `typed` as it is shown: composed, and with single spaces.
pub fn tidy(typed: &str) -> Result<String, Refusal> {
    let name: String = single_spaced(typed).nfc().collect();
    let is_mark = |letter| CodePointSetData::new::<GraphemeExtend>().contains(letter);
    if visible(&name).chars().all(is_mark) || name.chars().count() > MAX_CHARACTERS {
        return Err(Refusal::BadName(format!("a name has 1 to {MAX_CHARACTERS} characters that can be seen")));
    }
    let turns_text_round = |letter| CodePointSetData::new::<BidiControl>().contains(letter);
    if name.contains(|letter: char| letter.is_control() || turns_text_round(letter)) {
        return Err(Refusal::BadName("a name cannot hold control characters".to_owned()));
    }
    let is_tag = |text: &str| text.chars().take_while(char::is_ascii_hexdigit).count() >= 2 * TAG_BYTES;
    if visible(&name).split('#').skip(1).any(is_tag) {
        return Err(Refusal::BadName("a name cannot hold a tag; the server adds yours".to_owned()));
    }
    Ok(name)
}

/// What two names share if they differ only in case, in width or in what cannot be seen.
pub fn folded(name: &str) -> String {
    CaseMapper::new().fold_string(&visible(name)).into_owned()
}

/// Whether a reader could take one name for the other, by the confusable characters of Unicode's UTS 39.
pub fn look_alike(one: &str, other: &str) -> bool {
    // A capital may look like another script's where its small letter does not, and the other way round.
    skeleton(&folded(one)).eq(skeleton(&folded(other))) || skeleton(&visible(one)).eq(skeleton(&visible(other)))
}

/// Emoji and some scripts need joiners and selectors, so a name may have them. They just tell no two names apart.
fn visible(name: &str) -> String {
    let ignorable = CodePointSetData::new::<DefaultIgnorableCodePoint>();
    single_spaced(&String::from_iter(name.nfkc().filter(|&letter| !ignorable.contains(letter))))
}

fn single_spaced(text: &str) -> String {
    let words = text.split(|letter: char| letter.is_whitespace() || letter == BLANK_BRAILLE);
    Vec::from_iter(words.filter(|word| !word.is_empty())).join(" ")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_that_look_alike_are_one_name() {
        for twin in ["  ZOË ", "Zoe\u{308}", "Ｚｏë", "Zo\u{200b}ë"] {
            assert_eq!(folded(&tidy(twin).unwrap()), "zoë");
        }
        let unseen = ["\u{200b}", " \u{200b}", "\u{3164}", "\u{115f}", "\u{2800}", "\u{e0041}", "\u{34f}"];
        for twin in
            unseen.map(|unseen| format!("Ann{unseen}")).into_iter().chain(["\u{410}nn", "\u{391}nn"].map(Into::into))
        {
            assert!(look_alike("Ann", &tidy(&twin).unwrap()), "{twin:?}");
        }
        assert!(look_alike("Strauß", "STRAUSS") && look_alike("Al", "AI"));
        assert!(!look_alike("Ann", "Anna") && !look_alike("Zoë", "Zoe") && !look_alike("李明", "李朋"));
        for own in ["Player #1", "❤\u{fe0f}", "👩\u{200d}🚀", "علی\u{200c}رضا"] {
            assert_eq!(tidy(own).unwrap(), own);
        }
        assert_eq!(tidy("<b>a \t b</b>").unwrap(), "<b>a b</b>");
        for bad in [
            "",
            " \u{200b} ",
            "\u{3164}",
            "\u{2800}",
            "\u{301}",
            "Bo #cabcd825",
            "a\u{1b}[2J",
            "a\u{202e}b",
            &"a".repeat(25),
        ] {
            assert!(tidy(bad).is_err(), "{bad:?}");
        }
    }
}
