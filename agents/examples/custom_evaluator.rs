//! A third evaluator for the search: it counts steps and nothing else.

use ludo_agents::{Evaluator, Lookahead, Searcher, Values};
use ludo_env::{Position, Roll, Rules};
use std::sync::Arc;

struct Race;

impl Evaluator for Race {
    fn evaluate(&self, positions: &[Position], values: &mut [Values]) {
        for (position, values) in positions.iter().zip(values) {
            let steps = position.steps().map(|side| side.map(f32::from).iter().sum::<f32>());
            *values = steps.map(|own| 2.0 * own - steps.iter().sum::<f32>());
        }
    }
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let position = Position::from_steps(Rules::CLASSIC, &[[40, 10, -1, -1], [39, -1, -1, -1]], 0, 0)?;
    let piece = Searcher::new(Arc::new(Race), Lookahead::new(3)?).best_piece(&position, Roll::try_from(3)?);
    assert_eq!(piece, Some(1), "the search finds the capture");
    Ok(())
}

#[test]
fn it_runs() {
    main().unwrap();
}
