//! The training loop's state, and one turn of it.
//!
//! While the optimiser learns from one round of games, the other threads play the next with the weights from
//! before. Nothing depends on which ends first, so any number of threads gives the same weights.

use crate::checkpoint::Checkpoint;
use crate::learner::{Learner, LearnerState};
use crate::replay::ReplayBuffer;
use crate::self_play::{GameInProgress, Round, SelfPlay};
use crate::{DataSet, Settings, device, first_weights};
use ludo_agents::{AgentName, Evaluator, Network};
use ludo_eval::{Error, Library, Monitor, Result, Silent};
use std::sync::Arc;

/// Labels that part the run's seed into unrelated streams, far from the numbers of a match's series.
pub(crate) mod stream {
    pub(crate) const WEIGHTS: u64 = u64::MAX;
    pub(crate) const DICE: u64 = u64::MAX - 1;
    pub(crate) const SHUFFLE: u64 = u64::MAX - 2;
    pub(crate) const MONITOR: u64 = u64::MAX - 3;
    pub(crate) const REPLAY: u64 = u64::MAX - 4;
    pub(crate) const DATA: u64 = u64::MAX - 5;
}

/// The games' worth of a data set in a round.
const DATA_ROUND_GAMES: u64 = 64;
/// Chance guessing loses 1.4 at most; far beyond that nothing comes back.
const DIVERGED_LOSS: f64 = 50.0;

/// What the optimiser made of one round.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Lesson {
    pub games: u64,
    pub rolls: u64,
    pub loss: f64,
    pub learning_rate: f64,
}

pub(crate) struct Trainer {
    settings: Settings,
    self_play: SelfPlay,
    teacher: Option<Arc<dyn Evaluator>>,
    /// The samples that stand in for self-play, and their file's checksum.
    data: Option<(DataSet, String)>,
    replay: ReplayBuffer,
    learner: Learner,
    /// The learner's weights, ready to play.
    network: Arc<Network>,
    /// The network that plays the round after the games learnt, and that round once it is played.
    actor: Arc<Network>,
    round: Option<Round>,
    /// The games that have ended, and those in progress before that round.
    games: u64,
    unfinished: Vec<GameInProgress>,
}

impl Trainer {
    /// Starts from `checkpoint`, or else from the first weights.
    pub(crate) fn new(settings: &Settings, checkpoint: Option<&Checkpoint>, monitor: &dyn Monitor) -> Result<Self> {
        let (rules, players, library) = (settings.rules, settings.players, Library::new(monitor));
        let burn_only = device::open(&settings.device)?;
        let agent = |name: &Option<String>| {
            name.as_deref().map(|name| library.agent(&settings.meant_by(name), rules, players)).transpose()
        };
        let teacher = agent(&settings.teacher)?
            .map(|teacher| teacher.judge())
            .transpose()?
            .map(|judge| judge.evaluator().clone());
        warn_of_names(settings, monitor)?;
        let state = match (checkpoint, &settings.init) {
            (Some(checkpoint), _) => checkpoint.learner.clone(),
            (None, Some(name)) => LearnerState::new(initial_network(name, settings)?.weights().clone()),
            (None, None) => {
                LearnerState::new(first_weights::draw(settings.description()?, settings.seed.derive(stream::WEIGHTS)))
            }
        };
        let playable =
            |weights| Network::new(weights, rules).map(Arc::new).map_err(|cause| Error::Stopped(cause.to_string()));
        let trainer = Self {
            settings: settings.clone(),
            self_play: SelfPlay::new(settings, agent(&settings.opponent)?),
            teacher,
            data: settings.data.as_deref().map(|path| shuffled_data(path, settings)).transpose()?,
            replay: ReplayBuffer::new(
                checkpoint.map_or(Vec::new(), |checkpoint| checkpoint.replay.clone()),
                if settings.reuse > 1.0 { settings.replay_size } else { 0 },
            ),
            actor: playable(checkpoint.map_or(&state.weights, |checkpoint| &checkpoint.actor).clone())?,
            learner: Learner::new(&state, settings, burn_only),
            network: playable(state.weights)?,
            round: None,
            games: checkpoint.map_or(0, |checkpoint| checkpoint.games),
            unfinished: checkpoint.map_or(Vec::new(), |checkpoint| checkpoint.unfinished.clone()),
        };
        if checkpoint.is_some_and(|checkpoint| checkpoint.partners != trainer.partners()) {
            return Err(Error::WrongCall(
                "cannot resume: the teacher or the opponent has changed since the checkpoint; put it back".to_owned(),
            ));
        }
        let unknown = trainer.self_play.opponent.as_ref().filter(|opponent| opponent.identity().is_none());
        if let Some(opponent) = unknown.filter(|_| checkpoint.is_some()) {
            monitor
                .warn(&format!("whether {} plays as it did before the checkpoint cannot be checked", opponent.name()));
        }
        if checkpoint.is_some_and(|checkpoint| checkpoint.data != trainer.data_checksum()) {
            return Err(Error::WrongCall(
                "cannot resume: the data set has changed since the checkpoint; put it back".to_owned(),
            ));
        }
        Ok(trainer)
    }

    /// The same, with the whole backward pass left to burn: the benchmark's baseline.
    pub(crate) fn all_in_burn(self) -> Self {
        Self {
            learner: Learner::new(&self.learner.state(), &self.settings, Some(burn::tensor::Device::flex())),
            ..self
        }
    }

