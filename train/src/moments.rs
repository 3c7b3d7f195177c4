//! Where each sample of a data set stood in its game, and what came of it.

use crate::Sample;
use crate::targets::Step;
use ludo_agents::network::FileError;
use ludo_agents::network::tensor_file::TensorFile;
use ludo_env::Roll;

/// A file holds the two counts as 32-bit floats, which are exact below this.
const COUNT_LIMIT: u32 = 1 << f32::MANTISSA_DIGITS;

/// The place of a [`Sample`] in its game.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Moment {
    /// The game's number in its set, from 0.
    pub game: u32,
    /// The roll's number in the game, from 0.
    pub number: u32,
    /// What was rolled in the sample's position.
    pub roll: Roll,
    /// The piece that moved, or `None` for a pass.
    pub piece: Option<u8>,
    /// The seat that won, with any partner. Under `play_on` it is the next to finish.
    pub winner: u8,
}

impl Moment {
    /// The bytes that a file takes for each.
    pub(crate) const STORED_SIZE: usize = 2 * size_of::<f32>() + 3;

    /// The moment of `sample` that has these numbers, with -1 for a pass. The error says why they cannot be its own.
    pub fn checked(sample: &Sample, [game, number, roll, piece, winner]: [i64; 5]) -> Result<Self, String> {
        let position = &sample.position;
        let below = |name: &str, value: i64, limit: u32| {
            let fitting = u32::try_from(value).ok().filter(|&value| value < limit);
            fitting.ok_or_else(|| format!("its {name} is {value}, and must be from 0 to {}", limit - 1))
        };
        let roll = position.roll(roll).map_err(|cause| cause.to_string())?;
        let piece = (piece != -1).then(|| below("move", piece, position.rules().pieces() as u32)).transpose()?;
        position.options().after(piece.map(|piece| piece as usize), roll).map_err(|cause| cause.to_string())?;
        Ok(Self {
            game: below("game", game, COUNT_LIMIT)?,
            number: below("number", number, COUNT_LIMIT)?,
            roll,
            piece: piece.map(|piece| piece as u8),
            winner: below("winner", winner, position.players().count() as u32)? as u8,
        })
    }

    /// Its piece, or -1 for a pass.
    pub fn move_number(&self) -> i8 {
        self.piece.map_or(-1, u8::cast_signed)
    }
}

/// Those of a whole game, in the order of play.
pub(crate) fn of_game(game: u64, steps: &[Step]) -> Vec<Moment> {
    let mut winner = 0;
    let moment = |(number, step): (usize, &Step)| {
        if step.finishes {
            winner = step.position.turn() as u8;
        }
        let piece = step.piece.map(|piece| piece as u8);
        Moment { game: game as u32, number: number as u32, roll: step.roll, piece, winner }
    };
    let mut moments = Vec::from_iter(steps.iter().enumerate().rev().map(moment));
    moments.reverse();
    moments
}

pub(crate) fn store(moments: &[Moment], file: &mut TensorFile) {
    let shape = || vec![moments.len()];
    let counts = |count: fn(&Moment) -> u32| (shape(), moments.iter().map(|moment| count(moment) as f32).collect());
    let bytes = |byte: fn(&Moment) -> i8| (shape(), moments.iter().map(byte).collect());
    file.tensors.insert("game".to_owned(), counts(|moment| moment.game));
    file.tensors.insert("number".to_owned(), counts(|moment| moment.number));
    file.bytes.insert("roll".to_owned(), bytes(|moment| moment.roll.get().cast_signed()));
    file.bytes.insert("move".to_owned(), bytes(Moment::move_number));
    file.bytes.insert("winner".to_owned(), bytes(|moment| moment.winner.cast_signed()));
}

/// Takes what [`store`] put there for `samples`, and checks each.
pub(crate) fn load(file: &mut TensorFile, samples: &[Sample]) -> Result<Vec<Moment>, FileError> {
    let shape = [samples.len()];
    let games = file.take("game", &shape)?;
    let numbers = file.take("number", &shape)?;
    let rolls = file.take_bytes("roll", &shape)?;
    let moves = file.take_bytes("move", &shape)?;
    let winners = file.take_bytes("winner", &shape)?;
    let read = |(row, sample): (usize, &Sample)| {
        let stored =
            [games[row] as i64, numbers[row] as i64, rolls[row].into(), moves[row].into(), winners[row].into()];
        Moment::checked(sample, stored).map_err(|cause| crate::samples::wrong(row, cause))
    };
    samples.iter().enumerate().map(read).collect()
}
