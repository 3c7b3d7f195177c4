//! Rules as types, for hot code. The compiler drops every question about an option whose setting it knows.

use super::Rules;
use crate::board::{FEWEST_ARMS, MAX_SEATS};

/// Rules of which all, some or nothing is known when the program is compiled.
pub trait KnownRules: Copy {
    /// Whether the kind and the size of the board are among what is known.
    const KNOWS_THE_BOARD: bool = true;

    /// The rules.
    fn get(self) -> Rules;
}

impl KnownRules for Rules {
    const KNOWS_THE_BOARD: bool = false;

    #[inline(always)]
    fn get(self) -> Rules {
        self
    }
}

/// Rules that are known to be [standard](Rules::is_standard).
#[derive(Clone, Copy)]
pub(crate) struct Standard(pub Rules);

impl KnownRules for Standard {
    #[inline(always)]
    fn get(self) -> Rules {
        self.0.standard_part()
    }
}

/// One of [`Rules::PRESETS`].
#[derive(Clone, Copy)]
pub(crate) struct Preset<const INDEX: usize>;

impl<const INDEX: usize> KnownRules for Preset<INDEX> {
    #[inline(always)]
    fn get(self) -> Rules {
        const { Rules::PRESETS[INDEX].1 }
    }
}

/// Whether the preset at `index` gets code of its own on a board of so many `corners`.
pub(crate) const fn has_own_code(index: usize, corners: usize) -> bool {
    let preset = Rules::PRESETS[index].1;
    corners <= FEWEST_ARMS || corners == MAX_SEATS && preset.0 == Rules::MOBILE.0
}

/// `$body`, with `$known` as the narrowest type that holds `$rules`. Each type costs a copy of the code, so that is done
/// only if the constant `$pays`, for the usual games with so many `$corners`, and never in WebAssembly.
macro_rules! specialised {
    ($rules:expr, $corners:expr, if $pays:expr, $known:ident => $body:expr) => {
        specialised!($rules, $corners, $pays, $known, $body, presets 0 1 2 3 4 5 6 7 8)
    };
    ($rules:expr, $corners:expr, $pays:expr, $known:ident, $body:expr, presets $($index:literal)*) => {'found: {
        use $crate::rules::known::{KnownRules, Preset, Standard, has_own_code};
        let $known: $crate::Rules = $rules;
        if const { $pays && !cfg!(target_family = "wasm") } {
            // The tests of constants stand alone, so that no copy is compiled where they fail.
            $(if const { has_own_code($index, $corners) } {
                if $known == Preset::<$index>.get() {
                    let $known = Preset::<$index>;
                    break 'found ($body);
                }
            })*
            if const { $corners <= $crate::board::FEWEST_ARMS } {
                if $known.is_standard() {
                    let $known = Standard($known);
                    break 'found ($body);
                }
            }
        }
        $body
    }};
}
pub(crate) use specialised;

/// `$body`, with the constant `$name` as a layout's number of `$corners`.
#[macro_export]
#[doc(hidden)]
macro_rules! with_corners {
    ($corners:expr, $name:ident => $body:expr) => {
        $crate::with_corners!($corners, $name, $body, each 2 4 5)
    };
    ($corners:expr, $name:ident, $body:expr, each $($count:literal)*) => {
        match $corners {
            $($count => {
                const $name: usize = $count;
                $body
            })*
            _ => {
                const $name: usize = $crate::board::MAX_SEATS;
                $body
            }
        }
    };
}
