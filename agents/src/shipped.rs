//! Which of the shipped networks serves a game. The files themselves are in `ludo-checkpoints`.

use ludo_env::board::{FEWEST_ARMS, MAX_PIECES};
use ludo_env::{Board, Players, Rules};

/// The games that have a network of their own in `net`.
const SPECIALISTS: [(Rules, Players); 9] = [
    (Rules::CLASSIC, Players::TWO),
    (Rules::CLASSIC, Players::THREE),
    (Rules::CLASSIC, Players::FOUR),
    (Rules::STARS, Players::TWO),
    (Rules::STARS, Players::THREE),
    (Rules::STARS, Players::FOUR),
    (Rules::MOBILE, Players::TWO),
    (Rules::MOBILE, Players::THREE),
    (Rules::MOBILE, Players::FOUR),
];

/// The games of `net-v1`.
const SPECIALISTS_V1: [(Rules, Players); 5] = [
    (Rules::CLASSIC, Players::TWO),
    (Rules::CLASSIC, Players::THREE),
    (Rules::CLASSIC, Players::FOUR),
    (Rules::STARS, Players::TWO),
    (Rules::STARS, Players::FOUR),
];

/// The name of the network that `net` plays a game with: a specialist such as `classic-2`, or else the general one for
/// the board and the player count, such as `any-ludo-2`. `None` on a board that it has no network for.
pub fn for_game(rules: Rules, players: Players) -> Option<String> {
    // A game with fewer pieces is an ending of the full one, whose specialist plays it better than the general network.
    let full_game = rules.with_pieces(MAX_PIECES as i64).ok().filter(|full| full.ending(rules.pieces()).is_some());
    let name = full_game.and_then(|full| specialist(&SPECIALISTS, full, players));
    name.or_else(|| general(rules, players))
}

/// The name of the network that knows all rules on the board of `rules`.
pub fn general(rules: Rules, players: Players) -> Option<String> {
    let board = rules.board();
    let is_shipped = is_of_usual_size(rules) && (board != Board::Parchis || players.count() <= FEWEST_ARMS);
    is_shipped.then(|| format!("any-{}-{players}", board.name()))
}

fn is_of_usual_size(rules: Rules) -> bool {
    rules.board_alone() == Rules::CLASSIC.with_board(rules.board())
}

/// The name of the network that `net-v1` has for exactly this game.
pub fn v1_for_game(rules: Rules, players: Players) -> Option<String> {
    specialist(&SPECIALISTS_V1, rules, players)
}

/// The name of the network of `net-v1` that comes nearest to this game. Safe squares change play the most.
pub fn v1_nearest(rules: Rules, players: Players) -> Option<String> {
    if !is_of_usual_size(rules) || rules.is_parchis() {
        return None;
    }
    let preset = if rules.safe_steps() == 0 { Rules::CLASSIC } else { Rules::STARS };
    v1_for_game(preset, players).or_else(|| v1_for_game(Rules::CLASSIC, players))
}

fn specialist(games: &[(Rules, Players)], rules: Rules, players: Players) -> Option<String> {
    let same_game = rules.simplified(players);
    let preset = same_game.preset_name()?;
    games.contains(&(same_game, players)).then(|| format!("{preset}-{players}"))
}
