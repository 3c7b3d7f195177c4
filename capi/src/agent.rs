//! Evaluators and baselines.

use crate::status::{Failure, c_text, guarded, guarded_action, present};
use crate::{LudoAgentInfo, LudoRules, LudoStatus};
use ludo_agents::{Agent, Baseline, Chance, Evaluator, GameChoice, GameError, Lookahead, Network, Searcher, Skill};
use ludo_env::{Position, Roll, Rules, Seed};
use std::ffi::c_char;
use std::mem::MaybeUninit;
use std::sync::Arc;
use std::time::Duration;

/// A trained evaluator or a baseline.
pub struct LudoAgent {
    kind: Kind,
    version: String,
    /// Rules that it has been asked to play, whether it knows them or not.
    allowed: Option<Rules>,
}

enum Kind {
    Baseline(Box<dyn Agent>),
    /// With the searches last used to play and to judge, whose memory serves again.
    Network(Arc<Network>, Box<[Searcher; 2]>),
}

/// A number for each seat or each piece.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct LudoChances {
    /// From 0 to 1, or -1 where there is no such seat or move.
    pub win: [f32; 6],
}

/// How to think. All zeros is the usual way, and the only one for a baseline, apart from `seed`.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct LudoSearch {
    /// Feeds the agent's own randomness: another number for each move, or 0 for one that follows from the position.
    pub seed: u64,
    /// The rolls searched, 1 to 6. With 0 that is 3; or 1 below skill 10; or under a time limit, as many as fit.
    pub depth: i32,
    /// 1 to 10, or 0 for 10. Only choosing a move takes it.
    pub skill: i32,
    /// The time limit, or 0 for none. In a review it is for each move.
    pub milliseconds: i32,
    /// 0.
    pub reserved: i32,
}

impl LudoSearch {
    fn lookahead(&self) -> Result<Lookahead, Failure> {
        let Ok(milliseconds) = u64::try_from(self.milliseconds) else {
            return Err(Failure::bad_argument("a time limit cannot be negative"));
        };
        if self.reserved != 0 {
            return Err(Failure::bad_argument("the reserved field of a search is 0"));
        }
        let skill = if self.skill == 0 { Skill::BEST } else { Skill::new(self.skill.into())? };
        let lookahead = match self.depth {
            0 if milliseconds > 0 && skill == Skill::BEST => Lookahead::new(Lookahead::MAX_DEPTH)?,
            0 => Lookahead::for_skill(skill),
            depth => Lookahead::new(depth.max(0) as usize)?.with_skill(skill),
        };
        Ok(if milliseconds > 0 { lookahead.with_time_limit(Duration::from_millis(milliseconds))? } else { lookahead })
    }
}

impl LudoAgent {
    /// The piece to move, or -1 if none can.
    pub fn choose(&mut self, position: &Position, roll: Roll, search: &LudoSearch) -> Result<i32, Failure> {
        // A clock's count is a natural seed, and its low bits are the ones that vary.
        let mut chance = Chance::new((search.seed & Seed::MAX.get()).try_into()?);
        let is_usual = [search.depth, search.skill, search.milliseconds, search.reserved] == [0; 4];
        let chosen = match &mut self.kind {
            Kind::Baseline(baseline) if is_usual => baseline.act(position, roll, &mut chance)?,
            _ => self.searchers(position, search)?[0].act(position, roll, &mut chance)?,
        };
        Ok(chosen.map_or(-1, |piece| piece as i32))
    }

    /// Its search, for win chances in the game of `position`.
    pub fn judge(&mut self, position: &Position, search: &LudoSearch) -> Result<&mut Searcher, Failure> {
        if search.skill != 0 {
            return Err(Failure::bad_argument("a skill is only for choosing a move; leave it out here"));
        }
        Ok(&mut self.searchers(position, search)?[1])
    }

    /// Each seat's chance to win.
    pub fn evaluate(&mut self, position: &Position, search: &LudoSearch) -> Result<LudoChances, Failure> {
        let mut win = self.judge(position, search)?.evaluate(position);
        win[position.players().count()..].fill(-1.0);
        Ok(LudoChances { win })
    }

    /// Whether it was made for `rules`. A baseline is for all.
    pub fn suits(&self, rules: Rules) -> bool {
        match &self.kind {
            Kind::Network(network, _) => network.suits(rules),
            Kind::Baseline(_) => true,
        }
    }

