//! From a position to the inputs that are on, or to those that differ from another position's.

use super::standard;
use crate::codes::{self, CODES, Codes, Kind, NO_FACTS, Sections, WORDS, sections_of};
use crate::{Description, Group, Reads, WeightsError, surveyed};
use fearless_simd::{prelude::*, u8x16, u8x64, u16x8, u64x2};
use ludo_env::board::{FEWEST_ARMS, HOME, wrap};
use ludo_env::{Board, Position, Rules, with_corners};
use std::sync::OnceLock;

/// An input of one side, `input × corners + corner`, with [`TAKEN_AWAY`] set if it is to be subtracted.
pub type Entry = u16;
/// The sign bit of an [`Entry`].
pub const TAKEN_AWAY: Entry = 1 << 15;
const NO_INPUT: Entry = u16::MAX;

/// The groups of one kind that one look-up serves.
const GROUPS: usize = 4;

/// The row of the first matrix that `seat`'s view takes for `entry`.
#[inline(always)]
pub fn row(entry: Entry, seat: usize, corners: usize) -> usize {
    turned_back(usize::from(entry & !TAKEN_AWAY), seat, corners)
}

/// `n × corners + corner`, with the corner so many `back`. That may be more than once round.
#[inline(always)]
pub fn turned_back(index: usize, back: usize, corners: usize) -> usize {
    if corners <= FEWEST_ARMS {
        // There are 1, 2 or 4.
        return index & !(corners - 1) | index.wrapping_sub(back) & (corners - 1);
    }
    let corner = wrap(index, corners);
    index - corner + wrap(corner + corners - wrap(back, corners), corners)
}

/// The `n` of `n × corners + corner`.
#[inline(always)]
pub fn without_corner(index: usize, corners: usize) -> usize {
    match corners {
        5 => index / 5,
        6 => index / 6,
        _ => index >> corners.ilog2(),
    }
}

/// For each kind and code, `input × corners` for up to [`GROUPS`] groups. More groups make more tables.
type Tables = Vec<Vec<[Entry; GROUPS]>>;

/// A description's groups, tabulated.
#[derive(Debug)]
pub struct Encoder {
    description: Description,
    corners: usize,
    /// What a threat's code means depends on the squares in an arm. The tables for each number are made when first needed.
    tables: [OnceLock<Tables>; Rules::LONGEST_ARM + 1],
    reads_facts: bool,
    /// The groups that read no facts, each with its first input.
    others: Vec<(&'static Group, usize)>,
    /// Whether any of those can change with a move. The rules and the own seat cannot.
    reads_positions: bool,
}

/// The entries of one position.
#[derive(Clone, Copy, Debug)]
pub struct Listed<'a> {
    /// Those that are on, or else how they differ from the position's before.
    pub entries: &'a [Entry],
    /// Which of the two.
    pub is_difference: bool,
}

/// The entries of a few positions in a row.
///
/// Each stage of making them runs over all the positions before the next begins. A stage's long chains then overlap,
/// and the branches that end its loops are settled early.
#[derive(Clone, Debug, Default)]
pub struct Lists {
    /// The position that the next may differ from.
    last: Option<Position>,
    /// Its codes, and then each position's.
    codes: Vec<Codes>,
    /// Its entries that come from no table.
    others: Vec<Entry>,
    /// For each fact that changed, the entries for that. Packing them is a stage of its own, because some processors
    /// hold every load back until they know where all earlier stores go.
    packets: Vec<Packet>,
    entries: Vec<Entry>,
    spans: Vec<Span>,
}

#[derive(Clone, Copy, Debug, Default)]
struct Packet {
    entries: [Entry; 2 * GROUPS],
    len: u16,
}

#[derive(Clone, Copy, Debug)]
struct Span {
    is_difference: bool,
    /// A bit for each slot to look up.
    slots: [u64; WORDS],
    /// Where the position's packets end, and later its entries.
    end: usize,
}

impl Lists {
    /// Makes the next position's list a whole one.
    pub fn forget(&mut self) {
        self.last = None;
    }

    /// Each position's entries.
    #[inline(always)]
    pub fn iter(&self) -> impl Iterator<Item = Listed<'_>> {
        self.spans.iter().scan(0, |start, span| {
            let entries = &self.entries[std::mem::replace(start, span.end)..span.end];
            Some(Listed { entries, is_difference: span.is_difference })
        })
    }

    #[inline(always)]
    fn pack(&mut self) {
        let room = self.packets.len() * 2 * GROUPS;
        if self.entries.len() < room {
            self.entries.resize(room, 0);
        }
        let (mut packed, mut len) = (0, 0);
        for span in &mut self.spans {
            for packet in &self.packets[packed..span.end] {
                self.entries[len..len + 2 * GROUPS].copy_from_slice(&packet.entries);
                len += usize::from(packet.len);
            }
            packed = std::mem::replace(&mut span.end, len);
        }
    }
}

