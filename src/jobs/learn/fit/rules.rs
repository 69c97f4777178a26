//! From findings to rules. Of each error, what columns have in common is taken out first, then what keys have in common,
//! and columns that are alike in what is left share a rule.

use indicatif::HumanCount;

use super::Detail;
use super::dependence::{Dependence, Trials};
use super::occurrence::Occurrence;
use super::together::{Group, Search};
use crate::compiler::syntax::duration_source;
use crate::data::table::NULL;
use crate::data::text::{counted, listing, quote};
use crate::data::time::DAY;
use crate::jobs::learn::finding::{Cases, FEWEST_CASES, Finding, Scope, Stage, is_enough};
use crate::jobs::learn::input::{Keys, Layout, Sample};
use crate::jobs::learn::literal::{among, percent, significant};
use crate::jobs::learn::mask::Mask;

/// Columns that have too few cases each share a rule if they have so many in all.
const FEWEST_POOLED: usize = 4 * FEWEST_CASES;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Sharing {
    /// One decision for all columns.
    Together,
    Each,
}

pub struct Rule {
    pub stage: Stage,
    pub name: String,
    pub error: String,
    pub columns: Vec<usize>,
    pub sharing: Sharing,
    pub scope: Scope,
    /// The parts of its `when`, beside the scope's.
    pub conditions: Vec<String>,
    pub episode: Option<String>,
    pub evidence: String,
    /// For each column that decides by itself, or else for the first.
    pub cases: Vec<Cases>,
    pub amounts: Vec<f64>,
    /// The conditions that its chance depends on, and their rows.
    pub classes: Vec<(String, Mask)>,
}

impl Rule {
    /// How many cells it accounts for.
    pub fn weight(&self) -> usize {
        self.cases.iter().map(|cases| cases.hit.count()).sum::<usize>() * (self.columns.len() / self.cases.len()).max(1)
    }
}

/// Also gives a note on each finding with too few cases. `is_clean` tells whether the sample has the true values.
pub fn rules(
    findings: &[Finding],
    (layout, sample): (&Layout, &Sample),
    is_clean: bool,
    detail: Detail,
) -> (Vec<Rule>, Vec<String>) {
    let mut fitter =
        Fitter { layout, sample, is_clean, detail, slots: Slots::of(layout), rules: Vec::new(), notes: Vec::new() };
    let mut kinds: Vec<Vec<Finding>> = Vec::new();
    for finding in findings {
        let is_alike = |kind: &&mut Vec<Finding>| {
            let is_plain = |it: &Finding| it.columns.len() == 1 && it.scope == Scope::Everywhere;
            (kind[0].stage, &kind[0].error) == (finding.stage, &finding.error)
                && is_plain(finding)
                && kind.iter().all(|other| is_plain(other) && other.columns != finding.columns)
        };
        match kinds.iter_mut().find(is_alike) {
            Some(kind) => kind.push(finding.clone()),
            None => kinds.push(vec![finding.clone()]),
        }
    }
    kinds.into_iter().for_each(|kind| fitter.add_kind(kind));
    (fitter.rules, fitter.notes)
}

struct Fitter<'a> {
    layout: &'a Layout,
    sample: &'a Sample,
    is_clean: bool,
    detail: Detail,
    slots: Option<Slots>,
    rules: Vec<Rule>,
    notes: Vec<String>,
}

impl<'a> Fitter<'a> {
    /// The findings have one error, and a column each.
    fn add_kind(&mut self, mut kind: Vec<Finding>) {
        let mut items: Vec<Cases> = kind.iter().map(|finding| finding.cases.clone()).collect();
        let columns =
            |members: &[usize]| members.iter().flat_map(|&member| kind[member].columns.clone()).collect::<Vec<_>>();
        let groups = self.groups(self.layout, &mut items, false, &columns);
        for group in groups {
            let amounts = group.members.iter().flat_map(|&member| kind[member].amounts.clone()).collect();
            let (columns, cases, first) = (columns(&group.members), group.cases.clone(), &kind[group.members[0]]);
            let mut joint = Finding { columns, cases, amounts, ..first.clone() };
            if group.is_partial() {
                self.add_partial(&joint, &group);
                continue;
            }
            joint.effect /= group.reach;
            self.take_out_shared(&mut joint);
            let occurrence = self.occurrence(&[&joint]);
            self.add(&[&joint], &occurrence, Sharing::Together);
        }
        for (finding, cases) in kind.iter_mut().zip(items) {
            finding.cases = cases;
            self.take_out_shared(finding);
        }
        kind.retain(|finding| finding.cases.hit.any());
        self.add_singles(&kind);
    }

