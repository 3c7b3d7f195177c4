//! A position as a user gives it: as JSON, or as a file of that.

use crate::{Error, Library, Result, files};
use ludo_agents::GameChoice;
use ludo_env::{Players, Position, Rules, Setup, SetupError, StrictJson};
use serde_json::{Map, Value};
use std::path::Path;

const THE_FORMAT: &str = r#"a position is JSON such as {"pieces": [[-1, 0, 17, 56], [-1, -1, 3, 3]], "turn": 0}"#;

/// A position that has been read, and is not yet checked against any rules.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct GivenPosition {
    /// The pieces, the turn and the state.
    pub setup: Setup,
    /// The rules that stood beside them.
    pub rules: Option<Rules>,
    /// Likewise the roll.
    pub roll: Option<i64>,
}

impl GivenPosition {
    /// Reads `given`, which is JSON or names a file of it. The JSON is a position, with `rules` and `roll` among its keys if
    /// wanted. It may also hold these beside a `position`, as the output of `replay` and `position` does.
    pub fn read(given: &str) -> Result<Self> {
        let path = Path::new(given);
        if given.trim_start().starts_with(['{', '[']) && !path.exists() {
            return Self::parse(given).map_err(|cause| Error::WrongCall(format!("cannot use the position: {cause}")));
        } else if !path.exists() {
            return Err(Error::WrongCall(format!("there is no file {given}; {THE_FORMAT}, or a file of that")));
        }
        Self::parse(&files::read_text(path, files::MAX_SETTINGS_BYTES)?).map_err(|cause| Error::bad_file(path, cause))
    }

    fn parse(text: &str) -> std::result::Result<Self, String> {
        let StrictJson(value) = serde_json::from_str(text).map_err(|cause| format!("{cause}; {THE_FORMAT}"))?;
        let Value::Object(mut keys) = value else { return Err(THE_FORMAT.to_owned()) };
        if keys.contains_key("rolls") && keys.contains_key("moves") {
            return Err("it is a game's record; take a moment of it with: ludo replay FILE --roll N --json".to_owned());
        }
        let rules = take(&mut keys, "rules")?;
        let roll = take(&mut keys, "roll")?;
        let setup = keys.remove("position").unwrap_or_else(|| keys.into());
        let setup = serde_json::from_value(setup).map_err(|cause| format!("{cause}; {THE_FORMAT}"))?;
        Ok(Self { setup, rules, roll })
    }

    /// The position, in the game that it comes to beside what was `asked` and the agents called `names`.
    pub fn settle(
        &self,
        (rules, players): (Option<Rules>, Option<Players>),
        names: impl IntoIterator<Item = impl AsRef<str>>,
        library: &Library,
    ) -> Result<Position> {
        let wrong = |cause: &dyn std::fmt::Display| Error::WrongCall(format!("cannot use the position: {cause}"));
        let seats = Players::try_from(self.setup.pieces.len() as i64).map_err(|cause| wrong(&cause))?;
        if let Some(asked) = players.filter(|&asked| asked != seats) {
            return Err(wrong(&format_args!("it has {seats} seats, not {asked}; leave out the players")));
        }
        let asked = GameChoice::asked(rules, Some(seats));
        let choice = self.rules.into_iter().fold(asked, |choice, own| choice.holding("the position", own, seats));
        let (rules, _) = library.game(choice, names)?;
        self.setup.validate(rules).map_err(|cause| match cause {
            SetupError::PieceCount { found, .. } => {
                wrong(&format_args!(r#"{cause}; add "rules": {{"pieces": {found}}}, or name a rules file"#))
            }
            _ => wrong(&format_args!("{cause} (the rules are \"{rules}\")")),
        })
    }
}

fn take<T: serde::de::DeserializeOwned>(
    keys: &mut Map<String, Value>,
    key: &str,
) -> std::result::Result<Option<T>, String> {
    serde_json::from_value(keys.remove(key).unwrap_or_default()).map_err(|cause| format!("its {key}: {cause}"))
}
