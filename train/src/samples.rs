//! What a network learns from, and how files hold it.

use ludo_agents::network::FileError;
use ludo_agents::tensor_file::TensorFile;
use ludo_agents::{Chance, Values};
use ludo_env::{Players, Position, Rules, Seed};

/// A position, and the win chances by seat that the network should give it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Sample {
    /// A game in progress, before the roll.
    pub position: Position,
    /// They add up to 1.
    pub target: Values,
}

impl Sample {
    /// Why a network of `players` cannot learn from it.
    pub(crate) fn fault(&self, players: Players) -> Option<String> {
        let targets = &self.target[..players.count()];
        // Taking luck out can carry a target a little beyond 0 or 1, but keeps the total.
        let adds_up = (targets.iter().sum::<f32>() - 1.0).abs() < 0.01;
        if self.position.players() != players {
            Some(format!("it has {} players, not {players}", self.position.players()))
        } else if self.position.is_over() {
            Some("its game is over, so there is nothing to judge".to_owned())
        } else {
            (!adds_up).then(|| format!("its targets {targets:?} do not add up to 1"))
        }
    }
}

/// Refuses the first of `samples` that a network of `players` cannot learn from.
pub(crate) fn check(samples: &[Sample], players: Players) -> ludo_eval::Result<()> {
    let first = samples.iter().enumerate().find_map(|(index, sample)| Some((index, sample.fault(players)?)));
    first.map_or(Ok(()), |(index, cause)| Err(ludo_eval::Error::WrongCall(format!("sample {index} is wrong: {cause}"))))
}

pub(crate) fn shuffle(samples: &mut [Sample], seed: Seed) {
    let mut chance = Chance::new(seed);
    for last in (1..samples.len()).rev() {
        samples.swap(last, chance.below(last as u32 + 1) as usize);
    }
}

/// The bytes that a file takes for each sample.
pub(crate) fn stored_size(rules: Rules, players: Players) -> usize {
    players.count() * (rules.pieces() + size_of::<f32>()) + 2
}

/// Puts `positions` into `file` as `pieces`, `turn` and `sixes`, each name after `prefix`.
pub(crate) fn store_positions<'a>(
    positions: impl ExactSizeIterator<Item = &'a Position>,
    (rules, players): (Rules, Players),
    file: &mut TensorFile,
    prefix: &str,
) {
    let count = positions.len();
    let mut pieces = Vec::with_capacity(count * players.count() * rules.pieces());
    let mut turns = Vec::with_capacity(count);
    let mut sixes = Vec::with_capacity(count);
    for position in positions {
        (0..players.count()).for_each(|seat| pieces.extend_from_slice(position.pieces(seat)));
        turns.push(position.turn() as i8);
        sixes.push(position.sixes() as i8);
    }
    file.bytes.insert(format!("{prefix}pieces"), (vec![count, players.count(), rules.pieces()], pieces));
    file.bytes.insert(format!("{prefix}turn"), (vec![count], turns));
    file.bytes.insert(format!("{prefix}sixes"), (vec![count], sixes));
}

/// The same for `samples`, with their `targets`.
pub(crate) fn store(samples: &[Sample], (rules, players): (Rules, Players), file: &mut TensorFile, prefix: &str) {
    store_positions(samples.iter().map(|sample| &sample.position), (rules, players), file, prefix);
    let mut targets = Vec::with_capacity(samples.len() * players.count());
    samples.iter().for_each(|sample| targets.extend_from_slice(&sample.target[..players.count()]));
    file.tensors.insert(format!("{prefix}targets"), (vec![samples.len(), players.count()], targets));
}

/// Takes what [`store_positions`] put there, and checks each as it is asked for.
pub(crate) fn load_positions(
    file: &mut TensorFile,
    prefix: &str,
    (rules, players): (Rules, Players),
) -> Result<impl ExactSizeIterator<Item = Result<Position, FileError>> + use<>, FileError> {
    let count = file.bytes.get(&format!("{prefix}turn")).map_or(0, |(_, turns)| turns.len());
    let turns = file.take_bytes(&format!("{prefix}turn"), &[count])?;
    let sixes = file.take_bytes(&format!("{prefix}sixes"), &[count])?;
    let pieces = file.take_bytes(&format!("{prefix}pieces"), &[count, players.count(), rules.pieces()])?;
    let mut sides = vec![vec![0; rules.pieces()]; players.count()];
    Ok((0..count).map(move |index| {
        let stored = &pieces[index * players.count() * rules.pieces()..];
        sides.iter_mut().flatten().zip(stored).for_each(|(step, &stored)| *step = stored.into());
        match Position::from_steps(rules, &sides, turns[index].into(), sixes[index].into()) {
            Ok(position) if position.is_over() => Err(wrong(index, "its game is over, so there is nothing to judge")),
            checked => checked.map_err(|cause| wrong(index, cause)),
        }
    }))
}

/// Takes what [`store`] put there, and checks each position and target.
pub(crate) fn load(
    file: &mut TensorFile,
    prefix: &str,
    (rules, players): (Rules, Players),
) -> Result<Vec<Sample>, FileError> {
    let positions = load_positions(file, prefix, (rules, players))?;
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

fn wrong(index: usize, cause: impl std::fmt::Display) -> FileError {
    FileError::Malformed(format!("its position {index} is wrong: {cause}"))
}