    fn groups(
        &self,
        layout: &Layout,
        items: &mut [Cases],
        is_exclusive: bool,
        columns: &dyn Fn(&[usize]) -> Vec<usize>,
    ) -> Vec<Group> {
        let strata = |cases: &Cases, members: &[usize]| {
            let events = &cases.hit - &cases.hit.followers(&layout.firsts);
            let trials = [Trials { excluded: &cases.hidden | &(&cases.hit - &events), events }];
            let dependence = Dependence::find(layout, &trials, &columns(members), self.detail.classes);
            let mut strata: Vec<Mask> =
                dependence.iter().flat_map(|it| it.classes.iter().map(|class| it.rows(class))).collect();
            strata.push(strata.iter().fold(!&Mask::none(layout.len()), |rest, stratum| &rest - stratum));
            strata
        };
        Search { firsts: &layout.firsts, least_share: self.detail.least_together, is_exclusive, strata: &strata }
            .take_groups(items)
    }

    fn occurrence(&self, findings: &[&Finding]) -> Occurrence<'a> {
        let cases: Vec<&Cases> = findings.iter().map(|finding| &finding.cases).collect();
        let mut aside: Vec<usize> = findings.iter().flat_map(|finding| finding.columns.clone()).collect();
        // A cell's own value can explain its fault only where that value is known.
        if self.is_clean && aside.len() == 1 && self.sample.cells[aside[0]].column.ty.is_number() {
            aside.clear();
        }
        // The rows of a table are sorted by something, and slips of the hand follow that and not each other.
        let may_last = self.layout.has_time() || !matches!(findings[0].stage, Stage::FirstEdit | Stage::LaterEdit);
        Occurrence::fit(self.layout, &cases, &aside, may_last, self.detail)
    }

    fn add_singles(&mut self, findings: &[Finding]) {
        let fitted = findings.iter().map(|finding| (finding, self.occurrence(&[finding])));
        let (fitted, rare): (Vec<_>, Vec<_>) = fitted.partition(|(_, it)| is_enough(it.cases(), it.hits));
        let mut pools: Vec<Vec<(&Finding, Occurrence<'a>)>> = Vec::new();
        for (finding, own) in fitted {
            let tolerance = self.detail.tolerance;
            let is_close = |a: f64, b: f64, tolerance: f64| (a / b).max(b / a) <= tolerance;
            let is_alike = |other: &Occurrence<'_>| {
                own.dependence.is_none()
                    && other.dependence.is_none()
                    && (own.lasts.is_some() == other.lasts.is_some() || tolerance.is_infinite())
                    && is_close(own.share(), other.share(), tolerance)
                    && is_close(own.mean_length(), other.mean_length(), tolerance * tolerance)
            };
            match pools.iter_mut().find(|pool| is_alike(&pool[0].1)) {
                Some(pool) => pool.push((finding, own)),
                None => pools.push(vec![(finding, own)]),
            }
        }
        if rare.iter().map(|(_, it)| it.cases()).sum::<usize>() >= FEWEST_POOLED {
            pools.push(rare);
        } else {
            pools.extend(rare.into_iter().map(|one| vec![one]));
        }
        for pool in pools {
            match &pool[..] {
                [(finding, occurrence)] => self.add(&[finding], occurrence, Sharing::Together),
                _ => {
                    let findings: Vec<&Finding> = pool.iter().map(|(finding, _)| *finding).collect();
                    self.add(&findings, &self.occurrence(&findings), Sharing::Each);
                }
            }
        }
    }

    /// A fault that strikes a random part of many columns at once.
    fn add_partial(&mut self, finding: &Finding, group: &Group) {
        let occurrence = self.occurrence(&[finding]);
        let by = if self.layout.step.is_some() && self.sample.key.is_empty() { "@time" } else { "@row" };
        let mut rule = self.rule(&[finding], &occurrence, Some(by));
        rule.conditions.push(format!("chance({})", percent(group.reach)));
        rule.evidence += &format!(" Each takes in {} of the columns.", percent(group.reach));
        // What one column shows of it.
        let thinned = |(at, run): (usize, std::ops::Range<usize>)| {
            (((at + 1) as f64 * group.reach) as usize > (at as f64 * group.reach) as usize).then_some(run)
        };
        let runs = finding.cases.hit.runs(&self.layout.firsts).into_iter().enumerate().filter_map(thinned);
        rule.cases[0].hit = Mask::of(self.layout.len(), runs.flatten());
        self.rules.push(Rule { sharing: Sharing::Each, ..rule });
    }

    /// Adds a rule for each set of keys that fails at the same times, and hides those rows from the finding.
    fn take_out_shared(&mut self, finding: &mut Finding) {
        let Some(slots) = self.slots.as_ref().filter(|_| finding.scope == Scope::Everywhere) else { return };
        let Keys { source, literals } = &self.layout.keys;
        let mut items = slots.by_key(self.layout, &finding.cases);
        for group in self.groups(&slots.layout, &mut items, true, &|_| Vec::new()) {
            let occurrence = Occurrence::fit(&slots.layout, &[&group.cases], &[], true, self.detail);
            let members = self.layout.rows_of_keys(|key| group.members.binary_search(&key).is_ok());
            let during =
                Mask::by(self.layout.len(), |row| slots.of_rows[row].is_some_and(|it| group.cases.hit.has(it)));
            let (during, effect) =
                (&during & &members, finding.effect / if group.is_partial() { 1.0 } else { group.reach });
            let cases = Cases::new(&finding.cases.hit & &during, &finding.cases.hidden | &!&members);
            let shared = Finding { name: format!("shared_{}", finding.name), cases, effect, ..finding.clone() };
            let mut rule = self.rule(&[&shared], &occurrence, Some(&slots.by));
            rule.classes.clear();
            let is_all = group.members.len() == literals.len();
            if !is_all {
                rule.conditions
                    .insert(0, among(source, group.members.iter().filter_map(|&key| literals[key].clone()).collect()));
            }
            let keys = if is_all { "all keys".to_owned() } else { counted(group.members.len(), "key") };
            if group.is_partial() {
                rule.conditions.push(format!("chance({})", percent(group.reach)));
                rule.evidence += &format!(" Each takes in {} of {keys} at once.", percent(group.reach));
            } else {
                rule.evidence += &format!(" Each takes in {keys} at once.");
            }
            self.rules.push(rule);
            finding.cases.hide(&during);
        }
    }

    fn add(&mut self, findings: &[&Finding], occurrence: &Occurrence<'_>, sharing: Sharing) {
        if is_enough(occurrence.cases(), occurrence.hits) {
            self.rules.push(Rule { sharing, ..self.rule(findings, occurrence, None) });
        } else if occurrence.hits > 0 {
            let Finding { name, columns, .. } = findings[0];
            let names = listing(columns.iter().map(|&at| quote(&self.sample.cells[at].column.name)), "and");
            let place = if columns.is_empty() { String::new() } else { format!(" in {names}") };
            let (cases, rows) = (counted(occurrence.cases(), "case"), counted(occurrence.hits, "row"));
            self.notes.push(format!("Too few for a rule: {cases} of {}{place}, on {rows}.", name.replace('_', " ")));
        }
    }

    fn rule(&self, findings: &[&Finding], occurrence: &Occurrence<'_>, by: Option<&str>) -> Rule {
        let Finding { stage, name, error, scope, effect, .. } = findings[0];
        let classes = occurrence
            .dependence
            .iter()
            .flat_map(|it| it.classes.iter().map(|class| (it.condition(class), it.rows(class))));
        let unit = match findings[0].columns.len() {
            _ if by.is_some_and(|by| by != "@row") => "times",
            1 => "cells",
            _ => "rows",
        };
        Rule {
            stage: *stage,
            name: name.clone(),
            error: error.clone(),
            columns: findings.iter().flat_map(|finding| finding.columns.clone()).collect(),
            sharing: Sharing::Together,
            scope: scope.clone(),
            conditions: occurrence.condition(1.0 / effect, by),
            episode: occurrence.episode(by),
            evidence: evidence(occurrence, unit, scope),
            cases: findings.iter().map(|finding| finding.cases.clone()).collect(),
            amounts: findings.iter().flat_map(|finding| finding.amounts.clone()).collect(),
            classes: classes.collect(),
        }
    }
}

