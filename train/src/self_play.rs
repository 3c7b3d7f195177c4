//! Playing the games that a network learns from.

use crate::moments::{self, Moment};
use crate::samples::Sample;
use crate::targets::{self, Step};
use crate::{Settings, opponents, random_rules, stream};
use ludo_agents::{Agent, AgentSpec, Breadth, Chance, Evaluator, Pool, Prefetched, Reply, Search};
use ludo_env::{Die, Players, Position, Rules, Seed, Vocabulary};
use ludo_jobs::{Error, Monitor, Result};
use rayon::prelude::*;
use std::collections::HashMap;
use std::ops::Range;
use std::sync::{Mutex, PoisonError};

/// The games that a run begins with side by side.
const FIRST_GAMES: u64 = 16;
/// One more joins them for each so many that have ended. Starting all at once would leave them in step with each other,
/// and would put off the first results, which are all that a new network can learn from.
const GAMES_ENDED_FOR_ONE_MORE: u64 = 4;

/// One of a run's games, between two rounds. Its number gives its dice.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct GameInProgress {
    pub number: u64,
    pub rolls: u64,
    pub position: Position,
}

/// How long some whole games were.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Lengths {
    pub games: u64,
    pub rolls: u64,
}

impl Lengths {
    pub(crate) fn add(&mut self, other: Self) {
        self.games += other.games;
        self.rolls += other.rolls;
    }

    pub(crate) fn mean(self) -> Option<f64> {
        (self.games > 0).then(|| self.rolls as f64 / self.games as f64)
    }
}

/// What some play gave.
#[derive(Default)]
pub(crate) struct Round {
    /// The games that ended.
    pub games: u64,
    /// The length of each of those, from its first roll.
    pub lengths: Lengths,
    pub rolls: u64,
    pub samples: Vec<Sample>,
    /// One for each sample, if they are [in the order of play](SelfPlay::in_order_of_play).
    pub moments: Vec<Moment>,
    /// The games that go on in the next round.
    pub unfinished: Vec<GameInProgress>,
}

#[derive(Clone)]
pub(crate) struct SelfPlay {
    rules: Rules,
    random_rules: bool,
    drawn_share: f64,
    /// The settings that the network being trained can tell apart.
    known: Vocabulary,
    players: Players,
    seed: Seed,
    lambda: f32,
    explore: f64,
    depth: usize,
    round_games: u64,
    round_rolls: u64,
    knows_its_seat: bool,
    /// Whether the run began from a trained network.
    refines: bool,
    keeps_moments: bool,
    pub opponents: Option<Pool>,
}

/// What one thread plays with.
#[derive(Default)]
struct Player {
    search: Search,
    /// By their index in the pool.
    opponents: HashMap<usize, Opponent>,
}

struct Opponent {
    agent: Box<dyn Agent>,
    /// Whether it is asked for its reply to all six faces, which takes the chance of a blunder out of the targets' noise.
    answers_every_face: bool,
}

/// One game's part in a round.
struct Stretch {
    game: GameInProgress,
    seed: Seed,
    die: Die,
    chance: Chance,
    steps: Vec<Step>,
}

impl SelfPlay {
    pub(crate) fn new(settings: &Settings, opponents: Option<Pool>) -> Self {
        Self {
            rules: settings.rules,
            random_rules: settings.random_rules,
            drawn_share: settings.drawn_share.unwrap_or(random_rules::USUAL_DRAWN_SHARE),
            known: settings.description().map_or(Vocabulary::COMMON, |description| description.known_settings()),
            players: settings.players,
            seed: settings.seed.derive(stream::DICE),
            lambda: settings.lambda as f32,
            explore: settings.explore,
            depth: settings.target_depth,
            round_games: settings.round_games,
            round_rolls: settings.round_rolls,
            knows_its_seat: settings.knows_its_seat(),
            refines: settings.init.is_some(),
            keeps_moments: false,
            opponents,
        }
    }

    /// For whole games without an opponent: their samples come in the order of play, each with its moment.
    pub(crate) fn in_order_of_play(self) -> Self {
        Self { keeps_moments: true, ..self }
    }

    pub(crate) fn with_lambda(&self, lambda: f64) -> Self {
        Self { lambda: lambda as f32, ..self.clone() }
    }

