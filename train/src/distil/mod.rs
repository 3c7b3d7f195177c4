//! Making the best evaluator that fits a download.

mod lessons;
mod rounding;
mod skills;
mod student;

use crate::learner::{Groups, Learner};
use crate::{Overrides, Settings, stream};
use lessons::Lessons;
use ludo_agents::network::Weights;
use ludo_agents::{AgentName, AgentSpec, Lookahead, Network};
use ludo_env::{Players, Rules, Seed};
use ludo_eval::{Library, Match, MatchReport};
use ludo_jobs::files::{self, Kind, Output};
use ludo_jobs::{Error, Monitor, Result};
use serde::Serialize;
use std::path::Path;
use std::sync::Arc;
use std::time::Instant;
use student::Start;

/// Of the time. Rounding and the skill levels take a little more, and the match against the teacher has the rest.
const FITTING_SHARE: f64 = 0.9;
/// The games whose positions tell how often each input is on.
const TYPICAL_GAMES: u64 = 256;
/// The games whose lessons are shuffled together, where there is time for many such rounds.
const MOST_ROUND_GAMES: u64 = 512;
/// Adam's first step, for weights that are the teacher's and for random ones.
const GENTLE_RATE: f64 = 0.001;
const BOLD_RATE: f64 = 0.004;
/// How much more the difference between two moves counts than their mean, with two contenders and with more.
const DIFFERENCE_WEIGHTS: [f32; 2] = [8.0, 4.0];
/// The games of each match that the skill levels are fitted by, for each CPU-second in all.
const SKILL_GAMES_A_SECOND: f64 = 20.0;
/// The luck-adjusted games of the closing match for each CPU-second in all, with two to six players.
const MATCH_GAMES_A_SECOND: [f64; 5] = [25.0, 12.0, 8.0, 3.0, 1.5];

/// A small evaluator that is to be made from a teacher.
///
/// ```
/// use ludo_env::{Players, Rules};
/// use ludo_eval::{Library, Silent};
/// use ludo_train::Distillation;
///
/// # let folder = tempfile::tempdir().unwrap();
/// # let path = folder.path().join("small.safetensors");
/// let mut distillation = Distillation::new("net", Rules::CLASSIC, Players::TWO, 40);
/// distillation.seconds = 1.0;
/// assert!(distillation.write(&path, &Library::new(&Silent))?.compressed_bytes <= 40_000);
/// # Ok::<(), ludo_eval::Error>(())
/// ```
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Distillation<'a> {
    /// Any evaluator with win chances. It searches one roll unless its name has an `@`.
    pub teacher: &'a str,
    /// The rules that the result is for.
    pub rules: Rules,
    /// Its player count.
    pub players: Players,
    /// The most that its file may take under gzip, in thousands of bytes.
    pub max_kb: u32,
    /// The time for all of it.
    pub seconds: f64,
    /// Feeds the dice.
    pub seed: Seed,
}

/// What came of it.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the manual describes the JSON keys")]
pub struct Distilled {
    pub evaluator: String,
    pub bytes: usize,
    pub compressed_bytes: usize,
    pub widths: Vec<usize>,
    /// The positions learnt from. None are needed where the teacher's own design fits.
    pub samples: u64,
    /// Against its teacher, luck-adjusted.
    pub win_rate: f64,
    pub interval: [f64; 2],
    pub games: u64,
    #[serde(rename = "match")]
    pub report: MatchReport,
    /// Whether the monitor stopped it. The evaluator is then written as far as it had come.
    pub interrupted: bool,
}

impl<'a> Distillation<'a> {
    /// The time that it takes unless told otherwise.
    pub const USUAL_SECONDS: f64 = 120.0;

    /// One of the usual time, on seed 0.
    pub fn new(teacher: &'a str, rules: Rules, players: Players, max_kb: u32) -> Self {
        Self { teacher, rules, players, max_kb, seconds: Self::USUAL_SECONDS, seed: Seed::default() }
    }

