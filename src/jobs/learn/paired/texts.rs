//! The edits of a column's texts, and the texts that stand in a column of another type.
//!
//! The edit that explains the most changes is taken first, then the one that explains the most of the rest, and so on.

use std::borrow::Cow;

use hashbrown::HashSet;

use super::edit::{Edit, slips};
use super::{Pair, unexplained};
use crate::compiler::syntax::text_source;
use crate::data::table::Type;
use crate::data::time::readings;
use crate::jobs::learn::finding::{Cases, FEWEST_CASES, Finding, Found, Scope, Stage};
use crate::jobs::learn::literal::{list, pick_text};
use crate::jobs::learn::mask::Mask;
use crate::jobs::learn::stats::{median, tally, thinned};

/// So many changes choose the edits.
const VOTERS: usize = 5000;
const MOST_EDITS: usize = 12;
const MOST_STAND_IN_SLIPS: usize = 5;
const MOST_AFFIXES: usize = 8;
/// Up to so many labels are listed, which spares `relabel` its first pass.
const MOST_LISTED_LABELS: usize = 12;
/// No longer text goes into a scenario.
const LONGEST_TEXT: usize = 80;

struct Column<'a> {
    pair: &'a Pair<'a>,
    is_text: bool,
    /// The clean texts.
    labels: HashSet<&'a [u8]>,
}

/// Cells that are null in the clean copy and hold something in the dirty one.
pub(super) fn of_nulls(pair: &Pair<'_>, found: &mut Found) {
    let nulls = pair.rows(|row| pair.clean.is_null(row));
    let is_filled = |&row: &usize| !pair.is_gap(row) && pair.dirty.bytes(row) != pair.clean.bytes(row);
    let mut filled: Vec<usize> = nulls.rows().filter(is_filled).collect();
    if let Some((text, count)) = tally(filled.iter().map(|&row| pair.dirty.text(row))).into_iter().next()
        && count >= FEWEST_CASES
        && 5 * count >= filled.len()
        && text.len() <= LONGEST_TEXT
    {
        let hit = Mask::of(nulls.len(), filled.extract_if(.., |row| pair.dirty.text(*row) == text));
        let error =
            format!("{}({})", if pair.clean.column.ty == Type::Text { "set" } else { "raw" }, text_source(&text));
        let finding = Finding::new(Stage::Gap, "filled_nulls", error, &[pair.at], Cases::new(hit, !&nulls));
        found.add(Finding { scope: Scope::Nulls, ..finding });
    }
    found.notes.extend(unexplained(pair, &filled));
}

pub(super) fn find(pair: &Pair<'_>, found: &mut Found) {
    let is_text = pair.clean.column.ty == Type::Text;
    let changed = pair.rows(|row| if is_text { pair.differs(row) } else { pair.dirty.values[row].is_nan() });
    let mut left: Vec<usize> = changed.rows().collect();
    if left.is_empty() {
        return;
    }
    let labels = (0..changed.len()).filter(|_| is_text).map(|row| pair.clean.bytes(row)).collect();
    let column = Column { pair, is_text, labels };
    let mut groups: Vec<(Edit, Vec<usize>)> = Vec::new();
    for edit in column.choose(&left) {
        let rows = left.extract_if(.., |row| column.explains(&edit, *row)).collect();
        groups.push((edit, rows));
    }
    for (edit, rows) in groups.iter_mut().filter(|_| is_text) {
        rows.extend(left.extract_if(.., |row| edit.explains_frame(&pair.clean.text(*row), &pair.dirty.text(*row))));
    }

    // Affixes on one side are one fault, however many there are and however rare each is.
    let mut affixes: Vec<(Edit, usize)> = Vec::new();
    for (edit, rows) in groups.extract_if(.., |(edit, _)| matches!(edit, Edit::Affix(..))) {
        affixes.extend(rows.into_iter().map(|row| (edit.clone(), row)));
    }
    left.retain(|&row| column.affix(row).map(|edit| affixes.push((edit, row))).is_none());
    let mut findings: Vec<(Option<Edit>, &str, String, Vec<usize>)> = column.affix_rules(&affixes);
    findings.extend(groups.into_iter().map(|(edit, rows)| {
        let (name, error) = column.source(&edit);
        (Some(edit), name, error, rows)
    }));
    findings.sort_by_key(|(.., rows)| std::cmp::Reverse(rows.len()));
    left.extend(findings.extract_if(.., |(.., rows)| rows.len() < FEWEST_CASES).flat_map(|(.., rows)| rows));
    left.sort_unstable();
    let mut note = unexplained(pair, &left);
    // What these changes are is not known, but how often and where they come is.
    if is_text && left.len() >= FEWEST_CASES {
        let distance =
            |&row: &usize| slips(&pair.clean.text(row), &pair.dirty.text(row)).min(MOST_STAND_IN_SLIPS) as f64;
        findings.push((None, "other_edits", Edit::Typo(median(left.iter().map(distance)) as usize).source().1, left));
        note.iter_mut().for_each(|note| *note += " Typos stand in for them.");
    }
    found.notes.extend(note);

    let mut taken = pair.settled.clone();
    for (rank, (edit, name, error, rows)) in findings.into_iter().enumerate() {
        let hit = Mask::of(taken.len(), rows);
        let spared = Mask::by(taken.len(), |row| {
            edit.as_ref().is_some_and(|edit| is_text && !edit.applies(&pair.clean.text(row)))
        });
        let stage = if rank == 0 { Stage::FirstEdit } else { Stage::LaterEdit };
        let mut finding =
            Finding::new(stage, name, error, &[pair.at], Cases::new(hit.clone(), &taken | &(&spared - &hit)));
        // After `raw` a cell is null, and so takes no second edit anyway.
        if is_text && rank > 0 {
            finding.scope = Scope::When(format!("{0} == clean({0})", pair.clean.source()));
        }
        // One new digit in ten is the old one.
        finding.effect = if edit == Some(Edit::Digits) { 0.9 } else { 1.0 };
        found.add(finding);
        taken |= &hit;
    }
}

