//! Evaluators and baselines.

use crate::status::{Failure, c_text, guarded, guarded_action, present};
use crate::{LudoAgentInfo, LudoPosition, LudoRules, LudoStatus};
use ludo_agents::{Agent, Baseline, Chance, Evaluator, GameChoice, GameError, Lookahead, Network, Searcher, Skill};
use ludo_env::{Position, Roll, Rules, Seed, names};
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
    /// With the search last used, whose memory serves again.
    Network(Arc<Network>, Searcher),
}

/// A number for each seat or each piece.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct LudoChances {
    /// From 0 to 1, or -1 where there is no such seat or move.
    pub win: [f32; 4],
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
    fn at_depth(depth: i32) -> Self {
        Self { depth, ..Self::default() }
    }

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
            _ => self.searcher(position, search)?.act(position, roll, &mut chance)?,
        };
        Ok(chosen.map_or(-1, |piece| piece as i32))
    }

    /// Its search, for win chances in the game of `position`.
    pub fn judge(&mut self, position: &Position, search: &LudoSearch) -> Result<&mut Searcher, Failure> {
        if search.skill != 0 {
            return Err(Failure::bad_argument("a skill is only for choosing a move; leave it out here"));
        }
        self.searcher(position, search)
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

    fn searcher(&mut self, position: &Position, search: &LudoSearch) -> Result<&mut Searcher, Failure> {
        let Kind::Network(network, searcher) = &mut self.kind else {
            let cause = "a baseline has no win chances and no depth, skill or time limit to set; load an evaluator";
            return Err(Failure::bad_argument(cause));
        };
        let game = GameChoice::of_position(position, self.allowed).with("the evaluator", network.scope());
        game.decide().map_err(|cause| match cause {
            GameError::UnknownRules { .. } => Failure(LudoStatus::OtherRules, cause.to_string()),
            _ => cause.into(),
        })?;
        let lookahead = search.lookahead()?;
        if searcher.lookahead() != lookahead {
            *searcher = Searcher::new(network.clone(), lookahead);
        }
        Ok(searcher)
    }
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
            kind: Kind::Network(network.clone(), Searcher::new(network, Lookahead::DEFAULT)),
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
        let spec = names::lookup("level", unsafe { c_text(name, "the name") }?, Baseline::NAMES)?.spec();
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

/// The piece to move, or -1 if none can. `depth` is an evaluator's rolls searched, 1 to 6, or 0 for the usual 3;
/// a baseline takes 0. `seed` feeds only the agent's own randomness: any number will do, but give another for each move.
#[unsafe(no_mangle)]
pub extern "C" fn ludo_choose(
    agent: Option<&mut LudoAgent>,
    rules: Option<&LudoRules>,
    position: Option<&LudoPosition>,
    roll: i32,
    depth: i32,
    seed: u64,
    piece: Option<&mut MaybeUninit<i32>>,
) -> LudoStatus {
    guarded(piece, || {
        let (position, roll) = (LudoPosition::read(rules, position)?, Roll::try_from(i64::from(roll))?);
        present(agent, "the agent")?.choose(&position, roll, &LudoSearch { seed, ..LudoSearch::at_depth(depth) })
    })
}

/// Each seat's chance to win, before the side to move rolls. Depth 1 is the evaluator's own word.
#[unsafe(no_mangle)]
pub extern "C" fn ludo_evaluate(
    agent: Option<&mut LudoAgent>,
    rules: Option<&LudoRules>,
    position: Option<&LudoPosition>,
    depth: i32,
    by_seat: Option<&mut MaybeUninit<LudoChances>>,
) -> LudoStatus {
    guarded(by_seat, || {
        let position = LudoPosition::read(rules, position)?;
        present(agent, "the agent")?.evaluate(&position, &LudoSearch::at_depth(depth))
    })
}

/// The mover's chance to win after each piece plays `roll`, for a hint.
#[unsafe(no_mangle)]
pub extern "C" fn ludo_move_values(
    agent: Option<&mut LudoAgent>,
    rules: Option<&LudoRules>,
    position: Option<&LudoPosition>,
    roll: i32,
    depth: i32,
    by_piece: Option<&mut MaybeUninit<LudoChances>>,
) -> LudoStatus {
    guarded(by_piece, || {
        let (position, roll) = (LudoPosition::read(rules, position)?, Roll::try_from(i64::from(roll))?);
        let judge = present(agent, "the agent")?.judge(&position, &LudoSearch::at_depth(depth))?;
        let values = judge.move_values(&position, roll);
        Ok(LudoChances { win: values.map(|values| values.map_or(-1.0, |values| values[position.turn()])) })
    })
}
