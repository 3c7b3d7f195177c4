//! What a network learns from, and how files hold it.

use crate::Settings;
use ludo_agents::Values;
use ludo_agents::network::FileError;
use ludo_agents::network::tensor_file::TensorFile;
use ludo_env::board::{MAX_PIECES, MAX_SEATS};
use ludo_env::{Players, Position, Rules, Seed, SetupError, StateField};
use rayon::prelude::*;

/// The logarithm of the chance, one in 10,000, below which a negative target stops pushing it down.
///
/// Taking luck out leaves some targets below zero. Their cross-entropy has no least value, so a network that can tell
/// such samples apart would drive their chances down for ever, and wreck all else that it had learnt.
pub(crate) const LOG_CHANCE_FLOOR: f32 = -4.0 * std::f32::consts::LN_10;

/// A position, and the win chances by seat that the network should give it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Sample {
    /// A game in progress, before the roll.
    pub position: Position,
    /// They add up to 1. In a team game partners have the same, and the two teams' add up to 1.
    pub target: Values,
}

impl Sample {
    /// Why a network of `players` cannot learn from it.
    pub(crate) fn fault(&self, players: Players) -> Option<String> {
        let targets = &self.target[..players.count()];
        // Taking luck out can carry a target a little beyond 0 or 1, but keeps the total.
        let (contenders, partners) = targets.split_at(self.position.rules().contenders(players).count());
        let is_near = |one: f32, other: f32| (one - other).abs() < 0.01;
        let partners_agree = partners.iter().zip(contenders).all(|(&one, &other)| is_near(one, other));
        let adds_up = is_near(contenders.iter().sum(), 1.0) && partners_agree;
        if self.position.players() != players {
            Some(format!("it has {} players, not {players}", self.position.players()))
        } else if self.position.is_over() {
            Some("its game is over, so there is nothing to judge".to_owned())
        } else {
            let over = if partners.is_empty() { "" } else { " over the two teams, with partners alike" };
            (!adds_up).then(|| format!("its targets {targets:?} do not add up to 1{over}"))
        }
    }
}

/// Refuses the first of `samples` that a network of `players` cannot learn from.
pub(crate) fn check(samples: &[Sample], players: Players) -> ludo_jobs::Result<()> {
    let first = samples.iter().enumerate().find_map(|(index, sample)| Some((index, sample.fault(players)?)));
    first.map_or(Ok(()), |(index, cause)| Err(ludo_jobs::Error::WrongCall(format!("sample {index} is wrong: {cause}"))))
}

/// The numbers below `count`, in an order that `seed` shuffles. Sorting by lot lets all threads take part.
pub(crate) fn shuffled(count: usize, seed: Seed) -> Vec<u32> {
    let with_lot = |number: u64| seed.derive(number).get() << u32::BITS | number;
    let mut lots: Vec<u64> = (0..count).into_par_iter().map(|number| with_lot(number as u64)).collect();
    lots.par_sort_unstable();
    lots.into_iter().map(|lot| lot as u32).collect()
}

/// The kind of game that some stored positions are of.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Games {
    pub rules: Rules,
    pub players: Players,
    /// Whether each position has rules of its own, which the file then holds too.
    pub random_rules: bool,
}

impl Games {
    pub(crate) fn of(settings: &Settings) -> Self {
        Self { rules: settings.rules, players: settings.players, random_rules: settings.random_rules }
    }

    /// Where the rules vary, the pieces that a game lacks are stored as home.
    fn pieces(self) -> usize {
        if self.random_rules { MAX_PIECES } else { self.rules.pieces() }
    }

    /// Each field of the state that they need, with the shape of its values for one position.
    fn state(self) -> impl Iterator<Item = (&'static StateField, Vec<usize>)> {
        let can_be_drawn = move |field: &StateField| self.random_rules && field.can_be_kept_on(self.rules);
        let fields = StateField::ALL.iter().filter(move |field| field.is_listed(self.rules) || can_be_drawn(field));
        fields.map(move |field| (field, Vec::from_iter(field.is_per_seat.then_some(self.players.count()))))
    }

    /// The bytes of each position's own rules.
    fn rule_bytes(self) -> usize {
        if self.random_rules { Rules::BYTES } else { 0 }
    }

    /// The bytes that a file takes for each sample.
    pub(crate) fn stored_size(self) -> usize {
        let seats = self.players.count();
        let state: usize = self.state().map(|(field, _)| field.width(seats)).sum();
        seats * (self.pieces() + size_of::<f32>()) + 1 + state + self.rule_bytes()
    }
}

