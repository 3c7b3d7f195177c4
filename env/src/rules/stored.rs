//! Rules in files: written as a table of options, read from such a table or a preset's name.
//!
//! Checksums and the names of cached files are made from this text. So the options before `board` are always written,
//! and any other only where it differs from classic.

use super::options::ALWAYS_WRITTEN;
use crate::names;
use crate::{OptionValues, RuleOption, Rules};
use serde::de::{self, MapAccess, SeqAccess};
use serde::ser::SerializeMap;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use std::fmt;

const FORMAT_VERSION: i64 = 1;

impl Serialize for Rules {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let (always, if_changed) = RuleOption::ALL.split_at(ALWAYS_WRITTEN);
        let written = always.iter().chain(if_changed.iter().filter(|option| option.is_changed(*self)));
        let mut map = serializer.serialize_map(Some(written.clone().count()))?;
        for option in written {
            map.serialize_entry(option.name, &Setting(option, *self))?;
        }
        map.end()
    }
}

/// Its `name`, `title` and `meaning`, all its `values` as files write them, their `value_meanings`, and its `classic` value.
impl Serialize for RuleOption {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let (least, most) = self.range();
        let mut map = serializer.serialize_map(Some(6))?;
        map.serialize_entry("name", self.name)?;
        map.serialize_entry("title", self.title)?;
        map.serialize_entry("meaning", self.meaning)?;
        let settings = (least..=most).map(|number| Setting(self, self.put(Rules::CLASSIC, number)));
        map.serialize_entry("values", &Vec::from_iter(settings))?;
        let named = if let OptionValues::Named(named) = self.values { named } else { &[] };
        map.serialize_entry("value_meanings", &Vec::from_iter(named.iter().map(|(_, meaning)| meaning)))?;
        map.serialize_entry("classic", &Setting(self, Rules::CLASSIC))?;
        map.end()
    }
}

/// An option's setting in some rules.
struct Setting<'a>(&'a RuleOption, Rules);

impl Serialize for Setting<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Self(option, rules) = *self;
        let number = option.of(rules);
        match option.values {
            OptionValues::Switch => serializer.serialize_bool(number != 0),
            OptionValues::Count { .. } => serializer.serialize_u8(number),
            OptionValues::Named(names) => match names.get(usize::from(number)) {
                Some((name, _)) => serializer.serialize_str(name),
                None => rules.safe_list().serialize(serializer),
            },
        }
    }
}

impl<'de> Deserialize<'de> for Rules {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let rules = Self::deserialize_unchecked(deserializer)?;
        rules.check_options().map_err(de::Error::custom)?;
        Ok(rules)
    }
}

impl Rules {
    /// Reads options that may clash, for a form that tells its user which do. [`check`](Self::check) them before any game.
    pub fn deserialize_unchecked<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(RulesVisitor)
    }
}

struct RulesVisitor;

impl<'de> de::Visitor<'de> for RulesVisitor {
    type Value = Rules;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a preset's name, such as classic, or a table of rule options")
    }

    fn visit_str<E: de::Error>(self, name: &str) -> Result<Rules, E> {
        name.parse().map_err(E::custom)
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Rules, A::Error> {
        let mut preset = Rules::CLASSIC;
        let mut settings: Vec<(&RuleOption, Given)> = Vec::new();
        let mut seen = Vec::new();
        while let Some(typed) = map.next_key::<String>()? {
            let key = names::normalise(&typed);
            if seen.contains(&key) {
                return Err(de::Error::custom(format!("the rule option {key} is given twice")));
            }
            if key == "preset" {
                preset = RulesVisitor.visit_str(&map.next_value::<String>()?)?;
            } else {
                settings.extend(read_setting(&key, &mut map)?);
            }
            seen.push(key);
        }
        // What a list may hold depends on the length of an arm.
        let (lists, others): (Vec<_>, Vec<_>) = settings.into_iter().partition(|(option, _)| option.takes_a_list());
        let with_setting = |rules: Rules, (option, given): (&RuleOption, Given)| match given {
            Given::Number(number) => option.set(rules, number),
            Given::List(steps) => rules.with_safe_steps(&steps),
        };
        others.into_iter().chain(lists).try_fold(preset, with_setting).map_err(de::Error::custom)
    }
}

enum Given {
    Number(i64),
    List(Vec<i64>),
}

/// A setting as text, since people put numbers, booleans and lists in quotation marks too.
struct Typed(String);

impl<'de> Deserialize<'de> for Typed {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(Self(String::new()))
    }
}