    /// Plays the numbered `games` of the run to their ends.
    pub(crate) fn play_whole(
        &self,
        evaluator: &dyn Evaluator,
        games: Range<u64>,
        monitor: &dyn Monitor,
    ) -> Result<Round> {
        self.play(evaluator, games.map(|number| self.start(evaluator, number)).collect(), u64::MAX, monitor)
    }

    /// Plays a stretch of each `unfinished` game, and of new ones that follow them and the `ended` others.
    ///
    /// A game's positions are so alike that a network fits a few whole games at the expense of all others.
    /// Short stretches of many games vary far more, and unlike a replay buffer they have up-to-date targets.
    pub(crate) fn play_on(
        &self,
        evaluator: &dyn Evaluator,
        unfinished: &[GameInProgress],
        ended: u64,
        monitor: &dyn Monitor,
    ) -> Result<Round> {
        let wanted = self.round_games.min(FIRST_GAMES + ended / GAMES_ENDED_FOR_ONE_MORE);
        let new_games = (ended + unfinished.len() as u64..ended + wanted).map(|number| self.start(evaluator, number));
        self.play(evaluator, unfinished.iter().copied().chain(new_games).collect(), self.round_rolls, monitor)
    }

    fn start(&self, evaluator: &dyn Evaluator, number: u64) -> GameInProgress {
        let seed = self.seed.derive(number);
        let rules = if self.random_rules {
            let opponents = self.opponents.iter().flat_map(Pool::members).map(AgentSpec::scope);
            // A game has only settings that each of its evaluators knows.
            let known = opponents.chain([evaluator.scope()]).flatten().fold(self.known, |known, scope| {
                if let Breadth::WholeBoard { settings } = scope.breadth { known.shared_with(settings) } else { known }
            });
            random_rules::draw(self.rules, self.players, self.drawn_share, known, seed.derive(stream::RULES))
        } else {
            self.rules
        };
        let position = Position::start(rules, self.players, Die::starter(seed, self.players));
        GameInProgress { number, rolls: 0, position }
    }

    /// The order of the result is fixed, whatever the threads.
    fn play(
        &self,
        evaluator: &dyn Evaluator,
        games: Vec<GameInProgress>,
        rolls: u64,
        monitor: &dyn Monitor,
    ) -> Result<Round> {
        let played: Vec<_> = if evaluator.prefers_batches() {
            self.play_side_by_side(evaluator, games, rolls, monitor)?
        } else {
            let games_a_task = (512 / rolls).max(2) as usize;
            // Kept from game to game, since an outside program is slow to start.
            let idle_players = Mutex::new(Vec::new());
            let idle = || idle_players.lock().unwrap_or_else(PoisonError::into_inner);
            let play_one = |game| {
                let mut player: Player = idle().pop().unwrap_or_default();
                let mut stretch = self.stretch_of(game, rolls);
                while self.goes_on(&stretch, rolls) {
                    self.play_roll(evaluator, &mut player, &mut stretch, monitor)?;
                }
                idle().push(player);
                Ok(self.round_of(stretch))
            };
            games.into_par_iter().with_max_len(games_a_task).map(play_one).collect::<Result<_>>()?
        };
        let mut all = Round::default();
        all.samples.reserve_exact(played.iter().map(|one| one.samples.len()).sum());
        for one in played {
            all.games += one.games;
            all.lengths.add(one.lengths);
            all.rolls += one.rolls;
            all.samples.extend(one.samples);
            all.moments.extend(one.moments);
            all.unfinished.extend(one.unfinished);
        }
        Ok(all)
    }

    /// A roll of every game at a time, so that their searches share one call of the evaluator.
    fn play_side_by_side(
        &self,
        evaluator: &dyn Evaluator,
        games: Vec<GameInProgress>,
        rolls: u64,
        monitor: &dyn Monitor,
    ) -> Result<Vec<Round>> {
        let mut player = Player::default();
        let mut stretches = Vec::from_iter(games.into_iter().map(|game| self.stretch_of(game, rolls)));
        loop {
            let mut going = Vec::from_iter(stretches.iter_mut().filter(|stretch| self.goes_on(stretch, rolls)));
            if monitor.should_stop() {
                // An evaluator that is stopping may have left its last answers out.
                return Err(Error::Interrupted);
            } else if going.is_empty() {
                return Ok(stretches.into_iter().map(|stretch| self.round_of(stretch)).collect());
            }
            // A deeper search has some thirteen times the leaves.
            for some in going.chunks_mut(4096 >> (4 * (self.depth - 1))) {
                let prefetched = Prefetched::new(evaluator, |listener| {
                    for stretch in some.iter() {
                        player.search.replies(listener, &stretch.game.position, self.depth - 1);
                    }
                });
                some.iter_mut().try_for_each(|stretch| self.play_roll(&prefetched, &mut player, stretch, monitor))?;
            }
        }
    }