    /// The games learnt from.
    pub(crate) fn games(&self) -> u64 {
        self.games
    }

    pub(crate) fn network(&self) -> &Arc<Network> {
        &self.network
    }

    pub(crate) fn checkpoint(&self, seconds: f64, logged_rows: usize) -> Checkpoint {
        Checkpoint {
            learner: self.learner.state(),
            actor: self.actor.weights().clone(),
            games: self.games,
            seconds,
            partners: self.partners(),
            data: self.data_checksum(),
            unfinished: self.unfinished.clone(),
            replay: self.replay.samples(),
            logged_rows,
        }
    }

    /// Learns from one round, `progress` of the way through the run. After an interruption the state is still whole.
    pub(crate) fn advance(&mut self, progress: f64, monitor: &dyn Monitor) -> Result<Lesson> {
        let Self { settings, self_play, teacher, data, replay, learner, network, .. } = self;
        let last_game = settings.games.unwrap_or(u64::MAX);
        let play = |actor: &Network, ended: u64, unfinished: &[GameInProgress]| {
            let evaluator = teacher.as_deref().unwrap_or(actor);
            // By the games that have ended where it can be, so that a round played again on resuming is the same.
            let share = settings.games.map_or(progress, |games| ended as f64 / games as f64);
            let self_play = self_play.with_lambda(settings.lambda_at(share));
            let next = |games: u64| ended..last_game.min(ended + games);
            match (&*data, settings.round_rolls) {
                _ if ended == last_game => Ok(Round::default()),
                (Some((data, _)), _) => Ok(data.round(next(DATA_ROUND_GAMES))),
                (None, 0) => self_play.play_whole(evaluator, next(settings.round_games), monitor),
                (None, _) => self_play.play_on(evaluator, unfinished, ended, monitor),
            }
        };
        let Round { games, rolls, samples, unfinished } =
            self.round.take().map_or_else(|| play(&self.actor, self.games, &self.unfinished), Ok)?;
        // Games that end together may overshoot the run's length.
        let games = games.min(last_game - self.games);
        let learning_rate = settings.learning_rate + (settings.final_learning_rate - settings.learning_rate) * progress;
        let learn = || {
            let round = if settings.is_version_1() { self.games } else { learner.steps() as u64 };
            let seed = |stream: u64| settings.seed.derive(stream).derive(round);
            let samples = replay.mix(samples, settings.reuse, seed(stream::REPLAY));
            let pass = learner.learn(samples, learning_rate, seed(stream::SHUFFLE));
            (pass, network.with_weights(learner.weights()))
        };
        let ((pass, learnt), next) = rayon::join(learn, || play(network, self.games + games, &unfinished));
        let loss = pass.mean_loss;
        let learnt = learnt.ok().filter(|_| loss.abs() < DIVERGED_LOSS).ok_or_else(|| {
            Error::Stopped(format!(
                "training diverged after {} games (loss {loss:.3e}); start again with a lower learning_rate",
                self.games
            ))
        })?;
        self.actor = std::mem::replace(network, Arc::new(learnt));
        self.games += games;
        self.unfinished = unfinished;
        self.round = if monitor.should_stop() { None } else { Some(next?) };
        Ok(Lesson { games, rolls, loss, learning_rate: pass.mean_rate })
    }

    fn data_checksum(&self) -> Option<String> {
        self.data.as_ref().map(|(_, checksum)| checksum.clone())
    }

    /// Identifies the teacher and the opponent, whose files could change between a run and its resumption.
    fn partners(&self) -> [Option<String>; 2] {
        [
            self.teacher.as_ref().map(|teacher| teacher.version()),
            self.self_play.opponent.as_ref().map(|opponent| opponent.version().to_owned()),
        ]
    }
}

fn shuffled_data(path: &str, settings: &Settings) -> Result<(DataSet, String)> {
    let (mut data, checksum) = DataSet::read_with_checksum(path.as_ref())?;
    if (data.players(), data.rules()) != (settings.players, settings.rules) {
        return Err(Error::WrongCall(format!(
            "{path} has games of {} players under the rules \"{}\"; set players and rules to those",
            data.players(),
            data.rules()
        )));
    }
    data.shuffle(settings.seed.derive(stream::DATA));
    Ok((data, checksum))
}

/// The network that `init` names. A shipped one is that which comes nearest, since the point may be to change rules.
pub(crate) fn initial_network(name: &str, settings: &Settings) -> Result<Arc<Network>> {
    let name: AgentName = settings.meant_by(name).parse()?;
    let weights = if settings.is_version_1() { name.base().to_owned() } else { name.to_string() };
    Library::new(&Silent).nearest_network(&weights, settings.rules, settings.players)
}

/// Warns of an `init` that could mean two things, and of a search that version 1 drops, as it always did.
fn warn_of_names(settings: &Settings, monitor: &dyn Monitor) -> Result<()> {
    for name in [&settings.init, &settings.teacher].into_iter().flatten() {
        let name = Library::new(monitor).parse(name)?;
        if settings.is_version_1() && name.lookahead().is_some() {
            monitor.warn(&format!("settings of version 1 drop the search of {name}; target_depth sets theirs"));
        }
    }
    Ok(())
}