    /// Makes the evaluator on the current rayon pool, writes it to `path`, and plays it against its teacher.
    pub fn write(&self, path: &Path, library: &Library) -> Result<Distilled> {
        let began = Instant::now();
        let monitor = library.monitor();
        if !(self.seconds > 0.0 && self.seconds <= 1e6) {
            return Err(Error::WrongCall(format!(
                "the time is above 0 and at most a million seconds, not {}",
                self.seconds
            )));
        }
        let name: AgentName = self.teacher.parse()?;
        let depth = name.full_depth("a teacher")?.unwrap_or(1);
        let teacher = library.judge(Some(self.teacher), self.rules, self.players)?.evaluator().clone();
        let output = self.claim(path, &name)?;
        let seed = self.seed.derive(stream::DICE);
        let lessons = Lessons { teacher: &*teacher, rolls: depth - 1, rules: self.rules, players: self.players, seed };

        monitor.begin("distilling", (FITTING_SHARE * self.seconds).ceil() as u64, "seconds");
        let typical = Lessons { rolls: 0, ..lessons }.pairs(0..TYPICAL_GAMES, monitor);
        let typical = Vec::from_iter(typical.iter().map(|sample| sample.position));
        if monitor.should_stop() {
            return Err(Error::Interrupted);
        }
        let settings = self.settings()?;
        let max_bytes = 1000 * self.max_kb as usize;
        let teachers_network = library.network(name.base(), self.rules, self.players).ok();
        let fit = |weights, learning_rate| {
            self.fit(weights, &Settings { learning_rate, ..settings.clone() }, &lessons, began, monitor)
        };
        let (weights, samples) = match student::start(teachers_network.as_deref(), &settings, max_bytes, &typical)? {
            Start::Whole(weights) if depth == 1 => (weights, 0),
            Start::Whole(weights) | Start::Narrowed(weights) => fit(weights, GENTLE_RATE)?,
            Start::Random(weights) => fit(weights, BOLD_RATE)?,
        };

        let rounded = rounding::to_fit(&Network::new(weights, self.rules)?, max_bytes, &typical)?;
        let skill_games = if monitor.should_stop() { 0 } else { (self.cpu_seconds() * SKILL_GAMES_A_SECOND) as u64 };
        let tolerances = skills::fit(&rounded, skill_games.clamp(300, 6000), self.seed.derive(stream::SKILLS))?;
        let network = Arc::new(rounded.with_fitted_skills(tolerances)?);
        let bytes = network.to_bytes();
        let output = if monitor.should_stop() { output.for_interrupted_work()? } else { output };
        output.replace(&bytes)?;

        let widths = network.description().hidden().iter().map(|layer| layer.width).collect();
        let student = AgentSpec::searching(&format!("{}@1", output.path().display()), network, Lookahead::GREEDY);
        let at_its_depth =
            AgentSpec::searching(&format!("{}@{depth}", name.base()), teacher.clone(), Lookahead::new(depth)?);
        let report = self.closing_match(student, at_its_depth)?.luck_adjusted(teacher)?.play(monitor)?;
        let (win_rate, interval) = report.best_estimate();
        Ok(Distilled {
            evaluator: output.path().to_string_lossy().into_owned(),
            bytes: bytes.len(),
            compressed_bytes: files::download_size(&bytes),
            widths,
            samples,
            win_rate,
            interval,
            games: report.games,
            interrupted: report.interrupted,
            report,
        })
    }

    fn claim(&self, path: &Path, teacher: &AgentName) -> Result<Output> {
        let teachers_file = Path::new(teacher.base()).canonicalize().ok();
        if teachers_file.is_some() && teachers_file == path.canonicalize().ok() {
            return Err(Error::WrongCall(format!(
                "{} is the teacher, and would be lost; write to another file",
                path.display()
            )));
        }
        Output::claim(path, Kind::Evaluator)
    }

    /// A teacher's values have no noise, so Adam need not remember long.
    fn settings(&self) -> Result<Settings> {
        let fitting = Overrides::new().with("beta_2", 0.99).with("warm_up_steps", 200);
        let plain = Settings::stored(&fitting.with_game(self.rules, self.players))?;
        Settings { seed: self.seed, ..plain }.with_needed_inputs()
    }

    /// Learns until its share of the time has passed since it `began`. Returns the weights, and the samples that it took.
    fn fit(
        &self,
        weights: Weights,
        settings: &Settings,
        lessons: &Lessons,
        began: Instant,
        monitor: &dyn Monitor,
    ) -> Result<(Weights, u64)> {
        let has_more_than_two = self.rules.contenders(self.players) != Players::TWO;
        let groups = Groups { size: 2, difference_weight: DIFFERENCE_WEIGHTS[usize::from(has_more_than_two)] };
        let round_games = (2.0 * self.cpu_seconds()) as u64 >> (4 * lessons.rolls);
        let round_games = round_games.clamp(8, MOST_ROUND_GAMES);
        let round = |number: u64| lessons.pairs(number * round_games..(number + 1) * round_games, monitor);
        let mut learner = Learner::from_weights(weights, settings)?;
        let mut samples = round(0);
        let mut learnt = 0;
        for number in 1.. {
            let progress = began.elapsed().as_secs_f64() / (FITTING_SHARE * self.seconds);
            if progress >= 1.0 || monitor.should_stop() {
                break;
            }
            let seed = self.seed.derive(stream::SHUFFLE).derive(number);
            let learn = || learner.learn_checked(&samples, groups, settings.learning_rate_at(progress), seed);
            let (_, next) = rayon::join(learn, || round(number));
            learnt += samples.len() as u64;
            samples = next;
            monitor.advance(began.elapsed().as_secs());
        }
        Ok((learner.weights(), learnt))
    }

    fn closing_match(&self, student: AgentSpec, teacher: AgentSpec) -> Result<Match> {
        let games = self.cpu_seconds() * MATCH_GAMES_A_SECOND[self.players.count() - 2];
        let pairing = Match::new(student, teacher, self.rules, self.players).seed(self.seed.derive(stream::MONITOR));
        pairing.games((games as u64).clamp(120, 24_000))
    }

    fn cpu_seconds(&self) -> f64 {
        self.seconds * ludo_jobs::cores_in_use() as f64
    }
}
