//! `--episodes`: a labelled interval for each episode, in the order in which they began.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::compiler::plan::{Effect, Plan};
use crate::data::table::{Column, NULL, Type, Word};
use crate::data::time::Zone;
use crate::engine::pollute::Diff;
use crate::error::Fault;
use crate::io::format::Outlet;
use crate::io::format::formula::write_guarded_line;
use crate::pipeline::spill::Sorter;

/// An episode as far as some of its tuples show it.
#[derive(Serialize, Deserialize)]
pub struct EpisodeSpan {
    /// The position at which it began, and its index among the plan's episodes.
    episode: (Word, usize),
    key: Vec<u8>,
    /// The least and the greatest, of the tuples that have one.
    rows: Option<(u64, u64)>,
    times: Option<(Word, Word)>,
}

impl EpisodeSpan {
    pub fn all_of(diff: &Diff, row: Option<u64>) -> impl Iterator<Item = Self> {
        diff.episodes.iter().map(move |&(episode, start)| Self {
            episode: (start, episode),
            key: if start == diff.position { diff.get(diff.key).to_vec() } else { Vec::new() },
            rows: row.map(|row| (row, row)),
            times: (diff.time != NULL).then_some((diff.time, diff.time)),
        })
    }

    fn merge_into(self, known: &mut BTreeMap<(Word, usize), EpisodeSpan>) {
        fn hull<T: Ord + Copy>(a: Option<(T, T)>, b: Option<(T, T)>) -> Option<(T, T)> {
            a.zip(b).map(|(a, b)| (a.0.min(b.0), a.1.max(b.1))).or(a).or(b)
        }
        let Some(other) = known.get_mut(&self.episode) else {
            known.insert(self.episode, self);
            return;
        };
        (other.rows, other.times) = (hull(other.rows, self.rows), hull(other.times, self.times));
        if other.key.is_empty() {
            other.key = self.key;
        }
    }
}

/// A delayed tuple may add to an episode at any time, so spans are merged in memory as far as it goes, and then
/// once more after a sort.
pub struct Episodes {
    outlet: Outlet,
    /// The rule and stream of each of the plan's episodes.
    labels: Vec<[String; 2]>,
    stamp: Column,
    recent: BTreeMap<(Word, usize), EpisodeSpan>,
    earlier: Sorter,
}

impl Episodes {
    const MOST_RECENT: usize = 1 << 15;

    pub fn new(plan: &Plan, zone: &Zone, outlet: Outlet) -> Self {
        let actions = plan.actions.iter().filter(|action| action.effect == Effect::Episode);
        let labels =
            actions.map(|action| [plan.episodes[action.subject].clone(), plan.lanes[action.lane].clone()]).collect();
        Self {
            outlet,
            labels,
            stamp: Column::typed("", Type::Time, None, zone),
            recent: BTreeMap::new(),
            earlier: Sorter::default(),
        }
    }

    pub fn add(&mut self, span: EpisodeSpan) -> Result<(), Fault> {
        span.merge_into(&mut self.recent);
        if self.recent.len() > Self::MOST_RECENT { self.set_aside() } else { Ok(()) }
    }

    fn set_aside(&mut self) -> Result<(), Fault> {
        std::mem::take(&mut self.recent).into_values().try_for_each(|span| {
            self.earlier.push(span.episode.0, &postcard::to_stdvec(&span).expect("writing to memory cannot fail"))
        })
    }

    pub fn finish(mut self) -> Result<(), Fault> {
        self.set_aside()?;
        let mut lines = Vec::new();
        write_guarded_line(["rule", "stream", "key", "first_row", "last_row", "start", "end"], &mut lines);
        std::mem::take(&mut self.earlier).drain(|start, bytes| {
            if self.recent.first_key_value().is_some_and(|((earlier, _), _)| *earlier < start) {
                self.write_recent(&mut lines);
            }
            let span: EpisodeSpan =
                postcard::from_bytes(bytes).map_err(|_| Fault::new("the temporary file of the episodes is damaged"))?;
            span.merge_into(&mut self.recent);
            if lines.len() > 1 << 16 { self.outlet.put(&std::mem::take(&mut lines)) } else { Ok(()) }
        })?;
        self.write_recent(&mut lines);
        self.outlet.put(&lines)?;
        self.outlet.finish()
    }

    fn write_recent(&mut self, lines: &mut Vec<u8>) {
        for EpisodeSpan { episode, key, rows, times } in std::mem::take(&mut self.recent).into_values() {
            let stamp = |time| {
                let mut text = Vec::new();
                self.stamp.write(time, b"", &mut text);
                text
            };
            let labels = self.labels[episode.1].clone().map(String::into_bytes);
            let rows =
                rows.map(|(first, last)| [first, last].map(|row| row.to_string().into_bytes())).unwrap_or_default();
            let times = times.map(|(start, end)| [start, end].map(stamp)).unwrap_or_default();
            write_guarded_line(labels.into_iter().chain([key]).chain(rows).chain(times), lines);
        }
    }
}
