//! The header is current, and real C programs use the library through it.

use ludo_agents::{Agent, Baseline, Chance, Lookahead, Network, Searcher, Skill};
use ludo_env::{Die, Game};
use std::process::Command;
use std::sync::Arc;

const EVALUATOR: &str = "../checkpoints/classic-3.safetensors";

fn compile_and_run(source: &str, arguments: &[&str]) -> String {
    let folder = tempfile::tempdir().unwrap();
    let program = folder.path().join("program").with_extension(std::env::consts::EXE_EXTENSION);
    let built = |name: &str| std::env::current_exe().unwrap().with_file_name(name);
    let mut compiler = Command::new(if cfg!(windows) { "gcc" } else { "cc" });
    compiler.args(["-std=c99", "-Wall", "-Wextra", "-Werror", "-Iinclude", source]);
    if cfg!(windows) {
        // gcc links a DLL from either of Rust's toolchains, and the program finds it in its own folder.
        std::fs::copy(built("ludo_c.dll"), folder.path().join("ludo_c.dll")).unwrap();
        compiler.arg(built("ludo_c.dll"));
    } else {
        compiler.arg(built("libludo_c.a")).args(["-lm", "-lpthread", "-ldl"]);
    }
    assert!(compiler.arg("-o").arg(&program).status().unwrap().success());
    let output = Command::new(program).args(arguments).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap().replace("\r\n", "\n")
}

#[test]
fn the_header_is_what_the_source_generates() {
    let (config, mut generated) = (cbindgen::Config::from_file("cbindgen.toml").unwrap(), Vec::new());
    cbindgen::Builder::new().with_src("src/lib.rs").with_config(config).generate().unwrap().write(&mut generated);
    if std::env::var_os("LUDO_WRITE_HEADER").is_some() {
        std::fs::write("include/ludo.h", &generated).unwrap();
    }
    assert_eq!(std::fs::read_to_string("include/ludo.h").unwrap(), String::from_utf8(generated).unwrap());
}

#[test]
fn a_program_without_a_game_object_plays_the_game_that_rust_plays() {
    let network = Network::from_bytes(&std::fs::read(EVALUATOR).unwrap()).unwrap();
    let mut game = Game::new(network.rules(), network.players(), 7.into());
    let (mut searcher, mut easy) =
        (Searcher::new(Arc::new(network), Lookahead::DEFAULT), Baseline::Easy.spec().instantiate());
    while !game.is_over() {
        let (position, roll, mut chance) = (game.position(), game.roll(), Chance::new((game.rolls() as u32).into()));
        game.play(if position.turn() == 0 {
            searcher.best_piece(position, roll)
        } else {
            easy.act(position, roll, &mut chance).unwrap()
        })
        .unwrap();
    }
    let expected =
        format!("seat {} wins after {} rolls, with a chance of 1\n", game.finishing_order()[0], game.rolls());
    assert_eq!(compile_and_run("tests/fixtures/v1/game.c", &[EVALUATOR]), expected);
}

#[test]
fn the_example_plays_and_reviews_as_rust_does() {
    let network = Arc::new(Network::from_bytes(&std::fs::read(EVALUATOR).unwrap()).unwrap());
    let rolls = Vec::from_iter((0..5000).map(|number| Die::at(7.into(), number).roll()));
    let mut game = Game::with_rolls(network.rules(), network.players(), 0, rolls);
    let mut own = Searcher::new(network.clone(), Lookahead::for_skill(Skill::new(6).unwrap()));
    let mut easy = Baseline::Easy.spec().instantiate();
    while !game.is_over() {
        let agent: &mut dyn Agent = if game.position().turn() == 0 { &mut own } else { &mut *easy };
        let mut chance = Chance::new((1 + game.rolls() as u32).into());
        game.play(agent.act(game.position(), game.roll(), &mut chance).unwrap()).unwrap();
    }
    let review = Searcher::new(network, Lookahead::DEFAULT).review(&game);
    let mut expected = format!("seat {} wins after {} rolls\n", game.finishing_order()[0], game.rolls());
    for (seat, side) in review.sides.iter().enumerate() {
        let worst = review.mistakes.iter().find(|mistake| mistake.seat == seat).unwrap().number;
        expected += &format!("seat {seat}: accuracy {:.3}, worst at roll {worst}\n", side.accuracy);
    }
    assert_eq!(compile_and_run("examples/game.c", &[EVALUATOR]), expected);
}

#[test]
fn wrong_calls_get_codes_and_messages() {
    assert_eq!(compile_and_run("tests/misuse.c", &[]), "");
}

#[test]
fn no_panic_crosses_the_boundary() {
    let mut out = std::mem::MaybeUninit::<i32>::uninit();
    assert_eq!(ludo_c::guarded(Some(&mut out), || panic!("a fault")), ludo_c::LudoStatus::Internal);
}
