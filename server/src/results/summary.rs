//! Adding up scores, for each player in each kind of game against each kind of opponent.

use super::score::{Score, SeatScore};
use super::{Player, PlayerKind};
use crate::names;
use ludo_env::{Players, Rules};
use ludo_eval::statistics::{Sample, student_95};
use serde::Serialize;
use std::collections::BTreeMap;
use std::fmt;

/// The name of the rows in which all people are one player.
const ALL_PEOPLE: &str = "all people";

#[derive(Serialize)]
pub struct Results {
    /// The games that count.
    games: usize,
    rows: Vec<Row>,
}

#[derive(Serialize)]
struct Row {
    /// The rules and the player count, in words.
    game: String,
    rules: Rules,
    players: Players,
    /// `None` for all people together.
    player: Option<Player>,
    /// Who had the other seats. People are not told apart.
    against: String,
    games: usize,
    broken_off: usize,
    win_rate: Option<Estimate>,
    luck_adjusted: Option<Estimate>,
    /// The win chance given up at a choice.
    error_rate: Option<Estimate>,
    choices: u32,
}

#[derive(Clone, Copy, Serialize)]
struct Estimate {
    value: f64,
    /// 95%.
    interval: [f64; 2],
}

/// A player's part in one game. One that had several seats has their mean, since they share the dice.
#[derive(Clone, Copy)]
struct Outcome {
    won: f64,
    adjusted: f64,
    lost: f64,
    choices: u32,
}

impl Outcome {
    fn of(seats: &[SeatScore]) -> Self {
        let sum = |part: fn(&SeatScore) -> f64| seats.iter().map(part).sum::<f64>();
        Self {
            won: sum(|seat| seat.won.into()) / seats.len() as f64,
            adjusted: sum(|seat| f64::from(seat.won) - seat.luck) / seats.len() as f64,
            lost: sum(|seat| seat.lost),
            choices: seats.iter().map(|seat| seat.choices).sum(),
        }
    }
}

impl Results {
    pub fn of(games: &[(Vec<Player>, Score)]) -> Self {
        let mut groups = BTreeMap::new();
        for (players, score) in games {
            let game = format!("{} rules, {} players", score.rules, score.players);
            let mut seats_by_row = BTreeMap::<_, (_, Vec<usize>)>::new();
            for (seat, player) in players.iter().enumerate() {
                let pooled = (player.kind == PlayerKind::Person).then_some(None);
                for shown in [Some(player)].into_iter().chain(pooled) {
                    let known_as = shown.map(|player| Player { name: names::folded(&player.name), ..player.clone() });
                    let key = (game.clone(), known_as, others(players, seat, score.rules));
                    seats_by_row.entry(key).or_insert((shown, Vec::new())).1.push(seat);
                }
            }
            for (key, (shown, seats)) in seats_by_row {
                let scores = Vec::from_iter(seats.iter().filter_map(|&seat| score.seats.get(seat).copied()));
                let (_, _, outcomes) = groups.entry(key).or_insert((shown, score, Vec::new()));
                outcomes.push((!scores.is_empty()).then(|| Outcome::of(&scores)));
            }
        }
        let row = |((game, _, against), (player, score, outcomes)): (_, (Option<&Player>, &Score, Vec<_>))| {
            let counted = Vec::from_iter(outcomes.iter().copied().flatten());
            Row {
                game,
                rules: score.rules,
                players: score.players,
                player: player.cloned(),
                against,
                games: counted.len(),
                broken_off: outcomes.len() - counted.len(),
                win_rate: rate(&counted, |outcome| outcome.won, Sample::interval),
                luck_adjusted: rate(&counted, |outcome| outcome.adjusted, Sample::narrow_interval),
                error_rate: error_rate(&counted),
                choices: counted.iter().map(|outcome| outcome.choices).sum(),
            }
        };
        let games = games.iter().filter(|(_, score)| !score.seats.is_empty()).count();
        Self { games, rows: groups.into_iter().map(row).collect() }
    }
}

/// The other seats in words, such as "expert, person".
fn others(players: &[Player], own: usize, rules: Rules) -> String {
    let label = |seat: usize| match &players[seat] {
        Player { kind: PlayerKind::Person, .. } => "person".to_owned(),
        player => player.to_string(),
    };
    let mut labels = Vec::from_iter((0..players.len()).filter(|&seat| !rules.are_allies(own, seat)).map(label));
    labels.sort();
    let partner = if rules.teams() { format!(", with {} as partner", label(own ^ 2)) } else { String::new() };
    labels.join(", ") + &partner
}

fn rate(outcomes: &[Outcome], part: fn(&Outcome) -> f64, interval: fn(Sample) -> [f64; 2]) -> Option<Estimate> {
    let sample = outcomes.iter().fold(Sample::default(), |sample, outcome| sample.with(part(outcome), 1.0));
    (!outcomes.is_empty()).then(|| Estimate { value: sample.mean().clamp(0.0, 1.0), interval: interval(sample) })
}

