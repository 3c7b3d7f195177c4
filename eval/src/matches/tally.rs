//! The counts of a match. They are integers, so the parts of a match add up exactly in any order.

use crate::statistics::Sample;
use ludo_env::Players;
use ludo_env::board::{FEWEST_ARMS, MAX_SEATS};
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

/// Luck-adjusted scores are counted in these parts of a win.
const LUCK_UNIT: f64 = (1 << 14) as f64;

/// One agent's wins over some groups of games.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Wins {
    /// The groups in which it won 0, 1, 2... games.
    #[serde(serialize_with = "write_counts", deserialize_with = "read_counts")]
    pub groups_by_wins: [u64; MAX_SEATS + 1],
    pub adjusted: i64,
    pub adjusted_squared: u64,
}

/// Everything counted over some groups of games, from the measured agent's side.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Tally {
    #[serde(flatten)]
    pub(crate) own: Wins,
    /// Those of each opponent, where they were named one by one.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(crate) opponents: Vec<Wins>,
    #[serde(serialize_with = "write_counts", deserialize_with = "read_counts")]
    pub(crate) wins_by_seat: [u64; MAX_SEATS],
    /// Its wins when it moved first, second...
    #[serde(serialize_with = "write_counts", deserialize_with = "read_counts")]
    pub(crate) wins_by_order: [u64; MAX_SEATS],
    /// Its games likewise, where the dice are not mirrored. Otherwise each place has one game of each group.
    #[serde(default, skip_serializing_if = "is_unused")]
    pub(crate) games_by_order: [u64; MAX_SEATS],
    pub(crate) rolls: u64,
    pub(crate) moves: u64,
    /// For the spread of game lengths: each group's rolls, squared.
    pub(crate) rolls_squared: u64,
    /// The same for its rolls plus moves.
    pub(crate) actions_squared: u64,
    pub(crate) captures_made: u64,
    pub(crate) captures_suffered: u64,
    pub(crate) places: u64,
}

fn is_unused(counts: &[u64]) -> bool {
    counts.iter().all(|&count| count == 0)
}

/// Leaves out the last two while they are 0, as they are with up to four players.
fn write_counts<S: Serializer>(counts: &[u64], serializer: S) -> Result<S::Ok, S::Error> {
    let (first, last) = counts.split_at(counts.len() - (MAX_SEATS - FEWEST_ARMS));
    if is_unused(last) { first } else { counts }.serialize(serializer)
}

fn read_counts<'de, D: Deserializer<'de>, const LENGTH: usize>(deserializer: D) -> Result<[u64; LENGTH], D::Error> {
    let written = Vec::<u64>::deserialize(deserializer)?;
    let mut counts = [0; LENGTH];
    counts.get_mut(..written.len()).ok_or_else(|| de::Error::custom("too many counts"))?.copy_from_slice(&written);
    Ok(counts)
}

fn add_each(ours: &mut [u64], theirs: &[u64]) {
    ours.iter_mut().zip(theirs).for_each(|(ours, theirs)| *ours += theirs);
}

impl Wins {
    /// One group with a game for each of the `players`, which had so much `luck` in all.
    pub(super) fn of_group(wins: u64, luck: f64, players: Players) -> Self {
        let adjusted = ((wins as f64 - luck) / players.count() as f64 * LUCK_UNIT).round() as i64;
        Self {
            groups_by_wins: std::array::from_fn(|count| u64::from(count as u64 == wins)),
            adjusted,
            adjusted_squared: adjusted.unsigned_abs().pow(2),
        }
    }

    fn add(&mut self, other: &Self) {
        add_each(&mut self.groups_by_wins, &other.groups_by_wins);
        self.adjusted += other.adjusted;
        self.adjusted_squared += other.adjusted_squared;
    }

    fn groups(&self) -> u64 {
        self.groups_by_wins.iter().sum()
    }

    pub(super) fn total(&self) -> u64 {
        self.groups_by_wins.iter().zip(0..).map(|(groups, wins)| groups * wins).sum()
    }

    pub(crate) fn counts(&self, players: Players) -> &[u64] {
        &self.groups_by_wins[..=players.count()]
    }

    pub(crate) fn adjusted_sample(&self) -> Sample {
        Sample::from_sums(
            self.groups() as f64,
            self.adjusted as f64 / LUCK_UNIT,
            self.adjusted_squared as f64 / LUCK_UNIT.powi(2),
        )
    }
}

impl Tally {
    /// The groups counted. Each has one game for each seat.
    pub fn groups(&self) -> u64 {
        self.own.groups()
    }

    /// Adds the counts of other groups.
    pub fn add(&mut self, other: &Self) {
        self.own.add(&other.own);
        self.opponents.resize_with(self.opponents.len().max(other.opponents.len()), Wins::default);
        self.opponents.iter_mut().zip(&other.opponents).for_each(|(ours, theirs)| ours.add(theirs));
        add_each(&mut self.wins_by_seat, &other.wins_by_seat);
        add_each(&mut self.wins_by_order, &other.wins_by_order);
        add_each(&mut self.games_by_order, &other.games_by_order);
        self.rolls += other.rolls;
        self.moves += other.moves;
        self.rolls_squared += other.rolls_squared;
        self.actions_squared += other.actions_squared;
        self.captures_made += other.captures_made;
        self.captures_suffered += other.captures_suffered;
        self.places += other.places;
    }

    /// Completes the tally of one group.
    pub(super) fn close_group(&mut self, own: Wins, opponents: Vec<Wins>) {
        self.own = own;
        self.opponents = opponents;
        self.rolls_squared = self.rolls.pow(2);
        self.actions_squared = (self.rolls + self.moves).pow(2);
    }

    /// The mean rolls of each group's games.
    pub(crate) fn rolls_sample(&self, players: Players) -> Sample {
        self.per_game(players, self.rolls, self.rolls_squared)
    }

    /// The mean rolls plus moves of each group's games.
    pub(crate) fn actions_sample(&self, players: Players) -> Sample {
        self.per_game(players, self.rolls + self.moves, self.actions_squared)
    }

    fn per_game(&self, players: Players, sum: u64, sum_of_squares: u64) -> Sample {
        let games = players.count() as f64;
        Sample::from_sums(self.groups() as f64, sum as f64 / games, sum_of_squares as f64 / games.powi(2))
    }

    /// Whether counts read from a file agree with each other, and are those of `groups` groups.
    pub(crate) fn could_be_of(&self, groups: u64, players: Players) -> bool {
        let sum = |counts: &[u64]| counts.iter().map(|&count| u128::from(count)).sum::<u128>();
        let wins = self.own.groups_by_wins.iter().zip(0..).map(|(&groups, wins)| u128::from(groups) * wins).sum();
        [sum(&self.own.groups_by_wins), sum(self.own.counts(players))] == [groups.into(); 2]
            && [sum(&self.wins_by_seat), sum(&self.wins_by_order)] == [wins; 2]
    }
}
