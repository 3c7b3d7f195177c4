//! Rules as types, for hot code. The compiler drops every question about an option whose setting it knows.

use super::Rules;

/// Rules of which all, some or nothing is known when the program is compiled.
pub trait KnownRules: Copy {
    /// The rules.
    fn get(self) -> Rules;
}

impl KnownRules for Rules {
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

/// `$body`, with `$known` as the narrowest type that holds `$rules`. Each type costs a copy of the code, so that is done
/// only if the constant `$pays`, and never in WebAssembly. The other presets take the general copy.
macro_rules! specialised {
    ($rules:expr, if $pays:expr, $known:ident => $body:expr) => {
        specialised!($rules, $pays, $known, $body, presets 0 1 2 3 4 5 6)
    };
    ($rules:expr, $pays:expr, $known:ident, $body:expr, presets $($index:literal)*) => {'found: {
        use $crate::rules::known::{KnownRules, Preset, Standard};
        let $known: $crate::Rules = $rules;
        if const { $pays && !cfg!(target_family = "wasm") } {
            $(if $known == Preset::<$index>.get() {
                let $known = Preset::<$index>;
                break 'found ($body);
            })*
            if $known.is_standard() {
                let $known = Standard($known);
                break 'found ($body);
            }
        }
        $body
    }};
}
pub(crate) use specialised;
