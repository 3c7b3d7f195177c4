//! A stored set of samples, for fitting many networks to the same games.

use crate::moments::{self, Moment};
use crate::samples::{self, Games, Sample};
use crate::self_play::SelfPlay;
use crate::settings::MAX_TARGET_DEPTH;
use crate::{Overrides, SampleSource, Settings};
use ludo_agents::network::FileError;
use ludo_agents::network::tensor_file::TensorFile;
use ludo_agents::{AgentName, Network};
use ludo_env::names::UnknownName;
use ludo_env::{Players, Rules, Seed};
use ludo_eval::Library;
use ludo_jobs::{Error, Monitor, Result, files};
use serde_json::json;
use std::ops::Range;
use std::path::Path;

const FORMAT: &str = "ludo-rl samples";
/// Version 2 has the samples' moments. A set without them needs only version 1.
const FORMAT_VERSION: u32 = 2;

/// Positions and their targets, from the games of one evaluator against itself.
///
/// ```
/// use ludo_eval::Silent;
/// use ludo_train::{DataSet, Overrides};
///
/// let data = DataSet::play("net@1", &Overrides::new().with("games", 10), &Silent)?;
/// assert!(data.len() > 1000);
/// # Ok::<(), ludo_eval::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct DataSet {
    kind: Games,
    games: u64,
    samples: Vec<Sample>,
    /// One for each sample, or none.
    moments: Vec<Moment>,
    /// How the samples were made, as JSON.
    source: String,
}

impl DataSet {
    /// The largest file read or written: 63 million positions with four players, and 98 million with two.
    pub const MAX_BYTES: usize = 2720 << 20;

    /// A set of your own `samples`, which come from `games` games under one set of rules. `source` is a note on how.
    pub fn new(samples: Vec<Sample>, games: u64, source: &str) -> Result<Self> {
        let Some(first) = samples.first().filter(|_| (1..=samples.len() as u64).contains(&games)) else {
            return Err(Error::WrongCall(format!("{} samples cannot come from {games} games", samples.len())));
        };
        let (rules, players) = (first.position.rules(), first.position.players());
        samples::check(&samples, players)?;
        if let Some(index) = samples.iter().position(|sample| sample.position.rules() != rules) {
            return Err(Error::WrongCall(format!("sample {index} has other rules than the first")));
        }
        let kind = Games { rules, players, random_rules: false };
        let data = Self { kind, games, samples, moments: Vec::new(), source: source.chars().take(10_000).collect() };
        data.check_room_for(games).map(|()| data)
    }

    /// The same set, with the place of each sample in its game.
    pub fn with_moments(self, moments: Vec<Moment>) -> Result<Self> {
        if moments.len() != self.len() {
            return Err(Error::WrongCall(format!(
                "{} moments cannot be those of {} samples",
                moments.len(),
                self.len()
            )));
        }
        let data = Self { moments, ..self };
        data.check_room_for(data.games).map(|()| data)
    }

    /// Has `agent` play as training would, under the settings `games`, `players`, `rules`, `random_rules`, `seed`,
    /// `lambda` and `explore`. The game is the agent's own unless they give one. It searches one roll unless its name has an `@`. A stopped monitor gives the games so far.
    pub fn play(agent: &str, overrides: &Overrides, monitor: &dyn Monitor) -> Result<Self> {
        Self::play_from(agent, overrides, &Library::new(monitor))
    }