impl<'de> de::Visitor<'de> for Typed {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a name, a whole number, a list of steps, true or false")
    }

    fn visit_bool<E>(self, is_on: bool) -> Result<Self, E> {
        Ok(Self(is_on.to_string()))
    }

    fn visit_i64<E>(self, number: i64) -> Result<Self, E> {
        Ok(Self(number.to_string()))
    }

    fn visit_u64<E>(self, number: u64) -> Result<Self, E> {
        Ok(Self(number.to_string()))
    }

    fn visit_f64<E: de::Error>(self, number: f64) -> Result<Self, E> {
        match number.fract() == 0.0 {
            true => self.visit_i64(number as i64),
            false => Err(E::invalid_type(de::Unexpected::Float(number), &self)),
        }
    }

    fn visit_str<E>(self, text: &str) -> Result<Self, E> {
        Ok(Self(text.to_owned()))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<Self, A::Error> {
        let mut items = Vec::new();
        while let Some(Self(item)) = list.next_element()? {
            items.push(item);
        }
        Ok(Self(format!("[{}]", items.join(", "))))
    }
}

/// The option `key`, and the setting that comes next in `map`.
fn read_setting<'de, A: MapAccess<'de>>(
    key: &str,
    map: &mut A,
) -> Result<Option<(&'static RuleOption, Given)>, A::Error> {
    use de::Error;
    if key == "format_version" {
        return match map.next_value::<i64>()? {
            FORMAT_VERSION => Ok(None),
            other => Err(Error::custom(format!(
                "these rules have format version {other} and this release reads {FORMAT_VERSION}; upgrade ludo"
            ))),
        };
    }
    let option = RuleOption::named(key).map_err(Error::custom)?;
    let Typed(text) = map.next_value()?;
    let wrong_type = |wanted: &str| Error::custom(format!("{key} is {wanted}, not {text}"));
    if option.takes_a_list() && text.trim_start().starts_with(|first: char| first == '[' || first.is_ascii_digit()) {
        let inside = text.trim().strip_prefix('[').and_then(|rest| rest.strip_suffix(']')).unwrap_or(&text);
        let steps = inside.split([',', ' ']).filter(|step| !step.is_empty()).map(str::parse).collect::<Result<_, _>>();
        return Ok(Some((option, Given::List(steps.map_err(|_| wrong_type("a name or a list of steps"))?))));
    }
    let number = match option.values {
        OptionValues::Switch => {
            names::normalise(&text).parse::<bool>().map_err(|_| wrong_type("true or false"))?.into()
        }
        OptionValues::Count { .. } => text.trim().parse().map_err(|_| wrong_type("a whole number"))?,
        OptionValues::Named(names) => {
            let numbered = Vec::from_iter(names.iter().map(|(name, _)| *name).zip(0..));
            names::lookup(&format!("{key} setting"), &text, &numbered).map_err(Error::custom)?
        }
    };
    Ok(Some((option, Given::Number(number))))
}

#[cfg(test)]
mod tests {
    use super::*;

    const STARS_AS_TEXT: &str = concat!(
        r#"{"pieces":4,"safe_squares":"stars","blocks":"passable","enter_on_one":false,"free_entry":false,"#,
        r#""third_six_lost":true,"capture_bonus":true,"home_bonus":false,"play_on":false}"#
    );

    #[test]
    fn a_setting_in_quotation_marks_is_read_and_a_wrong_one_is_named() {
        let read = |text: &str| serde_json::from_str::<Rules>(text).map_err(|error| error.to_string());
        let wanted = Rules::CLASSIC.with_pieces(2).unwrap().with_bounce(true);
        assert_eq!(read(r#"{"pieces": " 2", "bounce": "True"}"#), Ok(wanted));
        assert_eq!(read(r#"{"pieces": 2.0, "bounce": true}"#), Ok(wanted));
        assert!(read(r#"{"pieces": "two"}"#).unwrap_err().starts_with("pieces is a whole number, not two"));
        assert!(read(r#"{"pieces": 2.5}"#).unwrap_err().contains("expected a name, a whole number"));
        assert!(read(r#"{"bounce": 2}"#).unwrap_err().starts_with("bounce is true or false, not 2"));
    }

    #[test]
    fn a_label_starts_from_the_nearest_preset() {
        assert_eq!(Rules::MOBILE.with_pieces(3).unwrap().to_string(), "mobile + pieces=3");
        assert_eq!(Rules::GERMAN.with_must_enter(false).to_string(), "german + must_enter=false");
        assert_eq!(Rules::CLASSIC.with_teams(true).to_string(), "classic + teams");
        assert!(Rules::PRESETS.iter().all(|(name, preset)| preset.to_string() == *name));
    }

    #[test]
    fn an_option_after_the_ninth_is_written_only_where_it_is_on() {
        let written = |rules: Rules| serde_json::to_string(&rules).unwrap();
        assert_eq!(written(Rules::STARS), STARS_AS_TEXT);
        assert_eq!(written(Rules::STARS.with_bounce(true)), STARS_AS_TEXT.replace('}', r#","bounce":true}"#));
    }
}
