//! Lists of stamps in which a stamp is inserted, found or passed in logarithmic time.
//!
//! Each is a treap in the order of the list, whose nodes know the count and the range of the stamps below them.

use std::hash::BuildHasher;
use std::ops::RangeInclusive;

use foldhash::quality::FixedState;
use serde::{Deserialize, Serialize};

use crate::data::table::Word;

/// Names an entry. The caller chooses it, and may use it again once the entry is taken out.
pub type Id = u32;

const NONE: Id = Id::MAX;

#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct List(Id);

impl List {
    pub const EMPTY: Self = Self(NONE);
}

/// Holds the entries of any number of lists.
#[derive(Default, Serialize, Deserialize)]
pub struct Lists {
    nodes: Vec<Node>,
    inserted: u64,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
struct Node {
    parent: Id,
    /// Those before it, and those after it.
    children: [Id; 2],
    priority: u32,
    own: Span,
    /// With all below it.
    all: Span,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
struct Span {
    count: u32,
    least: Word,
    greatest: Word,
}

impl Span {
    const EMPTY: Self = Self { count: 0, least: Word::MAX, greatest: Word::MIN };

    fn and(self, other: Self) -> Self {
        let (least, greatest) = (self.least.min(other.least), self.greatest.max(other.greatest));
        Self { count: self.count + other.count, least, greatest }
    }

    fn has_stamp(self) -> bool {
        self.least <= self.greatest
    }

    fn lies_in(self, range: &RangeInclusive<Word>) -> bool {
        self.least >= *range.start() && self.greatest <= *range.end()
    }
}

impl Lists {
    pub fn len(&self, list: List) -> usize {
        self.count(list.0)
    }

    /// An entry without a stamp only takes up a place.
    pub fn insert(&mut self, list: &mut List, place: usize, id: Id, stamp: Option<Word>) {
        let own = stamp.map_or(Span { count: 1, ..Span::EMPTY }, |at| Span { count: 1, least: at, greatest: at });
        self.inserted += 1;
        let priority = FixedState::default().hash_one(self.inserted) as u32;
        let node = Node { parent: NONE, children: [NONE; 2], priority, own, all: own };
        self.nodes.resize(self.nodes.len().max(id as usize + 1), node);
        self.nodes[id as usize] = node;
        list.0 = self.insert_below(list.0, place, id);
    }

    pub fn remove_first(&mut self, list: &mut List) {
        list.0 = self.split(list.0, 1)[1];
        self.set_parent(list.0, NONE);
    }

    /// The entry at a place that the list has.
    pub fn at(&self, list: List, mut place: usize) -> Id {
        let mut id = list.0;
        loop {
            let [before, after] = self.node(id).children;
            match place.checked_sub(self.count(before)) {
                None => id = before,
                Some(0) => return id,
                Some(beyond) => (id, place) = (after, beyond - 1),
            }
        }
    }

    pub fn place_of(&self, mut id: Id) -> usize {
        let mut place = self.count(self.node(id).children[0]);
        while let Some(parent) = self.nodes.get(self.node(id).parent as usize) {
            if parent.children[1] == id {
                place += self.count(parent.children[0]) + 1;
            }
            id = self.node(id).parent;
        }
        place
    }

    /// Goes back from `end` for as long as the stamps lie in `range`, and gives the place of the last one passed.
    pub fn pass_back(&self, list: List, end: usize, range: &RangeInclusive<Word>) -> usize {
        let start = self.last_outside(list.0, end, range).map_or(0, |place| place + 1);
        if start == end { end } else { self.first_stamp(list.0, start).map_or(end, |place| place.min(end)) }
    }

    fn last_outside(&self, id: Id, end: usize, range: &RangeInclusive<Word>) -> Option<usize> {
        if end == 0 || self.span(id).lies_in(range) {
            return None;
        }
        let Node { children: [before, after], own, .. } = *self.node(id);
        let place = self.count(before);
        (self.last_outside(after, end.saturating_sub(place + 1), range).map(|beyond| place + 1 + beyond))
            .or_else(|| (place < end && !own.lies_in(range)).then_some(place))
            .or_else(|| self.last_outside(before, end, range))
    }

    fn first_stamp(&self, id: Id, start: usize) -> Option<usize> {
        if start >= self.count(id) || !self.span(id).has_stamp() {
            return None;
        }
        let Node { children: [before, after], own, .. } = *self.node(id);
        let place = self.count(before);
        self.first_stamp(before, start)
            .or_else(|| (place >= start && own.has_stamp()).then_some(place))
            .or_else(|| self.first_stamp(after, start.saturating_sub(place + 1)).map(|beyond| place + 1 + beyond))
    }

    /// Gives the new top.
    fn insert_below(&mut self, top: Id, place: usize, id: Id) -> Id {
        if top == NONE || self.node(id).priority > self.node(top).priority {
            let children = self.split(top, place);
            return self.link(id, children);
        }
        let [before, after] = self.node(top).children;
        let children = match place.checked_sub(self.count(before) + 1) {
            None => [self.insert_below(before, place, id), after],
            Some(beyond) => [before, self.insert_below(after, beyond, id)],
        };
        self.link(top, children)
    }

    /// Into the first `count` entries and the rest.
    fn split(&mut self, top: Id, count: usize) -> [Id; 2] {
        if count == 0 {
            return [NONE, top];
        }
        if count == self.count(top) {
            return [top, NONE];
        }
        let [before, after] = self.node(top).children;
        if let Some(beyond) = count.checked_sub(self.count(before) + 1) {
            let [first, rest] = self.split(after, beyond);
            return [self.link(top, [before, first]), rest];
        }
        let [first, rest] = self.split(before, count);
        [first, self.link(top, [rest, after])]
    }

    fn link(&mut self, id: Id, children: [Id; 2]) -> Id {
        let all = self.node(id).own.and(self.span(children[0])).and(self.span(children[1]));
        let node = &mut self.nodes[id as usize];
        (node.children, node.all) = (children, all);
        children.into_iter().for_each(|child| self.set_parent(child, id));
        id
    }

    fn set_parent(&mut self, id: Id, parent: Id) {
        if let Some(node) = self.nodes.get_mut(id as usize) {
            node.parent = parent;
        }
    }

    fn node(&self, id: Id) -> &Node {
        &self.nodes[id as usize]
    }

    fn span(&self, id: Id) -> Span {
        self.nodes.get(id as usize).map_or(Span::EMPTY, |node| node.all)
    }

    fn count(&self, id: Id) -> usize {
        self.span(id).count as usize
    }
}
