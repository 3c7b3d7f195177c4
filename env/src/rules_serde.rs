//! Rules in files: written as a table of options, read from such a table or a preset's name.
//!
//! Checksums and the names of cached files are made from this text. So the first release's options are always written,
//! and any other only where it differs from classic.

use crate::names::{self, UnknownName};
use crate::rules::Switch;
use crate::{Blocks, Rules, SafeSquares};
use serde::de::{self, MapAccess};
use serde::ser::SerializeMap;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use std::fmt;

const FORMAT_VERSION: i64 = 1;
/// How many of the switches the first release had.
const ALWAYS_WRITTEN: usize = 6;

impl Serialize for Rules {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        write(*self, Self::SWITCHES, serializer)
    }
}

fn write<S: Serializer>(rules: Rules, switches: &[Switch], serializer: S) -> Result<S::Ok, S::Error> {
    let written = switches.iter().enumerate().filter(|(index, (_, is_on, _))| *index < ALWAYS_WRITTEN || is_on(rules));
    let mut map = serializer.serialize_map(Some(3 + written.clone().count()))?;
    map.serialize_entry("pieces", &rules.pieces())?;
    map.serialize_entry("safe_squares", SafeSquares::NAMES[rules.safe_squares() as usize].0)?;
    map.serialize_entry("blocks", Blocks::NAMES[rules.blocks() as usize].0)?;
    for (_, (name, is_on, _)) in written {
        map.serialize_entry(name, &is_on(rules))?;
    }
    map.end()
}

impl<'de> Deserialize<'de> for Rules {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(RulesVisitor)
    }
}

struct RulesVisitor;

impl<'de> de::Visitor<'de> for RulesVisitor {
    type Value = Rules;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a preset's name (classic, stars, casual) or a table of rule options")
    }

    fn visit_str<E: de::Error>(self, name: &str) -> Result<Rules, E> {
        name.parse().map_err(E::custom)
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Rules, A::Error> {
        let mut rules = Rules::CLASSIC;
        let mut seen = Vec::new();
        while let Some(typed) = map.next_key::<String>()? {
            let key = names::normalise(&typed);
            if seen.contains(&key) {
                return Err(de::Error::custom(format!("the rule option {key} is given twice")));
            }
            rules = with_option(rules, &key, &mut map)?;
            seen.push(key);
        }
        Ok(rules)
    }
}

fn with_option<'de, A: MapAccess<'de>>(rules: Rules, key: &str, map: &mut A) -> Result<Rules, A::Error> {
    use de::Error;
    Ok(match key {
        "format_version" => match map.next_value::<i64>()? {
            FORMAT_VERSION => rules,
            other => {
                return Err(Error::custom(format!(
                    "these rules have format version {other} and this release reads {FORMAT_VERSION}; upgrade ludo"
                )));
            }
        },
        "pieces" => rules.with_pieces(map.next_value()?).map_err(Error::custom)?,
        "safe_squares" => rules.with_safe_squares(next_named(map, "safe_squares setting", &SafeSquares::NAMES)?),
        "blocks" => rules.with_blocks(next_named(map, "blocks setting", &Blocks::NAMES)?),
        _ => match Rules::SWITCHES.iter().find(|(name, ..)| *name == key) {
            Some((_, _, with)) => with(rules, map.next_value()?),
            None => {
                let known = Vec::from_iter(Rules::option_names());
                return Err(Error::custom(UnknownName::new("rule option", key, &known)));
            }
        },
    })
}

fn next_named<'de, A: MapAccess<'de>, T: Copy>(map: &mut A, kind: &str, table: &[(&str, T)]) -> Result<T, A::Error> {
    names::lookup(kind, &map.next_value::<String>()?, table).map_err(de::Error::custom)
}

#[cfg(test)]
mod tests {
    use super::*;

    const RELEASED_STARS: &str = concat!(
        r#"{"pieces":4,"safe_squares":"stars","blocks":"passable","enter_on_one":false,"free_entry":false,"#,
        r#""third_six_lost":true,"capture_bonus":true,"home_bonus":false,"play_on":false}"#
    );

    #[test]
    fn a_new_option_is_written_only_where_it_is_on() {
        let written_with = |is_on: fn(Rules) -> bool| {
            let switches = [Rules::SWITCHES, &[("new", is_on, |rules, _| rules)]].concat();
            write(Rules::STARS, &switches, serde_json::value::Serializer).unwrap().to_string()
        };
        assert_eq!(written_with(|_| false), RELEASED_STARS);
        assert_eq!(written_with(|_| true), RELEASED_STARS.replace('}', r#","new":true}"#));
    }
}
