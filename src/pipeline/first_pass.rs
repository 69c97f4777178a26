//! Works out the figures that a plan's probes ask for. Those that need an order spill to disk, so all are exact.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::sync::Arc;

use super::spill::Sorter;
use crate::compiler::check::codes;
use crate::compiler::diagnostic::{Diagnostic, Span};
use crate::compiler::plan::{Amount, Figure, Figures, Plan, Probe, Summary};
use crate::compiler::program::Constant;
use crate::data::number;
use crate::data::table::{Type, Word, bits, float};
use crate::engine::Batch;
use crate::error::Fault;
use crate::runtime::{Event, Keys, Moments, Texts};

pub struct Accumulators(Vec<Accumulator>);

struct Accumulator {
    probe: Probe,
    count: u64,
    keys: Keys,
    /// For each key's slot. A figure of the whole input is kept in the slot that no key owns.
    running: Vec<Running>,
    sorted: Sorter,
    /// The place of each distinct value among `labels`.
    places: HashMap<Constant, usize>,
    labels: Vec<(Constant, Constant)>,
    /// For each key's slot.
    values: Vec<Vec<Word>>,
    first_positions: HashMap<Word, Word>,
}

/// What a figure takes that needs no order.
#[derive(Clone, Copy, Default)]
struct Running {
    /// The least or greatest value so far, as a key that sorts like it; for steps, the last.
    extreme: Option<i64>,
    count: Word,
    moments: Moments,
}

impl Running {
    fn word(self, &Probe { summary, ty, .. }: &Probe) -> Word {
        match summary {
            Summary::Count => self.count,
            Summary::Mean => bits(self.moments.mean()),
            Summary::Std => bits(self.moments.std()),
            _ => self.extreme.map_or(ty.null(), |key| if ty == Type::Float { ordered(key) } else { key }),
        }
    }
}

/// An int that sorts as the float does. It is its own inverse.
fn ordered(word: Word) -> i64 {
    word ^ ((word >> 63) as u64 >> 1) as i64
}

impl Accumulators {
    pub fn new(probes: &[Probe]) -> Self {
        let sorts = |summary| matches!(summary, Summary::Quantile(_) | Summary::MedianStep | Summary::Threshold { .. });
        let sorters = probes.iter().filter(|probe| sorts(probe.summary)).count();
        let accumulator = |probe: &Probe| Accumulator {
            probe: probe.clone(),
            count: 0,
            keys: Keys::default(),
            running: vec![Running::default()],
            sorted: Sorter::with_budget(((16 << 20) / sorters.max(1)).max(1 << 18)),
            places: HashMap::new(),
            labels: Vec::new(),
            values: Vec::new(),
            first_positions: HashMap::new(),
        };
        Self(probes.iter().map(accumulator).collect())
    }

    /// Adds what they have found to `figures`, or else gives what is wrong.
    pub fn finish(self, figures: &mut Figures) -> Result<Vec<Diagnostic>, Fault> {
        let mut diagnostics = Vec::new();
        for accumulator in self.0 {
            figures.insert(accumulator.probe.name.clone(), accumulator.figure(&mut diagnostics)?);
        }
        diagnostics.dedup();
        Ok(diagnostics)
    }

    /// Batches must come in order: a sum of floats depends on it.
    pub fn add(&mut self, plan: &Plan, batch: &Batch) -> Result<(), Fault> {
        let (mut key, mut scratch) = (Vec::new(), Vec::new());
        for event in &batch.events {
            let accumulator = &mut self.0[plan.actions[event.action as usize].subject];
            let mut slot = Keys::UNSEEN;
            if accumulator.probe.by_key {
                key.clear();
                key.extend(batch.key(plan, event.row as usize));
                slot = accumulator.keys.find_or_add(&key, &batch.texts, &mut scratch);
                accumulator.running.resize(accumulator.keys.slots(), Running::default());
            }
            accumulator.add(event, slot as usize, &batch.texts)?;
        }
        Ok(())
    }
}

