use crate::flags::{LuckFlags, PlayFlags, ProgramFlags, with_agents};
use crate::output::{self, Console, interval, percent, points, points_interval};
use ludo_env::Players;
use ludo_eval::statistics::{Sample, margin};
use ludo_eval::{Entrant, Error, MatchReport, Partial, Plan, Sprt, SprtPlan, Verdict};
use std::path::PathBuf;

/// Play one agent against others, with mirrored dice
#[derive(clap::Args)]
#[command(after_help = with_agents("\
Examples:
  ludo match net expert --games 20000
  ludo match hard medium --players 4 --record games.jsonl
  ludo match net expert hard easy
  ludo match net expert --position moment.json
  ludo match runs/run-002 runs/run-001 --sprt --luck-adjusted"))]
pub struct MatchCommand {
    /// The agent to measure
    agent: String,
    /// The agent in every other seat, or one for each, in the order of play after the measured one
    #[arg(required = true, num_args = 1..=5, value_name = "OPPONENT")]
    opponents: Vec<String>,
    /// Games, rounded up to a multiple of the players [default: 2000; with --sprt a cap of 200000]
    #[arg(long, value_name = "G")]
    games: Option<u64>,
    /// Write every game to this new JSON Lines file
    #[arg(long, value_name = "FILE")]
    record: Option<PathBuf>,
    /// Begin every game at this position: JSON, or a file of it. The agent still takes each seat in turn
    #[arg(long, value_name = "POSITION")]
    position: Option<String>,
    /// Give each game dice of its own, so that agents that play alike repeat no game
    #[arg(long)]
    unmirrored: bool,
    /// Stop as soon as it is known whether the agent is better
    #[arg(long)]
    sprt: bool,
    /// The two win rates that the test tells apart [default: an even share, and one point more]
    #[arg(long, value_name = "LOW,HIGH", value_delimiter = ',', requires = "sprt")]
    sprt_rates: Option<Vec<f64>>,
    /// The test's chance of a false "better"
    #[arg(long, value_name = "X", default_value_t = Sprt::USUAL_ERROR, requires = "sprt")]
    alpha: f64,
    /// The test's chance of a false "not better"
    #[arg(long, value_name = "X", default_value_t = Sprt::USUAL_ERROR, requires = "sprt")]
    beta: f64,
    #[command(flatten)]
    luck: LuckFlags,
    #[command(flatten)]
    programs: ProgramFlags,
    #[command(flatten)]
    flags: PlayFlags,
}

impl MatchCommand {
    pub fn run(mut self, console: &Console) -> anyhow::Result<()> {
        let names = Vec::from_iter([&self.agent].into_iter().chain(&self.opponents));
        let deciders = || names.iter().copied().chain(&self.luck.judge);
        let start =
            self.position.as_ref().map(|given| self.flags.game.start(given, deciders(), console)).transpose()?;
        // Several opponents fill the table, unless they are the two of the other team.
        if self.opponents.len() > 1
            && start.is_none()
            && self.flags.game.players.is_none()
            && !self.flags.game.game(&names, console)?.0.teams()
        {
            self.flags.game.players = Some(Players::try_from(names.len() as i64)?);
        }
        let mut plan = match start {
            Some(start) => Plan::new(start.rules(), start.players()),
            None => self.flags.plan(deciders(), self.games, console)?,
        };
        plan.games = self.games;
        plan.seed = self.flags.seed();
        plan.position = start.as_ref().map(Into::into);
        plan.unmirrored = self.unmirrored;
        self.luck.apply_to(&mut plan);
        if self.sprt {
            let rates = self.sprt_rates.map(TryFrom::try_from).transpose();
            let rates =
                rates.map_err(|_| Error::WrongCall("--sprt-rates takes two win rates, such as 0.5,0.51".to_owned()))?;
            plan.sprt = Some(SprtPlan { rates, alpha: Some(self.alpha), beta: Some(self.beta) });
        }
        let library = self.programs.library(&names, console);
        let agents = names.iter().map(|name| library.agent(name, plan.rules, plan.players));
        let mut opponents = agents.collect::<Result<Vec<_>, _>>()?;
        let agent = opponents.remove(0);
        let Partial { report, failure } = plan.play_match(agent, &opponents, self.record.as_deref(), &library)?;
        console.show_partial(failure, report.games, &report, || describe(&report))?;
        output::unless_interrupted(report.interrupted)
    }
}

