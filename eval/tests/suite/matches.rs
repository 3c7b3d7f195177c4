//! Matches, tournaments, records and their analysis.

use crate::common::{TWO_PIECES, assert_coverage, covers, pieces, recorded};
use ludo_agents::{Agent, AgentError, AgentSpec, Baseline, Chance, Lookahead, shipped};
use ludo_env::{Players, Position, Record, Roll, Rules};
use ludo_eval::{
    Judge, Library, Match, Monitor, Rollout, Saving, Silent, Sprt, Tally, Tournament, TournamentReport, analyse,
    read_record, read_records,
};
use std::collections::BTreeSet;
use std::path::Path;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

fn on_threads<T: Send>(threads: usize, job: impl FnOnce() -> T + Send) -> T {
    rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(job)
}

fn plan(rules: Rules, players: Players, games: u64) -> Match {
    Match::new(Baseline::Hard.spec(), Baseline::Easy.spec(), rules, players).games(games).unwrap().seed(3.into())
}

/// Stops a job once it has come so far.
struct StopAfter(u64, AtomicU64);

impl Monitor for StopAfter {
    fn advance(&self, done: u64) {
        self.1.store(done, Relaxed);
    }

    fn should_stop(&self) -> bool {
        self.1.load(Relaxed) >= self.0
    }
}

#[test]
fn threads_change_neither_counts_nor_records_nor_where_a_test_stops() {
    let plan = plan(Rules::STARS, Players::THREE, 20_000).sprt(Sprt::new([0.33, 0.36], 0.05, 0.05).unwrap());
    let one = on_threads(1, || recorded(&plan));
    assert!(one.0.games < 5000 && one.1.len() as u64 == one.0.games);
    assert_eq!(on_threads(5, || recorded(&plan)), one);
}

#[test]
fn the_report_says_what_the_records_show() {
    let (report, records) = recorded(&plan(Rules::CLASSIC.with_play_on(true), Players::FOUR, 201));
    assert_eq!(report.games, 204);
    let (mut wins, mut places, mut first_wins, mut captures) = ([0.0; 4], 0.0, 0.0, 0.0);
    for (index, Record { agents, game, .. }) in records.iter().enumerate() {
        let (own, mut replay) = (index % 4, game.after_rolls(0));
        assert_eq!((agents[own].as_str(), game.seed()), ("hard", records[index - own].game.seed()));
        let place = game.finishing_order().iter().position(|&seat| seat == own).unwrap();
        wins[own] += f64::from(place == 0);
        first_wins += f64::from(place == 0 && replay.position().turn() == own);
        places += place as f64 + 1.0;
        for piece in game.history() {
            let is_own = replay.position().turn() == own;
            captures +=
                replay.play(piece).unwrap().filter(|_| is_own).map_or(0, |played| played.captures().count()) as f64;
        }
    }
    assert_eq!(report.win_rate_by_seat, wins.map(|wins| wins / 51.0));
    assert_eq!(
        (report.win_rate_by_start[0], report.mean_place, report.captures_made),
        (first_wins / 51.0, Some(places / 204.0), captures / 204.0)
    );
    assert_eq!(report.mean_rolls, records.iter().map(|record| record.game.rolls()).sum::<usize>() as f64 / 204.0);
}

#[test]
fn the_parts_of_a_match_add_up_to_the_whole() {
    let (whole, mut sum) = (plan(Rules::CLASSIC, Players::TWO, 600), Tally::default());
    for part in [170..300, 0..1, 1..170] {
        sum.add(&whole.clone().series(part).play(&Silent).unwrap().tally);
    }
    assert_eq!(whole.report(sum), whole.play(&Silent).unwrap());
}

struct Batched(Box<dyn Agent>);

impl Agent for Batched {
    fn choose(&mut self, position: &Position, roll: Roll, chance: &mut Chance) -> Result<usize, AgentError> {
        self.0.choose(position, roll, chance)
    }

    fn batch_size(&self) -> usize {
        64
    }
}

#[test]
fn an_agent_that_takes_batches_plays_the_same_games() {
    let batched = AgentSpec::new("medium", "1", || Batched(Baseline::Medium.spec().instantiate()));
    let play = |agent| {
        Match::new(agent, Baseline::Easy.spec(), Rules::CLASSIC, Players::THREE)
            .games(500)
            .unwrap()
            .play(&Silent)
            .unwrap()
    };
    assert_eq!(play(batched), play(Baseline::Medium.spec()));
}

