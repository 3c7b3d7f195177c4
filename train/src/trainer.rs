//! The training loop's state, and one turn of it.
//!
//! While the optimiser learns from one round of games, the other threads play the next with the weights from
//! before. Nothing depends on which ends first, so any number of threads gives the same weights.

use crate::checkpoint::{Checkpoint, Places};
use crate::data_set::Shuffled;
use crate::learner::{Groups, Learner, LearnerState};
use crate::opponents::{LATEST_KEPT, Opponents};
use crate::partners::Partners;
use crate::replay::ReplayBuffer;
use crate::self_play::{GameInProgress, Lengths, Round, SelfPlay};
use crate::{SampleSource, Settings, device, first_weights, samples, stream};
use ludo_agents::{AgentSpec, Evaluator, Network};
use ludo_eval::Library;
use ludo_jobs::{Error, Monitor, Result, run_files};
use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

/// Chance guessing loses 1.4 at most; far beyond that nothing comes back.
const DIVERGED_LOSS: f64 = 50.0;

/// What the optimiser made of one round.
#[derive(Clone, Copy, Debug)]
pub(crate) struct RoundReport {
    pub games: u64,
    pub lengths: Lengths,
    pub rolls: u64,
    pub loss: f64,
    pub learning_rate: f64,
}

pub(crate) struct Trainer<'a> {
    settings: Settings,
    self_play: SelfPlay,
    /// The checksum of the network that the run began from.
    init: Option<String>,
    teacher: Option<Arc<dyn Evaluator>>,
    opponents: Opponents,
    /// What stands in for self-play: a file, or the caller's own source.
    data: Option<Shuffled>,
    own_source: Option<&'a dyn SampleSource>,
    replay: ReplayBuffer,
    learner: Learner,
    /// The learner's weights, ready to play.
    network: Arc<Network>,
    /// The network that plays the round after the games learnt, and that round once it is played.
    actor: Arc<Network>,
    round: Option<Result<Round>>,
    /// The games that have ended, and those in progress before that round.
    games: u64,
    unfinished: Vec<GameInProgress>,
    /// The games that had ended when the actor was made.
    actor_games: u64,
}

impl<'a> Trainer<'a> {
    /// Starts from `checkpoint`, or else from the first weights.
    pub(crate) fn new(
        settings: &Settings,
        checkpoint: Option<&Checkpoint>,
        own_source: Option<&'a dyn SampleSource>,
        library: &Library,
    ) -> Result<Self> {
        let (rules, players) = (settings.rules, settings.players);
        // A stored run without a `run_id` took the `net` of its own rules, and goes on with the partners that it had.
        let keeps_its_partners = checkpoint.is_some() && settings.run_id.is_none();
        let library = &library.with_random_rules(settings.random_rules && !keeps_its_partners);
        let monitor = library.monitor();
        let burn_only = device::open(&settings.device)?;
        let judge = |name: &String| library.judge(Some(name), rules, players);
        let teacher = settings.teacher.as_ref().map(judge).transpose()?.map(|judge| judge.evaluator().clone());
        let has_own_samples =
            settings.data.is_some() || teacher.is_some() || settings.opponent_names().next().is_some();
        if own_source.is_some() && has_own_samples {
            return Err(Error::WrongCall(
                "a source makes all the samples; leave out data, teacher and opponent".to_owned(),
            ));
        }
        // Parsing warns of a name that could mean two things.
        settings
            .init
            .iter()
            .chain(&settings.teacher)
            .try_for_each(|name| Library::new(monitor).parse(name).map(drop))?;
        let mut init = checkpoint.and_then(|checkpoint| checkpoint.init.clone());
        let state = match (checkpoint, &settings.init) {
            (Some(checkpoint), _) => checkpoint.learner.clone(),
            (None, Some(name)) => {
                let network = initial_network(name, settings, library)?;
                init = Some(network.checksum());
                let weights = network.weights().extended_to(settings.description()?);
                let changed = || Error::WrongCall(format!("{name} has another design than when the run began"));
                LearnerState::new(weights.ok_or_else(changed)?)
            }
            (None, None) => {
                LearnerState::new(first_weights::draw(settings.description()?, settings.seed.derive(stream::WEIGHTS)))
            }
        };
        let playable = |weights| {
            let network = Network::new(weights, rules)?;
            Ok::<_, Error>(Arc::new(if settings.random_rules { network.into_general() } else { network }))
        };
        let trainer = Self {
            settings: settings.clone(),
            self_play: SelfPlay::new(settings, None),
            opponents: Opponents::new(settings, library)?,
            own_source,
            actor_games: checkpoint.map_or(0, |checkpoint| checkpoint.actor_games),
            init,
            teacher,
            data: settings
                .data
                .as_deref()
                .map(|path| Shuffled::read(path, settings, settings.seed.derive(stream::DATA)))
                .transpose()?,
            replay: ReplayBuffer::new(
                checkpoint.map_or(Vec::new(), |checkpoint| checkpoint.replay.clone()),
                if settings.reuse > 1.0 { settings.replay_size } else { 0 },
            ),
            actor: playable(checkpoint.map_or(&state.weights, |checkpoint| &checkpoint.actor).clone())?,
            learner: Learner::resuming(&state, settings, burn_only),
            network: playable(state.weights)?,
            round: None,
            games: checkpoint.map_or(0, |checkpoint| checkpoint.games),
            unfinished: checkpoint.map_or(Vec::new(), |checkpoint| checkpoint.unfinished.clone()),
        };
        if let Some(checkpoint) = checkpoint {
            trainer.partners().check(&checkpoint.partners, monitor)?;
        }
        if checkpoint.is_some_and(|checkpoint| checkpoint.data != trainer.data_checksum()) {
            return Err(Error::WrongCall(
                "cannot resume: the data set has changed since the checkpoint, or the source of samples; put it back"
                    .to_owned(),
            ));
        }
        Ok(trainer)
    }

