//! What one game shows of each seat, with the luck taken out.

use crate::outcome::Outcome;
use ludo_agents::{Evaluator, Search};
use ludo_env::{Game, Players, Position, Rules};
use ludo_eval::{Library, Silent};
use serde::{Deserialize, Serialize};

#[derive(Clone, Serialize, Deserialize)]
pub struct Score {
    pub rules: Rules,
    pub players: Players,
    /// The checksum of the network that judged. It is empty on a board that `net` lacks, where only wins are counted.
    judge: String,
    /// Empty if the game does not count.
    pub seats: Vec<SeatScore>,
}

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct SeatScore {
    pub won: bool,
    /// The win chance that the dice gave it, those for who starts included. Its mean is zero.
    pub luck: f64,
    pub choices: u32,
    /// The win chance that its moves gave up.
    pub lost: f64,
}

impl Score {
    /// Only the race for first place is judged, also where the game went on. One that does not count has no `outcome`.
    pub fn of(game: &Game, outcome: Option<&Outcome>) -> ludo_eval::Result<Self> {
        let rules = game.position().rules();
        let players = game.position().players();
        let Ok(mut judge) = Library::new(&Silent).judge(None, rules, players) else {
            let unjudged =
                |outcome: &Outcome, seat| SeatScore { won: outcome.winners.contains(&seat), ..SeatScore::default() };
            let seats = (0..players.count()).filter_map(|seat| Some(unjudged(outcome?, seat)));
            return Ok(Self { rules, players, judge: String::new(), seats: seats.collect() });
        };
        let network = judge.evaluator().clone();
        let mut score = Self { rules, players, judge: network.version(), seats: Vec::new() };
        let Some(outcome) = outcome else { return Ok(score) };
        let seats = 0..players.count();
        let is_undecided = |position: &Position| !seats.clone().any(|seat| position.has_won(seat));
        let plies = Vec::from_iter(game.plies().take_while(|ply| is_undecided(&ply.position)));
        let sides = judge.review_plies(players, &plies).sides;
        // The stand-in's mistakes are not the player's.
        let stood_in = Vec::from_iter(outcome.stand_in_rolls.iter().filter_map(|&number| plies.get(number).copied()));
        let stand_ins = judge.review_plies(players, &stood_in).sides;
        let at_start = |starter| Search::new().evaluate(&*network, &Position::start(rules, players, starter), 0);
        let by_starter = Vec::from_iter(seats.clone().map(at_start));
        for (seat, side) in sides.iter().enumerate() {
            let before_roll_off = by_starter.iter().map(|values| values[seat]).sum::<f32>() / players.count() as f32;
            let roll_off_luck = by_starter[game.start().turn()][seat] - before_roll_off;
            score.seats.push(SeatScore {
                won: outcome.winners.contains(&seat),
                luck: (side.luck + roll_off_luck).into(),
                choices: side.choices - stand_ins[seat].choices,
                lost: (side.lost - stand_ins[seat].lost).max(0.0).into(),
            });
        }
        Ok(score)
    }

    /// Error rates by different judges cannot be added up.
    pub fn is_by_todays_judge(&self) -> bool {
        Library::shipped(self.rules, self.players).map(|network| network.version()).unwrap_or_default() == self.judge
    }
}
