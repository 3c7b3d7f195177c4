//! The groups of inputs. To add one, write a function like those below and list it in [`Group::ALL`], or
//! [register](Group::register) it from a program of your own.
//!
//! Files cite a group by its name, so a group never changes: a new meaning takes a new name.

use crate::facts::{Extent, Pair, REACH, Side, Stack, Threat};
use crate::inputs;
use ludo_env::board::YARD;
use ludo_env::{Blocks, Position, RuleOption, Rules, SafeSquares, StateField, Vocabulary};
use std::sync::LazyLock;

/// Some of the inputs that a network has for each side.
#[derive(Debug)]
pub struct Group {
    /// What settings and files call it.
    pub name: &'static str,
    /// How many inputs it has for each side.
    pub size: fn(Extent) -> usize,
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
    /// One rule option: the input for its setting is on, or for `safe_squares` that of each safe step.
    Option(&'static RuleOption),
    /// One field of the state, under rules that keep it: the input for the side's value is on.
    State(&'static StateField),
    /// Anything, given the side's corner. It is run on every position, and cannot be exported to ONNX.
    Position(fn(&Position, usize, On)),
}

/// The settings that need no group of their own: `rules` and `later_rules` tell them, and a network knows one board.
const TOLD_SETTINGS: Vocabulary = Vocabulary::COMMON.with(Vocabulary::BOARDS);
/// The fields of the state that the groups `turn` and `turn_order` tell.
const TOLD_FIELDS: usize = 2;

/// Each option with further settings, and each further field, is a group of the same name. So a new rule needs no code here.
pub(crate) static FROM_TABLES: LazyLock<Vec<Group>> = LazyLock::new(|| {
    let options = RuleOption::ALL.iter().filter(|option| !TOLD_SETTINGS.includes(Vocabulary::of(option)));
    let of_option = |option: &'static RuleOption| Group {
        name: option.name,
        size: if option.takes_a_list() { |_| Rules::LONGEST_ARM } else { |_| 8 },
        reads: Reads::Option(option),
    };
    let of_field = |field: &'static StateField| Group { name: field.name, size: |_| 8, reads: Reads::State(field) };
    options.map(of_option).chain(StateField::ALL[TOLD_FIELDS..].iter().map(of_field)).collect()
});

impl Group {
    /// The groups that are written out here.
    pub const ALL: &[Self] = &[
        Self { name: "places", size: |extent| extent.home as usize + 4 + 4, reads: Reads::Stack(place) },
        Self { name: "stacks", size: |extent| extent.home as usize + 2 * fours(extent), reads: Reads::Stack(stack) },
        Self { name: "exposure", size: |extent| 6 * track_fours(extent), reads: Reads::Stack(exposure) },
        Self { name: "pairs", size: |extent| 2 * near(extent), reads: Reads::Pair(pair) },
        Self { name: "threats", size: |extent| 5 * near(extent), reads: Reads::Threat(threat) },
        Self {
            name: "attackers",
            size: |extent| (extent.players.corners() - 1) * near(extent),
            reads: Reads::Threat(attacker),
        },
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
        size: |extent| inputs::count(extent.players),
        reads: Reads::Position(|position, _, on| inputs::seen_by(position, position.turn(), on)),
    };

    /// The groups without which a network cannot tell the positions of `rules` apart, or with `is_general`, those of all
    /// rules on their board.
    pub fn needed_for(rules: Rules, is_general: bool) -> impl Iterator<Item = &'static str> {
        let has_turn_order = is_general || rules.three_tries() || rules.adjacent();
        let own = [("turn_order", has_turn_order), ("rules", is_general), ("later_rules", is_general)];
        let is_needed = move |group: &&Self| match group.reads {
            Reads::State(field) => field.is_kept(rules) || is_general && field.can_be_kept_on(rules),
            Reads::Option(option) => is_general && Vocabulary::of(option).has_any_for(rules),
            _ => false,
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

/// The runs of four steps before home.
fn fours(extent: Extent) -> usize {
    (extent.home as usize).div_ceil(4)
}

/// Those that the track reaches.
fn track_fours(extent: Extent) -> usize {
    extent.last_track_step() as usize / 4 + 1
}

/// Each stage of eight steps, by each distance within reach.
fn near(extent: Extent) -> usize {
    (extent.home as usize).div_ceil(8) * REACH
}

fn stage_and_distance(step: i8, distance: usize) -> usize {
    step.max(0) as usize / 8 * REACH + distance - 1
}

/// Each step that the side holds, then how many pieces are in its yard, then how many are home.
fn place(stack: Stack) -> Option<usize> {
    let home = stack.extent.home;
    Some(match stack.step {
        YARD => home as usize + stack.pieces - 1,
        step if step == home => home as usize + 4 + stack.pieces - 1,
        step => step as usize,
    })
}

/// Each step that holds two pieces. Three and four are rare, so four steps share an input.
fn stack(stack: Stack) -> Option<usize> {
    let home = stack.extent.home;
    match (stack.step, stack.pieces) {
        (step, pieces) if step == YARD || step == home || pieces == 1 => None,
        (step, 2) => Some(step as usize),
        (step, pieces) => Some(home as usize + fours(stack.extent) * (pieces - 3) + step as usize / 4),
    }
}

/// How many faces hit a piece, by how much it has to lose.
fn exposure(stack: Stack) -> Option<usize> {
    (stack.hitting_faces > 0).then(|| track_fours(stack.extent) * (stack.hitting_faces - 1) + stack.step as usize / 4)
}

/// The chances to make a block, or to keep one.
fn pair(pair: Pair) -> Option<usize> {
    Some(usize::from(pair.is_block) * near(pair.extent) + stage_and_distance(pair.step, pair.distance))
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
    Some(kind * near(threat.extent) + stage_and_distance(threat.step, threat.distance))
}

/// Which enemy attacks, by its own stage and the distance.
fn attacker(threat: Threat) -> Option<usize> {
    let first = threat.enemy * near(threat.extent);
    (!threat.is_cut_off).then(|| first + stage_and_distance(threat.attacker_step, threat.distance))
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
    let has_safe = |named: SafeSquares| rules.safe_steps() == named.steps();
    let differences = [
        rules.pieces() == 1,
        rules.pieces() == 2,
        rules.pieces() == 3,
        has_safe(SafeSquares::Starts),
        has_safe(SafeSquares::Stars),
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