    fn stretch_of(&self, mut game: GameInProgress, rolls: u64) -> Stretch {
        if self.knows_its_seat {
            game.position = game.position.with_own_seat(self.own_seat(&game));
        }
        let seed = self.seed.derive(game.number);
        let chance = Chance::new(if game.rolls == 0 { seed } else { seed.derive(game.rolls) });
        Stretch {
            game,
            seed,
            die: Die::at(seed, game.rolls),
            chance,
            steps: Vec::with_capacity(rolls.min(256) as usize),
        }
    }

    fn goes_on(&self, Stretch { game, steps, .. }: &Stretch, rolls: u64) -> bool {
        // The last target leans on the value of the position reached, which must be one that is learnt.
        !game.position.is_over() && ((steps.len() as u64) < rolls || !self.is_learnt(game))
    }

    fn round_of(&self, Stretch { game, steps, .. }: Stretch) -> Round {
        let has_ended = game.position.is_over();
        let unfinished = Vec::from_iter((!has_ended).then_some(game));
        let lengths = if has_ended { Lengths { games: 1, rolls: game.rolls } } else { Lengths::default() };
        let mut samples = targets::samples(&steps, self.lambda);
        let mut moments = Vec::new();
        if self.keeps_moments {
            samples.reverse();
            moments = moments::of_game(game.number, &steps);
        }
        Round { games: has_ended.into(), lengths, rolls: steps.len() as u64, samples, moments, unfinished }
    }

    fn own_seat(&self, game: &GameInProgress) -> usize {
        game.number as usize % self.players.count()
    }

    /// The pool, if one of its members is to roll.
    fn opponents_to_roll(&self, game: &GameInProgress) -> Option<&Pool> {
        let is_own_turn = game.position.rules().are_allies(game.position.turn(), self.own_seat(game));
        self.opponents.as_ref().filter(|_| !is_own_turn)
    }

    /// A stored run may have an opponent and no inputs that say who is who. Its network learns one role only: the positions
    /// that its own moves lead to, with the opponent to roll.
    fn is_learnt(&self, game: &GameInProgress) -> bool {
        self.opponents.is_none() || self.knows_its_seat || self.opponents_to_roll(game).is_some()
    }

    /// Six questions for one pay where they are quick, and for a network that has little else to learn.
    fn opponent(&self, spec: &AgentSpec) -> Opponent {
        let answers_every_face = self.knows_its_seat && (self.refines || opponents::is_quick(spec));
        Opponent { agent: spec.instantiate(), answers_every_face }
    }

