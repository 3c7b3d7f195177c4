//! What the [fast sweep](crate::rows) knows of the rules: each placement's moves on an empty board, and where the
//! other side's pieces change them.

use crate::placements::{self, MOST_PIECES, Placement};
use crate::states::States;
use ludo_env::board::{LAST_TRACK_STEP, TRACK_STEPS, YARD};
use ludo_env::{Blocks, Players, Roll, Rules};
use std::ops::Range;

/// How a move on a board with no enemy on it ends.
#[derive(Clone, Copy, Default)]
pub(crate) enum Outcome {
    #[default]
    NoMove,
    Wins,
    /// In a placement so many `levels` on, whose `row` counts from that level's first.
    Reaches {
        levels: u8,
        row: u16,
        keeps_turn: bool,
    },
}

/// A placement of the side to roll. Sets of steps are the other side's, a bit for each.
#[derive(Default)]
pub(crate) struct Mover {
    /// By face and piece.
    pub outcomes: [[Outcome; MOST_PIECES]; 6],
    /// By face and piece: the steps on the way where a block would forbid the move.
    pub stopped_by: [[u64; MOST_PIECES]; 6],
    /// All of those.
    pub ways: u64,
    /// The steps where its own pieces stand, and where the other side's cannot stay.
    pub holds: u64,
}

impl Mover {
    pub(crate) fn new(States { rules, placements }: &States, placement: usize) -> Self {
        let own = placements.get(placement);
        let alone = placements::position(*rules, [own, placements.get(0)], 0).expect("the other side is in its yard");
        let options = alone.options();
        let on_board = own.steps.iter().filter(|&&step| step != YARD);
        let holds = on_board.fold(0, |all, &step| all | as_others_steps(*rules, step..step + 1));
        let mut mover = Self { holds, ..Self::default() };
        for roll in Roll::ALL {
            for played in options.choices(roll).iter().filter_map(|piece| options.play(piece, roll).ok()) {
                let after = placements.index(&played.position, 0);
                mover.outcomes[roll.index()][played.piece] = match placements.level_of(after) {
                    Some(level) => Outcome::Reaches {
                        levels: (played.to - played.from) as u8,
                        row: (after - placements.levels()[level].start) as u16,
                        keeps_turn: played.position.turn() == 0,
                    },
                    None => Outcome::Wins,
                };
                if rules.blocks() == Blocks::Wall {
                    let way = as_others_steps(*rules, played.from + 1..played.to);
                    mover.stopped_by[roll.index()][played.piece] = way;
                    mover.ways |= way;
                }
            }
        }
        mover
    }
}

/// The unsafe squares of the track among the mover's `steps`, as a bit for each of the other side's steps.
fn as_others_steps(rules: Rules, steps: Range<i8>) -> u64 {
    let own = steps.fold(0, |all, step| all | 1 << step) & TRACK_STEPS & !rules.standard_safe_steps();
    rules.layout(Players::TWO).steps_seen_by(1, 0, own)
}

const STEPS: usize = LAST_TRACK_STEP as usize + 1;

/// What the placements of one level have on each step of the track. A column counts from the level's first placement.
pub(crate) struct Obstacles {
    /// By step: the column, and the placement that a capture there leaves.
    pub victims: [Vec<(u16, u16)>; STEPS],
    /// By step, the column that has a block there. With up to three pieces, a level has no second one.
    pub blocks: [u16; STEPS],
    /// The steps that have one.
    pub block_steps: u64,
}

impl Obstacles {
    pub(crate) fn new(States { rules, placements }: &States, level: Range<usize>) -> Self {
        let mut found = Self { victims: [const { Vec::new() }; STEPS], blocks: [0; STEPS], block_steps: 0 };
        for (column, placement) in (0..).zip(level) {
            let Placement { steps, marks } = placements.get(placement);
            for stack in steps.chunk_by(PartialEq::eq).filter(|stack| (0..=LAST_TRACK_STEP).contains(&stack[0])) {
                let held = stack[0];
                if stack.len() > 1 && rules.blocks() != Blocks::None {
                    found.blocks[held as usize] = column;
                    found.block_steps |= 1 << held;
                } else {
                    let left = Placement { steps: steps.map(|step| if step == held { YARD } else { step }), marks };
                    found.victims[held as usize].push((column, placements.index_of(left) as u16));
                }
            }
        }
        found
    }
}
