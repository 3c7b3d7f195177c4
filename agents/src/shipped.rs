//! Which of the shipped networks serves a game. The files themselves are in `ludo-checkpoints`.

use ludo_env::{Players, Rules, SafeSquares};

const GAMES: [(Rules, Players); 5] = [
    (Rules::CLASSIC, Players::TWO),
    (Rules::CLASSIC, Players::THREE),
    (Rules::CLASSIC, Players::FOUR),
    (Rules::STARS, Players::TWO),
    (Rules::STARS, Players::FOUR),
];

/// The name of the network that was trained for exactly this game, such as `classic-2`.
pub fn for_game(rules: Rules, players: Players) -> Option<String> {
    // With two players, playing on changes nothing.
    let same_game = if players == Players::TWO { rules.with_play_on(false) } else { rules };
    let preset = same_game.preset_name()?;
    GAMES.contains(&(same_game, players)).then(|| format!("{preset}-{players}"))
}

/// The name of the network that comes nearest to this game. Safe squares change play the most.
pub fn nearest(rules: Rules, players: Players) -> String {
    let preset = if rules.safe_squares() == SafeSquares::None { Rules::CLASSIC } else { Rules::STARS };
    for_game(preset, players).unwrap_or_else(|| format!("classic-{players}"))
}