fn tournament(games: u64) -> RoundRobin {
    let agents = [Baseline::Beginner, Baseline::Medium, Baseline::Easy].map(Baseline::spec);
    round_robin(agents.into(), games)
}

#[test]
fn an_interrupted_tournament_ends_as_an_unbroken_one() {
    let folder = tempfile::tempdir().unwrap();
    let (state, whole) = (folder.path().join("state.json"), tournament(3000).play(None, &Silent).unwrap());
    assert_eq!(
        Vec::from_iter(whole.standings.iter().map(|standing| standing.agent.as_str())),
        ["medium", "easy", "beginner"]
    );
    assert!(tournament(3000).play(Some(&state), &StopAfter(4000, AtomicU64::new(0))).unwrap().interrupted);
    assert!(tournament(3002).play(Some(&state), &Silent).unwrap_err().to_string().contains("another tournament"));
    let resumed = tournament(3000).play(Some(&state), &Silent).unwrap();
    assert!((4000..9000).contains(&resumed.resumed_from_games));
    assert_eq!((resumed.standings, resumed.matches), (whole.standings, whole.matches));
}

#[test]
fn a_tournament_state_of_each_version_opens() {
    for stored in [include_str!("../fixtures/tournament-v1.json"), include_str!("../fixtures/tournament-v2.json")] {
        let folder = tempfile::tempdir().unwrap();
        let state = folder.path().join("state.json");
        std::fs::write(&state, format!("\u{feff}{stored}\r\n")).unwrap();
        let report = tournament(100).play(Some(&state), &Silent).unwrap();
        assert_eq!(
            (report.resumed_from_games, report.matches),
            (300, tournament(100).play(None, &Silent).unwrap().matches)
        );
    }
}

#[test]
fn counts_are_kept_only_for_an_agent_with_an_identity() {
    let resumed = |first: AgentSpec, second: AgentSpec| {
        let folder = tempfile::tempdir().unwrap();
        let play = |agent| {
            let agents = vec![agent, Baseline::Easy.spec(), Baseline::Medium.spec()];
            let tournament = round_robin(agents, 20);
            tournament.play(Some(&folder.path().join("state.json")), &Silent)
        };
        play(first).unwrap();
        play(second).map(|report| report.resumed_from_games).map_err(|error| error.to_string())
    };
    let mine = |version| AgentSpec::new("mine", version, || Batched(Baseline::Hard.spec().instantiate()));
    assert_eq!(resumed(mine("1"), mine("1")), Ok(60));
    assert_eq!(resumed(mine("1").without_identity(), mine("1").without_identity()), Ok(20));
    assert!(resumed(mine("1"), mine("2")).unwrap_err().contains("mine at version 1"));

    let net = Library::shipped(Rules::CLASSIC, Players::TWO).unwrap();
    let searching = |depth| AgentSpec::searching("mine", net.clone(), Lookahead::new(depth).unwrap());
    assert!(resumed(searching(1), searching(2)).unwrap_err().contains("another tournament"));
}

#[test]
fn every_game_with_a_shipped_network_has_its_file() {
    let games = || {
        (0..500)
            .map(|seed| Rules::drawn(ludo_env::Board::Ludo, Players::TWO, seed.into()))
            .chain(Rules::PRESETS.iter().map(|&(_, rules)| rules))
            .flat_map(|rules| Players::ALL.map(|players| (rules, players)))
    };
    let names_of = |files: &[(&str, &[u8])]| BTreeSet::from_iter(files.iter().map(|(name, _)| name.to_string()));
    let of_net = games()
        .filter(|(rules, players)| rules.check(*players).is_ok())
        .filter_map(|(rules, players)| shipped::for_game(rules, players));
    let of_v1 = BTreeSet::from_iter(games().filter_map(|(rules, players)| shipped::v1_for_game(rules, players)));
    assert_eq!(names_of(ludo_checkpoints::EVALUATORS), of_net.collect());
    assert!(names_of(ludo_checkpoints::EVALUATORS).is_superset(&of_v1), "a released name must stay");
    assert_eq!(names_of(ludo_checkpoints_v1::EVALUATORS), of_v1);
}

