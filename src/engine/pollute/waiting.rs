//! The tuples that have not left yet: those that are delayed, and those that an outage holds.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use hashbrown::HashMap;
use serde::{Deserialize, Serialize};

use super::{Tuple, TupleRef};
use crate::data::table::Word;

/// One run of a `hold` rule: its action, and the position at which the run began.
pub type Outage = (u32, Word);

#[derive(Serialize, Deserialize)]
pub struct Waiter<P> {
    pub reference: TupleRef<P>,
    /// The action of the `duplicate` that made it, if it is a copy.
    pub copy: Option<u32>,
    /// How many output rows it stands for: none if it is dropped, several for copies.
    pub rows: u32,
    /// Counts the tuples in the order in which they came.
    pub arrival: u64,
    pub due: Option<Word>,
    /// It is held while any of these lasts.
    pub outages: Vec<Outage>,
}

#[derive(Serialize, Deserialize)]
struct Held {
    outages: Vec<Outage>,
    queue: Vec<usize>,
}

#[derive(Serialize, Deserialize)]
pub struct Waiting<P> {
    /// A place that is emptied out of turn stays in its queue, and is free only when its turn has come.
    waiters: Vec<Option<Waiter<P>>>,
    free: Vec<usize>,
    /// The places that were filled during this batch.
    #[serde(skip)]
    fresh: Vec<usize>,
    delayed: BinaryHeap<Reverse<(Word, u64, usize)>>,
    /// By the key's slot.
    #[serde(with = "crate::runtime::sorted")]
    held: HashMap<u32, Held>,
    #[serde(skip)]
    index: Option<Index>,
}

/// Where the tuples with each label may be. It is made when one is asked for, and dropped when it is mostly stale.
struct Index {
    places: HashMap<Vec<u8>, Vec<usize>>,
    /// The places that were filled since it was last used.
    unlisted: Vec<usize>,
    additions: usize,
}

impl<P> Waiter<P> {
    fn packed(&self) -> Option<&P> {
        match &self.reference {
            TupleRef::Packed(packed) => Some(packed),
            TupleRef::InBatch(_) => None,
        }
    }
}

impl<P> Default for Waiting<P> {
    fn default() -> Self {
        Self {
            waiters: Vec::new(),
            free: Vec::new(),
            fresh: Vec::new(),
            delayed: BinaryHeap::new(),
            held: HashMap::new(),
            index: None,
        }
    }
}

impl<P> Waiting<P> {
    pub fn add(&mut self, waiter: Waiter<P>, slot: u32) {
        let place = self.free.pop().unwrap_or_else(|| {
            self.waiters.push(None);
            self.waiters.len() - 1
        });
        match waiter.due {
            Some(due) if waiter.outages.is_empty() => self.delayed.push(Reverse((due, waiter.arrival, place))),
            _ => {
                let held = self.held.entry(slot).or_insert(Held { outages: Vec::new(), queue: Vec::new() });
                let new = waiter.outages.iter().filter(|outage| !held.outages.contains(outage));
                held.outages.extend(new.copied().collect::<Vec<_>>());
                held.queue.push(place);
            }
        }
        self.fresh.push(place);
        self.waiters[place] = Some(waiter);
        if let Some(index) = &mut self.index {
            index.unlisted.push(place);
            index.additions += 1;
            self.index.take_if(|index| index.additions > self.waiters.len());
        }
    }

    fn take(&mut self, place: usize) -> Option<Waiter<P>> {
        self.free.push(place);
        self.waiters[place].take()
    }

    /// Takes the packed tuples with a label out of turn, in the order in which they would leave at the end.
    pub fn take_labelled(&mut self, label: &[u8], label_of: fn(&P) -> Option<&[u8]>) -> Vec<Waiter<P>> {
        let Self { waiters, index, .. } = self;
        let all = || Index { places: HashMap::new(), unlisted: (0..waiters.len()).collect(), additions: 0 };
        let Index { places, unlisted, .. } = index.get_or_insert_with(all);
        for place in unlisted.drain(..) {
            if let Some(own) = waiters[place].as_ref().and_then(Waiter::packed).and_then(label_of) {
                places.entry_ref(own).or_default().push(place);
            }
        }
        let take = |place: usize| waiters[place].take_if(|waiter| waiter.packed().and_then(label_of) == Some(label));
        let mut taken: Vec<_> = places.remove(label).into_iter().flatten().filter_map(take).collect();
        taken.sort_unstable_by_key(|waiter| (waiter.due, waiter.arrival));
        taken
    }

