//! A new baseline, which moves the piece that ends in the least danger, measured against the five levels.

use ludo_agents::{Agent, AgentError, AgentSpec, Baseline, Chance, moves};
use ludo_env::{Players, Position, Roll, Rules};
use ludo_eval::{Match, Silent};

struct Timid;

impl Agent for Timid {
    fn choose(&mut self, position: &Position, roll: Roll, _: &mut Chance) -> Result<usize, AgentError> {
        let options = position.options();
        let safest = options.moves(roll).min_by_key(|played| {
            let danger = moves::hitting_faces(&played.position, position.turn(), played.to);
            (danger, -played.to)
        });
        Ok(safest.expect("an agent is asked only when pieces can move").piece)
    }
}

fn main() -> Result<(), ludo_eval::Error> {
    // Results cite the version, so change it whenever the play changes.
    let timid = AgentSpec::new("timid", "1", || Timid);
    let mut win_rates = Vec::new();
    for level in Baseline::LEVELS {
        let report = Match::new(timid.clone(), level.spec(), Rules::CLASSIC, Players::TWO).games(400)?.play(&Silent)?;
        println!("v {}: {} of {} games, {:.2?}", level.name(), report.wins, report.games, report.interval);
        win_rates.push(report.win_rate);
    }
    assert!(win_rates[0] > 0.5 && win_rates[4] < 0.5, "it beats Beginner, and not Expert");
    Ok(())
}

#[test]
fn it_runs() {
    main().unwrap();
}