/// Puts `positions` into `file` as `pieces`, `turn` and the fields of the state, and where the rules vary `options`.
/// Each name follows `prefix`.
pub(crate) fn store_positions<'a>(
    positions: impl ExactSizeIterator<Item = &'a Position> + Clone,
    games: Games,
    file: &mut TensorFile,
    prefix: &str,
) {
    let mut put = |name: &str, each: &[usize], write: &dyn Fn(&Position, &mut Vec<i8>)| {
        let shape = [&[positions.len()], each].concat();
        let mut bytes = Vec::with_capacity(shape.iter().product());
        positions.clone().for_each(|position| write(position, &mut bytes));
        file.bytes.insert(format!("{prefix}{name}"), (shape, bytes));
    };
    put("pieces", &[games.players.count(), games.pieces()], &|position, bytes| {
        position.steps()[..games.players.count()].iter().for_each(|side| bytes.extend(&side[..games.pieces()]));
    });
    put("turn", &[], &|position, bytes| bytes.push(position.turn() as i8));
    for (field, shape) in games.state() {
        let seats = 0..field.width(games.players.count());
        put(field.name, &shape, &|position, bytes| {
            bytes.extend(seats.clone().map(|seat| field.number_in(position, seat)))
        });
    }
    if games.random_rules {
        put("options", &[Rules::BYTES], &|position, bytes| {
            bytes.extend(position.rules().to_bytes().map(u8::cast_signed));
        });
    }
}

/// The same for `samples`, with their `targets`.
pub(crate) fn store(samples: &[Sample], games: Games, file: &mut TensorFile, prefix: &str) {
    let seats = games.players.count();
    store_positions(samples.iter().map(|sample| &sample.position), games, file, prefix);
    let mut targets = Vec::with_capacity(samples.len() * seats);
    samples.iter().for_each(|sample| targets.extend_from_slice(&sample.target[..seats]));
    file.tensors.insert(format!("{prefix}targets"), (vec![samples.len(), seats], targets));
}

/// Takes what [`store_positions`] put there, and checks each as it is asked for.
pub(crate) fn load_positions(
    file: &mut TensorFile,
    prefix: &str,
    games: Games,
) -> Result<impl ExactSizeIterator<Item = Result<Position, FileError>> + use<>, FileError> {
    let shape_of =
        |name: &str| file.bytes.get(&format!("{prefix}{name}")).map(|(shape, _)| shape.clone()).unwrap_or_default();
    let count = shape_of("turn").first().copied().unwrap_or(0);
    // Options that were added after the file was written keep the settings of its rules.
    let option_count = shape_of("options").get(1).map_or(0, |&stored| stored.min(games.rule_bytes()));
    // Likewise the fields that only those options keep.
    let is_stored = |field: &StateField| !games.random_rules || !shape_of(field.name).is_empty();
    let fields = Vec::from_iter(games.state().filter(|(field, _)| is_stored(field)));
    let mut take = |name: &str, each: &[usize]| file.take_bytes(&format!("{prefix}{name}"), &[&[count], each].concat());
    let turns = take("turn", &[])?;
    let pieces = take("pieces", &[games.players.count(), games.pieces()])?;
    let mut state = Vec::new();
    for (field, shape) in fields {
        state.push((field.cell, take(field.name, &shape)?));
    }
    let options = if games.random_rules { take("options", &[option_count])? } else { Vec::new() };
    let options = Vec::from_iter(options.into_iter().map(i8::cast_unsigned));
    let read = move |index: usize| {
        let rules = games.rules.with_bytes(&options[index * option_count..][..option_count])?;
        let mut steps = [[0; MAX_PIECES]; MAX_SEATS];
        let stored = pieces[index * games.players.count() * games.pieces()..].chunks(games.pieces());
        for (side, stored) in steps.iter_mut().zip(stored) {
            side.iter_mut().zip(stored).for_each(|(step, &stored)| *step = stored.into());
        }
        let sides = steps.each_ref().map(|side| &side[..rules.pieces()]);
        let value = |field: &StateField, seat: usize| {
            let (_, values) = state.iter().find(|(cell, _)| *cell == field.cell)?;
            Some(values[index * field.width(games.players.count()) + seat].into())
        };
        Position::from_parts(rules, &sides[..games.players.count()], turns[index].into(), value)
    };
    Ok((0..count).map(move |index| match read(index) {
        Ok(position) if position.is_over() => Err(wrong(index, "its game is over, so there is nothing to judge")),
        checked => checked.map_err(|cause: SetupError| wrong(index, cause)),
    }))
}

/// Takes what [`store`] put there, and checks each position and target.
pub(crate) fn load(file: &mut TensorFile, prefix: &str, games: Games) -> Result<Vec<Sample>, FileError> {
    let players = games.players;
    let positions = load_positions(file, prefix, games)?;
    let targets = file.take(&format!("{prefix}targets"), &[positions.len(), players.count()])?;
    let mut samples = Vec::with_capacity(positions.len());
    for (position, targets) in positions.zip(targets.chunks(players.count())) {
        let target = std::array::from_fn(|seat| targets.get(seat).copied().unwrap_or(0.0));
        let sample = Sample { position: position?, target };
        if let Some(cause) = sample.fault(players) {
            return Err(wrong(samples.len(), cause));
        }
        samples.push(sample);
    }
    Ok(samples)
}

pub(crate) fn wrong(index: usize, cause: impl std::fmt::Display) -> FileError {
    FileError::Malformed(format!("its position {index} is wrong: {cause}"))
}
