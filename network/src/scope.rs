//! Which games an evaluator knows.

use ludo_env::{Players, Rules};

/// The games that an evaluator was made for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Scope {
    /// Its own rules, which it plays where nothing else is said.
    pub rules: Rules,
    /// The only player count that it plays.
    pub players: Players,
    /// What else it knows.
    pub breadth: Breadth,
}

/// How far beyond its own rules an evaluator reaches.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Breadth {
    /// It is a table of that game, and cannot play another even if it is asked to.
    Solved,
    /// It knows only that game.
    OneGame,
    /// It also knows the [endings](Rules::ending) of that game, with fewer pieces.
    WithEndings,
    /// It knows all rules on that board.
    WholeBoard {
        /// They may have only [so many options](Rules::with_first_options).
        options: usize,
    },
}

impl Scope {
    /// Whether the evaluator knows `rules`.
    #[inline]
    pub fn covers(&self, rules: Rules) -> bool {
        let own = self.rules.simplified(self.players);
        let wanted = rules.simplified(self.players);
        match self.breadth {
            Breadth::Solved | Breadth::OneGame => own == wanted,
            Breadth::WithEndings => own.ending(rules.pieces()) == Some(wanted),
            Breadth::WholeBoard { options } => {
                own == wanted || own.board() == wanted.board() && wanted == wanted.with_first_options(options)
            }
        }
    }
}
