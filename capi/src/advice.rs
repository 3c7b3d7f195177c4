//! What an agent makes of a game: a move, win chances, reasons and a review.

use crate::status::{guarded, present};
use crate::{LUDO_MOST_REASONS, LudoAgent, LudoChances, LudoGame, LudoReason, LudoSearch, LudoStatus};
use ludo_agents::{Explanation, Tag};
use ludo_env::Seed;
use std::mem::MaybeUninit;

/// It sends an enemy to its yard.
pub const LUDO_TAG_CAPTURES: u32 = 1;
/// The piece could be hit, and is now less likely to be.
pub const LUDO_TAG_ESCAPES: u32 = 2;
/// It leaves the yard.
pub const LUDO_TAG_ENTERS: u32 = 4;
/// It goes from a square where it could be captured to a safe one, or off the track.
pub const LUDO_TAG_REACHES_SAFETY: u32 = 8;
/// It joins a lone piece.
pub const LUDO_TAG_MAKES_BLOCK: u32 = 16;
/// It leaves a lone piece of what was a block.
pub const LUDO_TAG_BREAKS_BLOCK: u32 = 32;
/// More faces hit the piece than before.
pub const LUDO_TAG_WALKS_INTO_DANGER: u32 = 64;
/// It gets home, or into the German board's goal.
pub const LUDO_TAG_REACHES_HOME: u32 = 128;
/// It lands on a protected enemy, and goes back to its yard.
pub const LUDO_TAG_REBOUNDS: u32 = 256;
/// With it the side finishes.
pub const LUDO_TAG_FINISHES: u32 = 512;

/// The mistakes that a review lists for each side.
pub const LUDO_WORST_KEPT: usize = 8;

/// One legal move, judged. Chances run from 0 to 1.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct LudoExplanation {
    /// The piece that moves.
    pub piece: i32,
    /// Its step before.
    pub from: i32,
    /// Its step after.
    pub to: i32,
    /// The sum of the LUDO_TAG values that hold.
    pub tags: u32,
    /// The mover's chance to win after it.
    pub win: f32,
    /// How far that is below the best move's.
    pub lost: f32,
    /// The chance that the piece is hit if it stays, and every enemy tries in its next turn.
    pub danger_before: f32,
    /// The same after the move.
    pub danger_after: f32,
    /// The piece of the best move, or for the best move that of the runner-up; -1 if all moves are worth the same.
    pub compared_with: i32,
    /// How many of `reasons` are in use.
    pub reason_count: i32,
    /// What makes the better of those two moves better, the weightiest first.
    pub reasons: [LudoReason; LUDO_MOST_REASONS],
}

impl From<Explanation> for LudoExplanation {
    fn from(explained: Explanation) -> Self {
        Self {
            piece: explained.piece as i32,
            from: explained.from.into(),
            to: explained.to.into(),
            tags: explained.tags.into_iter().map(bit_of).sum(),
            win: explained.win,
            lost: explained.lost,
            danger_before: explained.danger_before,
            danger_after: explained.danger_after,
            compared_with: explained.compared_with.map_or(-1, |piece| piece as i32),
            reason_count: explained.reasons.len() as i32,
            reasons: std::array::from_fn(|index| explained.reasons.get(index).map(Into::into).unwrap_or_default()),
        }
    }
}

/// Every legal move with a roll.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct LudoExplanations {
    /// How many of `moves` are in use.
    pub count: i32,
    /// By piece index.
    pub moves: [LudoExplanation; 4],
}

/// A move that was not the best.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct LudoMistake {
    /// The roll's number in the game, from 0.
    pub number: i32,
    /// What was rolled.
    pub roll: i32,
    /// The piece that moved.
    pub played: i32,
    /// The piece that should have.
    pub best: i32,
    /// The win chance given up.
    pub lost: f32,
}

/// How one side played.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct LudoSideReview {
    /// The rolls that offered it different moves.
    pub choices: i32,
    /// Those on which it missed the best.
    pub mistakes: i32,
    /// The win chance that it gave up by them.
    pub lost: f32,
    /// 1 if it always took the best move, and 0 if always the worst.
    pub accuracy: f32,
    /// What all the rolls, its own and the others', added to its win chance.
    pub luck: f32,
    /// The worst first. As many are in use as there are mistakes, up to LUDO_WORST_KEPT.
    pub worst: [LudoMistake; LUDO_WORST_KEPT],
}

/// How each side played.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct LudoReview {
    /// How many of `sides` are in use.
    pub players: i32,
    /// By seat.
    pub sides: [LudoSideReview; 6],
}