fn push_packets(packets: &mut Vec<Packet>, entries: &[Entry], sign: Entry) {
    for entries in entries.chunks(2 * GROUPS) {
        let signed = std::array::from_fn(|index| entries.get(index).map_or(0, |entry| entry | sign));
        packets.push(Packet { entries: signed, len: entries.len() as u16 });
    }
}

impl Encoder {
    /// Runs each group's function over every fact. Refuses one that gives an input beyond its size.
    #[inline]
    pub fn new(description: &Description) -> Result<Self, WeightsError> {
        let usual_arm = Board::Ludo.squares().arm;
        let usual = tabulate(description, usual_arm)?;
        let reads_facts = !usual.is_empty();
        let mut tables = [const { OnceLock::new() }; _];
        tables[usual_arm as usize] = usual.into();
        let others = description.groups().filter(|(group, _)| !Kind::ALL.iter().any(|kind| kind.is_read_by(group)));
        let others = Vec::from_iter(others.map(|(group, inputs)| (group, inputs.start)));
        let can_change = |group: &Group| matches!(group.reads, Reads::Position(_) | Reads::State(_));
        let reads_positions = others.iter().any(|&(group, _)| can_change(group) && *group != Group::OWN_SEAT);
        let corners = description.corners();
        Ok(Self { description: *description, corners, tables, reads_facts, others, reads_positions })
    }

    #[inline(always)]
    fn tables_for(&self, position: &Position) -> &Tables {
        let arm = position.squares().arm;
        let make = || tabulate(&self.description, arm).unwrap_or_else(|beyond| panic!("{beyond}"));
        self.tables[arm as usize].get_or_init(make)
    }

    /// Lists the inputs that are on in each position.
    #[inline(always)]
    pub fn list<S: Simd>(&self, simd: S, positions: &[Position], lists: &mut Lists) {
        self.list_with(simd, positions, false, lists);
    }

    /// The same, but a position that is much like the one before gets just the differences.
    #[inline(always)]
    pub fn list_differences<S: Simd>(&self, simd: S, positions: &[Position], lists: &mut Lists) {
        self.list_with(simd, positions, self.reads_facts, lists);
    }

    /// One copy of the code serves all callers.
    #[inline(never)]
    fn list_with<S: Simd>(&self, simd: S, positions: &[Position], compares: bool, lists: &mut Lists) {
        simd.vectorize(
            #[inline(always)]
            || self.list_in_stages(simd, positions, compares, lists),
        );
    }

    #[inline(always)]
    fn list_in_stages<S: Simd>(&self, simd: S, positions: &[Position], compares: bool, lists: &mut Lists) {
        if lists.codes.len() <= positions.len() {
            lists.codes.resize(positions.len() + 1, NO_FACTS);
        }
        lists.spans.clear();
        lists.packets.clear();
        if self.corners == 1 {
            lists.spans.resize(positions.len(), Span { is_difference: false, slots: [0; WORDS], end: 0 });
        } else {
            with_corners!(self.corners, CORNERS => self.find_slots::<S, CORNERS>(simd, positions, compares, lists));
        }
        for (index, position) in positions.iter().enumerate() {
            let Span { is_difference, .. } = lists.spans[index];
            let old = if is_difference { &lists.codes[index] } else { &NO_FACTS };
            let new = &lists.codes[index + 1];
            for table in self.tables_for(position) {
                let slots = &lists.spans[index].slots;
                self.look_up(simd, (table, sections_of(position)), slots, [new, old], &mut lists.packets);
            }
            if self.reads_positions || !is_difference && !self.others.is_empty() {
                self.list_others(position, is_difference, lists);
            }
            lists.spans[index].end = lists.packets.len();
        }
        if let [first, .., last] = &mut lists.codes[..=positions.len()] {
            let words = codes::words(self.corners);
            first[..words].copy_from_slice(&last[..words]);
        }
        lists.pack();
    }

