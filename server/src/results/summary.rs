//! Adding up scores, for each player in each kind of game against each kind of opponent.

use super::score::{Score, SeatScore};
use crate::names;
use crate::player::{Player, PlayerKind, Shown, Tags};
use crate::store::ListedGame;
use ludo_env::{Players, Rules};
use ludo_eval::statistics::{Sample, student_95};
use serde::Serialize;
use std::collections::{BTreeMap, HashMap};
use std::fmt;

/// The name of the rows in which all people are one player.
const ALL_PEOPLE: &str = "all people";

#[derive(Default)]
pub struct ScoredGames {
    /// Oldest first.
    pub games: Vec<(ListedGame, Score)>,
    /// The numbers of those that cannot be read.
    pub damaged: Vec<i64>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Audience {
    /// It is told no name from a table with a password.
    Public,
    Owner,
}

#[derive(Serialize)]
pub struct Results {
    /// The games that count.
    games: usize,
    rows: Vec<Row>,
    damaged: Vec<i64>,
}

#[derive(Serialize)]
struct Row {
    /// The rules and the player count, in words.
    game: String,
    rules: Rules,
    players: Players,
    /// `None` for all people together.
    player: Option<Shown>,
    /// The other seats in words, such as "expert, person".
    against: String,
    #[serde(flatten)]
    others: Others,
    games: usize,
    /// Those among them that were lost by leaving.
    left: usize,
    broken_off: usize,
    win_rate: Option<Estimate>,
    luck_adjusted: Option<Estimate>,
    /// The win chance given up at a choice.
    error_rate: Option<Estimate>,
    choices: u32,
}

/// Who had the other seats. People are not told apart.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Serialize)]
struct Others {
    opponents: Vec<Shown>,
    partner: Option<Shown>,
}

#[derive(Clone, Copy, Serialize)]
struct Estimate {
    value: f64,
    /// 95%.
    interval: [f64; 2],
}

/// A player's part in one game. One that had several seats has their mean, since they share the dice.
#[derive(Clone, Copy)]
struct Part {
    won: f64,
    adjusted: f64,
    lost: f64,
    choices: u32,
    has_left: bool,
}

impl Part {
    fn of(seats: &[SeatScore], has_left: bool) -> Self {
        let sum = |part: fn(&SeatScore) -> f64| seats.iter().map(part).sum::<f64>();
        Self {
            won: sum(|seat| seat.won.into()) / seats.len() as f64,
            adjusted: sum(|seat| f64::from(seat.won) - seat.luck) / seats.len() as f64,
            lost: sum(|seat| seat.lost),
            choices: seats.iter().map(|seat| seat.choices).sum(),
            has_left,
        }
    }
}

impl Results {
    pub fn of(ScoredGames { games, damaged }: &ScoredGames, tags: &Tags, audience: Audience) -> Self {
        let is_named = |game: &ListedGame| audience == Audience::Owner || !game.is_private;
        let named_players = games.iter().filter(|(game, _)| is_named(game)).flat_map(|(game, _)| &game.players);
        // Each is shown under the name of their latest game.
        let latest = HashMap::<_, _>::from_iter(named_players.map(|player| (identity(player), player)));
        let labels = HashMap::<_, _>::from_iter(latest.into_iter().map(|(who, player)| (who, tags.tagged(player))));

        let mut groups = BTreeMap::new();
        for (game, score) in games {
            let show =
                |player: &Player| if is_named(game) { labels[&identity(player)].clone() } else { player.unnamed() };
            let shown = Vec::from_iter(game.players.iter().map(show));
            let title = format!("{} rules, {} players", score.rules, score.players);
            let left = game.outcome.as_ref().map_or(&[][..], |outcome| &outcome.left);
            for ((player, others), seats) in seats_by_row(&shown, score.rules) {
                let scores = Vec::from_iter(seats.iter().filter_map(|&seat| score.seats.get(seat).copied()));
                let has_left = seats.iter().any(|seat| left.contains(seat));
                let (_, parts) = groups.entry((title.clone(), player, others)).or_insert((score, Vec::new()));
                parts.push((!scores.is_empty()).then(|| Part::of(&scores, has_left)));
            }
        }
        let row = |((game, player, others), (score, parts)): ((_, _, Others), (&Score, Vec<Option<Part>>))| {
            let counted = Vec::from_iter(parts.iter().copied().flatten());
            Row {
                game,
                rules: score.rules,
                players: score.players,
                player,
                against: others.to_string(),
                others,
                games: counted.len(),
                left: counted.iter().filter(|part| part.has_left).count(),
                broken_off: parts.len() - counted.len(),
                win_rate: rate(&counted, |part| part.won, Sample::interval),
                luck_adjusted: rate(&counted, |part| part.adjusted, Sample::narrow_interval),
                error_rate: error_rate(&counted),
                choices: counted.iter().map(|part| part.choices).sum(),
            }
        };
        let games = games.iter().filter(|(_, score)| !score.seats.is_empty()).count();
        Self { games, rows: groups.into_iter().map(row).collect(), damaged: damaged.clone() }
    }
}

/// What tells players apart: the key, and only for those who have none the name.
fn identity(player: &Player) -> (PlayerKind, Result<&str, String>, Option<&str>) {
    (player.kind, player.key_hash.as_deref().ok_or_else(|| names::folded(&player.name)), player.version.as_deref())
}

/// The rows that a game with these `players` is in, each with the seats that it is about.
fn seats_by_row(players: &[Shown], rules: Rules) -> BTreeMap<(Option<Shown>, Others), Vec<usize>> {
    let mut rows = BTreeMap::<_, Vec<usize>>::new();
    for (seat, player) in players.iter().enumerate() {
        let own = player.name.is_some().then(|| Some(player.clone()));
        let pooled = (player.kind == PlayerKind::Person).then_some(None);
        for row in own.into_iter().chain(pooled) {
            rows.entry((row, Others::of(players, seat, rules))).or_default().push(seat);
        }
    }
    rows
}

impl Others {
    fn of(players: &[Shown], own: usize, rules: Rules) -> Self {
        let label = |seat: usize| match &players[seat] {
            Shown { kind: PlayerKind::Person, .. } => Shown::any(PlayerKind::Person),
            player => Shown { version: None, ..player.clone() },
        };
        let others = (0..players.len()).filter(|&seat| seat != own);
        let (partners, opponents): (Vec<_>, Vec<_>) = others.partition(|&seat| rules.are_allies(own, seat));
        let mut opponents = Vec::from_iter(opponents.into_iter().map(label));
        opponents.sort_by_key(Shown::to_string);
        Self { opponents, partner: partners.first().copied().map(label) }
    }
}

impl fmt::Display for Others {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&Vec::from_iter(self.opponents.iter().map(Shown::to_string)).join(", "))?;
        self.partner.iter().try_for_each(|partner| write!(f, ", with {partner} as partner"))
    }
}