impl Column<'_> {
    fn texts(&self, row: usize) -> (Cow<'_, str>, Cow<'_, str>) {
        (self.pair.clean.text(row), self.pair.dirty.text(row))
    }

    fn affix(&self, row: usize) -> Option<Edit> {
        let (old, new) = self.texts(row);
        let is_number = self.pair.clean.column.ty.is_number();
        if is_number { Edit::affix_of_number(&old, self.pair.clean.values[row], &new) } else { Edit::affix(&old, &new) }
            .filter(is_short)
    }

    fn candidates(&self, row: usize) -> Vec<Edit> {
        let ((old, new), clean) = (self.texts(row), self.pair.clean);
        let mut edits = if self.is_text { Edit::candidates(&old, &new) } else { vec![Edit::Set(new.to_string())] };
        match clean.column.ty {
            Type::Text => edits.extend(self.labels.contains(new.as_bytes()).then_some(Edit::Relabel)),
            Type::Time => {
                let formats = readings(new.as_bytes()).into_iter().flatten();
                let mut same =
                    formats.filter(|it| it.read(new.as_bytes(), clean.column.zone()) == Some(clean.values[row] as i64));
                edits.extend(same.find_map(|format| Some(Edit::Reformat(format.pattern()?.to_owned()))));
            }
            _ => edits.extend(self.affix(row)),
        }
        edits.retain(is_short);
        edits
    }

    fn explains(&self, edit: &Edit, row: usize) -> bool {
        let (old, new) = self.texts(row);
        match edit {
            Edit::Relabel => self.labels.contains(new.as_bytes()),
            _ if self.is_text => edit.explains(&old, &new),
            _ => self.candidates(row).contains(edit),
        }
    }

    fn choose(&self, rows: &[usize]) -> Vec<Edit> {
        let mut voters: Vec<(usize, Vec<Edit>)> =
            thinned(rows, VOTERS).map(|&row| (row, self.candidates(row))).collect();
        let mut chosen = Vec::new();
        while chosen.len() < MOST_EDITS {
            let mut votes = tally(voters.iter().flat_map(|(_, edits)| edits));
            // To replace a whole text is to set it, and to do so by chance.
            votes.retain(|(edit, count)| {
                *count >= FEWEST_CASES
                    && !matches!(edit, Edit::Replace(from, _) if self.labels.contains(from.as_bytes()))
            });
            let weighted = votes.into_iter().map(|(edit, count)| (edit.weight() * count as f64, edit));
            let best = weighted.reduce(|best, next| if next.0 > best.0 { next } else { best });
            let Some(best) = best.map(|(_, edit)| edit.clone()) else { break };
            voters.retain(|(row, _)| !self.explains(&best, *row));
            chosen.push(best);
        }
        chosen
    }

    fn source(&self, edit: &Edit) -> (&'static str, String) {
        match edit {
            Edit::Set(text) if !self.is_text => ("stray_word", format!("raw({})", text_source(text))),
            Edit::Relabel
                if self.labels.len() <= MOST_LISTED_LABELS && self.labels.iter().all(|it| it.len() <= LONGEST_TEXT) =>
            {
                let rows = 0..self.pair.settled.len();
                let labels = tally(rows.filter_map(|row| self.pair.clean.label(row)));
                (edit.source().0, format!("relabel({})", list(labels.into_iter().map(|(label, _)| label))))
            }
            _ => edit.source(),
        }
    }

    fn affix_rules(&self, affixes: &[(Edit, usize)]) -> Vec<(Option<Edit>, &'static str, String, Vec<usize>)> {
        let parts = affixes.iter().filter_map(|(edit, row)| match edit {
            Edit::Affix(before, after) => Some(([before.as_str(), after.as_str()], *row)),
            _ => None,
        });
        let rule = |(name, sides): (&'static str, [bool; 2])| {
            let own: Vec<_> = parts.clone().filter(|(texts, _)| texts.map(|text| !text.is_empty()) == sides).collect();
            let [before, after] = [0, 1].map(|side| {
                let texts = tally(own.iter().map(|(texts, _)| texts[side]));
                (sides[side] && !texts.is_empty()).then(|| pick_text(texts.into_iter().take(MOST_AFFIXES)))
            });
            let error = if self.is_text {
                let named =
                    before.map(|it| format!("before: {it}")).into_iter().chain(after.map(|it| format!("after: {it}")));
                format!("affix({})", named.collect::<Vec<_>>().join(", "))
            } else {
                format!(
                    "raw(concat({}))",
                    before.into_iter().chain(["@value".to_owned()]).chain(after).collect::<Vec<_>>().join(", ")
                )
            };
            (!own.is_empty()).then(|| (None, name, error, own.iter().map(|&(_, row)| row).collect()))
        };
        [("suffix", [false, true]), ("prefix", [true, false]), ("wrapped", [true, true])]
            .into_iter()
            .filter_map(rule)
            .collect()
    }
}

fn is_short(edit: &Edit) -> bool {
    match edit {
        Edit::Affix(before, after) => before.len() + after.len() <= LONGEST_TEXT,
        Edit::Set(text) => text.len() <= LONGEST_TEXT,
        _ => true,
    }
}
