//! Which games an evaluator knows.

use ludo_env::{Players, Rules, Vocabulary};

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
        /// They may have only these.
        settings: Vocabulary,
    },
}

impl Scope {
    /// Whether the evaluator can judge positions under `rules` at all, however badly. A network has inputs for the steps
    /// of one size of board.
    #[inline]
    pub fn can_play(&self, rules: Rules) -> bool {
        let size = |rules: Rules| (rules.arm_length(), rules.skipped());
        self.covers(rules) || self.breadth != Breadth::Solved && size(self.rules) == size(rules)
    }

    /// Whether the evaluator knows `rules`.
    #[inline]
    pub fn covers(&self, rules: Rules) -> bool {
        let own = self.rules.simplified(self.players);
        let wanted = rules.simplified(self.players);
        match self.breadth {
            Breadth::Solved | Breadth::OneGame => own == wanted,
            Breadth::WithEndings => own.ending(rules.pieces()) == Some(wanted),
            Breadth::WholeBoard { settings } => {
                let is_its_board = own.board_alone() == wanted.board_alone();
                own == wanted || is_its_board && settings.with(Vocabulary::BOARDS).covers(wanted)
            }
        }
    }
}