/// A ratio of two sums. Choices in one game are not independent, so the interval is over games.
fn error_rate(outcomes: &[Outcome]) -> Option<Estimate> {
    let games = outcomes.len() as f64;
    let choices: f64 = outcomes.iter().map(|outcome| f64::from(outcome.choices)).sum();
    let value = outcomes.iter().map(|outcome| outcome.lost).sum::<f64>() / choices;
    let squares: f64 = outcomes.iter().map(|outcome| (outcome.lost - value * f64::from(outcome.choices)).powi(2)).sum();
    let margin = match outcomes.len() {
        ..2 => 1.0,
        _ => student_95(games - 1.0) * (squares * games / (games - 1.0)).sqrt() / choices,
    };
    (choices > 0.0).then(|| Estimate { value, interval: [(value - margin).max(0.0), (value + margin).min(1.0)] })
}

impl fmt::Display for Results {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{} counted games. Figures are percentages, with 95% intervals.", self.games)?;
        let shown = |estimate: Option<Estimate>, digits: usize| {
            estimate.map_or("-".to_owned(), |Estimate { value, interval: [low, high] }| {
                format!("{:.digits$} ({:.digits$} to {:.digits$})", 100.0 * value, 100.0 * low, 100.0 * high)
            })
        };
        for rows in self.rows.chunk_by(|one, other| one.game == other.game) {
            let header = ["player", "against", "games", "broken off", "won", "luck-adjusted", "lost a choice"];
            let mut lines = vec![header.map(str::to_owned)];
            lines.extend(rows.iter().map(|row| {
                [
                    row.player.as_ref().map_or(ALL_PEOPLE.to_owned(), Player::to_string),
                    row.against.clone(),
                    row.games.to_string(),
                    row.broken_off.to_string(),
                    shown(row.win_rate, 1),
                    shown(row.luck_adjusted, 1),
                    shown(row.error_rate, 3),
                ]
            }));
            let width = |column: usize| lines.iter().map(|line| line[column].chars().count()).max().unwrap_or(0);
            let widths: [usize; 7] = std::array::from_fn(width);
            writeln!(f, "\n{}", rows[0].game)?;
            for line in &lines {
                let cells = line.iter().zip(widths).map(|(cell, width)| format!("{cell:width$}  "));
                writeln!(f, "{}", String::from_iter(cells).trim_end())?;
            }
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use ludo_agents::{Baseline, Chance};
    use ludo_env::Game;

    fn person(name: &str) -> Player {
        Player { kind: PlayerKind::Person, name: name.to_owned(), version: None }
    }

    /// Someone who plays as Easy does, against Medium. With two pieces, so that reviews are quick.
    fn played(seed: u32) -> Game {
        let mut game = Game::new(Rules::CLASSIC.with_pieces(2).unwrap(), Players::TWO, seed.into());
        let mut agents = [Baseline::Easy, Baseline::Medium].map(|level| level.spec().instantiate());
        let mut chance = Chance::new(seed.into());
        while !game.is_over() {
            game.play(agents[game.position().turn()].act(game.position(), game.roll(), &mut chance).unwrap()).unwrap();
        }
        game
    }

    #[test]
    fn two_dozen_games_give_intervals_that_hold_the_truth() {
        let truth = (10_000..50_000).filter(|&seed| played(seed).finishing_order() == [0]).count() as f64 / 40_000.0;
        let medium = Player { kind: PlayerKind::Agent, name: "medium".to_owned(), version: None };
        let scored = |seed| (vec![person("a"), medium.clone()], Score::of(&played(seed), true).unwrap());
        let games = Vec::from_iter((0..960).map(scored));
        let all = Results::of(&games).rows.remove(0);
        let studies = Vec::from_iter(games.chunks(24).map(|some| Results::of(some).rows.remove(0)));
        let covering = |part: fn(&Row) -> Option<Estimate>, truth: f64| {
            let intervals = studies.iter().map(|row| part(row).unwrap().interval);
            intervals.filter(|&[low, high]| (low..high).contains(&truth)).count()
        };
        assert!(covering(|row| row.win_rate, truth) >= 34 && covering(|row| row.luck_adjusted, truth) >= 34);
        assert!(covering(|row| row.error_rate, all.error_rate.unwrap().value) >= 33);
        // Only the adjusted rate is sharp enough to rule out a figure that is ten points off.
        assert!(covering(|row| row.win_rate, truth + 0.1) > 25 && covering(|row| row.luck_adjusted, truth + 0.1) < 10);
    }

    #[test]
    fn a_game_counts_once_in_each_row_and_a_broken_one_is_shown() {
        let game = |names: [&str; 2], counts| (names.map(person).to_vec(), Score::of(&played(0), counts).unwrap());
        let results = Results::of(&[game(["Ann", "Bo"], true), game(["ANN", "Cy"], true), game(["Bo", "Ann"], false)]);
        let counts =
            results.rows.iter().map(|row| (row.player.as_ref().map(|one| &*one.name), row.games, row.broken_off));
        let expected = [(None, 2, 1), (Some("Ann"), 2, 1), (Some("Bo"), 1, 1), (Some("Cy"), 1, 0)];
        assert_eq!(Vec::from_iter(counts), expected);
        assert_eq!((results.games, results.rows[0].win_rate.unwrap().value), (2, 0.5));
    }
}