    /// The same for any evaluator that `library` knows, its guests included.
    pub fn play_from(agent: &str, overrides: &Overrides, library: &Library) -> Result<Self> {
        const GAMES_AT_ONCE: u64 = 256;
        const KEYS: [&str; 7] = ["games", "players", "rules", "random_rules", "seed", "lambda", "explore"];
        if let Some(key) = overrides.keys().find(|key| !KEYS.contains(key)) {
            return Err(Error::WrongCall(UnknownName::new("setting of self-play", key, &KEYS).to_string()));
        }
        let depth = agent.parse::<AgentName>()?.full_depth("self-play")?.unwrap_or(1);
        if depth > MAX_TARGET_DEPTH {
            return Err(Error::WrongCall(format!("self-play searches @1 to @{MAX_TARGET_DEPTH}, not @{depth}")));
        }
        let monitor = library.monitor();
        let (rules, players) = library.game(overrides.game()?, [agent])?;
        let taught = overrides.clone().with("teacher", agent).with("target_depth", depth as i64);
        let settings = Settings::new(&taught.with_game(rules, players))?;
        let games = settings.games.ok_or_else(|| Error::WrongCall("a data set's size is given in games".to_owned()))?;
        let judge = library.with_random_rules(settings.random_rules).judge(Some(agent), rules, players)?;
        let source = json!({
            "agent": agent,
            "version": judge.evaluator().version(),
            "seed": settings.seed,
            "lambda": settings.lambda,
            "explore": settings.explore,
        });
        let mut data = Self {
            kind: Games::of(&settings),
            games: 0,
            samples: Vec::new(),
            moments: Vec::new(),
            source: source.to_string(),
        };
        let self_play = SelfPlay::new(&settings, None).in_order_of_play();
        monitor.begin("self-play", games, "games");
        while data.games < games {
            let round = match self_play.play_whole(
                &**judge.evaluator(),
                data.games..games.min(data.games + GAMES_AT_ONCE),
                monitor,
            ) {
                Err(Error::Interrupted) => break,
                round => round?,
            };
            data.games += round.games;
            data.samples.extend(round.samples);
            data.moments.extend(round.moments);
            data.check_room_for(games)?;
            monitor.advance(data.games);
        }
        Ok(data)
    }

    /// Refuses as soon as the games so far show that all of them would not fit in a file.
    fn check_room_for(&self, games: u64) -> Result<()> {
        let bytes = self.len() * self.kind.stored_size() + self.moments.len() * Moment::STORED_SIZE;
        let most = ((Self::MAX_BYTES - (1 << 20)) as f64 * self.games as f64 / bytes as f64) as u64;
        if games <= most {
            return Ok(());
        }
        let limit = Self::MAX_BYTES >> 20;
        Err(Error::WrongCall(format!(
            "a data set holds {limit} MB, which is about {most} of these games; ask for fewer"
        )))
    }

    /// Reads and checks a file.
    pub fn read(path: &Path) -> Result<Self> {
        Ok(Self::read_with_checksum(path)?.0)
    }

    fn read_with_checksum(path: &Path) -> Result<(Self, String)> {
        let (file, checksum) = TensorFile::read(&files::read_bytes(path, Self::MAX_BYTES)?, FORMAT, FORMAT_VERSION)
            .map_err(refusal(path))?;
        Ok((Self::from_file(file).map_err(refusal(path))?, checksum))
    }

    fn from_file(mut file: TensorFile) -> std::result::Result<Self, FileError> {
        let kind = Self::kind_in(&file)?;
        let samples = samples::load(&mut file, "", kind)?;
        let games = file.get("games")?;
        if !(1..=samples.len() as u64).contains(&games) {
            return Err(FileError::Malformed(format!("its {} samples cannot come from {games} games", samples.len())));
        }
        let has_moments = file.get::<u32>("format_version")? >= 2;
        let moments = if has_moments { moments::load(&mut file, &samples)? } else { Vec::new() };
        Ok(Self { kind, games, samples, moments, source: file.metadata.remove("source").unwrap_or_default() })
    }

    /// The file.
    pub fn to_bytes(&self) -> Vec<u8> {
        let mut file = TensorFile::new(FORMAT, if self.moments.is_empty() { 1 } else { FORMAT_VERSION });
        file.set("rules", json!(self.rules()));
        file.set("players", self.players());
        if self.kind.random_rules {
            file.set("random_rules", true);
        }
        file.set("games", self.games);
        file.set("source", &self.source);
        samples::store(&self.samples, self.kind, &mut file, "");
        if let Some(moments) = self.moments() {
            moments::store(moments, &mut file);
        }
        file.to_bytes()
    }

