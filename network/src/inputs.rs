//! The group of inputs `v1`: the standard board as one side sees it. `docs/network.md` lists them.
//!
//! Every input is a count, nearly always 0 or 1, so a position is the list of those that are on.

use ludo_env::bits::set_bits;
use ludo_env::board::{FEWEST_ARMS, HOME, YARD, on_track, progress};
use ludo_env::{Blocks, Players, Position, Rules};

/// For each corner: the nth piece in the yard, the nth at home, the first on each step, and a further one there.
#[doc(hidden)]
pub const PLACES: usize = 4 + 4 + 2 * HOME as usize;
/// How far behind a piece an enemy is noticed.
#[doc(hidden)]
pub const REACH: u8 = 12;
/// For each piece on the ring: seven stages of progress or a block, by an enemy out or in its yard, by distance.
#[doc(hidden)]
pub const PAIRS: usize = 8 * 2 * REACH as usize;

/// Whether the board on which `players` play `rules` is one that these inputs can show.
pub fn fit(rules: Rules, players: Players) -> bool {
    let size = |rules: Rules| (rules.arm_length(), rules.skipped());
    size(rules) == size(Rules::CLASSIC) && players.arms() == FEWEST_ARMS
}

/// The number of inputs for `players`.
pub const fn count(players: Players) -> usize {
    first_sixes_input(players.corners()) + 2
}

#[doc(hidden)]
pub const fn first_sixes_input(corners: usize) -> usize {
    corners * PLACES + (2 * corners - 2) * PAIRS
}

/// The first pair input of a victim and an attacker, both as corners from the mover on.
/// Attackers that move before the victim share their inputs, and so do those that move after.
#[doc(hidden)]
pub const fn first_pair_input(corners: usize, victim: usize, attacker: usize) -> usize {
    corners * PLACES + (2 * victim - (attacker < victim) as usize) * PAIRS
}

/// A piece's input within its corner's, given how many lower pieces of its side share its place.
#[doc(hidden)]
#[inline]
pub const fn place_input(step: i8, earlier_here: usize) -> usize {
    match step {
        YARD => earlier_here,
        HOME => 4 + earlier_here,
        _ => 8 + step as usize + if earlier_here == 0 { 0 } else { HOME as usize },
    }
}

/// A pair's input after [`first_pair_input`]. The gap counts the squares between the two, or from the start square.
#[doc(hidden)]
#[inline]
pub const fn pair_input(victim_step: i8, in_block: bool, from_yard: bool, gap: usize) -> usize {
    let stage = if in_block { 7 } else { victim_step as usize / 8 };
    (2 * stage + from_yard as usize) * REACH as usize + gap
}

/// Calls `on` with each input that is on when `viewer` looks at `position` as if it were to roll. An input may come twice.
/// Sixes count only for the side that is.
pub fn seen_by(position: &Position, viewer: usize, mut on: impl FnMut(usize)) {
    let rules = position.rules();
    let layout = Rules::CLASSIC.layout(position.players());
    let corners = layout.corners();
    let seat = |ahead: usize| (viewer + ahead) % corners;

    // Bit 0 is the yard, and bit n + 1 is step n.
    let mut held = [0u64; FEWEST_ARMS];
    for ahead in 0..corners {
        let steps = position.steps()[seat(ahead)].map(progress);
        for (piece, step) in steps.into_iter().enumerate() {
            on(ahead * PLACES + place_input(step, count_at(&steps[..piece], step)));
            held[ahead] |= 1 << (step + 1);
        }
    }
    for victim in 0..corners {
        let steps = position.steps()[seat(victim)].map(progress);
        for (piece, step) in steps.into_iter().enumerate() {
            let in_block = rules.blocks() != Blocks::None && count_at(&steps, step) > 1;
            // A block speaks through its first piece.
            if !on_track(step) || position.squares().is_safe(step) || in_block && steps[..piece].contains(&step) {
                continue;
            }
            for attacker in (0..corners).filter(|&attacker| attacker != victim) {
                let met_at = layout.step_seen_by(seat(attacker), seat(victim), step);
                // Bit 63 is the step just behind the victim.
                let behind = if on_track(met_at) { held[attacker] << (63 - met_at) } else { 0 };
                for gap in set_bits(behind & u64::MAX << (64 - REACH)).map(|bit| 63 - bit) {
                    let from_yard = gap == met_at as usize;
                    on(first_pair_input(corners, victim, attacker) + pair_input(step, in_block, from_yard, gap));
                }
            }
        }
    }
    if viewer == position.turn() && position.sixes() != 0 {
        on(first_sixes_input(corners) - 1 + usize::from(position.sixes()));
    }
}

fn count_at(steps: &[i8], step: i8) -> usize {
    steps.iter().filter(|&&other| other == step).count()
}
