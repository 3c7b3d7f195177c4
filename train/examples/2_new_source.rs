//! A new source of samples: Medium's games against itself, each position labelled with who won.

use ludo_agents::{AgentSpec, Baseline, Chance, Lookahead, Network};
use ludo_env::{Game, Players, Rules, Seed};
use ludo_eval::{Library, Match, Monitor, Silent};
use ludo_train::{Overrides, Sample, SampleSource, Training};
use std::ops::Range;

struct Outcomes;

impl SampleSource for Outcomes {
    fn version(&self) -> String {
        "outcomes of Medium, 1".to_owned()
    }

    fn samples(&self, _: &Network, games: Range<u64>, _: &dyn Monitor) -> ludo_eval::Result<Vec<Sample>> {
        let mut medium = Baseline::Medium.spec().instantiate();
        let mut samples = Vec::new();
        for number in games {
            let seed = Seed::from(1).derive(number);
            let mut game = Game::new(Rules::CLASSIC, Players::TWO, seed);
            let mut chance = Chance::new(seed);
            let mut positions = Vec::new();
            while !game.is_over() {
                positions.push(*game.position());
                let piece = medium.act(game.position(), game.roll(), &mut chance)?;
                game.play(piece).expect("a baseline's moves are legal");
            }
            let target = std::array::from_fn(|seat| f32::from(seat < 2 && game.position().has_finished(seat)));
            samples.extend(positions.into_iter().map(|position| Sample { position, target }));
        }
        Ok(samples)
    }
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let settings = Overrides::new().with("games", 3000).with("monitor_games", 0);
    let folder = tempfile::tempdir()?;
    let mut training = Training::new(&settings);
    training.out = Some(folder.path());
    training.source = Some(&Outcomes);
    let network = Library::load(&training.run(&Library::new(&Silent))?.evaluator)?;

    let learnt = AgentSpec::searching("learnt", std::sync::Arc::new(network), Lookahead::GREEDY);
    let report =
        Match::new(learnt, Baseline::Beginner.spec(), Rules::CLASSIC, Players::TWO).games(1000)?.play(&Silent)?;
    println!("{} of {} games against Beginner", report.wins, report.games);
    assert!(report.interval[0] > 0.5);
    Ok(())
}

#[test]
fn it_runs() {
    main().unwrap();
}