fn describe(report: &MatchReport) -> String {
    if report.games == 0 {
        return "No game was finished.".to_owned();
    }
    let players = report.players;
    let each = report.games / report.rules.contenders(players).count() as u64;
    let split = |rates: &[f64], label: &dyn Fn(usize) -> &'static str| {
        let one = |(index, &rate): (usize, &f64)| {
            let interval =
                Sample::default().with(1.0, rate * each as f64).with(0.0, (1.0 - rate) * each as f64).interval();
            format!("{} {} ±{:.1}", label(index), percent(rate), 100.0 * margin(rate, interval))
        };
        format!("{} ({each} games each)", rates.iter().enumerate().map(one).collect::<Vec<_>>().join(", "))
    };
    // With as many digits as the adjusted one, so that the saving can be checked from the two.
    let plain =
        if report.luck_adjusted.is_some() { points_interval(report.interval) } else { interval(report.interval) };
    let count = format!("{} ({} of {} games)", percent(report.win_rate), report.wins, report.games);
    let mut lines = vec![("win rate", format!("{count}, 95% interval {plain}"))];
    if let Some(luck) = &report.luck_adjusted {
        let saving = format!("{:.1}× fewer games for an interval, {} saved", luck.variance_ratio, luck.games_saved);
        let rate = 100.0 * luck.win_rate;
        lines
            .push(("luck-adjusted", format!("{rate:.2}%, 95% interval {} ({saving})", points_interval(luck.interval))));
    }
    if let Some(test) = report.sprt {
        let verdict = match test.verdict {
            Verdict::Better => "better",
            Verdict::NotBetter => "not better",
            Verdict::Undecided => "undecided",
        };
        let ([low, high], [stop_low, stop_high]) = (test.rates.map(percent), test.bounds);
        lines.push((
            "test",
            format!("{verdict}: LLR {:.2} in ({stop_low:.2}, {stop_high:.2}) for {low} against {high}", test.llr),
        ));
    }
    let elo = |elo: Option<f64>, margin: Option<f64>| Some(format!("{:+.1} ± {:.1}", elo?, margin?));
    let plain_elo = elo(report.elo, report.elo_margin);
    let elos = match (report.luck_adjusted.as_ref().map(|luck| elo(luck.elo, luck.elo_margin)), plain_elo) {
        (Some(Some(adjusted)), Some(plain)) => {
            Some(format!("{adjusted} luck-adjusted, {plain} from the plain win rate"))
        }
        (Some(_), plain) => plain.map(|plain| format!("{plain} from the plain win rate")),
        (None, plain) => plain,
    };
    lines.extend(elos.map(|elos| ("Elo", elos)));
    let colour = |seat| match report.rules.teams() {
        true => ["red and white", "green and blue"][seat],
        false => report.rules.layout(players).colour(seat),
    };
    lines.push(("by seat", split(&report.win_rate_by_seat, &colour)));
    lines.push(("by start", split(&report.win_rate_by_start, &|order| crate::text::ORDINALS[order])));
    lines.extend(report.mean_place.map(|place| ("mean place", format!("{place:.3}"))));
    lines.push((
        "captures",
        format!("{:.2} made and {:.2} suffered a game", report.captures_made, report.captures_suffered),
    ));
    lines.push(("length", format!("{:.1} rolls a game", report.mean_rolls)));
    let body: String = lines.iter().map(|(label, text)| format!("{label:<14} {text}\n")).collect();
    let dice = if report.unmirrored { ", unmirrored" } else { "" };
    let start = if report.position.is_some() { ", from the position" } else { "" };
    let everyone = everyone_table(&report.everyone);
    format!(
        "{} v {}, {players} players, {} rules, seed {}{dice}{start}\n\n{body}\n{everyone}",
        output::with_network(&report.agent, &report.agent_network),
        output::with_network(&report.opponent, &report.opponent_network),
        report.rules,
        report.seed
    )
}

fn everyone_table(entrants: &[Entrant]) -> String {
    let row = |entrant: &Entrant| {
        let mut cells = vec![
            entrant.agent.clone(),
            entrant.wins.to_string(),
            percent(entrant.win_rate),
            interval(entrant.interval),
        ];
        cells.extend(
            entrant.luck_adjusted.iter().flat_map(|luck| [points(luck.win_rate) + "%", points_interval(luck.interval)]),
        );
        cells
    };
    let header = ["agent", "wins", "win rate", "95% interval", "luck-adjusted", "95% interval"];
    entrants.first().map_or(String::new(), |first| output::table(&header[..row(first).len()], entrants.iter().map(row)))
}