/// The piece to move with `roll`, or -1 if none can. It does not play it. A null `search` is all zeros.
#[unsafe(no_mangle)]
pub extern "C" fn ludo_game_choose(
    game: Option<&LudoGame>,
    agent: Option<&mut LudoAgent>,
    roll: i32,
    search: Option<&LudoSearch>,
    piece: Option<&mut MaybeUninit<i32>>,
) -> LudoStatus {
    guarded(piece, || {
        let game = present(game, "the game")?;
        let roll = game.position.roll(roll.into())?;
        let mut search = search.copied().unwrap_or_default();
        if search.seed == 0 {
            // One seed for all moves would make the same draw each time.
            let steps =
                game.position.steps()[..game.position.players().arms()].as_flattened().iter().map(|&step| step as u64);
            search.seed =
                steps.chain([roll.get().into(), game.plies.len() as u64]).fold(Seed::default(), Seed::derive).get();
        }
        present(agent, "the agent")?.choose(&game.position, roll, &search)
    })
}

/// Each seat's chance to win, before the side to move rolls. A null `search` is all zeros.
#[unsafe(no_mangle)]
pub extern "C" fn ludo_game_evaluate(
    game: Option<&LudoGame>,
    agent: Option<&mut LudoAgent>,
    search: Option<&LudoSearch>,
    by_seat: Option<&mut MaybeUninit<LudoChances>>,
) -> LudoStatus {
    guarded(by_seat, || {
        let game = present(game, "the game")?;
        present(agent, "the agent")?.evaluate(&game.position, &search.copied().unwrap_or_default())
    })
}

/// What each move with `roll` is worth and does, for a hint. A null `search` is all zeros.
#[unsafe(no_mangle)]
pub extern "C" fn ludo_game_explain(
    game: Option<&LudoGame>,
    agent: Option<&mut LudoAgent>,
    roll: i32,
    search: Option<&LudoSearch>,
    explanations: Option<&mut MaybeUninit<LudoExplanations>>,
) -> LudoStatus {
    guarded(explanations, || {
        let position = present(game, "the game")?.position;
        let judge = present(agent, "the agent")?.judge(&position, &search.copied().unwrap_or_default())?;
        let moves = judge.explain(&position, position.roll(roll.into())?);
        let mut written = LudoExplanations { count: moves.len() as i32, ..LudoExplanations::default() };
        for (slot, explained) in written.moves.iter_mut().zip(moves) {
            *slot = explained.into();
        }
        Ok(written)
    })
}

/// The mistakes and the luck in the rolls so far. A null `search` is all zeros.
#[unsafe(no_mangle)]
pub extern "C" fn ludo_game_review(
    game: Option<&LudoGame>,
    agent: Option<&mut LudoAgent>,
    search: Option<&LudoSearch>,
    review: Option<&mut MaybeUninit<LudoReview>>,
) -> LudoStatus {
    guarded(review, || {
        let game = present(game, "the game")?;
        let players = game.position.players();
        let judge = present(agent, "the agent")?.judge(&game.position, &search.copied().unwrap_or_default())?;
        let review = judge.review_plies(players, &game.plies);
        let mut written = LudoReview { players: players.count() as i32, ..LudoReview::default() };
        for (seat, side) in review.sides.iter().enumerate() {
            let mut worst = [LudoMistake::default(); LUDO_WORST_KEPT];
            for (slot, mistake) in worst.iter_mut().zip(review.mistakes.iter().filter(|mistake| mistake.seat == seat)) {
                *slot = LudoMistake {
                    number: mistake.number as i32,
                    roll: mistake.roll.get().into(),
                    played: mistake.played as i32,
                    best: mistake.best as i32,
                    lost: mistake.lost,
                };
            }
            written.sides[seat] = LudoSideReview {
                choices: side.choices as i32,
                mistakes: side.mistakes as i32,
                lost: side.lost,
                accuracy: side.accuracy,
                luck: side.luck,
                worst,
            };
        }
        Ok(written)
    })
}

fn bit_of(tag: Tag) -> u32 {
    match tag {
        Tag::Captures => LUDO_TAG_CAPTURES,
        Tag::Escapes => LUDO_TAG_ESCAPES,
        Tag::Enters => LUDO_TAG_ENTERS,
        Tag::ReachesSafety => LUDO_TAG_REACHES_SAFETY,
        Tag::MakesBlock => LUDO_TAG_MAKES_BLOCK,
        Tag::BreaksBlock => LUDO_TAG_BREAKS_BLOCK,
        Tag::WalksIntoDanger => LUDO_TAG_WALKS_INTO_DANGER,
        Tag::ReachesHome => LUDO_TAG_REACHES_HOME,
        Tag::Rebounds => LUDO_TAG_REBOUNDS,
        Tag::Finishes => LUDO_TAG_FINISHES,
        _ => 0,
    }
}
