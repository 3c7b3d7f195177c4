//! The groups of inputs. To add one, write a function like those below and list it in [`Group::ALL`], or
//! [register](Group::register) it from a program of your own.
//!
//! Files cite a group by its name, so a group never changes: a new meaning takes a new name.

use crate::facts::{Pair, REACH, Side, Stack, Threat};
use crate::inputs;
use ludo_env::board::{HOME, YARD};
use ludo_env::{Blocks, Players, Position, RuleOption, Rules, SafeSquares, StateField};
use std::sync::LazyLock;

/// Some of the inputs that a network has for each side.
#[derive(Debug)]
pub struct Group {
    /// What settings and files call it.
    pub name: &'static str,
    /// How many inputs it has for each side.
    pub size: fn(Players) -> usize,
    /// Which of them are on.
    pub reads: Reads,
}

/// A function that is called with each input that is on.
pub type On<'a> = &'a mut dyn FnMut(usize);

/// A group's function. One that reads [facts](crate::facts) gives the input that each fact turns on, if any. It is run once over
/// every possible fact, and the table serves the kernels and the ONNX export.
#[derive(Debug)]
#[non_exhaustive]
pub enum Reads {
    /// Each of the side's stacks.
    Stack(fn(Stack) -> Option<usize>),
    /// Each of its pairs.
    Pair(fn(Pair) -> Option<usize>),
    /// Each threat to it.
    Threat(fn(Threat) -> Option<usize>),
    /// The side as a whole.
    Side(fn(Side) -> Option<usize>),
    /// The rules.
    Rules(fn(Rules, On)),
    /// One rule option: the input for its setting is on.
    Option(&'static RuleOption),
    /// One field of the state, under rules that keep it: the input for the side's value is on.
    State(&'static StateField),
    /// Anything, given the side's corner. It is run on every position, and cannot be exported to ONNX.
    Position(fn(&Position, usize, On)),
}

/// The rule options that the groups `rules` and `later_rules` tell.
pub(crate) const TOLD_OPTIONS: usize = 17;
/// The fields of the state that the groups `turn` and `turn_order` tell.
const TOLD_FIELDS: usize = 2;

/// Each further option and field is a group of the same name, so that a new rule needs no new code here.
pub(crate) static FROM_TABLES: LazyLock<Vec<Group>> = LazyLock::new(|| {
    let options = RuleOption::ALL[TOLD_OPTIONS..].iter().map(|option| (option.name, Reads::Option(option)));
    let fields = StateField::ALL[TOLD_FIELDS..].iter().map(|field| (field.name, Reads::State(field)));
    options.chain(fields).map(|(name, reads)| Group { name, size: |_| 8, reads }).collect()
});

impl Group {
    /// The groups that are written out here.
    pub const ALL: &[Self] = &[
        Self { name: "places", size: |_| PLACES, reads: Reads::Stack(place) },
        Self { name: "stacks", size: |_| 56 + 2 * 14, reads: Reads::Stack(stack) },
        Self { name: "exposure", size: |_| 6 * 13, reads: Reads::Stack(exposure) },
        Self { name: "pairs", size: |_| 2 * NEAR, reads: Reads::Pair(pair) },
        Self { name: "threats", size: |_| 5 * NEAR, reads: Reads::Threat(threat) },
        Self { name: "attackers", size: |players| (players.corners() - 1) * NEAR, reads: Reads::Threat(attacker) },
        Self { name: "faces", size: |_| 7 * 7, reads: Reads::Side(faces) },
        Self { name: "openings", size: |_| 6, reads: Reads::Side(openings) },
        Self { name: "turn", size: |_| 3, reads: Reads::Side(|side| side.to_roll.map(usize::from)) },
        Self { name: "turn_order", size: |_| 5, reads: Reads::Side(turn_order) },
        Self { name: "rules", size: |_| 14, reads: Reads::Rules(standard_options) },
        Self { name: "later_rules", size: |_| 9, reads: Reads::Rules(variant_options) },
        Self::OWN_SEAT,
        Self::V1,
    ];

    /// Whether a side is the network's own, which it needs in order to play against a particular opponent.
    pub const OWN_SEAT: Self = Self { name: "own_seat", size: |_| 1, reads: Reads::Position(own_seat) };

    /// These [`inputs`] cover the whole board from the mover's side, and so stand alone.
    pub const V1: Self = Self {
        name: "v1",
        size: inputs::count,
        reads: Reads::Position(|position, _, on| inputs::seen_by(position, position.turn(), on)),
    };

    /// The groups without which a network cannot tell the positions of `rules` apart. With `None`, those of all rules.
    pub fn needed_for(rules: Option<Rules>) -> impl Iterator<Item = &'static str> {
        let has_turn_order = rules.is_none_or(|rules| rules.three_tries() || rules.adjacent());
        let own = [("turn_order", has_turn_order), ("rules", rules.is_none()), ("later_rules", rules.is_none())];
        let is_needed = move |group: &&Self| match group.reads {
            Reads::State(field) => rules.is_none_or(|rules| field.is_kept(rules)),
            _ => rules.is_none(),
        };
        let own = own.into_iter().filter_map(|(name, is_needed)| is_needed.then_some(name));
        own.chain(FROM_TABLES.iter().filter(is_needed).map(|group| group.name))
    }
}

/// A name stands for one meaning.
impl PartialEq for Group {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name
    }
}