    /// Works out each position's codes, and which of them differ from those that it is compared with.
    #[inline(always)]
    fn find_slots<S: Simd, const CORNERS: usize>(
        &self,
        simd: S,
        positions: &[Position],
        compares: bool,
        lists: &mut Lists,
    ) {
        let home = self.description.extent().home;
        for (position, codes) in positions.iter().zip(&mut lists.codes[1..]) {
            if const { CORNERS <= FEWEST_ARMS } && position.rules().is_standard() && home == HOME {
                standard::encode::<S, CORNERS>(simd, position, codes);
            } else {
                surveyed::encode(position, home, codes);
            }
        }
        let steps = |position: &Position| u8x16::load_array(simd, standard::first_steps(position));
        for (position, [old, new]) in positions.iter().zip(lists.codes.array_windows()) {
            let is_difference = match lists.last.replace(*position) {
                Some(last)
                    if compares && last.rules() == position.rules() && last.own_seat() == position.own_seat() =>
                {
                    let mut moved = (!steps(&last).simd_eq(steps(position))).to_bitmask().count_ones();
                    for seat in FEWEST_ARMS..CORNERS {
                        moved += u32::from(last.steps()[seat] != position.steps()[seat]);
                    }
                    // Beyond this, taking the old rows away costs more than starting afresh.
                    moved <= 1 + CORNERS as u32
                }
                _ => false,
            };
            let old = if is_difference { old } else { &NO_FACTS };
            let mut slots = [0; WORDS];
            for word in 0..codes::words(CORNERS) {
                let low = u8x64::load_array_ref(simd, &new[word].low) ^ u8x64::load_array_ref(simd, &old[word].low);
                let high = u8x64::load_array_ref(simd, &new[word].high) ^ u8x64::load_array_ref(simd, &old[word].high);
                slots[word] = !(low | high).simd_eq(0).to_bitmask();
            }
            lists.spans.push(Span { is_difference, slots, end: 0 });
        }
    }

    #[inline(always)]
    fn look_up<S: Simd>(
        &self,
        simd: S,
        (table, sections): (&[[Entry; GROUPS]], &Sections),
        slots: &[u64; WORDS],
        [new, old]: [&Codes; 2],
        packets: &mut Vec<Packet>,
    ) {
        let signs = u16x8::load_array(simd, [0, 0, 0, 0, TAKEN_AWAY, TAKEN_AWAY, TAKEN_AWAY, TAKEN_AWAY]);
        for word in 0..codes::words(self.corners).min(WORDS) {
            let mut slots = slots[word];
            while slots != 0 {
                let slot = slots.trailing_zeros() as usize % 64;
                slots &= slots - 1;
                let section = sections[word][slot / 4];
                let first = usize::from(section.kind) * CODES;
                let inputs = |codes: &Codes| -> u64 { bytemuck::cast(table[first + codes[word].code(slot)]) };
                let both: u16x8<S> = u64x2::load_array(simd, [inputs(new), inputs(old)]).bitcast();
                let differs = !(both.simd_eq(both.rotate_elements_left::<GROUPS>()) | both.simd_eq(NO_INPUT));
                let entries = ((both | signs) + Entry::from(section.corner)).compress(differs).to_array();
                packets.push(Packet { entries, len: differs.to_bitmask().count_ones() as u16 });
            }
        }
    }

    #[inline(never)]
    fn list_others(&self, position: &Position, is_difference: bool, lists: &mut Lists) {
        if is_difference {
            push_packets(&mut lists.packets, &lists.others, TAKEN_AWAY);
        }
        lists.others.clear();
        for &(group, first) in &self.others {
            let size = (group.size)(self.description.extent());
            for corner in 0..self.corners {
                group.each_input(position, corner, &mut |input| {
                    assert!(input < size, "{}", beyond_size(group, input));
                    lists.others.push(((first + input) * self.corners + corner) as Entry);
                });
            }
        }
        push_packets(&mut lists.packets, &lists.others, 0);
    }
}

#[inline]
fn tabulate(description: &Description, arm: i8) -> Result<Tables, WeightsError> {
    let mut tables = Tables::new();
    let kinds = Kind::all_for(description.players());
    for (section, kind) in kinds.iter().enumerate() {
        for (index, (group, inputs)) in description.groups().filter(|(group, _)| kind.is_read_by(group)).enumerate() {
            if tables.len() <= index / GROUPS {
                tables.push(vec![[NO_INPUT; GROUPS]; kinds.len() * CODES]);
            }
            for (code, entries) in tables[index / GROUPS][section * CODES..][..kind.codes()].iter_mut().enumerate() {
                let Some(input) = kind.input(group, description.extent(), arm, code) else { continue };
                if input >= inputs.len() {
                    return Err(WeightsError(beyond_size(group, input)));
                }
                entries[index % GROUPS] = ((inputs.start + input) * description.corners()) as Entry;
            }
        }
    }
    Ok(tables)
}

fn beyond_size(group: &Group, input: usize) -> String {
    format!("the group {} turns on its input {input}, which is beyond its size", group.name)
}
