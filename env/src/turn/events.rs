//! What happens in a move or a pass, for telling it.

use super::{IllegalMove, Turn, defined};
use crate::Roll;
use crate::board::YARD;

/// One thing that happens to the piece that moves, or to the game.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the names say it")]
pub enum Event {
    Enters,
    /// Its column is closed, so it goes past it.
    GoesRound,
    /// It goes past home, and comes back to this step.
    BouncesTo(i8),
    /// From a star.
    JumpsTo(i8),
    Captures {
        seat: usize,
        piece: usize,
    },
    /// That was its side's first capture, which lets it turn into its column.
    OpensColumn,
    /// Off a protected enemy, to its own yard.
    Rebounds,
    ReachesGoal,
    /// Enough pieces are home, so the side's others follow.
    TakesRestHome,
    /// The side has finished before its partner, whose pieces it moves from now on.
    JoinsPartner,
    /// The mover has finished, and in a team game its partner too.
    Finishes,
    /// A third six sends this piece of the mover's to its yard.
    SendsBack {
        piece: usize,
    },
    /// The mover has this to play next.
    EarnsBonus(Roll),
    RollsAgainForSix,
    RollsAgainForCapture,
    RollsAgainForHome,
    /// The mover has no piece out, and a try left.
    TriesAgain,
}

impl Turn<'_> {
    /// The steps on which `piece` sets foot when it plays `roll`, up to where it lands, and so before any jump or rebound.
    pub fn walk(&self, piece: usize, roll: Roll) -> Result<Vec<i8>, IllegalMove> {
        let from = self.play(piece, roll)?.from;
        let squares = self.position.squares();
        let effects = defined::play(&mut self.position.clone(), Some(piece), roll);
        let landing = effects.landing.0 as i8;
        Ok(if from == YARD {
            vec![landing]
        } else if effects.bounces {
            (from + 1..squares.home).chain((landing..=squares.home).rev()).collect()
        } else if landing < from {
            let on_from_behind = (squares.first_step..=landing).filter(|&step| step != YARD);
            (from + 1..=squares.last_track_step).chain(on_from_behind).collect()
        } else {
            (from + 1..=landing).filter(|&step| step != YARD).collect()
        })
    }

    /// What happens, in order, when `piece` plays `roll`, or without a piece, when the roll passes.
    pub fn events(&self, piece: Option<usize>, roll: Roll) -> Result<Vec<Event>, IllegalMove> {
        let played = piece.map(|piece| self.play(piece, roll)).transpose()?;
        if played.is_none() {
            self.pass(roll)?;
        }
        let mut after = *self.position;
        let effects = defined::play(&mut after, piece, roll);
        let mut events = Vec::new();
        let mut tell = |happens: bool, event: Event| events.extend(happens.then_some(event));
        if let Some(played) = played {
            let goal = self.position.squares().goal;
            let landing = effects.landing.0 as i8;
            tell(played.from == YARD, Event::Enters);
            tell(landing < played.from && !effects.bounces, Event::GoesRound);
            tell(effects.bounces, Event::BouncesTo(landing));
            tell(effects.jump.0 > 0, Event::JumpsTo(landing + effects.jump.0 as i8));
            played.captures().for_each(|(seat, piece)| tell(true, Event::Captures { seat, piece }));
            tell(effects.opens_column, Event::OpensColumn);
            tell(effects.rebounds, Event::Rebounds);
            tell(played.from < goal && played.to >= goal, Event::ReachesGoal);
            let others_are_out = self.position.pieces(played.seat).iter().filter(|&&step| step < goal).count() > 1;
            tell(effects.takes_rest_home && others_are_out, Event::TakesRestHome);
            tell(after.has_finished(played.seat) && !effects.has_won, Event::JoinsPartner);
        }
        tell(effects.sent_back.0 > 0, Event::SendsBack { piece: effects.sent_back.0.saturating_sub(1).into() });
        if effects.has_won {
            tell(true, Event::Finishes);
        } else if let Some(bonus) = after.bonus() {
            tell(true, Event::EarnsBonus(bonus));
        } else {
            tell(effects.again_for_six, Event::RollsAgainForSix);
            tell(effects.again_for_capture, Event::RollsAgainForCapture);
            tell(effects.again_for_home, Event::RollsAgainForHome);
            tell(effects.again_to_enter, Event::TriesAgain);
        }
        Ok(events)
    }
}
