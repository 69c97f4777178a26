//! `--episodes`: a labelled interval for each episode, in the order in which they began.

use std::collections::BTreeMap;

use arrow_schema::{DataType, Field, TimeUnit};
use serde::{Deserialize, Serialize};

use crate::compiler::plan::{Effect, Plan};
use crate::data::table::{Column, NULL, Type, Word};
use crate::data::time::Zone;
use crate::engine::pollute::Diff;
use crate::error::Fault;
use crate::io::format::arrow::{RecordSink, Value};
use crate::io::format::formula::write_guarded_line;
use crate::io::format::{ByteSink, Kind, LineSink, Outlet, Portion, Target};
use crate::pipeline::spill::Sorter;

const HEADER: [&str; 7] = ["rule", "stream", "key", "first_row", "last_row", "start", "end"];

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
    sink: Box<dyn ByteSink>,
    form: Form,
    /// The rule and stream of each of the plan's episodes.
    labels: Vec<[String; 2]>,
    stamp: Column,
    recent: BTreeMap<(Word, usize), EpisodeSpan>,
    earlier: Sorter,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Form {
    Csv,
    /// In memory. Its times have a zone if the input's do.
    Table {
        has_zone: bool,
    },
}

fn open(form: Form, zone: &Zone, outlet: Outlet) -> Result<Box<dyn ByteSink>, Fault> {
    let Form::Table { has_zone } = form else {
        let mut header = Vec::new();
        write_guarded_line(HEADER, &mut header);
        return Ok(Box::new(LineSink::plain(outlet, &header)?));
    };
    let time = DataType::Timestamp(TimeUnit::Microsecond, has_zone.then(|| zone.name().unwrap_or("UTC").into()));
    let types = [DataType::Utf8, DataType::Utf8, DataType::Utf8, DataType::Int64, DataType::Int64, time.clone(), time];
    let fields = HEADER.into_iter().zip(types).map(|(name, ty)| Field::new(name, ty, true)).collect();
    Ok(Box::new(RecordSink::new(outlet, fields, Target { kind: Kind::Arrow, threads: 1 })?))
}

impl Episodes {
    const MOST_RECENT: usize = 1 << 15;

    pub fn new(plan: &Plan, zone: &Zone, outlet: Outlet) -> Result<Self, Fault> {
        let actions = plan.actions.iter().filter(|action| action.effect == Effect::Episode);
        let labels =
            actions.map(|action| [plan.episodes[action.subject].clone(), plan.lanes[action.lane].clone()]).collect();
        let has_zone = plan.columns.iter().any(|column| column.stamps.own_zone.is_some());
        let form = if outlet.collector.is_some() { Form::Table { has_zone } } else { Form::Csv };
        Ok(Self {
            sink: open(form, zone, outlet)?,
            form,
            labels,
            stamp: Column::typed("", Type::Time, None, zone),
            recent: BTreeMap::new(),
            earlier: Sorter::default(),
        })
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
        let mut portion = Portion::default();
        std::mem::take(&mut self.earlier).drain(|start, bytes| {
            if self.recent.first_key_value().is_some_and(|((earlier, _), _)| *earlier < start) {
                self.write_recent(&mut portion.bytes);
            }
            let span: EpisodeSpan =
                postcard::from_bytes(bytes).map_err(|_| Fault::new("the temporary file of the episodes is damaged"))?;
            span.merge_into(&mut self.recent);
            if portion.bytes.len() > 1 << 16 { self.sink.write(&mut std::mem::take(&mut portion)) } else { Ok(()) }
        })?;
        self.write_recent(&mut portion.bytes);
        self.sink.write(&mut portion)?;
        self.sink.finish(b"")
    }

    fn write_recent(&mut self, lines: &mut Vec<u8>) {
        for EpisodeSpan { episode, key, rows, times } in std::mem::take(&mut self.recent).into_values() {
            if let Form::Table { has_zone } = self.form {
                let [rule, stream] = self.labels[episode.1].each_ref().map(String::as_bytes);
                let shown = |time| if has_zone { time } else { self.stamp.zone().wall(time) };
                let rows =
                    rows.map_or([Value::Null; 2], |rows| <[_; 2]>::from(rows).map(|row| Value::Word(row as Word)));
                let times = times.map_or([Value::Null; 2], |times| <[_; 2]>::from(times).map(shown).map(Value::Word));
                let labels = [rule, stream, &key].map(Value::Bytes);
                labels.into_iter().chain(rows).chain(times).for_each(|value| value.put(lines));
                continue;
            }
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