    /// The same, with the whole backward pass left to burn: the benchmark's baseline.
    pub(crate) fn all_in_burn(self) -> Self {
        Self {
            learner: Learner::resuming(&self.learner.state(), &self.settings, Some(burn::tensor::Device::flex())),
            ..self
        }
    }

    /// Reads back the kept evaluators that its pool held at the checkpoint.
    pub(crate) fn recall_kept(&mut self, folder: &Path) -> Result<()> {
        let marks =
            if self.opponents.include_kept() { self.settings.kept_between(0, self.actor_games) } else { Vec::new() };
        for &mark in &marks[marks.len().saturating_sub(LATEST_KEPT)..] {
            // The evaluator at which an extension begins is not stored until nothing can refuse that.
            let is_next = mark == self.games && self.settings.extended_from.contains(&mark);
            let file = run_files::kept_file(folder, mark);
            self.opponents.keep(if is_next { self.network.clone() } else { Library::load(&file)?.into() });
        }
        Ok(())
    }

    /// A checksum of the settings, and of the contents of all that they name. Only the very same run has it too.
    pub(crate) fn run_id(&self) -> String {
        let mut essence = self.settings.essence();
        essence.remove("run_id");
        let all = serde_json::json!([essence, self.init, self.partners().versions(), self.data_checksum()]);
        format!("crc32:{:08x}", crc32fast::hash(all.to_string().as_bytes()))
    }

    /// The agents from outside the run that it plays against.
    pub(crate) fn opponents(&self) -> &[AgentSpec] {
        self.opponents.named()
    }

    /// Its settings, with the pace so far.
    pub(crate) fn settings(&self) -> &Settings {
        &self.settings
    }

    /// The games learnt from.
    pub(crate) fn games(&self) -> u64 {
        self.games
    }

    pub(crate) fn network(&self) -> &Arc<Network> {
        &self.network
    }

    pub(crate) fn checkpoint(&self, seconds: f64, cpu_seconds: Option<f64>, logged_rows: usize) -> Checkpoint {
        Checkpoint {
            learner: self.learner.state(),
            actor: self.actor.weights().clone(),
            games: self.games,
            actor_games: self.actor_games,
            seconds,
            cpu_seconds,
            pace: Some(self.settings.pace.clone()),
            partners: self.partners().versions(),
            data: self.data_checksum(),
            init: self.init.clone(),
            places: Places::new(),
            unfinished: self.unfinished.clone(),
            replay: self.replay.samples(),
            logged_rows,
        }
    }