    /// The next delayed tuple whose due time is before `now`.
    #[inline]
    pub fn overdue(&mut self, now: Word) -> Option<Waiter<P>> {
        loop {
            self.delayed.peek().filter(|Reverse((due, ..))| *due < now)?;
            let Reverse((.., place)) = self.delayed.pop()?;
            if let Some(waiter) = self.take(place) {
                return Some(waiter);
            }
        }
    }

    /// The least due time of a delayed tuple.
    pub fn next_due(&self) -> Option<Word> {
        self.delayed.peek().map(|Reverse((due, ..))| *due)
    }

    /// Whether a delayed tuple is due before the time that it has reached.
    fn has_passed(&self, (due, _, place): (Word, u64, usize), reached: impl Fn(&P) -> Word) -> bool {
        self.waiters[place].as_ref().and_then(Waiter::packed).is_none_or(|packed| due < reached(packed))
    }

    /// Between batches: whether [`Waiting::take_passed`] has anything to do.
    pub fn any_has_passed(&self, reached: impl Fn(&P) -> Word) -> bool {
        self.delayed.iter().any(|Reverse(entry)| self.has_passed(*entry, &reached))
    }

    /// Between batches: takes the delayed tuples that are overdue, each by its own time, which is at most `latest`.
    pub fn take_passed(&mut self, latest: Word, reached: impl Fn(&P) -> Word) -> Vec<Waiter<P>> {
        let (mut taken, mut staying) = (Vec::new(), Vec::new());
        while self.next_due().is_some_and(|due| due < latest)
            && let Some(Reverse(entry)) = self.delayed.pop()
        {
            if self.has_passed(entry, &reached) {
                taken.extend(self.take(entry.2))
            } else {
                staying.push(Reverse(entry))
            }
        }
        self.delayed.extend(staying);
        taken
    }

    #[inline]
    pub fn holds(&self, slot: u32) -> bool {
        !self.held.is_empty() && self.held.contains_key(&slot)
    }

    /// Ends those of a key's outages that do not last, and gives the tuples that are free to leave.
    pub fn end_outages(&mut self, slot: u32, lasts: impl Fn(&Outage) -> bool) -> Vec<Waiter<P>> {
        if self.held.get(&slot).is_none_or(|held| held.outages.iter().all(&lasts)) {
            return Vec::new();
        }
        let Some(Held { mut outages, queue }) = self.held.remove(&slot) else { return Vec::new() };
        outages.retain(lasts);
        let is_held =
            |&place: &usize| self.waiters[place].iter().flat_map(|waiter| &waiter.outages).any(|o| outages.contains(o));
        let (queue, freed): (Vec<usize>, Vec<usize>) = queue.into_iter().partition(is_held);
        if !queue.is_empty() {
            self.held.insert(slot, Held { outages, queue });
        }
        self.release(freed)
    }

    /// The slots of the keys that have an outage.
    pub fn held_keys(&self) -> impl Iterator<Item = u32> {
        self.held.keys().copied()
    }

    /// Ends all outages of some keys.
    pub fn end_outages_of(&mut self, is_over: impl Fn(u32) -> bool) -> Vec<Waiter<P>> {
        let ended = self.held.extract_if(|&slot, _| is_over(slot));
        let mut freed: Vec<usize> = ended.flat_map(|(_, held)| held.queue).collect();
        freed.sort_unstable_by_key(|&place| self.waiters[place].as_ref().map(|waiter| waiter.arrival));
        self.release(freed)
    }

    /// A tuple that is also delayed goes on to wait for its time.
    fn release(&mut self, places: Vec<usize>) -> Vec<Waiter<P>> {
        let mut released = Vec::new();
        for place in places {
            match self.waiters[place] {
                Some(Waiter { due: Some(due), arrival, .. }) => self.delayed.push(Reverse((due, arrival, place))),
                _ => released.extend(self.take(place)),
            }
        }
        released
    }

    pub fn packed(&self) -> impl Iterator<Item = &P> {
        self.waiters.iter().flatten().filter_map(Waiter::packed)
    }

    /// At the end of a batch, packs the tuples that still point into it.
    pub fn outlive_batch(&mut self, mut pack: impl FnMut(&Tuple) -> P) {
        for place in self.fresh.drain(..) {
            if let Some(Waiter { reference, .. }) = &mut self.waiters[place]
                && let TupleRef::InBatch(tuple) = reference
            {
                *reference = TupleRef::Packed(Box::new(pack(tuple)));
            }
        }
    }
}
