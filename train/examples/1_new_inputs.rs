//! A new group of inputs: how many of a side's pieces are in the last quarter of the track.

use ludo_agents::network::{Group, Reads};
use ludo_env::Position;
use ludo_eval::{Library, Silent};
use ludo_train::{Overrides, train};

static LAST_QUARTER: Group = Group { name: "last_quarter", size: |_| 5, reads: Reads::Position(last_quarter) };

/// Turns on one of five inputs for the side at `corner`.
fn last_quarter(position: &Position, corner: usize, on: &mut dyn FnMut(usize)) {
    on(position.steps()[corner].iter().filter(|step| (39..=50).contains(*step)).count());
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    LAST_QUARTER.register()?;
    let settings = Overrides::new().with("inputs", vec!["places", "turn", "last_quarter"]);
    let folder = tempfile::tempdir()?;
    let outcome = train(Some(folder.path()), &settings.with("games", 200).with("monitor_games", 0), false, &Silent)?;

    let network = Library::load(&outcome.evaluator)?;
    assert!(network.description().groups().any(|(group, _)| *group == LAST_QUARTER));
    println!("trained a network with {} inputs a side", network.description().inputs());
    Ok(())
}

#[test]
fn it_runs() {
    main().unwrap();
}
