//! The training loop's state, and one turn of it.
//!
//! While the optimiser learns from one round of games, the other threads play the next with the weights from
//! before. Nothing depends on which ends first, so any number of threads gives the same weights.

use crate::checkpoint::Checkpoint;
use crate::learner::{Learner, LearnerState};
use crate::self_play::{Round, SelfPlay};
use crate::{Settings, device, model};
use ludo_agents::{Evaluator, Network};
use ludo_eval::{Error, Library, Monitor, Result, Silent};
use std::sync::Arc;

/// Labels that part the run's seed into unrelated streams, far from the numbers of a match's series.
pub(crate) mod stream {
    pub(crate) const WEIGHTS: u64 = u64::MAX;
    pub(crate) const DICE: u64 = u64::MAX - 1;
    pub(crate) const SHUFFLE: u64 = u64::MAX - 2;
    pub(crate) const MONITOR: u64 = u64::MAX - 3;
}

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
    learner: Learner,
    /// The learner's weights, ready to play.
    network: Arc<Network>,
    /// The network that plays the round after the games learnt, and that round once it is played.
    actor: Arc<Network>,
    round: Option<Round>,
    games: u64,
}

impl Trainer {
    /// Starts from `checkpoint`, or else from the first weights.
    pub(crate) fn new(settings: &Settings, checkpoint: Option<&Checkpoint>, monitor: &dyn Monitor) -> Result<Self> {
        let (rules, players, library) = (settings.rules, settings.players, Library::new(monitor));
        let burn_only = device::open(&settings.device)?;
        let agent = |name: &Option<String>| name.as_deref().map(|name| library.agent(name, rules, players)).transpose();
        let teacher = agent(&settings.teacher)?
            .map(|teacher| teacher.judge())
            .transpose()?
            .map(|judge| judge.evaluator().clone());
        let state = match (checkpoint, &settings.init) {
            (Some(checkpoint), _) => checkpoint.learner.clone(),
            (None, Some(name)) => LearnerState::new(initial_network(name, settings)?.weights().clone()),
            (None, None) => {
                LearnerState::new(model::first_weights(settings.shape()?, settings.seed.derive(stream::WEIGHTS)))
            }
        };
        let playable =
            |weights| Network::new(weights, rules).map(Arc::new).map_err(|cause| Error::Stopped(cause.to_string()));
        let trainer = Self {
            settings: settings.clone(),
            self_play: SelfPlay {
                rules,
                players,
                seed: settings.seed.derive(stream::DICE),
                lambda: settings.lambda as f32,
                depth: settings.target_depth,
                opponent: agent(&settings.opponent)?,
            },
            teacher,
            learner: Learner::new(&state, settings, burn_only),
            actor: playable(checkpoint.map_or(&state.weights, |checkpoint| &checkpoint.actor).clone())?,
            network: playable(state.weights)?,
            round: None,
            games: checkpoint.map_or(0, |checkpoint| checkpoint.games),
        };
        if checkpoint.is_some_and(|checkpoint| checkpoint.partners != trainer.partners()) {
            return Err(Error::WrongCall(
                "cannot resume: the teacher or the opponent has changed since the checkpoint; put it back".to_owned(),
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

    pub(crate) fn checkpoint(&self, seconds: f64) -> Checkpoint {
        let (learner, actor) = (self.learner.state(), self.actor.weights().clone());
        Checkpoint { learner, actor, games: self.games, seconds, partners: self.partners() }
    }

    /// Learns from one round, `progress` of the way through the run. After an interruption the state is still whole.
    pub(crate) fn advance(&mut self, progress: f64, monitor: &dyn Monitor) -> Result<Lesson> {
        let Self { settings, self_play, teacher, learner, network, .. } = self;
        let play = |actor: &Network, first: u64| {
            let end = settings.games.unwrap_or(u64::MAX).min(first + settings.round_games);
            self_play.play(teacher.as_deref().unwrap_or(actor), first..end, monitor)
        };
        let Round { games, rolls, samples } = self.round.take().map_or_else(|| play(&self.actor, self.games), Ok)?;
        let learning_rate = settings.learning_rate + (settings.final_learning_rate - settings.learning_rate) * progress;
        let learn = || {
            let loss = learner.learn(samples, learning_rate, settings.seed.derive(stream::SHUFFLE).derive(self.games));
            (loss, Network::new(learner.weights(), settings.rules))
        };
        let ((loss, learnt), next) = rayon::join(learn, || play(network, self.games + games));
        let learnt = learnt.ok().filter(|_| loss.abs() < DIVERGED_LOSS).ok_or_else(|| {
            Error::Stopped(format!(
                "training diverged after {} games (loss {loss:.3e}); start again with a lower learning_rate",
                self.games
            ))
        })?;
        self.actor = std::mem::replace(network, Arc::new(learnt));
        self.games += games;
        self.round = if monitor.should_stop() { None } else { Some(next?) };
        Ok(Lesson { games, rolls, loss, learning_rate })
    }

    /// Identifies the teacher and the opponent, whose files could change between a run and its resumption.
    fn partners(&self) -> [Option<String>; 2] {
        [
            self.teacher.as_ref().map(|teacher| teacher.version()),
            self.self_play.opponent.as_ref().map(|opponent| opponent.version().to_owned()),
        ]
    }
}

/// The network that `init` names. `net` is the shipped one that comes nearest, since the point may be to change rules.
pub(crate) fn initial_network(name: &str, settings: &Settings) -> Result<Arc<Network>> {
    let name = Some(name).filter(|name| !name.trim().eq_ignore_ascii_case("net"));
    Library::new(&Silent).network_to_play(name, settings.rules, settings.players)
}
