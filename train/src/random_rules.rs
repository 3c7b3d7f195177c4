//! The rules of a game in a run with `random_rules`.

use ludo_env::{Players, RuleOption, Rules, Seed};

/// Rules on the board of `own`. People mostly play a preset or something near one, so of ten games four are a preset's
/// and three a preset's with a quarter of its options drawn afresh. The other three have every option drawn.
pub(crate) fn draw(own: Rules, players: Players, seed: Seed) -> Rules {
    let number = |label: u64, below: usize| seed.derive(label).get() as usize % below;
    let presets = Rules::ALL_PRESETS.iter().map(|&(_, preset)| preset).filter(|preset| preset.board() == own.board());
    let mut presets = Vec::from_iter(presets);
    // House rules are given because they matter most, so they count as much as all the presets.
    let own_share = if presets.contains(&own) { 1 } else { presets.len() };
    presets.extend(std::iter::repeat_n(own, own_share));
    let preset = presets[number(0, presets.len())];
    match number(1, 10) {
        0..4 => preset,
        4..7 => {
            let options = (3..).zip(RuleOption::ALL).filter(|(_, option)| **option != RuleOption::BOARD);
            let afresh = options.filter(|&(label, _)| number(label, 4) == 0);
            afresh
                .fold(preset, |rules, (label, option)| rules.with_drawn(option, players, seed.derive(label).derive(0)))
        }
        _ => Rules::drawn(own.board(), players, seed.derive(2)),
    }
}
