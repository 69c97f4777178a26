//! The one factor that best explains where events are likely, if any does.
//!
//! Its levels are put into classes of one chance each. A cut must gain more likelihood than it costs to describe, and
//! change the odds enough to matter.

use std::ops::{Add, Range};

use crate::jobs::learn::finding::FEWEST_CASES;
use crate::jobs::learn::input::{Factor, Layout, Levels};
use crate::jobs::learn::literal::{self, among};
use crate::jobs::learn::mask::Mask;

/// In natural units of likelihood, beyond the cost of naming the factor and the levels.
const COST_OF_A_CUT: f64 = 6.0;
const LEAST_ODDS_RATIO: f64 = 1.5;
/// The gain for each event. A doubled chance on half of the rows gains 0.057.
const LEAST_GAIN: f64 = 0.04;
/// A number or an hour may only stand for a stretch of time that was bad, so both folds must show so much of the gain.
const LEAST_IN_A_FOLD: f64 = 0.1;

#[derive(Clone, Copy, Default)]
pub struct Count {
    pub events: f64,
    pub trials: f64,
}

impl Count {
    pub fn rate(self) -> f64 {
        self.events / self.trials.max(1.0)
    }

    fn odds(self) -> f64 {
        (self.events + 0.5) / (self.trials - self.events + 0.5)
    }

    fn likelihood(self) -> f64 {
        let term = |count: f64| if count > 0.0 { count * libm::log(count / self.trials) } else { 0.0 };
        term(self.events) + term(self.trials - self.events)
    }
}

impl Add for Count {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self { events: self.events + other.events, trials: self.trials + other.trials }
    }
}

fn total(counts: impl IntoIterator<Item = Count>) -> Count {
    counts.into_iter().fold(Count::default(), Count::add)
}

/// What is gained by giving each part a chance of its own.
fn gain(parts: &[Count]) -> f64 {
    parts.iter().map(|part| part.likelihood()).sum::<f64>() - total(parts.iter().copied()).likelihood()
}

/// Rows with an event, and rows that count for nothing.
pub struct Trials {
    pub events: Mask,
    pub excluded: Mask,
}

pub struct Class {
    pub levels: Vec<usize>,
    pub count: Count,
}

pub struct Dependence<'a> {
    pub factor: &'a Factor,
    pub classes: Vec<Class>,
}

impl<'a> Dependence<'a> {
    /// The factors of the columns `aside` are not tried.
    pub fn find(layout: &'a Layout, trials: &[Trials], aside: &[usize], most_classes: usize) -> Option<Self> {
        let rows = |mask: fn(&Trials) -> &Mask| trials.iter().flat_map(|it| mask(it).rows()).collect::<Vec<_>>();
        let (events, excluded) = (rows(|it| &it.events), rows(|it| &it.excluded));
        let candidates = layout.factors.iter().filter(|factor| factor.column.is_none_or(|at| !aside.contains(&at)));
        let fitted = candidates.filter(|_| most_classes > 1).filter_map(|factor| {
            let all = |&rows: &u32| Count { events: 0.0, trials: f64::from(rows) * trials.len() as f64 };
            let mut slots: Vec<Count> = factor.totals.iter().map(all).collect();
            events.iter().for_each(|&row| slots[usize::from(factor.slots[row])].events += 1.0);
            excluded.iter().for_each(|&row| slots[usize::from(factor.slots[row])].trials -= 1.0);
            Self::by(factor, &slots, libm::log(layout.factors.len() as f64), most_classes)
        });
        fitted.reduce(|best, next| if next.0 > best.0 { next } else { best }).map(|(_, dependence)| dependence)
    }

