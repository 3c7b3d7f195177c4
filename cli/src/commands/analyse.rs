use crate::output::{self, Console, percent, printable};
use ludo_agents::{GameChoice, Searcher};
use ludo_env::{Players, Record, Rules, Seed};
use ludo_eval::{Analysis, Choice, Endings, Loss, Monitor, Part, Rollout, SideSummary};
use serde::Serialize;
use serde_json::json;
use std::collections::hash_map::Entry;
use std::collections::{BTreeMap, HashMap};
use std::path::PathBuf;

/// Find the mistakes and the luck in a recorded game
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  ludo match medium expert --games 10 --record games.jsonl
  ludo analyse games.jsonl --game 3
  ludo analyse games.jsonl --rollouts 500
  ludo analyse games.jsonl --all")]
pub struct Analyse {
    /// A file of game records in JSON, as `ludo match --record` and `ludo play` write them
    file: PathBuf,
    /// Which game of the file, from 1
    #[arg(long, value_name = "N", default_value_t = 1)]
    game: u64,
    /// Give each agent's totals over all the games, by phase and by kind of move
    #[arg(long, conflicts_with = "game")]
    all: bool,
    /// The evaluator that judges [default: net@3, and in a two-player ending the table of `ludo solve`]
    #[arg(long, value_name = "AGENT")]
    judge: Option<String>,
    /// Judge close choices and mistakes again by playing each move on this many times
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=1_000_000))]
    rollouts: Option<u32>,
    /// The rolls after which a rollout is cut short
    #[arg(long, value_name = "N", default_value_t = Rollout::USUAL_ROLLS, requires = "rollouts")]
    rollout_rolls: u32,
    /// Feeds the rollouts' dice [default: 0]
    #[arg(long, value_name = "N")]
    seed: Option<Seed>,
}

#[derive(Serialize)]
struct AllGames<'a> {
    games: u64,
    games_in_file: Option<u64>,
    sides: &'a [SideSummary],
    choices: Vec<Choice>,
    interrupted: bool,
}

type Judges = HashMap<(Rules, Players), (Searcher, Option<Endings>)>;

impl Analyse {
    pub fn run(self, console: &Console) -> anyhow::Result<()> {
        if self.seed.is_some() && self.rollouts.is_none() {
            console.warn_unused("--seed", "only --rollouts rolls dice");
        }
        if self.all {
            return self.run_all(console);
        }
        let (record, games) = ludo_eval::read_record(&self.file, self.game, console.progress)?;
        console.progress.begin("analysing", record.game.rolls() as u64, "rolls");
        let analysis = self.analyse(&record, &mut Judges::new(), console, console.progress)?;
        let mut summary = json!(analysis);
        (summary["game"], summary["games_in_file"]) = (self.game.into(), games.into());
        let (rules, players) = (record.game.position().rules(), record.game.position().players());
        console.show(&summary, || {
            let heading = format!(
                "Game {} of {games}, {rules} rules, judged by {}",
                self.game,
                self.judge.as_deref().unwrap_or("net@3")
            );
            let labels = (0..players.count())
                .map(|seat| format!("{} ({})", record.game.position().layout().colour(seat), record.agents[seat]));
            format!(
                "{heading}\n\n{}\n{}",
                choices_table(&analysis.choices),
                sides_table(labels.zip(&analysis.sides).collect())
            )
        })?;
        output::unless_interrupted(analysis.interrupted)
    }

