//! Who is near one side's pieces under the basic rules, as bit sets. Tested against [`facts`](crate::network::facts).

use super::Surroundings;
use ludo_env::board::{HOME, MAX_SEATS, RING, YARD, on_track};
use ludo_env::{Blocks, Position, Roll};

const SIX_STEPS: u64 = 0b11_1111;

/// The surroundings of one seat.
#[derive(Clone, Copy)]
pub(super) struct Danger {
    seat: usize,
    enemies: [Enemy; MAX_SEATS - 1],
    count: usize,
    has_walls: bool,
    has_blocks: bool,
    /// The seat's steps on which nobody is captured.
    safe: u64,
    /// The seat's blocks, at its own steps and at each enemy's.
    own_blocks: u64,
    own_walls: [u64; MAX_SEATS - 1],
    /// The seat's steps at which it could capture.
    targets: u64,
}

/// One enemy, in its own steps.
#[derive(Clone, Copy, Default)]
struct Enemy {
    seat: usize,
    /// From its start to the seat's.
    offset: i8,
    held: u64,
    /// The other enemies' blocks.
    walls: u64,
    /// The faces with which it can enter, the one highest and the six lowest.
    entering: u64,
    /// In the same order, the faces that it may play at all: a third six is lost.
    playable: u64,
}

impl Danger {
    #[inline(always)]
    pub(super) fn new(position: &Position, seat: usize) -> Self {
        let rules = position.rules().basic_part();
        let players = position.players();
        let safe = rules.safe_squares().steps();
        let has_blocks = rules.blocks() != Blocks::None;
        let has_walls = rules.blocks() == Blocks::Wall;
        let count = players.count() - 1;
        let mut enemies = [Enemy::default(); MAX_SEATS - 1];
        let mut blocks = [0; MAX_SEATS - 1];
        let mut targets = 0;
        for index in 0..count {
            let enemy = index + usize::from(index >= seat);
            let (held, stacked) = position.occupancy(enemy);
            blocks[index] = if has_blocks { stacked & !safe } else { 0 };
            targets |= players.steps_seen_by(seat, enemy, held & !safe & !blocks[index]);
            let entering = entering_faces(position, enemy);
            let playable = SIX_STEPS - u64::from(enemy == position.turn() && position.sixes() == 2);
            let offset = players.offset(enemy, seat);
            enemies[index] = Enemy { seat: enemy, offset, held, walls: 0, entering, playable };
        }
        for index in (0..count).filter(|&index| has_walls && blocks[index] != 0) {
            let owner = enemies[index].seat;
            for enemy in enemies[..count].iter_mut().filter(|enemy| enemy.seat != owner) {
                enemy.walls |= players.steps_seen_by(enemy.seat, owner, blocks[index]);
            }
        }
        let own_walls = Default::default();
        Self { seat, enemies, count, has_walls, has_blocks, safe, own_blocks: 0, own_walls, targets }.with_own(position)
    }

    /// Whether the seat's pieces in `position` make the blocks that they did. If the enemies have not moved either,
    /// every step is then as dangerous as it was.
    #[inline(always)]
    pub(super) fn has_same_blocks(&self, position: &Position) -> bool {
        !self.has_blocks || position.occupancy(self.seat).1 & !self.safe == self.own_blocks
    }

    /// The same enemies around the seat's pieces in `position`.
    #[inline(always)]
    fn with_own(mut self, position: &Position) -> Self {
        self.own_blocks = if self.has_blocks { position.occupancy(self.seat).1 & !self.safe } else { 0 };
        let walls = if self.has_walls { self.own_blocks } else { 0 };
        for (seen, enemy) in self.own_walls.iter_mut().zip(&self.enemies[..self.count]) {
            *seen = position.players().steps_seen_by(enemy.seat, self.seat, walls);
        }
        self
    }
}

impl Surroundings for Danger {
    #[inline(always)]
    fn hitting_faces(&self, step: i8) -> u32 {
        let mut faces = 0;
        for (enemy, own_walls) in self.enemies[..self.count].iter().zip(self.own_walls) {
            let met_at = enemy.meets(step);
            // An attacker must stand on the nearest wall's far side, which leaves the bits above that wall's.
            let walls = six_before(enemy.walls | own_walls, met_at);
            let open = !0 << (u64::BITS - walls.leading_zeros());
            let attackers = six_before(enemy.held, met_at) & open | if met_at == 0 { enemy.entering } else { 0 };
            faces |= if on_track(met_at) { attackers & enemy.playable } else { 0 };
        }
        let is_exposed = on_track(step) & ((self.safe | self.own_blocks) >> (step & 63) & 1 == 0);
        if is_exposed { count(faces) } else { 0 }
    }

    #[inline(always)]
    fn chasers(&self, step: i8) -> u32 {
        let mut distances = 0;
        for enemy in &self.enemies[..self.count] {
            let met_at = enemy.meets(step);
            distances |= if on_track(met_at) { six_before(enemy.held << 6, met_at) } else { 0 };
        }
        if on_track(step) { count(distances) } else { 0 }
    }

    #[inline(always)]
    fn targets(&self, step: i8) -> u32 {
        if on_track(step) { count(self.targets >> (step + 1)) } else { 0 }
    }
}

impl Enemy {
    /// Its step on the square of the seat's `step`. It means nothing unless that is on the track.
    #[inline]
    fn meets(&self, step: i8) -> i8 {
        let along = step.max(0) + self.offset;
        if along >= RING { along - RING } else { along }
    }
}

/// How many of the lowest six bits are set.
#[inline(always)]
fn count(bits: u64) -> u32 {
    (bits & SIX_STEPS).count_ones()
}

/// The six bits of `steps` below `step`, the nearest highest.
#[inline]
fn six_before(steps: u64, step: i8) -> u64 {
    (steps << 6) >> (step & 63) & SIX_STEPS
}

/// In the order of [`six_before`], where a face is a distance.
#[inline]
fn entering_faces(position: &Position, seat: usize) -> u64 {
    let bit = |roll: u8| 1 << (6 - roll);
    let rules = position.rules();
    let steps = position.steps()[seat];
    if !steps.contains(&YARD) {
        0
    } else if rules.free_entry() && steps.iter().all(|&step| step == YARD || step == HOME) {
        SIX_STEPS
    } else {
        bit(Roll::SIX.get()) | if rules.enter_on_one() { bit(1) } else { 0 }
    }
}