#[test]
fn a_match_from_a_position_finds_its_solved_value() {
    let start = Position::from_steps(pieces(2), &[[40, 10], [12, 48]], 1, 0).unwrap();
    let truth = f64::from(ludo_agents::Search::new().evaluate(&**TWO_PIECES, &start, 0)[0]);
    let exact = || AgentSpec::searching("exact", TWO_PIECES.clone(), Lookahead::GREEDY);
    let from_the_opening = Match::new(exact(), exact(), pieces(2), Players::TWO).games(40_000).unwrap();
    let pairing = from_the_opening.clone().starting_at(start).unwrap();
    let miss = |pairing: &Match| (pairing.play(&Silent).unwrap().win_rate_by_seat[0] - truth).abs();
    assert!(miss(&pairing) < 0.01 && miss(&from_the_opening) > 0.02, "{truth}");
    assert!(recorded(&pairing.games(4).unwrap()).1.iter().all(|record| *record.game.start() == start));

    let won = Position::from_steps(pieces(2), &[[56, 56], [12, 48]], 0, 0).unwrap();
    assert!(from_the_opening.clone().starting_at(won).is_err());
    assert!(from_the_opening.starting_at(Position::start(Rules::STARS, Players::TWO, 0)).is_err());
}

#[test]
fn an_unmirrored_match_counts_the_games_that_the_agent_really_began() {
    let (report, records) = recorded(&plan(pieces(1), Players::TWO, 30).unmirrored());
    let begun = Vec::from_iter(records.iter().filter(|record| record.agents[record.game.start().turn()] == "hard"));
    let won = begun.iter().filter(|record| record.agents[record.game.finishing_order()[0]] == "hard").count();
    assert_ne!(begun.len(), 15);
    assert_eq!(report.win_rate_by_start[0], won as f64 / begun.len() as f64);
}

#[test]
fn a_mixed_table_reports_everyones_wins() {
    let agents = [Baseline::Medium, Baseline::Hard, Baseline::Easy, Baseline::Beginner].map(Baseline::spec);
    let table = |rules: Rules, players: Players, opponents: usize| {
        Match::against(agents[0].clone(), &agents[1..=opponents], rules, players).unwrap()
    };
    for (rules, players, opponents) in [
        (pieces(2), Players::THREE, 2),
        (pieces(2).with_play_on(true), Players::FOUR, 3),
        (pieces(2).with_teams(true), Players::FOUR, 2),
    ] {
        let (report, records) = recorded(&table(rules, players, opponents).games(120).unwrap());
        assert!(
            report
                .everyone
                .iter()
                .map(|entrant| &entrant.agent[..])
                .eq(agents[..=opponents].iter().map(AgentSpec::name))
        );
        for entrant in &report.everyone {
            let has_won = |record: &&Record| {
                let seat = record.agents.iter().position(|agent| *agent == entrant.agent).unwrap();
                rules.are_allies(seat, record.game.finishing_order()[0])
            };
            assert_eq!(entrant.wins, records.iter().filter(has_won).count() as u64);
        }
    }
    assert!(table(pieces(2), Players::THREE, 1).games(3).unwrap().play(&Silent).unwrap().everyone.is_empty());

    let mixed = table(pieces(2), Players::THREE, 2);
    let truth = mixed.clone().games(150_000).unwrap().play(&Silent).unwrap().everyone;
    let judged = mixed.luck_adjusted(Library::shipped(pieces(2), Players::THREE).unwrap()).unwrap().games(60).unwrap();
    let reports = Vec::from_iter((1..=80u32).map(|seed| judged.clone().seed(seed.into()).play(&Silent).unwrap()));
    let each = || reports.iter().flat_map(|report| report.everyone.iter().zip(&truth));
    assert_coverage("everyone", each().map(|(found, truth)| covers(found.interval, truth.win_rate)));
    let adjusted = |found: &ludo_eval::Entrant| found.luck_adjusted.as_ref().unwrap().interval;
    assert_coverage("everyone, adjusted", each().map(|(found, truth)| covers(adjusted(found), truth.win_rate)));
}

