//! A game that holds its rules, its position and its history, and is played with any die.

use crate::status::{Failure, c_text, guarded, guarded_action, present};
use crate::{LudoMoves, LudoPosition, LudoRules, LudoStatus};
use ludo_env::{Game, Players, Ply, Position, Record};
use std::ffi::{CString, c_char};
use std::mem::MaybeUninit;

/// One game: its rules, its position and the rolls so far. The caller rolls the die.
pub struct LudoGame {
    pub(crate) position: Position,
    pub(crate) plies: Vec<Ply>,
    /// What ludo_game_record last gave out.
    record: CString,
}

impl LudoGame {
    fn boxed(position: Position, plies: Vec<Ply>) -> Box<Self> {
        Box::new(Self { position, plies, record: CString::default() })
    }

    fn as_game(&self) -> Result<Game, Failure> {
        let first = self.plies.first().map_or(self.position, |ply| ply.position);
        let rolls = self.plies.iter().map(|ply| ply.roll).collect();
        let mut game = Game::at_with_rolls(first, rolls);
        self.plies.iter().try_for_each(|ply| game.play(ply.piece).map(drop))?;
        Ok(game)
    }
}

/// Starts a game of 2 to 6 `players`, in which the seat `starter` rolls first.
#[unsafe(no_mangle)]
pub extern "C" fn ludo_game_new(
    rules: Option<&LudoRules>,
    players: i32,
    starter: i32,
    game: Option<&mut MaybeUninit<Box<LudoGame>>>,
) -> LudoStatus {
    guarded(game, || {
        let players = Players::try_from(i64::from(players))?;
        let rules = LudoRules::read(rules)?;
        rules.check(players)?;
        let Some(starter) = (0..players.count()).find(|&seat| seat as i32 == starter) else {
            return Err(Failure::bad_argument(format!("the starter is 0 to {}, not {starter}", players.count() - 1)));
        };
        Ok(LudoGame::boxed(Position::start(rules, players, starter), Vec::new()))
    })
}

/// Reads one game record, and checks every move.
///
/// # Safety
/// `record` is null or ends in a zero byte.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ludo_game_read(
    record: *const c_char,
    game: Option<&mut MaybeUninit<Box<LudoGame>>>,
) -> LudoStatus {
    guarded(game, || {
        // SAFETY: the caller vouches for the string.
        let text = unsafe { c_text(record, "the record") }?.trim_start_matches('\u{feff}');
        let record = Record::from_line(text).map_err(|cause| Failure(LudoStatus::BadFile, cause.to_string()))?;
        Ok(LudoGame::boxed(*record.game.position(), record.game.plies().collect()))
    })
}

/// Frees a game. Null is allowed.
#[unsafe(no_mangle)]
pub extern "C" fn ludo_game_free(game: Option<Box<LudoGame>>) {
    drop(game);
}

/// The game's rules.
#[unsafe(no_mangle)]
pub extern "C" fn ludo_game_rules(game: Option<&LudoGame>, rules: Option<&mut MaybeUninit<LudoRules>>) -> LudoStatus {
    guarded(rules, || Ok(present(game, "the game")?.position.rules().into()))
}

/// The position now.
#[unsafe(no_mangle)]
pub extern "C" fn ludo_game_position(
    game: Option<&LudoGame>,
    position: Option<&mut MaybeUninit<LudoPosition>>,
) -> LudoStatus {
    guarded(position, || Ok(present(game, "the game")?.position.into()))
}

/// Goes on from another position under the same rules, and forgets the rolls so far.
/// An engine that keeps its own board calls this before it asks for a move.
#[unsafe(no_mangle)]
pub extern "C" fn ludo_game_set_position(game: Option<&mut LudoGame>, position: Option<&LudoPosition>) -> LudoStatus {
    guarded_action(|| {
        let game = present(game, "the game")?;
        let position = LudoPosition::read(Some(&game.position.rules().into()), position)?;
        if position.players() != game.position.players() {
            let (own, given) = (game.position.players(), position.players());
            return Err(Failure::bad_argument(format!("this game has {own} players, and the position {given}")));
        }
        game.position = position;
        game.plies.clear();
        Ok(())
    })
}

/// Every legal move with `roll`.
#[unsafe(no_mangle)]
pub extern "C" fn ludo_game_moves(
    game: Option<&LudoGame>,
    roll: i32,
    moves: Option<&mut MaybeUninit<LudoMoves>>,
) -> LudoStatus {
    guarded(moves, || {
        let position = present(game, "the game")?.position;
        Ok(LudoMoves::of(&position, position.roll(roll.into())?))
    })
}

/// Plays `roll` with `piece`, or with -1 passes a roll that no piece can play. A refusal changes nothing.
/// While the position has a "bonus", that is the roll, and the die is not thrown.
#[unsafe(no_mangle)]
pub extern "C" fn ludo_game_play(game: Option<&mut LudoGame>, roll: i32, piece: i32) -> LudoStatus {
    guarded_action(|| {
        let game = present(game, "the game")?;
        let roll = game.position.roll(roll.into())?;
        if !(-1..4).contains(&piece) {
            return Err(Failure::bad_argument(format!("a piece is 0 to 3, or -1 for a pass, not {piece}")));
        }
        let ply = Ply { position: game.position, roll, piece: piece.try_into().ok() };
        let after = ply.position.options().after(ply.piece, roll);
        game.position = after.map_err(|cause| Failure(LudoStatus::IllegalMove, cause.to_string()))?;
        game.plies.push(ply);
        Ok(())
    })
}

/// Takes back the last roll.
#[unsafe(no_mangle)]
pub extern "C" fn ludo_game_undo(game: Option<&mut LudoGame>) -> LudoStatus {
    guarded_action(|| {
        let game = present(game, "the game")?;
        let nothing = || Failure(LudoStatus::IllegalMove, "there is no roll to take back".to_owned());
        game.position = game.plies.pop().ok_or_else(nothing)?.position;
        Ok(())
    })
}

/// The game so far as a record without a seed, which names the seats by their colours. `ludo analyse` and the board
/// read it. The game owns the text, which stays valid until the next call of this function on it.
#[unsafe(no_mangle)]
pub extern "C" fn ludo_game_record(
    game: Option<&mut LudoGame>,
    record: Option<&mut MaybeUninit<*const c_char>>,
) -> LudoStatus {
    guarded(record, || {
        let game = present(game, "the game")?;
        let colours = (0..game.position.players().count()).map(|seat| game.position.layout().colour(seat).to_owned());
        game.record = CString::new(Record::new(colours.collect(), game.as_game()?).to_line())?;
        Ok(game.record.as_ptr())
    })
}

/// The step of a piece on `square` of your own ring, where its side enters on `start_square`. Your numbers may begin
/// anywhere; `are_reversed` is 1 if they fall in the direction of play, and otherwise 0.
#[unsafe(no_mangle)]
pub extern "C" fn ludo_game_step_at(
    game: Option<&LudoGame>,
    square: i32,
    start_square: i32,
    are_reversed: i32,
    step: Option<&mut MaybeUninit<i32>>,
) -> LudoStatus {
    guarded(step, || {
        let squares = present(game, "the game")?.position.squares();
        Ok(squares.step_at(square, start_square, are_reversed != 0)?.into())
    })
}
