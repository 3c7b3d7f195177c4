//! The engine protocol, and the names of agents.

use ludo_agents::protocol::Engine;
use ludo_agents::{AgentError, AgentName, Baseline, Evaluator, Lookahead, Network, Resolver, Source};
use ludo_env::{Players, Rules};
use serde_json::{Value, json};
use std::sync::Arc;

struct OnlyNet;

impl Resolver for OnlyNet {
    fn evaluator(&self, source: &Source, _: Rules, _: Players) -> Result<Arc<dyn Evaluator>, AgentError> {
        assert_eq!(*source, Source::Net, "a request reached the resolver for something else");
        Ok(Arc::new(Network::from_bytes(include_bytes!("../fixtures/evaluator-v1.safetensors")).unwrap()))
    }
}

fn ask_line(line: &str) -> Value {
    serde_json::from_str(
        &Engine::new(OnlyNet, Rules::CLASSIC, Players::TWO, "medium".parse().unwrap(), 0.into()).answer(line),
    )
    .unwrap()
}

fn ask(request: &Value) -> Value {
    ask_line(&request.to_string())
}

fn choose(agent: &str) -> Value {
    json!({"op": "choose", "position": {"pieces": [[-1, 0, 23, 56], [-1, -1, 3, 9]], "turn": 0}, "roll": 6, "agent": agent})
}

#[test]
fn the_rule_cases_get_their_answers() {
    let cases: Vec<Value> =
        include_str!("../rule-cases.jsonl").lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    assert_eq!(cases.len(), 96);
    for case in cases {
        let mut answer = ask(&case["request"]);
        for played in answer["moves"].as_array_mut().unwrap() {
            played.as_object_mut().unwrap().retain(|key, _| key == "piece" || key == "position");
        }
        assert_eq!(answer, case["answer"], "{}", case["case"]);
    }
}

#[test]
fn every_operation_answers() {
    assert_eq!(ask(&choose("beginner")), json!({"piece": 0}));
    assert_eq!(ask(&choose("Medium")), json!({"piece": 2}));
    assert_eq!(
        ask(&json!({"op": "roll", "seed": 42, "number": 1_000_000, "id": "x"})),
        json!({"roll": ludo_env::Die::at(42.into(), 1_000_000).roll(), "id": "x"})
    );
    assert_eq!(
        ask(&json!({"op": "start", "rules": {"pieces": 1}, "players": 3, "seed": 1}))["position"]["pieces"],
        json!([[-1], [-1], [-1]])
    );
    assert_eq!(ask(&json!({"op": "about"}))["protocol"], 1);

    let mut request = choose("net@1");
    request["op"] = "moves".into();
    assert_eq!(ask(&request)["moves"][2]["captured"], json!([{"seat": 1, "piece": 2}]));
    request["op"] = "evaluate".into();
    let win: Vec<f64> = serde_json::from_value(ask(&request)["win"].take()).unwrap();
    assert!(win.len() == 2 && (win[0] + win[1] - 1.0).abs() < 1e-6 && win[0] > 0.5);
    request["position"] = json!({"pieces": [[-1, 0, 23, 56], [56, 56, 56, 56]], "turn": 1});
    assert_eq!(ask(&request), json!({"win": [0.0, 1.0]}));
    request["op"] = "choose".into();
    assert_eq!(ask(&request), json!({"piece": null}));
}

#[test]
fn a_seed_feeds_the_agents_own_randomness() {
    let piece = |seed: u32| {
        let mut request = choose("random");
        request["seed"] = seed.into();
        ask(&request)["piece"].as_u64().unwrap()
    };
    let pieces: Vec<u64> = (0..30).map(piece).collect();
    assert!((0..3).all(|piece| pieces.contains(&piece)) && pieces == Vec::from_iter((0..30).map(piece)));
}

#[test]
fn a_bad_request_gets_its_cause() {
    let with = |key: &str, value: Value| {
        let mut request = choose("medium");
        request[key] = value;
        request.to_string()
    };
    for (line, cause) in [
        (with("agent", "exprt".into()), "did you mean \"expert\""),
        (with("agent", "runs/run-001".into()), "built-in agents only"),
        (with("agent", "cmd:true".into()), "built-in agents only"),
        (with("agent", "net@5".into()), "at most @4"),
        (with("agent", "net@0".into()), "1 to 6 rolls deep"),
        (with("agent", "exact".into()), "one or two pieces"),
        (with("op", "evaluate".into()), "medium has no win chances"),
        (with("op", "move".into()), "did you mean \"moves\""),
        (with("rule", "stars".into()), "did you mean \"rules\""),
        (with("roll", 7.into()), "a roll is 1 to 6"),
        (with("roll", Value::Null), "needs \"roll\""),
        (with("seed", (1u64 << 53).into()), "a seed is a whole number"),
        (with("rules", json!({"pieces": 2})), "has 4 pieces"),
        ("[1]".to_owned(), "one JSON object"),
        (format!("{{\"id\": {}", "[".repeat(50_000)), "recursion limit"),
        (" ".repeat(100_000), "at most 65536 bytes"),
    ] {
        let answer = ask_line(&line);
        assert!(answer["error"].as_str().is_some_and(|error| error.contains(cause)), "{answer} lacks {cause}");
    }
}

#[test]
fn names_parse() {
    let parts = |text: &str| text.parse::<AgentName>().map(|name| (name.source().clone(), name.lookahead()));
    assert_eq!(parts(" EXPERT "), Ok((Source::Baseline(Baseline::Expert), None)));
    assert_eq!(parts("expert@2"), Ok((Source::Score, Lookahead::new(2).ok())));
    assert_eq!(parts("net@5:top=1"), Ok((Source::Net, Lookahead::new(5).unwrap().with_top(1).ok())));
    assert_eq!(parts("a@b/Run@1"), Ok((Source::Path("a@b/Run".to_owned()), Some(Lookahead::GREEDY))));
    assert_eq!(parts("a@b/run"), Ok((Source::Path("a@b/run".to_owned()), None)));
    assert_eq!(parts("cmd:bot --as x@3"), Ok((Source::Command("bot --as x@3".to_owned()), None)));
    assert!(["net@", "net@x", "net@3:deep=1", "medium@2", "net@99999999999"].iter().all(|name| parts(name).is_err()));
    assert!(Baseline::NAMES.iter().all(|(name, baseline)| baseline.spec().name() == *name));
}

#[test]
fn a_request_that_contradicts_itself_or_its_evaluator_is_refused() {
    let position = r#""position": {"pieces": [[-1, 0, 23, 56], [-1, -1, 3, 9]], "turn": 0}"#;
    for (rest, cause) in [
        (r#""rules": "stars", "rules": "classic""#, "\"rules\" is given twice"),
        (r#""rules": {"pieces": 3, "pieces": 4}"#, "\"pieces\" is given twice"),
        (r#""rules": "mobile", "agent": "net""#, "does not know \"mobile\""),
    ] {
        let answer = ask_line(&format!(r#"{{"op": "evaluate", {position}, {rest}}}"#));
        assert!(answer["error"].as_str().unwrap().contains(cause), "{answer}");
    }
}