    fn run_all(&self, console: &Console) -> anyhow::Result<()> {
        // A pipe can be read only once, so its games are not counted ahead.
        let count = || ludo_eval::read_records(&self.file, console.progress, |_| Ok(()));
        let games = self.file.is_file().then(count).transpose()?;
        if let Some(games) = games {
            console.progress.begin("analysing", games, "games");
        }
        let (mut agents, mut judges, mut done) = (Vec::<SideSummary>::new(), Judges::new(), 0);
        let mut choices = Vec::new();
        let read = ludo_eval::read_records(&self.file, console.progress, |record| {
            let part = Part { whole: console.progress, done_before: None };
            let analysis = self.analyse(&record, &mut judges, console, &part)?;
            for mut side in analysis.by_agent(record.game.position().rules()) {
                side.worst.iter_mut().for_each(|choice| choice.game = Some(done + 1));
                side.add_to(&mut agents);
            }
            for mut choice in analysis.choices.into_iter().filter(|_| console.json) {
                choice.game = Some(done + 1);
                choices.push(choice);
            }
            done += 1;
            console.progress.advance(done);
            Ok(())
        });
        let interrupted = console.progress.should_stop();
        if !interrupted {
            read?;
        }
        let games = games.or((!interrupted).then_some(done));
        let text = || {
            let totals = sides_table(agents.iter().map(|side| (side.agent.clone(), side)).collect());
            format!("{done} games\n\n{totals}{}", String::from_iter(agents.iter().map(breakdown_table)))
        };
        console.show(&AllGames { games: done, games_in_file: games, sides: &agents, choices, interrupted }, text)?;
        output::unless_interrupted(interrupted)
    }

    fn analyse(
        &self,
        record: &Record,
        judges: &mut Judges,
        console: &Console,
        monitor: &dyn Monitor,
    ) -> ludo_eval::Result<Analysis> {
        let (rules, players) = (record.game.position().rules(), record.game.position().players());
        let (judge, endings) = match judges.entry((rules, players)) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(new) => {
                console.library().game(GameChoice::default().holding("the record", rules, players), &self.judge)?;
                let judge = console.library().judge(self.judge.as_deref(), rules, players)?;
                console.name_networks([self.judge.as_deref().unwrap_or("net")], rules, players);
                let endings = self.judge.is_none().then(|| Endings::stored(rules, players, console.progress));
                new.insert((judge, endings.flatten()))
            }
        };
        let rollout = self.rollouts.map(|trials| {
            Rollout::new(judge.evaluator().clone(), trials, self.rollout_rolls, self.seed.unwrap_or_default())
        });
        Ok(ludo_eval::analyse(record, judge, rollout.as_ref(), endings.as_ref(), monitor))
    }
}

fn points(chance: f64) -> String {
    format!("{:.2}", 100.0 * chance)
}

fn piece(choice: &Choice, piece: usize) -> String {
    let played = choice.position.options().play(piece, choice.roll);
    played.map_or(String::new(), |played| format!("{piece}: {}→{}", played.from, played.to).replace("-1", "yard"))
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
                Choice { exact: true, .. } => "exact",
                Choice { rolled_out: true, .. } => "rolled out",
                _ => "",
            }
            .to_owned(),
        ]
    };
    output::table(&["roll", "die", "played", "best", "win chance", "points lost", ""], choices.iter().map(row))
}

fn sides_table(sides: Vec<(String, &SideSummary)>) -> String {
    let row = |(label, side): &(String, &SideSummary)| {
        let (rate, luck) = (format!("{:.3}", 100.0 * side.error_rate), format!("{:+.1}", 100.0 * side.luck));
        let counts = [side.choices, side.mistakes].map(|count| count.to_string());
        [&[label.clone()][..], &counts, &[points(side.lost), rate, percent(side.accuracy), luck]].concat()
    };
    let mut text = output::table(
        &["side", "choices", "mistakes", "points lost", "a choice", "accuracy", "luck"],
        sides.iter().map(row),
    );
    for (label, SideSummary { exact, .. }) in sides.iter().filter(|(_, side)| side.exact.choices > 0) {
        let label = printable(label);
        text += &format!(
            "The solved game judged {} choices of {label}, which lost {} points.\n",
            exact.choices,
            points(exact.lost)
        );
    }
    for (label, side) in sides.iter().filter(|(_, side)| !side.worst.is_empty()) {
        text += &format!("\nWorst by {}:\n", printable(label));
        for choice in &side.worst {
            let (played, best, lost) =
                (piece(choice, choice.played), piece(choice, choice.best), points(choice.lost.into()));
            let game = choice.game.map_or(String::new(), |game| format!("game {game}, "));
            text += &format!(
                "  {game}roll {}, a {}: played {played}, better {best}, {lost} points\n",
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
