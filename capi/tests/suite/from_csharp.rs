//! The C# wrappers, under Mono.

use ludo_agents::{Lookahead, Network, Searcher};
use ludo_env::Record;
use std::process::Command;
use std::sync::Arc;

const EVALUATOR: &str = "../checkpoints/classic-2.safetensors";

fn output_of(command: &mut Command) -> String {
    let output = command.output().expect("Mono is installed; scripts/test does that");
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

#[test]
fn csharp_plays_a_game_and_reviews_it_as_rust_does() {
    let folder = tempfile::tempdir().unwrap();
    let program = folder.path().join("test.exe");
    let sources = ["csharp/Ludo.cs", "tests/WrapperTest.cs"];
    output_of(Command::new("mcs").arg("-warnaserror").args(sources).arg(format!("-out:{}", program.display())));
    let libraries = std::env::current_exe().unwrap().with_file_name("");
    let printed = output_of(Command::new("mono").arg(program).arg(EVALUATOR).env("LD_LIBRARY_PATH", libraries));

    let (record, figures) = printed.split_once('\n').unwrap();
    let network = Arc::new(Network::from_bytes(&std::fs::read(EVALUATOR).unwrap()).unwrap());
    let review = Searcher::new(network, Lookahead::DEFAULT).review(&Record::from_line(record).unwrap().game);
    let lines = review.sides.iter().enumerate().map(|(seat, side)| {
        let worst = review.mistakes.iter().find(|mistake| mistake.seat == seat).unwrap().number;
        format!("{} {} {worst} {}\n", side.choices, side.mistakes, (1000.0 * f64::from(side.luck)).floor())
    });
    assert_eq!(figures, String::from_iter(lines));
}