impl Eq for Group {}

const PLACES: usize = HOME as usize + 4 + 4;
/// Seven stages of eight steps, by each distance within reach.
const NEAR: usize = 7 * REACH;

fn stage_and_distance(step: i8, distance: usize) -> usize {
    step.max(0) as usize / 8 * REACH + distance - 1
}

/// Each step that the side holds, then how many pieces are in its yard, then how many are home.
fn place(stack: Stack) -> Option<usize> {
    Some(match stack.step {
        YARD => HOME as usize + stack.pieces - 1,
        HOME => HOME as usize + 4 + stack.pieces - 1,
        step => step as usize,
    })
}

/// Each step that holds two pieces. Three and four are rare, so four steps share an input.
fn stack(stack: Stack) -> Option<usize> {
    match (stack.step, stack.pieces) {
        (YARD | HOME, _) | (_, 1) => None,
        (step, 2) => Some(step as usize),
        (step, pieces) => Some(56 + 14 * (pieces - 3) + step as usize / 4),
    }
}

/// How many faces hit a piece, by how much it has to lose.
fn exposure(stack: Stack) -> Option<usize> {
    (stack.hitting_faces > 0).then(|| 13 * (stack.hitting_faces - 1) + stack.step as usize / 4)
}

/// The chances to make a block, or to keep one.
fn pair(pair: Pair) -> Option<usize> {
    Some(usize::from(pair.is_block) * NEAR + stage_and_distance(pair.step, pair.distance))
}

/// The kind of threat, by the victim's stage and the distance.
fn threat(threat: Threat) -> Option<usize> {
    let kind = match threat {
        Threat { is_cut_off: true, .. } => 4,
        Threat { is_block: true, .. } => 3,
        Threat { attacker_step: YARD, .. } => 2,
        Threat { attacker_is_block: true, .. } => 1,
        _ => 0,
    };
    Some(kind * NEAR + stage_and_distance(threat.step, threat.distance))
}

/// Which enemy attacks, by its own stage and the distance.
fn attacker(threat: Threat) -> Option<usize> {
    (!threat.is_cut_off).then(|| threat.enemy * NEAR + stage_and_distance(threat.attacker_step, threat.distance))
}

/// How many faces can be played, by how many of them leave no choice.
fn faces(side: Side) -> Option<usize> {
    Some(7 * side.playable_faces + side.forced_faces)
}

/// How many faces force a block open.
fn openings(side: Side) -> Option<usize> {
    side.opening_faces.checked_sub(1)
}

/// Its tries so far, by whether it is the second of two adjacent sides.
fn turn_order(side: Side) -> Option<usize> {
    (3 * usize::from(side.is_second_adjacent) + usize::from(side.tries)).checked_sub(1)
}

fn own_seat(position: &Position, corner: usize, on: On) {
    if position.own_seat().is_some_and(|own| position.rules().are_allies(own, corner)) {
        on(0);
    }
}

/// Each way in which [standard](Rules::is_standard) rules can differ from classic.
fn standard_options(rules: Rules, on: On) {
    let differences = [
        rules.pieces() == 1,
        rules.pieces() == 2,
        rules.pieces() == 3,
        rules.safe_squares() == SafeSquares::Starts,
        rules.safe_squares() == SafeSquares::Stars,
        rules.blocks() == Blocks::Passable,
        rules.blocks() == Blocks::Rebound,
        rules.blocks() == Blocks::None,
        rules.enter_on_one(),
        rules.free_entry(),
        rules.third_six_lost(),
        rules.capture_bonus(),
        rules.home_bonus(),
        rules.play_on(),
    ];
    (0..differences.len()).filter(|&input| differences[input]).for_each(on);
}

/// The other ways. A network knows one board, and `pieces_out` changes what no position is worth.
fn variant_options(rules: Rules, on: On) {
    let spare_pieces =
        if rules.pieces_to_win() == 0 { 0 } else { rules.pieces().saturating_sub(rules.pieces_to_win()) };
    let differences = [
        rules.blocks() == Blocks::Shared,
        rules.bounce(),
        rules.three_tries(),
        rules.must_enter(),
        rules.adjacent(),
        rules.teams(),
        spare_pieces == 1,
        spare_pieces == 2,
        spare_pieces == 3,
    ];
    (0..differences.len()).filter(|&input| differences[input]).for_each(on);
}