    fn play_roll(
        &self,
        evaluator: &dyn Evaluator,
        Player { search, opponents }: &mut Player,
        Stretch { game, seed, die, chance, steps }: &mut Stretch,
        monitor: &dyn Monitor,
    ) -> Result<()> {
        if monitor.should_stop() {
            return Err(Error::Interrupted);
        }
        let position = game.position;
        // A bonus spends a roll too, so that a game's count of rolls says where its die stands.
        let rolled = die.roll();
        let roll = position.bonus().unwrap_or(rolled);
        let learnt = self.is_learnt(game);
        let pool = self.opponents_to_roll(game);
        let mut opponent = pool.map(|pool| {
            let member = pool.draw(*seed, position.turn());
            opponents.entry(member).or_insert_with(|| self.opponent(&pool.members()[member]))
        });
        let replies = match opponent.as_mut().filter(|opponent| opponent.answers_every_face) {
            Some(opponent) => {
                let mut pieces = [None; 6];
                for (piece, face) in pieces.iter_mut().zip(position.rolls()) {
                    *piece = opponent.agent.act(&position, face, chance)?;
                }
                search.given_replies(evaluator, &position, pieces, self.depth - 1).map_err(Error::illegal_reply)?
            }
            None => search.replies(evaluator, &position, self.depth - 1),
        };
        let piece = match opponent {
            Some(opponent) if opponent.answers_every_face => replies[roll.index()].piece,
            Some(opponent) => opponent.agent.act(&position, roll, chance)?,
            None if self.explore > 0.0 && chance.fraction() < self.explore => {
                let choices = position.options().choices(roll);
                choices.iter().nth(chance.below(choices.len() as u32) as usize)
            }
            None => replies[roll.index()].piece,
        };
        let best = replies[roll.index()];
        game.position = position.options().after(piece, roll).map_err(Error::illegal_reply)?;
        game.rolls += 1;
        let reached = match piece == best.piece {
            true => best.values,
            false => search.evaluate(evaluator, &game.position, self.depth - 1),
        };
        steps.push(Step {
            position,
            roll,
            piece,
            luck: Reply::luck(&replies, roll),
            intended: if pool.is_some() { reached } else { best.values },
            reached,
            finishes: game.position.has_won(position.turn()),
            learnt,
        });
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Overrides;
    use ludo_eval::{Library, Silent};

    /// With exact values every surprise is zero, so each target must be its position's value, however wildly the games
    /// explore and wherever their stretches end.
    #[test]
    fn exact_values_are_their_own_targets() {
        let rules = Rules::CLASSIC.with_pieces(2).unwrap();
        let exact = ludo_eval::Solution::solve(rules, Players::TWO, &Silent).unwrap();
        let overrides = Overrides::new()
            .with("rules", toml::Value::try_from(rules).unwrap())
            .with("lambda", 0.9)
            .with("round_rolls", 100);
        let play = |explore: f64| {
            let settings = Settings::new(&overrides.clone().with("explore", explore)).unwrap();
            SelfPlay::new(&settings, None).play_on(&exact, &[], 1000, &Silent).unwrap()
        };
        let round = play(0.5);
        assert!(round.games > 0 && !round.unfinished.is_empty() && round.samples != play(0.0).samples);
        for Sample { position, target } in round.samples {
            assert!((target[0] - Search::new().evaluate(&exact, &position, 0)[0]).abs() < 1e-4);
        }
    }

    #[test]
    fn an_attackers_target_is_the_mean_over_the_opponents_own_replies() {
        let overrides = crate::attacker("medium", Rules::CLASSIC, Players::TWO).unwrap();
        let settings = Settings::new(&overrides.with("lambda", 0)).unwrap();
        let network = Library::shipped(settings.rules, settings.players).unwrap();
        let medium = ludo_agents::Baseline::Medium.spec();
        let self_play = SelfPlay::new(&settings, Some(medium.clone().into()));
        // In game 0 the attacker has seat 0.
        let samples = self_play.play_whole(&*network, 0..1, &Silent).unwrap().samples;
        let mut checked = 0;
        for Sample { position, target } in samples.iter().filter(|sample| sample.position.turn() == 1) {
            let values = ludo_env::Roll::ALL.map(|face| {
                let piece = medium.instantiate().act(position, face, &mut Chance::new(0.into())).unwrap();
                Search::new().evaluate(&*network, &position.options().after(piece, face).unwrap(), 0)[0]
            });
            assert!((target[0] - values.iter().sum::<f32>() / 6.0).abs() < 1e-5);
            checked += 1;
        }
        assert!(checked > 40);
    }

    #[test]
    fn a_game_played_in_stretches_is_the_game_played_whole() {
        let one_game = Overrides::new().with("round_games", 1);
        let settings = Settings::new(&one_game.with("explore", 0).with("round_rolls", 7)).unwrap();
        let self_play = SelfPlay::new(&settings, None);
        let network = Library::shipped(settings.rules, settings.players).unwrap();
        let mut round = Round::default();
        let mut positions = Vec::new();
        while round.games == 0 {
            round = self_play.play_on(&*network, &round.unfinished, 0, &Silent).unwrap();
            positions.extend(round.samples.iter().rev().map(|sample| sample.position));
        }
        let whole = self_play.play_whole(&*network, 0..1, &Silent).unwrap();
        assert!(whole.samples.iter().rev().map(|sample| sample.position).eq(positions));
    }
}