    /// Also gives the gain less its cost.
    fn by(factor: &'a Factor, slots: &[Count], cost_of_factor: f64, most_classes: usize) -> Option<(f64, Self)> {
        let count = |level: usize| slots[2 * level] + slots[2 * level + 1];
        let is_ordered = matches!(factor.levels, Levels::Above(_));
        let mut levels: Vec<usize> = (0..factor.levels.count()).collect();
        if !is_ordered {
            levels.retain(|&level| count(level).trials > 0.0);
            levels.sort_by(|&a, &b| count(a).rate().total_cmp(&count(b).rate()));
        }
        let best_cut = |part: &Range<usize>| {
            let (whole, size) = (total(levels[part.clone()].iter().map(|&it| count(it))), part.len() as f64);
            // A cut names a place among the levels and, unless they have an order, which of them go before it.
            let choices =
                |some: f64| libm::lgamma(size + 1.0) - libm::lgamma(some + 1.0) - libm::lgamma(size - some + 1.0);
            let cost = |at: usize| {
                COST_OF_A_CUT + libm::log(size) + if is_ordered { 0.0 } else { choices((at - part.start) as f64) }
            };
            let mut left = Count::default();
            let cuts = (part.start + 1..part.end).filter_map(|at| {
                left = left + count(levels[at - 1]);
                let right = Count { events: whole.events - left.events, trials: whole.trials - left.trials };
                let matters = (left.odds() / right.odds()).max(right.odds() / left.odds()) >= LEAST_ODDS_RATIO;
                // A few rows at the edge of a range prove nothing, however they turn out.
                let is_shown = |side: Count| side.events.max(side.trials * whole.rate()) >= FEWEST_CASES as f64;
                (matters && is_shown(left) && is_shown(right)).then(|| (gain(&[left, right]) - cost(at), at))
            });
            cuts.max_by(|a, b| a.0.total_cmp(&b.0)).filter(|&(net, _)| net > cost_of_factor)
        };
        let (mut cuts, mut net) = (vec![0, levels.len()], 0.0);
        while cuts.len() <= if is_ordered { most_classes.min(4) } else { most_classes } {
            let best = cuts.windows(2).filter_map(|pair| best_cut(&(pair[0]..pair[1])));
            let Some((gained, at)) = best.max_by(|a, b| a.0.total_cmp(&b.0)) else { break };
            cuts.insert(cuts.partition_point(|&cut| cut < at), at);
            net += gained;
        }
        let class = |pair: &[usize]| {
            let mut levels = levels[pair[0]..pair[1]].to_vec();
            levels.sort_unstable();
            Class { count: total(levels.iter().map(|&level| count(level))), levels }
        };
        let classes: Vec<Class> = cuts.windows(2).map(class).collect();
        let counts: Vec<Count> = classes.iter().map(|class| class.count).collect();
        let (all, gained) = (total(counts.iter().copied()), gain(&counts));
        let in_fold = |fold: usize| {
            let count = |class: &Class| total(class.levels.iter().map(|&level| slots[2 * level + fold]));
            gain(&classes.iter().map(count).collect::<Vec<_>>())
        };
        let is_label = matches!(factor.levels, Levels::Keys(_) | Levels::Labels(_));
        let is_steady = is_label || in_fold(0).min(in_fold(1)) >= LEAST_IN_A_FOLD * gained;
        // A column that is null where the events are says nothing about them.
        let is_known = all.events >= count(factor.levels.count()).events;
        let matters = classes.len() > 1 && gained >= LEAST_GAIN * all.events.min(all.trials - all.events);
        (matters && is_steady && is_known).then_some((net, Self { factor, classes }))
    }

    /// The chance on each level, and last on none.
    pub fn rates(&self) -> Vec<f64> {
        let mut rates = vec![self.overall(); self.factor.levels.count() + 1];
        for class in &self.classes {
            class.levels.iter().for_each(|&level| rates[level] = class.count.rate());
        }
        rates
    }

    pub fn overall(&self) -> f64 {
        total(self.classes.iter().map(|class| class.count)).rate()
    }

    pub fn rows(&self, class: &Class) -> Mask {
        let mut is_in = vec![false; self.factor.levels.count() + 1];
        class.levels.iter().for_each(|&level| is_in[level] = true);
        Mask::by(self.factor.slots.len(), |row| is_in[self.factor.level(row)])
    }

    pub fn condition(&self, Class { levels, .. }: &Class) -> String {
        let (source, first, last) = (&self.factor.source, levels[0], levels[levels.len() - 1]);
        let among = |literal: &dyn Fn(usize) -> String| among(source, levels.iter().map(|&it| literal(it)).collect());
        match &self.factor.levels {
            Levels::Hours => {
                let starts = levels.iter().filter(|&hour| !levels.contains(&((hour + 23) % 24)));
                match starts.collect::<Vec<_>>()[..] {
                    [start] if levels.len() > 1 => {
                        format!("during({start:02}:00, {:02}:00)", (start + levels.len()) % 24)
                    }
                    _ => among(&|hour| hour.to_string()),
                }
            }
            Levels::Weekdays => among(&|day| (day + 1).to_string()),
            Levels::Keys(literals) | Levels::Labels(literals) => among(&|level| literals[level].clone()),
            Levels::Above(edges) => {
                let above = first.checked_sub(1).map(|edge| format!("{source} > {}", literal::number(edges[edge])));
                let up_to = edges.get(last).map(|&edge| format!("{source} <= {}", literal::number(edge)));
                above.into_iter().chain(up_to).collect::<Vec<_>>().join(" and ")
            }
        }
    }
}
