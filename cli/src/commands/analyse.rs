use crate::flags::JudgeFlags;
use crate::output::{self, Console, counted, interval, percent, points, points_interval, printable};
use crate::terminal;
use ludo_eval::statistics::margin;
use ludo_eval::{Choice, FileAnalysis, Loss, Monitor, PlayerSummary, SideSummary};
use serde::Serialize;
use serde_json::json;
use std::collections::BTreeMap;
use std::path::PathBuf;

/// So seldom are the fair dice of a whole file called suspect.
const FALSE_ALARMS: f64 = 0.01;

/// Find the mistakes and the luck in recorded games, rank their players and test the dice
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  ludo match medium expert --games 10 --record games.jsonl
  ludo analyse games.jsonl --game 3
  ludo analyse games.jsonl --rollouts 500
  ludo analyse games.jsonl --all
  ludo analyse games.jsonl --all --csv > players.csv")]
pub struct Analyse {
    /// A file of game records in JSON, as `ludo match --record`, `ludo play` and `ludo import` write them
    file: PathBuf,
    /// Which game of the file, from 1
    #[arg(long, value_name = "N", default_value_t = 1)]
    game: u64,
    /// Rank the players over all the games, and test their dice
    #[arg(long, conflicts_with = "game")]
    all: bool,
    /// Print the table of players as CSV
    #[arg(long, requires = "all", conflicts_with = "json")]
    csv: bool,
    #[command(flatten)]
    judge: JudgeFlags,
}

impl Analyse {
    pub fn run(self, console: &Console) -> anyhow::Result<()> {
        let judging = self.judge.judging(console);
        if self.all {
            let found = ludo_eval::analyse_file(&self.file, &judging, console.json, &console.library())?;
            console
                .show(&found, || if self.csv { found.to_csv() } else { describe_file(&found, self.judge.name()) })?;
            return output::unless_interrupted(found.interrupted);
        }
        let (record, games) = ludo_eval::read_record(&self.file, self.game, console.progress)?;
        let start = record.game.start();
        let judge = judging.judge_of("the record", start, &console.library())?;
        console.name_networks([self.judge.name()], start.rules(), start.players());
        console.progress.begin("analysing", record.game.rolls() as u64, "rolls");
        let analysis = ludo_eval::analyse(&record, &judge, console.progress);
        let mut summary = json!(analysis);
        summary["game"] = self.game.into();
        summary["games_in_file"] = games.into();
        console.show(&summary, || {
            let heading =
                format!("Game {} of {games}, {} rules, judged by {}", self.game, start.rules(), self.judge.name());
            let label = |(seat, agent): (usize, &String)| format!("{} ({agent})", start.layout().colour(seat));
            let sides = Vec::from_iter(record.agents.iter().enumerate().map(label).zip(&analysis.sides));
            format!("{heading}\n\n{}\n{}{}", choices_table(&analysis.choices), sides_table(&sides), details(&sides))
        })?;
        output::unless_interrupted(analysis.interrupted)
    }
}

fn describe_file(found: &FileAnalysis, judge: &str) -> String {
    let left_out = if found.skipped.is_empty() { String::new() } else { format!("; {} left out", found.skipped.len()) };
    let sides = Vec::from_iter(found.sides.iter().map(|player| (player.totals.agent.clone(), &player.totals)));
    format!(
        "{}, judged by {}{left_out}. The player who loses least by a choice comes first. Margins are 95%.\n\n{}\n{}{}{}",
        counted(found.games, "game"),
        printable(judge),
        players_table(&found.sides),
        dice_table(found),
        details(&sides),
        String::from_iter(sides.iter().filter(|(_, side)| side.choices > 0).map(|(_, side)| breakdown_table(side)))
    )
}

fn players_table(players: &[PlayerSummary]) -> String {
    let plus_minus = |value: f64, interval: Option<[f64; 2]>, digits: usize| {
        interval.map_or(String::new(), |interval| format!(" ±{:.digits$}", 100.0 * margin(value, interval)))
    };
    let row = |player: &PlayerSummary| {
        let SideSummary { agent, choices, mistakes, error_rate, accuracy, .. } = &player.totals;
        let unless_none = |count: u64, cell: String| if count > 0 { cell } else { String::new() };
        vec![
            agent.clone(),
            player.games.to_string(),
            player.wins.to_string(),
            unless_none(player.finished, format!("{} ({})", percent(player.win_rate), interval(player.interval))),
            unless_none(player.finished, percent(player.even_share)),
            choices.to_string(),
            mistakes.to_string(),
            unless_none(
                *choices,
                format!("{:.3}{}", 100.0 * error_rate, plus_minus(*error_rate, player.error_rate_interval, 3)),
            ),
            unless_none(*choices, percent(*accuracy)),
            format!("{:+.1}{}", 100.0 * player.luck_a_game, plus_minus(player.luck_a_game, player.luck_interval, 1)),
        ]
    };
    let header = [
        "player",
        "games",
        "wins",
        "win rate",
        "even share",
        "choices",
        "mistakes",
        "points lost a choice",
        "accuracy",
        "luck a game",
    ];
    output::table(&header, players.iter().map(row))
}

