//! Single changes, each with its time, key and cells: all of them while they fit into the page.
//!
//! Beyond that, every action gets an equal share of the room, so a rare rule keeps all of its changes beside a frequent
//! one. Half of a share goes to the largest changes, and half to some that are spread evenly over the run.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use crate::data::table::Word;

const MOST_BYTES: usize = 2_000_000;
/// What a change takes of the page beside its texts.
const BYTES_OF_NUMBERS: usize = 40;
const MOST_ACTIONS: usize = 4_000;
/// 2⁶⁴ over the golden ratio. Its least multiples, as they wrap, are evenly spread among all.
const GOLDEN: u64 = 0x9e37_79b9_7f4a_7c15;

pub struct Change {
    pub x: Option<Word>,
    pub key: KeyOfChange,
    pub id: String,
    pub before: String,
    pub after: String,
    /// Where the clean cell and the finished one are plotted.
    pub heights: [f64; 2],
}

pub enum KeyOfChange {
    None,
    Followed(usize),
    Other(String),
}

impl Change {
    fn bytes(&self) -> usize {
        let label = if let KeyOfChange::Other(label) = &self.key { label.len() } else { 0 };
        BYTES_OF_NUMBERS + label + self.id.len() + self.before.len() + self.after.len()
    }
}

/// The lower the draw and the rank, the sooner a change is kept.
#[derive(Clone, Copy)]
struct Claim {
    number: u64,
    size: f64,
}

type Rank = (Reverse<u64>, u64);

impl Claim {
    fn draw(self) -> u64 {
        self.number.wrapping_mul(GOLDEN)
    }

    /// Floats that are not negative have the order of their bits.
    fn rank(self) -> Rank {
        (Reverse(self.size.to_bits()), self.draw())
    }
}

/// The changes of one action.
#[derive(Default)]
struct Group {
    seen: u64,
    kept: Vec<(Claim, Change)>,
    bytes: usize,
    /// The best rank and the best draw that have found no room.
    refused: Option<(Rank, u64)>,
}

impl Group {
    fn shrink_to(&mut self, bytes: usize) {
        if self.bytes <= bytes {
            return;
        }
        self.bytes = 0;
        let mut count_fitting = |changes: &[(Claim, Change)], most: usize| {
            let fits = |(_, change): &&(Claim, Change)| {
                let fits = self.bytes + change.bytes() <= most;
                self.bytes += if fits { change.bytes() } else { 0 };
                fits
            };
            changes.iter().take_while(fits).count()
        };
        self.kept.sort_unstable_by_key(|(claim, _)| claim.rank());
        let largest = count_fitting(&self.kept, bytes / 2);
        let rank = self.kept[largest].0.rank();
        self.kept[largest..].sort_unstable_by_key(|(claim, _)| claim.draw());
        let count = largest + count_fitting(&self.kept[largest..], bytes);
        let draw = self.kept[count].0.draw();
        self.refused = Some(self.refused.map_or((rank, draw), |earlier| (rank.min(earlier.0), draw.min(earlier.1))));
        self.kept.truncate(count);
    }
}

#[derive(Default)]
pub struct Changes {
    groups: BTreeMap<u32, Group>,
    bytes: usize,
}

impl Changes {
    /// `change` is called only if there may be room for it.
    #[inline]
    pub fn add(&mut self, action: u32, [clean, polluted]: [f64; 2], change: impl FnOnce() -> Change) {
        if self.groups.len() == MOST_ACTIONS && !self.groups.contains_key(&action) {
            return;
        }
        let group = self.groups.entry(action).or_default();
        let claim = Claim { number: group.seen, size: (polluted - clean).abs().max(0.0) };
        group.seen += 1;
        if group.refused.is_some_and(|(rank, draw)| claim.rank() > rank && claim.draw() > draw) {
            return;
        }
        let change = change();
        group.bytes += change.bytes();
        self.bytes += change.bytes();
        group.kept.push((claim, change));
        if self.bytes > 2 * MOST_BYTES {
            self.shrink();
        }
    }

    /// Each action's, in the order of the input.
    pub fn finish(mut self) -> impl Iterator<Item = (u32, Vec<Change>)> {
        self.shrink();
        self.groups.into_iter().map(|(action, mut group)| {
            group.kept.sort_unstable_by_key(|(claim, _)| claim.number);
            (action, group.kept.into_iter().map(|(_, change)| change).collect())
        })
    }

    /// What the smaller groups leave of their shares goes to the larger ones.
    fn shrink(&mut self) {
        let mut groups: Vec<_> = self.groups.values_mut().collect();
        groups.sort_by_key(|group| group.bytes);
        let count = groups.len();
        self.bytes = 0;
        for (index, group) in groups.into_iter().enumerate() {
            group.shrink_to((MOST_BYTES - self.bytes) / (count - index));
            self.bytes += group.bytes;
        }
    }
}