    /// The kind of games in the file at `path`, and how many there are. Only its start is read.
    pub(crate) fn about(path: &Path) -> Result<(Games, u64)> {
        let header = Self::header(path)?;
        let read = || Ok((Self::kind_in(&header)?, header.get("games")?));
        read().map_err(refusal(path))
    }

    /// The checksum that the file at `path` claims, if it is a data set.
    pub(crate) fn stated_checksum(path: &Path) -> Option<String> {
        Self::header(path).ok()?.metadata.remove("checksum")
    }

    fn header(path: &Path) -> Result<TensorFile> {
        TensorFile::header(&files::read_start(path)?, FORMAT, FORMAT_VERSION).map_err(refusal(path))
    }

    fn kind_in(file: &TensorFile) -> std::result::Result<Games, FileError> {
        let random_rules = file.metadata.contains_key("random_rules") && file.get("random_rules")?;
        Ok(Games { rules: file.get("rules")?, players: file.get("players")?, random_rules })
    }

    /// The rules of its games.
    pub fn rules(&self) -> Rules {
        self.kind.rules
    }

    /// Whether its games drew their rules at random, on the board of [`rules`](Self::rules).
    pub fn has_random_rules(&self) -> bool {
        self.kind.random_rules
    }

    /// Their player count.
    pub fn players(&self) -> Players {
        self.kind.players
    }

    /// The number of games.
    pub fn games(&self) -> u64 {
        self.games
    }

    /// The number of samples.
    pub fn len(&self) -> usize {
        self.samples.len()
    }

    /// Whether there is no sample.
    pub fn is_empty(&self) -> bool {
        self.samples.is_empty()
    }

    /// The samples. Those that were played here are in the order of play, game after game.
    pub fn samples(&self) -> &[Sample] {
        &self.samples
    }

    /// The place of each in its game. A file of format version 1 has none.
    pub fn moments(&self) -> Option<&[Moment]> {
        (!self.moments.is_empty()).then_some(&self.moments)
    }

    /// The note on how they were made.
    pub fn source(&self) -> &str {
        &self.source
    }
}

/// A stored set in a random order, as a run goes through it.
pub(crate) struct Shuffled {
    data: DataSet,
    order: Vec<u32>,
    checksum: String,
}

impl Shuffled {
    pub(crate) fn read(path: &str, settings: &Settings, seed: Seed) -> Result<Self> {
        let (data, checksum) = DataSet::read_with_checksum(path.as_ref())?;
        if data.kind != Games::of(settings) {
            let Games { rules, players, random_rules } = data.kind;
            return Err(Error::WrongCall(format!(
                "{path} has games of {players} players under the rules \"{rules}\", with random_rules = {random_rules}; \
                 set players and rules to those"
            )));
        }
        Ok(Self { order: samples::shuffled(data.len(), seed), data, checksum })
    }
}

impl SampleSource for Shuffled {
    fn version(&self) -> String {
        self.checksum.clone()
    }

    /// As many as those games have on average. Past the last game the set starts over.
    fn samples(&self, _: &Network, games: Range<u64>, _: &dyn Monitor) -> Result<Vec<Sample>> {
        let count = self.data.len() as u128;
        let first_of = |game: u64| u128::from(game) * count / u128::from(self.data.games);
        let numbers = first_of(games.start)..first_of(games.end);
        Ok(numbers.map(|number| self.data.samples[self.order[(number % count) as usize] as usize]).collect())
    }
}

fn refusal(path: &Path) -> impl Fn(FileError) -> Error {
    move |cause| match cause {
        FileError::OtherFormat(_) => Error::bad_file(path, "it is no data set; store some self-play first"),
        cause => Error::bad_file(path, cause),
    }
}
