//! All that the rules remember from one batch to the next.

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::data::table::Word;
use crate::data::time::Folds;
use crate::runtime::{Heap, Keys};

#[derive(Clone, Debug, Default)]
pub struct State {
    pub(super) keys: Keys,
    /// The state of each key's slot, one after another.
    pub(super) words: Vec<Word>,
    pub(super) heap: Heap,
    pub(super) latest_time: Option<Word>,
    /// Whether the event time has repeated or stepped back where it was expected to move on.
    pub time_stalled: bool,
}

/// The end of a saved state. Its first two variants are the bytes of a plain `time_stalled`.
#[derive(Serialize, Deserialize)]
enum Clock<F> {
    Moving,
    Stalled,
    NearFold { has_stalled: bool, folds: F },
}

impl Serialize for State {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let clock = match self.time_stalled {
            has_stalled if self.heap.folds.1.slots() > 1 => Clock::NearFold { has_stalled, folds: &self.heap.folds },
            false => Clock::Moving,
            true => Clock::Stalled,
        };
        (&self.keys, &self.words, &self.heap, self.latest_time, clock).serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for State {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let (keys, words, mut heap, latest_time, clock): (_, _, Heap, _, Clock<(Folds, Keys)>) =
            Deserialize::deserialize(deserializer)?;
        let time_stalled = matches!(clock, Clock::Stalled | Clock::NearFold { has_stalled: true, .. });
        if let Clock::NearFold { folds, .. } = clock {
            heap.folds = folds;
        }
        Ok(Self { keys, words, heap, latest_time, time_stalled })
    }
}
