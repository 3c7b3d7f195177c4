//! Rules in files: written as a table of every option, read from such a table or a preset's name.

use crate::names::{self, UnknownName};
use crate::{Blocks, Rules, SafeSquares};
use serde::de::{self, MapAccess};
use serde::ser::SerializeMap;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use std::fmt;

const FORMAT_VERSION: i64 = 1;

impl Serialize for Rules {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut map = serializer.serialize_map(Some(3 + Self::SWITCHES.len()))?;
        map.serialize_entry("pieces", &self.pieces())?;
        map.serialize_entry("safe_squares", SafeSquares::NAMES[self.safe_squares() as usize].0)?;
        map.serialize_entry("blocks", Blocks::NAMES[self.blocks() as usize].0)?;
        for (name, is_on, _) in Self::SWITCHES {
            map.serialize_entry(name, &is_on(*self))?;
        }
        map.end()
    }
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
                let mut known = vec!["pieces", "safe_squares", "blocks"];
                known.extend(Rules::SWITCHES.iter().map(|(name, ..)| name));
                return Err(Error::custom(UnknownName::new("rule option", key, &known)));
            }
        },
    })
}

fn next_named<'de, A: MapAccess<'de>, T: Copy>(map: &mut A, kind: &str, table: &[(&str, T)]) -> Result<T, A::Error> {
    names::lookup(kind, &map.next_value::<String>()?, table).map_err(de::Error::custom)
}
