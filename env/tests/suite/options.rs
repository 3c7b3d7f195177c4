//! Reading rules, and the options that clash.

use crate::common::{numbered_game, standard_rules};
use ludo_env::{Players, Rules, VectorEnv};

#[test]
fn options_that_clash_are_named() {
    for (text, first, second) in [
        (r#"{"teams": true, "play_on": true}"#, "teams", "play_on"),
        (r#"{"blocks": "none", "board": "danish"}"#, "board=danish", "blocks=none"),
        (r#"{"board": "german", "safe_squares": "starts"}"#, "board=german", "safe_squares=starts"),
        (r#"{"board": "german", "bounce": true}"#, "board=german", "bounce"),
        (r#"{"board": "german", "home_bonus": true}"#, "board=german", "home_bonus"),
        (r#"{"board": "german", "pieces_to_win": 2}"#, "board=german", "pieces_to_win=2"),
        (r#"{"board": "german", "pieces_out": 2}"#, "board=german", "pieces_out=2"),
        (r#"{"pieces_out": 3, "pieces": 2}"#, "pieces_out=3", "pieces=2"),
        (r#"{"board": "danish", "arm_length": 5}"#, "board=danish", "arm_length=5"),
        (r#"{"board": "german", "skipped": 0}"#, "board=german", "skipped=0"),
        (r#"{"board": "danish", "safe_squares": [3]}"#, "board=danish", "safe_squares=[3]"),
        (r#"{"board": "german", "blocks": "barrier"}"#, "board=german", "blocks=barrier"),
        (r#"{"arm_length": 3, "skipped": 3}"#, "skipped=3", "arm_length=3"),
        (r#"{"arm_length": 5, "bounce": true}"#, "bounce", "arm_length=5"),
        (r#"{"preset": "mobile", "arm_length": 3}"#, "safe_squares=stars", "arm_length=3"),
        (r#"{"blocks": "barrier", "pieces_out": 3}"#, "blocks=barrier", "pieces_out=3"),
        (r#"{"blocks": "forbidden", "pieces_out": 2}"#, "blocks=forbidden", "pieces_out=2"),
        (r#"{"preset": "parchis", "pieces_out": 3}"#, "board=parchis", "pieces_out=3"),
        (r#"{"preset": "parchis", "home_bonus": true}"#, "board=parchis", "home_bonus"),
        (
            r#"{"arm_length": 3, "must_capture": true, "safe_squares": [0, 1, 2, 3, 4, 5, 6]}"#,
            "must_capture",
            "safe_squares=[0, 1, 2, 3, 4, 5, 6]",
        ),
    ] {
        let error = serde_json::from_str::<Rules>(text).unwrap_err().to_string();
        assert!(error.starts_with(&format!("{first} clashes with {second}: ")), "{error}");
    }
    let error = VectorEnv::new(1, Rules::CLASSIC.with_teams(true), Players::THREE, 0.into()).unwrap_err();
    assert!(error.to_string().starts_with("teams clashes with players=3"));
    let error = Rules::GERMAN.check(Players::FIVE).unwrap_err();
    assert!(error.to_string().starts_with("board=german clashes with players=5"));
}

#[test]
fn rules_read_in_any_letter_case_and_name_what_is_wrong() {
    let read = |text| serde_json::from_str::<Rules>(text).map_err(|error| error.to_string());
    assert_eq!(read(r#"" Stars""#), Ok(Rules::STARS));
    assert_eq!(read(r#"{"Third-Six-Lost": true, "safe_squares": "STARS", "blocks": "None"}"#), Ok(Rules::CASUAL));
    assert!(read(r#"{"capture_bonsu": true}"#).unwrap_err().contains("did you mean \"capture_bonus\""));
    assert!(read(r#"{"pieces": 5}"#).unwrap_err().contains("1 to 4 pieces"));
    assert!(read(r#"{"format_version": 2}"#).unwrap_err().contains("upgrade"));
    assert_eq!(read(r#"{"safe_squares": [8, 0, 8]}"#), read(r#"{"safe_squares": "stars"}"#));
    assert_eq!(read(r#"{"safe_squares": []}"#), Ok(Rules::CLASSIC));
    assert_eq!(read(r#"{"safe_squares": "0, 9"}"#), Ok(Rules::CLASSIC.with_safe_steps(&[0, 9]).unwrap()));
    assert!(read(r#"{"safe_squares": [0, 9, 13, 22]}"#).unwrap_err().contains("You may mean [0, 9]"));
    assert!(read(r#"{"safe_squares": [16], "arm_length": 8}"#).is_ok());
    assert!(read(r#"{"safe_squares": [0, "star"]}"#).unwrap_err().contains("a name or a list of steps"));
    assert!(read(r#"{"arm_length": 9}"#).unwrap_err().contains("arm_length runs from 3 to 8, not 9"));
    let mut all = standard_rules().into_iter().chain((0..1000).map(|number| numbered_game(number).0));
    assert!(all.clone().all(|rules| Rules::PARCHIS.with_bytes(&rules.to_bytes()) == Ok(rules)));
    assert!(all.all(|rules| serde_json::from_value::<Rules>(serde_json::json!(rules)).unwrap() == rules));
}