fn evidence(occurrence: &Occurrence<'_>, unit: &str, scope: &Scope) -> String {
    let Occurrence { hits, visible, lengths, .. } = occurrence;
    let (hits, visible, share) = (HumanCount(*hits as u64), HumanCount(*visible as u64), percent(occurrence.share()));
    let mut text = format!("{hits} of {visible} {unit} ({share})");
    if occurrence.lasts.is_some() {
        let (episodes, longest) = (counted(lengths.len(), "episode"), lengths.iter().copied().max().unwrap_or(0));
        text += &match lengths.len() {
            1 => format!(", in {episodes}"),
            _ => format!(
                ", in {episodes} of {} rows on average and {longest} at most",
                significant(occurrence.mean_length(), 3)
            ),
        };
        text += if lengths.len() < FEWEST_CASES { ", so the rate is rough" } else { "" };
    }
    text += ".";
    text.extend(occurrence.dependence.as_ref().map(|it| format!(" The rate depends on {}.", it.factor.name)));
    text + if matches!(scope, Scope::OtherKeys(_)) { " For keys that the data lacks." } else { "" }
}

/// The steps of time that the keys have in common.
struct Slots {
    /// One series of them.
    layout: Layout,
    of_rows: Vec<Option<usize>>,
    /// What is the same for all keys within one.
    by: String,
}

