use crate::flags::{ProgramFlags, with_agents};
use crate::output::{self, Console, printable};
use crate::terminal;
use ludo_env::render::{self, RuleTopic};
use ludo_env::{Players, Position, Rules, Seed};
use ludo_eval::files::{self, Kind, Output};
use ludo_eval::statistics::margin;
use ludo_eval::{Change, Changes, RuleFigures, RuleReport, RuleStudy, WinRate};
use serde_json::json;
use std::path::PathBuf;

/// The columns of text that a topic's words fill.
const WORDS_WIDTH: usize = 96;

/// Explain a set of rules, and measure what they do to the game; with none, list the presets
#[derive(clap::Args)]
#[command(after_help = with_agents("\
Examples:
  ludo rules
  ludo rules mobile --players 4 --svg board.svg
  ludo rules classic --vs house.toml"))]
pub struct RulesCommand {
    /// A preset, or a TOML file of options
    #[arg(value_name = "PRESET|FILE")]
    rules: Option<String>,
    /// Other rules to set beside them
    #[arg(long, value_name = "PRESET|FILE", requires = "rules")]
    vs: Option<String>,
    /// 2 to 6 [default: a trained evaluator's own; else 2, or 4 for teams]
    #[arg(long, value_name = "N", requires = "rules")]
    players: Option<Players>,
    /// The agent in every seat
    #[arg(long, value_name = "AGENT", default_value = RuleStudy::USUAL_AGENT, requires = "rules")]
    agent: String,
    /// The games to play [default: enough to know the starter's win rate to ±0.2 points, within a minute]
    #[arg(long, value_name = "G", requires = "rules")]
    games: Option<u64>,
    /// Write the board as a picture
    #[arg(long, value_name = "FILE", requires = "rules")]
    svg: Option<PathBuf>,
    /// Feeds the dice [default: 0]
    #[arg(long, value_name = "N", requires = "rules")]
    seed: Option<Seed>,
    #[command(flatten)]
    programs: ProgramFlags,
}

impl RulesCommand {
    pub fn run(self, console: &Console) -> anyhow::Result<()> {
        let Some(rules) = &self.rules else { return list_presets(console) };
        let mut study = RuleStudy::new(files::read_rules(rules)?);
        study.vs = self.vs.as_deref().map(files::read_rules).transpose()?;
        study.players = self.players;
        study.games = self.games;
        study.seed = self.seed.unwrap_or_default();
        study.agent.clone_from(&self.agent);
        let picture = self.svg.as_deref().map(|path| Output::claim(path, Kind::Svg)).transpose()?;
        let report = study.run(&self.programs.library(&[&self.agent], console))?;
        let names = Vec::from_iter([rules].into_iter().chain(&self.vs).map(|name| printable(name)));
        console.show(&report, || describe(&report, &names))?;
        if let Some(picture) = picture {
            picture.replace(render::svg(&Position::start(study.rules, report.players, 0)).as_bytes())?;
        }
        output::unless_interrupted(report.interrupted)
    }
}

fn list_presets(console: &Console) -> anyhow::Result<()> {
    let presets = || Rules::PRESETS.iter().zip(Rules::PRESET_MEANINGS);
    let listed = presets().map(|((name, rules), meaning)| json!({"name": name, "meaning": meaning, "rules": rules}));
    console.show(&json!({ "presets": Vec::from_iter(listed) }), || {
        let lines: String = presets().map(|((name, _), meaning)| format!("{name:<9} {meaning}\n")).collect();
        lines + "\n`ludo rules NAME` explains and measures one. A TOML file of options gives rules of your own."
    })
}

/// `names` are those of the one or two sets of rules, as they were typed.
fn describe(report: &RuleReport, names: &[String]) -> String {
    let board = |figures: &RuleFigures| terminal::board(&Position::start(figures.rules, report.players, 0));
    let first = &report.first;
    let mut text = format!("{}\n{} rules\n\n{}", board(first), first.rules, topics(first.words.iter()));
    if let Some(second) = &report.vs {
        let differing = second.words.iter().filter(|topic| !first.words.contains(topic));
        let other_board = Some(board(second)).filter(|other| *other != board(first)).unwrap_or_default();
        text += &format!("\n{other_board}\n{} rules differ in this:\n\n{}", second.rules, topics(differing));
    }
    let agent = printable(&report.agent);
    text + &format!(
        "\n{agent} in all {} seats, seed {}, with 95% margins\n\n{}",
        report.players,
        report.seed,
        figures(report, names)
    )
}