    /// Learns from one round, which will be over after about so many `seconds` of the run. After an interruption the state
    /// is still whole.
    pub(crate) fn advance(&mut self, seconds: f64, monitor: &dyn Monitor) -> Result<RoundReport> {
        let Self { settings, self_play, teacher, opponents, data, own_source, replay, learner, network, .. } = self;
        let source = own_source.or(data.as_ref().map(|data| data as _));
        // All goes by the games that have ended, so that a round played again on resuming is the same.
        let play = |settings: &Settings, actor, opponents: &Opponents, ended: u64, unfinished: &[GameInProgress]| {
            let actor: &Arc<Network> = actor;
            let evaluator = teacher.as_deref().unwrap_or(&**actor);
            let mut self_play = self_play.with_lambda(settings.lambda_at(settings.share_at(ended)));
            self_play.opponents = opponents.pool(actor, settings.is_search_full(ended))?;
            let last_game = settings.length_at(ended).unwrap_or(u64::MAX);
            let next = |games: u64| ended..last_game.min(ended.saturating_add(games.max(1)));
            match (source, settings.round_rolls) {
                _ if ended == last_game => Ok(Round::default()),
                (Some(source), _) => round_from(source, actor, next(source.round_games()), monitor),
                (None, 0) => self_play.play_whole(evaluator, next(settings.round_games), monitor),
                (None, _) => self_play.play_on(evaluator, unfinished, ended, monitor),
            }
        };
        if settings.lacks_pace_at(self.games) {
            settings.keep_pace(self.games, seconds);
        }
        let Round { games, lengths, rolls, samples, unfinished, .. } = self
            .round
            .take()
            .unwrap_or_else(|| play(settings, &self.actor, opponents, self.games, &self.unfinished))?;
        // The network joins the pool when it becomes the actor, so that the pool lags by a round as the actor does.
        settings.kept_between(self.actor_games, self.games).iter().for_each(|_| opponents.keep(network.clone()));
        // Games that end together may overshoot the run's length.
        let games = settings.length_at(self.games).map_or(games, |last_game| games.min(last_game - self.games));
        if games > 0 {
            settings.keep_pace(self.games + games, seconds);
        }

        let learning_rate = settings.learning_rate_at(settings.share_at(self.games));
        let groups = if source.is_some() { Groups::NONE } else { Groups::of_rolls(settings.difference_weight) };
        let learn = || {
            let round = learner.steps() as u64;
            let seed = |stream: u64| settings.seed.derive(stream).derive(round);
            let samples = replay.mix(samples, settings.reuse, groups.size, seed(stream::REPLAY));
            let pass = learner.learn_checked(&samples, groups, learning_rate, seed(stream::SHUFFLE));
            (pass, network.with_weights(learner.weights()))
        };
        let play_next = || play(settings, network, opponents, self.games + games, &unfinished);
        let ((pass, learnt), next) = rayon::join(learn, play_next);
        let loss = pass.mean_loss;
        let learnt = learnt.ok().filter(|_| loss.abs() < DIVERGED_LOSS).ok_or_else(|| {
            Error::Stopped(format!(
                "training diverged after {} games (loss {loss:.3e}); start again with a lower learning_rate",
                self.games
            ))
        })?;
        self.actor = std::mem::replace(network, Arc::new(learnt));
        self.actor_games = self.games;
        self.games += games;
        self.unfinished = unfinished;
        // A failure waits for the next turn, so that this one is logged and its evaluators are kept.
        self.round = (!monitor.should_stop()).then_some(next);
        Ok(RoundReport { games, lengths, rolls, loss, learning_rate: pass.mean_rate })
    }

    fn data_checksum(&self) -> Option<String> {
        self.own_source.or(self.data.as_ref().map(|data| data as _)).map(SampleSource::version)
    }

    fn partners(&self) -> Partners<'_> {
        Partners {
            teacher: self.settings.teacher.as_deref().zip(self.teacher.as_deref()),
            opponents: self.opponents.named(),
        }
    }
}

fn round_from(source: &dyn SampleSource, actor: &Network, games: Range<u64>, monitor: &dyn Monitor) -> Result<Round> {
    let mut samples = source.samples(actor, games.clone(), monitor)?;
    samples::check(&samples, actor.players())?;
    if actor.knows_its_seat() {
        // No seat is special in these games, which the network learns by being given each in turn.
        let seats = (0..actor.players().count()).cycle();
        for (sample, seat) in samples.iter_mut().zip(seats).filter(|(sample, _)| sample.position.own_seat().is_none()) {
            sample.position = sample.position.with_own_seat(seat);
        }
    }
    let lengths = Lengths { games: games.end - games.start, rolls: samples.len() as u64 };
    Ok(Round { games: lengths.games, lengths, rolls: lengths.rolls, samples, ..Round::default() })
}

/// The network that `init` names. One of `net-v1` is that which comes nearest, since the point may be to change rules.
pub(crate) fn initial_network(name: &str, settings: &Settings, library: &Library) -> Result<Arc<Network>> {
    library.with_random_rules(settings.random_rules).nearest_network(name, settings.rules, settings.players)
}