fn rate(parts: &[Part], figure: fn(&Part) -> f64, interval: fn(Sample) -> [f64; 2]) -> Option<Estimate> {
    let sample = parts.iter().fold(Sample::default(), |sample, part| sample.with(figure(part), 1.0));
    (!parts.is_empty()).then(|| Estimate { value: sample.mean().clamp(0.0, 1.0), interval: interval(sample) })
}

/// A ratio of two sums. Choices in one game are not independent, so the interval is over games.
fn error_rate(parts: &[Part]) -> Option<Estimate> {
    let parts = Vec::from_iter(parts.iter().filter(|part| part.choices > 0));
    let games = parts.len() as f64;
    let choices: f64 = parts.iter().map(|part| f64::from(part.choices)).sum();
    let value = parts.iter().map(|part| part.lost).sum::<f64>() / choices;
    let squares: f64 = parts.iter().map(|part| (part.lost - value * f64::from(part.choices)).powi(2)).sum();
    let margin = match parts.len() {
        ..2 => 1.0,
        _ => student_95(games - 1.0) * (squares * games / (games - 1.0)).sqrt() / choices,
    };
    (choices > 0.0).then(|| Estimate { value, interval: [(value - margin).max(0.0), (value + margin).min(1.0)] })
}

impl fmt::Display for Results {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{} counted games. Figures are percentages, with 95% intervals.", self.games)?;
        for number in &self.damaged {
            writeln!(f, "The kept game {number} is damaged, and is left out.")?;
        }
        let shown = |estimate: Option<Estimate>, digits: usize| {
            estimate.map_or("-".to_owned(), |Estimate { value, interval: [low, high] }| {
                format!("{:.digits$} ({:.digits$} to {:.digits$})", 100.0 * value, 100.0 * low, 100.0 * high)
            })
        };
        for rows in self.rows.chunk_by(|one, other| one.game == other.game) {
            let header = ["player", "against", "games", "left", "broken off", "won", "luck-adjusted", "lost a choice"];
            let mut lines = vec![header.map(str::to_owned)];
            lines.extend(rows.iter().map(|row| {
                [
                    row.player.as_ref().map_or(ALL_PEOPLE.to_owned(), Shown::to_string),
                    row.against.clone(),
                    row.games.to_string(),
                    row.left.to_string(),
                    row.broken_off.to_string(),
                    shown(row.win_rate, 1),
                    shown(row.luck_adjusted, 1),
                    shown(row.error_rate, 3),
                ]
            }));
            let width = |column: usize| lines.iter().map(|line| line[column].chars().count()).max().unwrap_or(0);
            let widths: [usize; 8] = std::array::from_fn(width);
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
    use crate::outcome::Outcome;
    use crate::store::Standing;
    use ludo_agents::{Baseline, Chance};
    use ludo_env::Game;

    fn person(name: &str, key: &str) -> Player {
        Player { kind: PlayerKind::Person, name: name.to_owned(), version: None, key_hash: Some(key.to_owned()) }
    }

    fn scored(players: Vec<Player>, game: &Game, outcome: Option<Outcome>) -> (ListedGame, Score) {
        let score = Score::of(game, outcome.as_ref()).unwrap();
        let standing = if outcome.is_some() { Standing::Counted } else { Standing::BrokenOff };
        (ListedGame { number: 0, ended_at: 0, players, standing, outcome, is_private: false, score: None }, score)
    }

    fn results(games: impl IntoIterator<Item = (ListedGame, Score)>, audience: Audience) -> Results {
        let games = ScoredGames { games: games.into_iter().collect(), damaged: Vec::new() };
        Results::of(&games, &Tags { secret: "a secret".to_owned() }, audience)
    }

    fn against_medium(game: &Game, absent: &[usize]) -> (ListedGame, Score) {
        let medium = Player { kind: PlayerKind::Agent, name: "medium".to_owned(), version: None, key_hash: None };
        scored(vec![person("a", "a"), medium], game, Some(Outcome::of(game, absent, &[])))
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
        let games = Vec::from_iter((0..960).map(|seed| against_medium(&played(seed), &[])));
        let all = results(games.clone(), Audience::Public).rows.remove(0);
        let studies =
            Vec::from_iter(games.chunks(24).map(|some| results(some.to_vec(), Audience::Public).rows.remove(0)));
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
    fn leaving_every_game_that_goes_badly_gains_nothing() {
        let stays = Vec::from_iter((0..60).map(played));
        let leaves = stays.iter().map(|game| {
            let half = game.after_rolls(game.rolls() / 2);
            let steps = |seat| half.position().pieces(seat).iter().map(|&step| i32::from(step)).sum::<i32>();
            if steps(0) < steps(1) { against_medium(&half, &[0]) } else { against_medium(game, &[]) }
        });
        let leaver = results(leaves, Audience::Public).rows.remove(0);
        let stayer = results(stays.iter().map(|game| against_medium(game, &[])), Audience::Public).rows.remove(0);
        assert!(leaver.games == 60 && leaver.left > 20 && stayer.left == 0);
        assert!(leaver.win_rate.unwrap().value < stayer.win_rate.unwrap().value);
        assert!(leaver.luck_adjusted.unwrap().value < stayer.luck_adjusted.unwrap().value);
    }

    #[test]
    fn a_row_is_a_key_under_its_latest_public_name() {
        let game = |players: [(&str, &str); 2], counts: bool, is_private: bool| {
            let outcome = counts.then(|| Outcome::of(&played(0), &[], &[]));
            let (game, score) = scored(players.map(|(name, key)| person(name, key)).to_vec(), &played(0), outcome);
            (ListedGame { is_private, ..game }, score)
        };
        let games = [
            game([("Ann", "first"), ("Bo", "bo")], true, false),
            game([("Ann", "second"), ("Bob", "bo")], true, false),
            game([("Bob", "bo"), ("Ann", "first")], false, false),
            game([("Cy", "cy"), ("Hidden", "bo")], true, true),
        ];
        let counts = |audience| {
            let rows = results(games.clone(), audience).rows.into_iter();
            let name = |row: &Row| row.player.clone().and_then(|player| player.name).unwrap_or_default();
            let mut counts = Vec::from_iter(rows.map(|row| format!("{} {} {}", name(&row), row.games, row.broken_off)));
            counts.sort();
            counts
        };
        assert_eq!(counts(Audience::Public), [" 3 1", "Ann 1 0", "Ann 1 1", "Bob 2 1"]);
        assert_eq!(counts(Audience::Owner), [" 3 1", "Ann 1 0", "Ann 1 1", "Cy 1 0", "Hidden 3 1"]);
    }

    #[test]
    fn a_game_without_a_choice_does_not_narrow_the_error_rate() {
        let games = [against_medium(&played(3), &[]), against_medium(&played(3).after_rolls(0), &[1])];
        assert_eq!(results(games, Audience::Public).rows[0].error_rate.unwrap().interval, [0.0, 1.0]);
    }

    #[test]
    fn the_stand_ins_choices_are_not_the_players() {
        let game = played(3);
        let seats = |rolls: &[usize]| Score::of(&game, Some(&Outcome::of(&game, &[], rolls))).unwrap().seats;
        let own = game.plies().enumerate().filter(|(_, ply)| ply.position.turn() == 0);
        let alone = seats(&[]);
        let helped = seats(&Vec::from_iter(own.map(|(number, _)| number)));
        assert!(alone[0].lost > 0.0 && helped[0].lost == 0.0 && helped[0].choices == 0);
        assert_eq!((helped[1].choices, helped[0].luck), (alone[1].choices, alone[0].luck));
    }
}
