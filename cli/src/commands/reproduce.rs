use crate::output::{self, Console};
use ludo_env::Seed;
use ludo_eval::Figure;

/// Print the published figures for the baselines beside this toolkit's
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  ludo reproduce
  ludo reproduce --games 100000 --json")]
pub struct Reproduce {
    /// Games for each figure; Hint plays a fifth as many
    #[arg(long, value_name = "G", default_value_t = 10_000, value_parser = clap::value_parser!(u64).range(1..=1_000_000_000))]
    games: u64,
    /// Feeds the dice and the agents' own randomness
    #[arg(long, value_name = "N", default_value = "0")]
    seed: Seed,
}

impl Reproduce {
    pub fn run(self, console: &Console) -> anyhow::Result<()> {
        let found = ludo_eval::reproduce(self.games, self.seed, console.progress)?;
        console.show(&found, || {
            let sections = found.figures.chunk_by(|a, b| a.section == b.section);
            let rows = sections.flat_map(|figures| std::iter::once(vec![figures[0].section.to_uppercase()]).chain(figures.iter().map(row)));
            format!(
                "{}\nDistance is ours less the published, in standard errors of the difference. Beyond 3 is a miss; for \
                 cautious's lengths, beyond 7%.\nThe level matches' squared distances sum to {:.1}. Misses: {}.",
                output::table(&["", "published", "ours", "95% interval", "games", "distance", ""], rows),
                found.sum_of_squares,
                found.misses
            )
        })?;
        output::unless_interrupted(found.interrupted)
    }
}

fn row(figure: &Figure) -> Vec<String> {
    let number = |value: f64| if figure.is_rate { output::percent(value) } else { format!("{value:.1}") };
    let interval = |[low, high]: [f64; 2]| {
        if figure.is_rate { output::interval([low, high]) } else { format!("{low:.1} to {high:.1}") }
    };
    vec![
        format!("  {}", figure.label),
        figure.published.map_or("-".to_owned(), number),
        number(figure.ours),
        figure.interval.map_or("exact".to_owned(), interval),
        if figure.games == 0 { "-".to_owned() } else { figure.games.to_string() },
        figure.distance.map_or("-".to_owned(), |distance| format!("{distance:+.1}")),
        figure.reproduced.map_or("", |reproduced| if reproduced { "ok" } else { "MISS" }).to_owned(),
    ]
}
