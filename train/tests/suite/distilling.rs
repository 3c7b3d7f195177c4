//! Small evaluators from larger ones.

use ludo_agents::{AgentSpec, Baseline, Lookahead, Network, Skill};
use ludo_env::{Players, Rules};
use ludo_eval::{Library, Match, Silent, files};
use ludo_train::{Distillation, Distilled};
use std::sync::Arc;

fn distil(teacher: &str, (rules, players): (Rules, Players), max_kb: u32, seconds: f64) -> (Distilled, Arc<Network>) {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("small.safetensors");
    let mut distillation = Distillation::new(teacher, rules, players, max_kb);
    distillation.seconds = seconds;
    let made = distillation.write(&path, &Library::new(&Silent)).unwrap();
    let bytes = std::fs::read(&path).unwrap();
    assert!(files::download_size(&bytes) == made.compressed_bytes && made.compressed_bytes <= 1000 * max_kb as usize);
    let network = Library::load(&path).unwrap();
    assert!((network.rules(), network.players()) == (rules, players) && network.to_bytes() == bytes);
    (made, network.into())
}

fn win_rate(agent: AgentSpec, opponent: Baseline, network: &Network) -> f64 {
    let pairing = Match::new(agent, opponent.spec(), network.rules(), network.players());
    pairing.games(3000).unwrap().play(&Silent).unwrap().win_rate
}

#[test]
fn every_kind_of_teacher_and_game_gives_a_file_that_fits() {
    let one_piece = Rules::CLASSIC.with_pieces(1).unwrap();
    for (teacher, game, max_kb) in [
        ("net", (Rules::CLASSIC, Players::FOUR), 30),
        ("net@2", (Rules::GERMAN, Players::THREE), 40),
        ("net", (Rules::SPRINT.with_teams(true), Players::FOUR), 60),
        ("net-v1", (Rules::STARS, Players::TWO), 20),
        ("exact", (one_piece, Players::TWO), 12),
    ] {
        let (made, _) = distil(teacher, game, max_kb, 0.2);
        assert!(made.compressed_bytes > 600 * max_kb as usize, "{teacher} leaves room unused: {made:?}");
    }
}

#[test]
fn a_teacher_that_fits_is_only_rounded_and_plays_as_well() {
    let (made, _) = distil("net", (Rules::CLASSIC, Players::TWO), 400, 20.0);
    assert!(
        made.samples == 0 && made.widths[0] == 160 && made.interval[1] > 0.495 && made.interval[0] > 0.48,
        "{made:?}"
    );
}

#[test]
fn a_size_that_nothing_fits_is_refused_and_so_is_writing_over_the_teacher() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("teacher.safetensors");
    let refusal = |teacher: &str, max_kb| {
        Distillation::new(teacher, Rules::CLASSIC, Players::TWO, max_kb)
            .write(&path, &Library::new(&Silent))
            .unwrap_err()
            .to_string()
    };
    assert!(
        refusal("net", 2).contains("KB or more") && refusal("expert", 150).contains("no win chances") && !path.exists()
    );
    std::fs::copy("../checkpoints/classic-2.safetensors", &path).unwrap();
    assert!(refusal(path.to_str().unwrap(), 150).contains("is the teacher"));
}

/// With the usual levels, which were fitted to classic rules, level 1 is far stronger than Easy in the Danish game.
#[test]
fn the_lowest_skill_is_about_as_strong_as_easy_in_any_game() {
    for (rules, players) in
        [(Rules::SPRINT, Players::TWO), (Rules::MOBILE, Players::TWO), (Rules::DANISH, Players::FOUR)]
    {
        let (_, network) = distil("net", (rules, players), 1000, 120.0 / ludo_jobs::cores_in_use() as f64);
        let at = |level| {
            let agent = AgentSpec::searching(
                "small",
                network.clone(),
                Lookahead::GREEDY.with_skill(Skill::new(level).unwrap()),
            );
            win_rate(agent, Baseline::Easy, &network)
        };
        let [lowest, middle, best] = [1, 5, 10].map(at);
        let even_share = 1.0 / players.count() as f64;
        assert!(
            (lowest - even_share).abs() < 0.04 && lowest < middle && middle < best,
            "{rules}: {lowest} {middle} {best}"
        );
    }
}
