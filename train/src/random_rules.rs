//! The rules of a game in a run with `random_rules`.

use ludo_env::{Players, RuleOption, Rules, Seed, Vocabulary};

/// People mostly play a preset or something near one.
pub(crate) const USUAL_DRAWN_SHARE: f64 = 0.3;

/// Rules on the board of `own`. In `drawn_share` of the games every option is drawn. Of seven other games, four are a
/// preset's and three a preset's with a quarter of its options drawn afresh. Only the `known` settings are drawn.
pub(crate) fn draw(own: Rules, players: Players, drawn_share: f64, known: Vocabulary, seed: Seed) -> Rules {
    let number = |label: u64, below: usize| seed.derive(label).get() as usize % below;
    let board = own.board_alone();
    let known = known.without(Vocabulary::BOARDS);
    let is_in_play = |preset: &Rules| preset.board_alone() == board && known.with(Vocabulary::BOARDS).covers(*preset);
    let mut presets = Vec::from_iter(Rules::PRESETS.iter().map(|&(_, preset)| preset).filter(is_in_play));
    // House rules are given because they matter most, so they count as much as all the presets.
    let own_share = if presets.contains(&own) { 1 } else { presets.len().max(1) };
    presets.extend(std::iter::repeat_n(own, own_share));
    let preset = presets[number(0, presets.len())];
    // Between 0 and 1. The tenth is drawn on its own, which the shipped networks' runs depend on.
    let lot = (number(1, 10) as f64 + (number(u64::MAX, 1000) as f64 + 0.5) / 1000.0) / 10.0;
    let near_share = 1.0 - drawn_share;
    let drawn = if lot < near_share * 4.0 / 7.0 {
        preset
    } else if lot < near_share {
        let afresh = (3..).zip(RuleOption::ALL).filter(|&(label, _)| number(label, 4) == 0);
        afresh.fold(preset, |rules, (label, option)| {
            known.draw_option(rules, option, players, seed.derive(label).derive(0))
        })
    } else {
        known.draw(board, players, seed.derive(2))
    };
    drawn.within(known.with(Vocabulary::BOARDS))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_drawn_share_comes_out_of_the_presets() {
        for (drawn_share, expected) in [(0.0, 580), (USUAL_DRAWN_SHARE, 405), (0.85, 87), (1.0, 0)] {
            let games = (0..1000u32)
                .map(|seed| draw(Rules::MOBILE, Players::FOUR, drawn_share, Vocabulary::COMMON, seed.into()));
            let presets = games.filter(|rules| rules.preset_name().is_some()).count();
            assert!(presets.abs_diff(expected) < 70, "{presets} at {drawn_share}");
        }
    }
}