impl Accumulator {
    fn add(&mut self, &Event { value, extra, .. }: &Event, slot: usize, texts: &Texts) -> Result<(), Fault> {
        let ty = self.probe.ty;
        let (key, number) = if ty == Type::Float { (ordered(value), float(value)) } else { (value, value as f64) };
        self.count += 1;
        let Running { extreme, count, moments } = &mut self.running[slot];
        match self.probe.summary {
            Summary::Least => *extreme = Some(extreme.map_or(key, |least| least.min(key))),
            Summary::Greatest => *extreme = (*extreme).max(Some(key)),
            Summary::Mean | Summary::Std => *moments = moments.merged(Moments::of(number)),
            Summary::Quantile(_) => self.sorted.push(ordered(bits(number)), &[])?,
            Summary::Threshold { shared: false, .. } => self.sorted.push(key, &[])?,
            // Sorted by position first, so that those with the same one come together.
            Summary::Threshold { shared: true, .. } => self.sorted.push(extra, &key.to_le_bytes())?,
            Summary::Count => *count += 1,
            Summary::MedianStep => match extreme.replace(value).filter(|&last| last != value) {
                Some(last) => self.sorted.push(bits(value.abs_diff(last) as f64), &[])?,
                None => self.count -= 1,
            },
            Summary::Values => {
                self.values.resize_with(self.keys.slots(), Vec::new);
                self.values[slot].push(extra);
            }
            Summary::FirstPositions => _ = self.first_positions.entry(value).or_insert(extra),
            Summary::Distinct => {
                if let Entry::Vacant(place) = self.places.entry(Constant::of(ty, value, texts)) {
                    self.labels.push((place.key().clone(), Constant::of(Type::Text, extra, texts)));
                    place.insert(self.labels.len() - 1);
                }
            }
        }
        Ok(())
    }

    fn figure(mut self, diagnostics: &mut Vec<Diagnostic>) -> Result<Figure, Fault> {
        Ok(match self.probe.summary {
            Summary::MedianStep => Figure::Word(bits(at_ranks(self.sorted, [self.count.saturating_sub(1) / 2; 2])?[0])),
            Summary::Values => Figure::Values(Arc::new((self.keys, self.values))),
            Summary::FirstPositions => Figure::FirstPositions(Arc::new(self.first_positions)),
            _ if self.probe.by_key => {
                let by_slot = self.running.iter().map(|running| running.word(&self.probe)).collect();
                Figure::ByKey(Arc::new((self.keys, by_slot)))
            }
            Summary::Least | Summary::Greatest | Summary::Mean | Summary::Std | Summary::Count => {
                Figure::Word(self.running[0].word(&self.probe))
            }
            Summary::Distinct => Figure::Distinct(self.labels),
            Summary::Quantile(q) => {
                let rank = q * self.count.saturating_sub(1) as f64;
                let [below, above] = at_ranks(self.sorted, [rank.floor() as u64, rank.ceil() as u64])?;
                let between = below + (above - below) * rank.fract();
                Figure::Word(bits(if between.is_finite() { between } else { below }))
            }
            Summary::Threshold { amount, shared, span } => {
                if shared {
                    self.keep_least_of_each_position()?;
                }
                self.threshold(amount, span, diagnostics)?
            }
        })
    }

    fn keep_least_of_each_position(&mut self) -> Result<(), Fault> {
        let (mut group, by_position) = (None::<(Word, i64)>, std::mem::take(&mut self.sorted));
        self.count = 0;
        by_position.drain(|position, key| {
            let key = key.try_into().map_or(i64::MAX, i64::from_le_bytes);
            match &mut group {
                Some((current, least)) if *current == position => *least = key.min(*least),
                _ => {
                    self.count += 1;
                    group.replace((position, key)).iter().try_for_each(|&(_, least)| self.sorted.push(least, &[]))?;
                }
            }
            Ok(())
        })?;
        group.iter().try_for_each(|&(_, least)| self.sorted.push(least, &[]))
    }

    fn threshold(self, amount: Amount, span: Span, diagnostics: &mut Vec<Diagnostic>) -> Result<Figure, Fault> {
        let count = match amount {
            Amount::Rows(rows) => rows,
            Amount::Share(share) => number::round(share * self.count as f64, 0) as u64,
        };
        // A candidate without weight has an infinite priority.
        let (mut limit, mut candidates) = (-1.0, 0);
        self.sorted.drain(|key, _| {
            candidates += u64::from(float(key).is_finite());
            limit = if candidates <= count && float(key).is_finite() { float(key) } else { limit };
            Ok(())
        })?;
        if candidates < count {
            let message = format!("`exactly` is asked for {count}, and the input has only {candidates} to choose from");
            diagnostics.push(
                Diagnostic::new(&codes::TOO_FEW, span, message)
                    .help("ask for fewer or for a `share`, or widen `among`"),
            );
        }
        Ok(Figure::Threshold { limit, count })
    }
}

/// NaN for a rank that there is not.
fn at_ranks(sorted: Sorter, ranks: [u64; 2]) -> Result<[f64; 2], Fault> {
    let (mut values, mut rank) = ([f64::NAN; 2], 0);
    sorted.drain(|key, _| {
        (0..2).filter(|&index| ranks[index] == rank).for_each(|index| values[index] = float(ordered(key)));
        rank += 1;
        Ok(())
    })?;
    Ok(values)
}