fn topics<'a>(topics: impl Iterator<Item = &'a RuleTopic>) -> String {
    let mut text = String::new();
    for RuleTopic { topic, words, .. } in topics {
        let labels = std::iter::once(*topic).chain(std::iter::repeat(""));
        text.extend(
            labels.zip(textwrap::wrap(words, WORDS_WIDTH)).map(|(label, line)| format!("{label:<13} {line}\n")),
        );
    }
    if text.is_empty() { "nothing\n".to_owned() } else { text }
}

/// A row's label, its cell for one set of rules, and its cell for the change between two.
type Row<'a> = (&'a str, &'a dyn Fn(&RuleFigures) -> String, &'a dyn Fn(&Changes) -> String);

fn figures(report: &RuleReport, names: &[String]) -> String {
    let plain = |value: f64, interval| format!("{value:.2} ±{:.2}", margin(value, interval));
    let percent = |rate: f64, interval| format!("{:.2}% ±{:.2}", 100.0 * rate, 100.0 * margin(rate, interval));
    let length = |rolls: u32, interval: [u32; 2]| format!("{rolls} ±{}", margin(rolls.into(), interval.map(f64::from)));
    let won = |won: &WinRate| percent(won.win_rate, won.interval);
    let changed = |change: Change, scale: f64| {
        format!("{:+.2} ±{:.2}", scale * change.difference, scale * margin(change.difference, change.interval))
    };
    let none = |_: &Changes| String::new();
    let skilled = report.first.skill.as_ref().map_or("skill", |skill| &skill.agent);
    let rows: [Row; 11] = [
        ("games played", &|of| of.games.to_string(), &none),
        ("rolls a game", &|of| plain(of.rolls.mean, of.rolls.interval), &|by| changed(by.rolls, 1.0)),
        ("  one game in ten ends within", &|of| length(of.rolls.p10, of.rolls.p10_interval), &none),
        ("  half end within", &|of| length(of.rolls.p50, of.rolls.p50_interval), &none),
        ("  nine in ten end within", &|of| length(of.rolls.p90, of.rolls.p90_interval), &none),
        ("rolls that offer a choice", &|of| percent(of.choices, of.choices_interval), &|by| changed(by.choices, 100.0)),
        ("captures a game", &|of| plain(of.captures, of.captures_interval), &|by| changed(by.captures, 1.0)),
        ("an even share of the wins", &|of| format!("{:.2}%", 100.0 * of.even_share), &none),
        ("the starter wins", &|of| won(&of.starter), &|by| changed(by.starter, 100.0)),
        (&format!("{skilled} wins against random play"), &|of| of.skill.as_ref().map(won).unwrap_or_default(), &|by| {
            by.skill.map(|change| changed(change, 100.0)).unwrap_or_default()
        }),
        ("  in so many games", &|of| of.skill.as_ref().map(|skill| skill.games.to_string()).unwrap_or_default(), &none),
    ];
    let cells = |(label, of_rules, of_changes): &Row| {
        let mut cells = vec![label.to_string(), of_rules(&report.first)];
        cells.extend(report.vs.as_ref().map(of_rules));
        cells.extend(report.changes.as_ref().map(of_changes));
        cells
    };
    let header = Vec::from_iter([""].into_iter().chain(names.iter().map(String::as_str)).chain(["change"]));
    let has_other_share = report.vs.as_ref().is_some_and(|second| second.even_share != report.first.even_share);
    let note = if has_other_share { "\nThe change in a win rate is that of its lead over an even share." } else { "" };
    output::table(&header[..cells(&rows[0]).len()], rows.iter().map(cells)) + note
}