#[test]
fn a_name_stays_text_in_csv() {
    let odd = AgentSpec::new("=1+1,\"x\"", "1", || Batched(Baseline::Medium.spec().instantiate()));
    let report = round_robin(vec![odd, Baseline::Beginner.spec()], 200).play(None, &Silent).unwrap();
    assert!(report.to_csv().lines().nth(1).unwrap().starts_with(r#""'=1+1,""x""","#), "{}", report.to_csv());
}

const RECORDS: &str = include_str!("../fixtures/records-v1.jsonl");

fn count_records(bytes: &[u8]) -> Result<u64, String> {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(file.path(), bytes).unwrap();
    read_records(file.path(), &Silent, |_| Ok(())).map_err(|error| error.to_string())
}

#[test]
fn records_of_version_2_begin_at_their_start_and_are_written_back_as_they_were() {
    for line in include_str!("../fixtures/records-v2.jsonl").lines() {
        let record = ludo_env::Record::from_line(line).unwrap();
        assert_eq!((record.game.start().pieces(0), record.game.start().tries()), (&[-1, -1][..], 1));
        assert_eq!(record.game.plies().next().unwrap().position, *record.game.start());
        assert_eq!(record.to_line(), line);
    }
}

#[test]
fn records_of_version_1_open_however_they_were_saved() {
    let windows = format!("\u{feff}\r\n{}\r\n", RECORDS.replace('\n', "\r\n\r\n"));
    let utf16: Vec<u8> = windows.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for bytes in [RECORDS.as_bytes(), RECORDS.trim_end().as_bytes(), windows.as_bytes(), &utf16, &utf16[2..]] {
        assert_eq!(count_records(bytes), Ok(2));
    }
    assert!(RECORDS.lines().all(|line| Record::from_line(line).unwrap().to_line() == line));
}

#[test]
fn records_that_a_json_tool_has_laid_out_are_read() {
    let games = Vec::from_iter(RECORDS.lines().map(|line| serde_json::from_str::<serde_json::Value>(line).unwrap()));
    assert_eq!(count_records(format!("{:#}", games[0]).as_bytes()), Ok(1));
    assert_eq!(count_records(format!("{:#}\n{:#}", games[0], games[1]).as_bytes()), Ok(2));
    for array in [serde_json::to_vec(&games), serde_json::to_vec_pretty(&games)] {
        assert_eq!(count_records(&array.unwrap()), Ok(2));
    }
}

#[test]
fn a_cut_last_line_costs_one_game_and_a_bad_move_names_its_line() {
    let cut = &RECORDS[..RECORDS.len() - 40];
    assert_eq!(count_records(cut.as_bytes()), Ok(1));
    assert!(count_records(format!("{cut}\n{RECORDS}").as_bytes()).unwrap_err().contains("line 2: the line is cut off"));
    let impossible = format!("{RECORDS}\n{}", RECORDS.replacen("null", "3", 1));
    assert!(count_records(impossible.as_bytes()).unwrap_err().contains("line 4: the move at roll"));
    assert!(count_records(&vec![b'x'; 5 << 20]).unwrap_err().contains("longer than 4 MB"));
}

#[test]
fn analysis_faults_the_weaker_side_and_accounts_for_the_result() {
    let library = Library::new(&Silent);
    let [net, random] = ["net@1", "random"].map(|name| library.agent(name, Rules::CLASSIC, Players::TWO).unwrap());
    let mut judge = Judge::new(net.judge().unwrap());
    let (_, records) = recorded(&Match::new(net, random, Rules::CLASSIC, Players::TWO).games(40).unwrap());
    let mut unexplained = 0.0;
    for record in records.iter().step_by(2) {
        let analysis = analyse(record, &judge, &Silent);
        let [own, other] = &analysis.sides[..] else { panic!("two sides") };
        assert!(own.mistakes == 0 && other.mistakes > 0 && other.worst[0].lost >= other.error_rate as f32);
        let won = f64::from(record.game.finishing_order()[0] == 0);
        unexplained += (won - (0.5 + own.luck + other.lost)).abs() / 20.0;
    }
    assert!(unexplained < 0.15, "{unexplained}");

    let (record, games) = read_record(Path::new("tests/fixtures/records-v1.jsonl"), 2, &Silent).unwrap();
    judge.rollout = Some(Rollout::new(judge.searcher.evaluator().clone(), 8, Some(6), 0.into()).unwrap());
    let rolled = analyse(&record, &judge, &Silent);
    assert!(rolled.choices.iter().all(|choice| choice.rolled_out == choice.lost_interval.is_some()));
    assert!(
        games == 2
            && rolled.choices.iter().any(|choice| choice.rolled_out)
            && rolled.choices.iter().any(|choice| !choice.rolled_out)
    );
}

struct RoundRobin(Tournament);

fn round_robin(agents: Vec<AgentSpec>, games: u64) -> RoundRobin {
    let mut plan = ludo_eval::Plan::new(Rules::CLASSIC, Players::TWO);
    plan.games = Some(games);
    RoundRobin(Tournament::new(agents, &plan, &Library::new(&Silent)).unwrap())
}

impl RoundRobin {
    fn play(&self, state: Option<&std::path::Path>, monitor: &dyn Monitor) -> ludo_eval::Result<TournamentReport> {
        self.0.attempt(state.map_or(Saving::Nowhere, Saving::In), monitor)?.whole()
    }
}