fn dice_table(found: &FileAnalysis) -> String {
    let players = &found.sides;
    let p_value = |p: f64| if p < 0.001 { format!("{p:.0e}") } else { format!("{p:.3}") };
    let row = |PlayerSummary { totals, dice, .. }: &PlayerSummary| {
        let mut cells = vec![totals.agent.clone(), dice.rolls.to_string()];
        cells.extend(dice.faces.map(|count| count.to_string()));
        cells.extend([p_value(dice.faces_p_value), format!("{:+.2}", dice.timing), p_value(dice.timing_p_value)]);
        cells
    };
    let header = [
        "dice of",
        "rolls",
        "ones",
        "twos",
        "threes",
        "fours",
        "fives",
        "sixes",
        "p of faces",
        "timing",
        "p of timing",
    ];
    // Among many players some will look odd, so the bar rises with their number.
    let is_suspect = |player: &&PlayerSummary| player.dice.p_value * (players.len() as f64) < FALSE_ALARMS;
    let verdict = |PlayerSummary { totals, dice, .. }: &PlayerSummary| {
        let fault = match dice.faces_p_value < dice.timing_p_value {
            true => "some faces come too often",
            false if dice.timing > 0.0 => "faces come too often when they are needed",
            false => "faces come too seldom when they are needed",
        };
        format!("The dice of {} do not look fair: {fault}.\n", printable(&totals.agent))
    };
    let mut verdicts: String = players.iter().filter(is_suspect).map(verdict).collect();
    if found.repeats > 0 {
        let repeats = found.repeats;
        verdicts += &format!(
            "{repeats} of the games have every roll of an earlier one. Unless they were noted twice, the die is not fair.\n"
        );
    } else if verdicts.is_empty() {
        verdicts +=
            "These games show no sign of unfair dice. To catch a slight cheat takes about 5,000 rolls of its side.\n";
    }
    format!("{}\n{verdicts}", output::table(&header, players.iter().map(row)))
}

fn piece(choice: &Choice, piece: usize) -> String {
    terminal::short_move(&choice.position, choice.roll, piece)
}

/// The interval of a rolled-out mistake.
fn doubt(choice: &Choice) -> Option<String> {
    choice.lost_interval.filter(|_| choice.lost > 0.0).map(points_interval)
}

fn choices_table(choices: &[Choice]) -> String {
    let row = |choice: &Choice| {
        vec![
            format!("{} {}", choice.number, choice.position.layout().colour(choice.seat)),
            choice.roll.to_string(),
            piece(choice, choice.played),
            piece(choice, choice.best),
            percent(choice.win_chances[choice.best].unwrap_or(0.0).into()),
            if choice.lost > 0.0 { points(choice.lost.into()) } else { String::new() },
            match choice {
                Choice { exact: true, .. } => "exact".to_owned(),
                Choice { rolled_out: true, .. } => {
                    doubt(choice).map_or("rolled out".to_owned(), |interval| format!("rolled out: {interval}"))
                }
                _ => String::new(),
            },
        ]
    };
    output::table(&["roll", "die", "played", "best", "win chance", "points lost", ""], choices.iter().map(row))
}

fn sides_table(sides: &[(String, &SideSummary)]) -> String {
    let row = |(label, side): &(String, &SideSummary)| {
        let (rate, luck) = (format!("{:.3}", 100.0 * side.error_rate), format!("{:+.1}", 100.0 * side.luck));
        let counts = [side.choices, side.mistakes].map(|count| count.to_string());
        [&[label.clone()][..], &counts, &[points(side.lost), rate, percent(side.accuracy), luck]].concat()
    };
    output::table(
        &["side", "choices", "mistakes", "points lost", "a choice", "accuracy", "luck"],
        sides.iter().map(row),
    )
}

/// What a table judged, and each side's worst mistakes.
fn details(sides: &[(String, &SideSummary)]) -> String {
    let mut text = String::new();
    for (label, SideSummary { exact, .. }) in sides.iter().filter(|(_, side)| side.exact.choices > 0) {
        let label = printable(label);
        text += &format!(
            "The solved game judged {} of {label}, which lost {} points.\n",
            counted(exact.choices, "choice"),
            points(exact.lost)
        );
    }
    for (label, side) in sides.iter().filter(|(_, side)| !side.worst.is_empty()) {
        text += &format!("\nWorst by {}:\n", printable(label));
        for choice in &side.worst {
            let (played, best, lost) =
                (piece(choice, choice.played), piece(choice, choice.best), points(choice.lost.into()));
            let game = choice.game.map_or(String::new(), |game| format!("game {game}, "));
            let doubt = doubt(choice).map_or(String::new(), |interval| format!(" ({interval})"));
            text += &format!(
                "  {game}roll {}, a {}: played {played}, better {best}, {lost} points{doubt}\n",
                choice.number, choice.roll
            );
        }
    }
    text
}

fn breakdown_table(side: &SideSummary) -> String {
    fn rows(prefix: &str, losses: &BTreeMap<impl Serialize, Loss>) -> Vec<Vec<String>> {
        let row = |(heading, loss): (_, &Loss)| {
            let heading = json!(heading).as_str().unwrap_or_default().replace('_', " ");
            let rate = format!("{:.3}", 100.0 * loss.error_rate);
            vec![
                format!("{prefix}: {heading}"),
                loss.choices.to_string(),
                loss.mistakes.to_string(),
                points(loss.lost),
                rate,
            ]
        };
        losses.iter().map(row).collect()
    }
    let all = [rows("phase", &side.by_phase), rows("played", &side.by_played_kind), rows("best", &side.by_best_kind)];
    let title = format!("Loss of {}", side.agent);
    format!(
        "\n{}",
        output::table(&[&printable(&title), "choices", "mistakes", "points lost", "a choice"], all.concat())
    )
}
