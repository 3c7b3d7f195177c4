//! Who sat in a seat. A person or a bot is a key, and its name is only a label.

use crate::secrets;
use serde::{Deserialize, Serialize};
use std::fmt;

/// Long enough that nobody can get another's tag by trying keys on the server.
pub const TAG_BYTES: usize = 4;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum PlayerKind {
    Person,
    Bot,
    Agent,
}

/// As the database has it. Clients get a [`Shown`].
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Player {
    pub kind: PlayerKind,
    pub name: String,
    /// An agent's. Results of different versions are kept apart.
    pub version: Option<String>,
    /// Agents have none, and neither have the players of a version 1 database's finished games.
    pub key_hash: Option<String>,
}

/// What a reader may know of a player.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct Shown {
    pub kind: PlayerKind,
    pub name: Option<String>,
    pub version: Option<String>,
    pub tag: Option<String>,
}

impl Player {
    /// With the name and without a tag.
    pub fn named(&self) -> Shown {
        Shown { name: Some(self.name.clone()), version: self.version.clone(), ..Shown::any(self.kind) }
    }

    /// An agent's name is nobody's secret, so it stays.
    pub fn unnamed(&self) -> Shown {
        if self.kind == PlayerKind::Agent { self.named() } else { Shown::any(self.kind) }
    }
}

impl Shown {
    pub fn any(kind: PlayerKind) -> Self {
        Self { kind, name: None, version: None, tag: None }
    }
}

/// As records name it. The prefix keeps a person called "expert" from passing for that agent.
impl fmt::Display for Shown {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let kind = match self.kind {
            PlayerKind::Person => Some("person"),
            PlayerKind::Bot => Some("bot"),
            PlayerKind::Agent => None,
        };
        let parts = Vec::from_iter(kind.into_iter().chain(self.name.as_deref()));
        f.write_str(&parts.join(":"))?;
        self.tag.iter().try_for_each(|tag| write!(f, " #{tag}"))
    }
}

/// Gives each key a short public mark. It takes a secret of the server's, so a tag is no help in guessing a key.
#[derive(Clone)]
pub struct Tags {
    pub secret: String,
}

impl Tags {
    pub fn of(&self, key_hash: &str) -> String {
        hex::encode(&secrets::keyed_hash(&self.secret, key_hash)[..TAG_BYTES])
    }

    pub fn tagged(&self, player: &Player) -> Shown {
        Shown { tag: player.key_hash.as_deref().map(|key_hash| self.of(key_hash)), ..player.named() }
    }
}