    fn searchers(&mut self, position: &Position, search: &LudoSearch) -> Result<&mut [Searcher; 2], Failure> {
        let Kind::Network(network, searchers) = &mut self.kind else {
            let cause = "a baseline has no win chances and no depth, skill or time limit to set; load an evaluator";
            return Err(Failure::bad_argument(cause));
        };
        let game = GameChoice::of_position(position, self.allowed).with("the evaluator", network.scope());
        game.decide().map_err(|cause| match cause {
            GameError::UnknownRules { .. } => Failure(LudoStatus::OtherRules, format!("{cause}, or allow these rules")),
            _ => cause.into(),
        })?;
        let lookahead = search.lookahead()?;
        if searchers[0].lookahead() != lookahead {
            **searchers = player_and_judge(network, lookahead);
        }
        Ok(searchers)
    }
}

fn player_and_judge(network: &Arc<Network>, lookahead: Lookahead) -> [Searcher; 2] {
    let search = || Searcher::new(network.clone(), lookahead);
    [search(), search().into_judge()]
}

/// Loads an evaluator from the bytes of its .safetensors file, which are not needed afterwards.
///
/// # Safety
/// `bytes` is null or points to `length` bytes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ludo_agent_load(
    bytes: *const u8,
    length: usize,
    agent: Option<&mut MaybeUninit<Box<LudoAgent>>>,
) -> LudoStatus {
    guarded(agent, || {
        present((!bytes.is_null()).then_some(()), "the bytes")?;
        // SAFETY: it is not null, and the caller vouches for at least this many bytes.
        let bytes = unsafe { std::slice::from_raw_parts(bytes, length.min(ludo_agents::network::MAX_FILE_BYTES + 1)) };
        let refuse = |cause| Failure(LudoStatus::BadFile, format!("cannot use the evaluator: {cause}"));
        let network = Arc::new(Network::from_bytes(bytes).map_err(refuse)?);
        Ok(Box::new(LudoAgent {
            version: network.checksum(),
            allowed: None,
            kind: Kind::Network(network.clone(), player_and_judge(&network, Lookahead::DEFAULT).into()),
        }))
    })
}

/// Makes a baseline, such as "easy" or "expert".
///
/// # Safety
/// `name` is null or ends in a zero byte.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ludo_agent_named(
    name: *const c_char,
    agent: Option<&mut MaybeUninit<Box<LudoAgent>>>,
) -> LudoStatus {
    guarded(agent, || {
        // SAFETY: the caller vouches for the string.
        let spec = unsafe { c_text(name, "the name") }?.parse::<Baseline>()?.spec();
        Ok(Box::new(LudoAgent {
            kind: Kind::Baseline(spec.instantiate()),
            version: spec.version().to_owned(),
            allowed: None,
        }))
    })
}

/// Lets an evaluator play `rules` although it was trained under others, and so judges them less well. Without this such a
/// game gives LUDO_STATUS_OTHER_RULES. It takes the place of any rules that were allowed before.
#[unsafe(no_mangle)]
pub extern "C" fn ludo_agent_allow_rules(agent: Option<&mut LudoAgent>, rules: Option<&LudoRules>) -> LudoStatus {
    guarded_action(|| {
        present(agent, "the agent")?.allowed = Some(LudoRules::read(rules)?);
        Ok(())
    })
}

/// Frees an agent. Null is allowed.
#[unsafe(no_mangle)]
pub extern "C" fn ludo_agent_free(agent: Option<Box<LudoAgent>>) {
    drop(agent);
}

/// What an agent was trained for.
#[unsafe(no_mangle)]
pub extern "C" fn ludo_agent_info(
    agent: Option<&LudoAgent>,
    info: Option<&mut MaybeUninit<LudoAgentInfo>>,
) -> LudoStatus {
    guarded(info, || {
        let (agent, mut info) = (present(agent, "the agent")?, LudoAgentInfo::default());
        info.version[..30].iter_mut().zip(agent.version.bytes()).for_each(|(cell, byte)| *cell = byte as c_char);
        (info.rules, info.players) = match &agent.kind {
            Kind::Network(network, _) => (network.rules().into(), network.players().into()),
            Kind::Baseline(_) => (Rules::CLASSIC.into(), 0),
        };
        Ok(info)
    })
}
