use crate::flags::{GameFlags, JudgeFlags};
use crate::output::{self, Console, points, points_interval, printable};
use crate::terminal;
use ludo_env::{Position, Roll, render};
use ludo_eval::files::{Kind, Output};
use ludo_eval::{AssessedMove, Assessment, GivenPosition};
use std::path::PathBuf;

/// Draw a position, and give its win chances and the value of each move
#[derive(clap::Args)]
#[command(after_help = r#"A position has each side's steps, where -1 is the yard, and the seat that is to roll.

Examples:
  ludo position '{"pieces": [[-1, 8, 30, 56], [-1, -1, 1, 37]], "turn": 0}' --roll 3
  ludo replay games.jsonl --roll 120 --json > moment.json
  ludo position moment.json --rollouts 2000 --svg moment.svg"#)]
pub struct PositionCommand {
    /// A position as JSON, or a file of it
    position: String,
    /// Also value each move with this roll [default: the one that the JSON has]
    #[arg(long, value_name = "N")]
    roll: Option<i64>,
    /// Write the position as a picture
    #[arg(long, value_name = "FILE")]
    svg: Option<PathBuf>,
    #[command(flatten)]
    judge: JudgeFlags,
    #[command(flatten)]
    game: GameFlags,
}

impl PositionCommand {
    pub fn run(self, console: &Console) -> anyhow::Result<()> {
        let given = GivenPosition::read(&self.position)?;
        let position = self.game.position(&given, &self.judge.judge, console)?;
        let picture = self.svg.as_deref().map(|path| Output::claim(path, Kind::Svg)).transpose()?;
        let judge = self.judge.judging(console).judge(position.rules(), position.players(), &console.library())?;
        console.name_networks([self.judge.name()], position.rules(), position.players());
        let found = ludo_eval::assess(&position, self.roll.or(given.roll), &judge, console.progress)?;
        console.show(&found, || describe(&found, self.judge.name()))?;
        if let Some(picture) = picture {
            picture.replace(render::svg(&position).as_bytes())?;
        }
        output::unless_interrupted(found.interrupted)
    }
}

/// What a chance in `position` is the chance of.
fn goal(position: &Position) -> &'static str {
    if position.placed_seats().is_empty() || position.is_over() { "wins" } else { "finishes next" }
}

fn describe(found: &Assessment, judge: &str) -> String {
    let position = &found.position;
    let judge = printable(judge);
    let method = match found {
        _ if position.is_over() => "the game is over".to_owned(),
        Assessment { exact: true, .. } => "exact, from the solved game".to_owned(),
        Assessment { rollouts: 0, .. } => format!("as {judge} judges it; --rollouts 1000 plays it out, with intervals"),
        _ => format!("from {} luck-adjusted rollouts", found.rollouts),
    };
    let seat_row = |(seat, &win): (usize, &f32)| {
        let mut cells = vec![position.layout().colour(seat).to_owned(), points(win.into()) + "%"];
        cells.extend(found.intervals.iter().map(|intervals| points_interval(intervals[seat])));
        cells
    };
    let moment = if position.bonus().is_some() { "before the move" } else { "before the roll" };
    let header = [moment, goal(position), "95% interval"];
    let chances = output::table(
        &header[..2 + usize::from(found.intervals.is_some())],
        found.win.iter().enumerate().map(seat_row),
    );
    let moves = found.roll.map_or(String::new(), |roll| describe_moves(found, roll));
    format!("{}\n{} rules, {method}\n\n{chances}\n{moves}", terminal::board(position), found.rules)
}

fn describe_moves(found: &Assessment, roll: Roll) -> String {
    let position = &found.position;
    let heading = format!("{} {} {roll}", position.layout().colour(position.turn()), terminal::gets(roll));
    let mut moves = found.moves.clone().unwrap_or_default();
    moves.sort_by(|one, other| one.explanation.lost.total_cmp(&other.explanation.lost));
    let Some(best) = moves.first() else {
        return format!("{heading}, and has no move: {}.", render::describe_pass(position, roll));
    };
    let row = |AssessedMove { explanation, interval, lost_interval, .. }: &AssessedMove| {
        let is_best = explanation.from == best.explanation.from;
        let mut cells =
            vec![terminal::short_move(position, roll, explanation.piece), points(explanation.win.into()) + "%"];
        cells.extend(interval.map(points_interval));
        cells.push(if is_best { "best".to_owned() } else { points(explanation.lost.into()) });
        cells.extend(lost_interval.map(|interval| if is_best { String::new() } else { points_interval(interval) }));
        cells
    };
    let header: &[&str] = match best.interval {
        Some(_) => &[&heading, goal(position), "95% interval", "points lost", "95% interval"],
        None => &[&heading, goal(position), "points lost"],
    };
    let mut text = output::table(header, moves.iter().map(row)) + "\n";
    for AssessedMove { explanation, lost_interval, .. } in &moves {
        let mut deeds = terminal::deeds(explanation);
        let is_undecided =
            explanation.from != best.explanation.from && lost_interval.is_some_and(|[low, _]| low <= 0.0);
        deeds.extend(is_undecided.then(|| "these rollouts do not tell it from the best".to_owned()));
        let reasons = terminal::reasons(explanation, "  ");
        if !deeds.is_empty() || !reasons.is_empty() {
            let line = format!("piece {}: {}", explanation.piece, deeds.join(", "));
            text += &format!("{}\n{reasons}", line.trim_end());
        }
    }
    text
}
