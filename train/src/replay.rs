//! The replay buffer: the latest samples, for learning from more than once.

use crate::samples::Sample;
use ludo_agents::Chance;
use ludo_env::Seed;
use std::collections::VecDeque;

pub(crate) struct ReplayBuffer {
    /// Oldest first.
    samples: VecDeque<Sample>,
    capacity: usize,
}

impl ReplayBuffer {
    pub(crate) fn new(samples: Vec<Sample>, capacity: usize) -> Self {
        let mut buffer = Self { samples: VecDeque::with_capacity(capacity), capacity };
        buffer.keep(&samples);
        buffer
    }

    pub(crate) fn samples(&self) -> Vec<Sample> {
        self.samples.iter().copied().collect()
    }

    /// Takes in a round's samples, and returns `reuse` times as many to learn from: each of them once, and before those the
    /// rest, drawn from the buffer so many `in_a_row`.
    pub(crate) fn mix(&mut self, fresh: Vec<Sample>, reuse: f64, in_a_row: usize, seed: Seed) -> Vec<Sample> {
        self.keep(&fresh);
        let Some(last_start) = self.samples.len().checked_sub(in_a_row) else { return fresh };
        let draws = ((reuse - 1.0) * fresh.len() as f64 / in_a_row as f64).round() as usize;
        let mut chance = Chance::new(seed);
        let starts = (0..draws).map(|_| chance.below(last_start as u32 + 1) as usize);
        starts.flat_map(|start| self.samples.range(start..start + in_a_row)).copied().chain(fresh).collect()
    }

    fn keep(&mut self, fresh: &[Sample]) {
        let fresh = &fresh[fresh.len().saturating_sub(self.capacity)..];
        self.samples.drain(..(self.samples.len() + fresh.len()).saturating_sub(self.capacity));
        self.samples.extend(fresh);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use ludo_env::{Players, Position, Rules};

    #[test]
    fn each_fresh_sample_is_learnt_and_only_the_latest_are_drawn_again() {
        let position = Position::start(Rules::CLASSIC, Players::TWO, 0);
        let numbered =
            |numbers: std::ops::Range<u16>| Vec::from_iter(numbers.map(|n| Sample { position, target: [n.into(); _] }));
        let mut buffer = ReplayBuffer::new(numbered(0..500), 300);
        let mixed = buffer.mix(numbered(500..600), 3.5, 2, 1.into());
        assert_eq!((mixed.len(), &mixed[250..]), (350, &numbered(500..600)[..]));
        assert_eq!(buffer.samples(), numbered(300..600));
        assert!(mixed.chunks(2).all(|pair| pair[1].target[0] == pair[0].target[0] + 1.0));
        let oldest = mixed.iter().map(|sample| sample.target[0]).fold(f32::MAX, f32::min);
        assert!((300.0..320.0).contains(&oldest));
    }
}