impl Slots {
    fn of(layout: &Layout) -> Option<Self> {
        let (step, keys) = (layout.step?, Some(layout.keys.literals.len()).filter(|&keys| keys > 1)?);
        // As `floor` counts, from a Monday.
        let floor = |time: i64| time - (layout.zone.wall(time) - 4 * DAY).rem_euclid(step);
        let known = || layout.times.iter().copied().filter(|&time| time != NULL);
        let distinct = |mut times: Vec<i64>| {
            times.sort_unstable();
            times.dedup();
            times
        };
        let exact = distinct(known().collect());
        let floored = distinct(exact.iter().copied().map(floor).collect());
        let is_aligned = exact.len() <= floored.len() + floored.len() / 10;
        let times = if is_aligned { exact } else { floored };
        let slot = |&time: &i64| {
            (time != NULL).then(|| times.binary_search(&if is_aligned { time } else { floor(time) }).ok())?
        };
        (keys * times.len() <= 4 * layout.len()).then(|| Self {
            of_rows: layout.times.iter().map(slot).collect(),
            layout: Layout::new([(0, times.clone())], Keys::default(), layout.zone.clone()),
            by: if is_aligned { "@time".to_owned() } else { format!("floor(@time, {})", duration_source(step)) },
        })
    }

    /// A key's cases are hidden where it has no row.
    fn by_key(&self, layout: &Layout, cases: &Cases) -> Vec<Cases> {
        let none = Mask::none(self.layout.len());
        let mut masks = vec![[none.clone(), none]; layout.keys.literals.len()];
        for series in &layout.series {
            let [hit, visible] = &mut masks[series.key];
            for (row, slot) in series.rows.clone().filter_map(|row| Some((row, self.of_rows[row]?))) {
                if cases.hit.has(row) {
                    hit.add(slot);
                }
                if !cases.hidden.has(row) {
                    visible.add(slot);
                }
            }
        }
        masks.into_iter().map(|[hit, visible]| Cases::new(hit, !&visible)).collect()
    }
}
