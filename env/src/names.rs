//! Looking up names as people type them.

/// A name that is none of those on offer. Its message suggests the nearest.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct UnknownName(String);

impl UnknownName {
    /// `typed` is no `kind` (such as "agent") among `known`.
    pub fn new(kind: &str, typed: &str, known: &[&str]) -> Self {
        let shown: String = typed.chars().take(60).collect();
        let wanted = normalise(&shown);
        let nearest = known
            .iter()
            .map(|name| (strsim::damerau_levenshtein(&wanted, name), name))
            .filter(|(edits, name)| *edits <= 1 + name.len() / 4 || wanted.len() > 2 && name.starts_with(&wanted))
            .min_by_key(|(edits, _)| *edits);
        let hint = match nearest {
            Some((_, name)) => format!("did you mean \"{name}\"? The"),
            None => "the".to_owned(),
        };
        Self(format!("unknown {kind} {shown:?}; {hint} choices are {}", known.join(", ")))
    }
}

/// `name` in lower case, trimmed, with hyphens as underscores.
pub fn normalise(name: &str) -> String {
    name.trim().to_ascii_lowercase().replace('-', "_")
}

/// The entry of `table` that `typed` names, in any letter case.
pub fn lookup<T: Copy>(kind: &str, typed: &str, table: &[(&str, T)]) -> Result<T, UnknownName> {
    let wanted = normalise(typed);
    table.iter().find(|(name, _)| *name == wanted).map(|(_, value)| *value).ok_or_else(|| {
        let known: Vec<&str> = table.iter().map(|(name, _)| *name).collect();
        UnknownName::new(kind, typed, &known)
    })
}

/// Declares an enum whose values have names in files. `$kind` is what a message calls such a name.
#[macro_export]
#[doc(hidden)]
macro_rules! named_enum {
    (
        $(#[$attribute:meta])*
        $visibility:vis enum $enum:ident: $kind:literal { $($(#[doc = $meaning:literal])? $value:ident = $name:literal,)* }
    ) => {
        $(#[$attribute])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        $visibility enum $enum { $($(#[doc = $meaning])? $value,)* }

        #[allow(dead_code, reason = "not every enum needs each")]
        impl $enum {
            /// Each value beside its name.
            pub const NAMES: &[(&str, Self)] = &[$(($name, Self::$value)),*];
            /// Each name beside its meaning.
            pub const MEANINGS: &[(&str, &str)] = &[$(($name, concat!($($meaning)?).trim_ascii())),*];

            /// Its name.
            pub const fn name(self) -> &'static str {
                Self::NAMES[self as usize].0
            }
        }

        impl std::str::FromStr for $enum {
            type Err = $crate::names::UnknownName;

            fn from_str(name: &str) -> std::result::Result<Self, Self::Err> {
                $crate::names::lookup($kind, name, Self::NAMES)
            }
        }
    };
}
