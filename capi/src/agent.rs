//! Evaluators and baselines.

use crate::status::{Failure, c_text, guarded, present};
use crate::{LudoAgentInfo, LudoPosition, LudoRules, LudoStatus};
use ludo_agents::{Agent, Baseline, Chance, Lookahead, Network, Searcher};
use ludo_env::{Position, Roll, names};
use std::ffi::c_char;
use std::mem::MaybeUninit;
use std::sync::Arc;

/// A trained evaluator or a baseline.
pub struct LudoAgent {
    kind: Kind,
    version: String,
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

impl LudoAgent {
    fn searcher(&mut self, position: &Position, depth: i32) -> Result<&mut Searcher, Failure> {
        let Kind::Network(network, searcher) = &mut self.kind else {
            return Err(Failure(
                LudoStatus::BadArgument,
                "a baseline has no win chances and no depth to set; load an evaluator".to_owned(),
            ));
        };
        network.check_players(position.players())?;
        let lookahead = if depth == 0 { Lookahead::DEFAULT } else { Lookahead::new(depth.max(0) as usize)? };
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
        Ok(Box::new(LudoAgent { kind: Kind::Baseline(spec.instantiate()), version: spec.version().to_owned() }))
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
            Kind::Baseline(_) => (ludo_env::Rules::CLASSIC.into(), 0),
        };
        Ok(info)
    })
}

/// The piece to move, or -1 if none can. `depth` is an evaluator's rolls searched, 1 to 6, or 0 for the usual 3;
/// a baseline takes 0. `seed` feeds only the agent's own randomness: give another for each move, below 2^53.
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
        let chosen = match present(agent, "the agent")? {
            LudoAgent { kind: Kind::Baseline(baseline), .. } if depth == 0 => {
                baseline.act(&position, roll, &mut Chance::new(seed.try_into()?))?
            }
            agent => agent.searcher(&position, depth)?.best_piece(&position, roll),
        };
        Ok(chosen.map_or(-1, |piece| piece as i32))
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
        let mut win = present(agent, "the agent")?.searcher(&position, depth)?.evaluate(&position);
        win[position.players().count()..].fill(-1.0);
        Ok(LudoChances { win })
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
        let values = present(agent, "the agent")?.searcher(&position, depth)?.move_values(&position, roll);
        Ok(LudoChances { win: values.map(|values| values.map_or(-1.0, |values| values[position.turn()])) })
    })
}
