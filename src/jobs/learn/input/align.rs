//! Which clean row each dirty one stands for: by id, by key and time, or by position.

use hashbrown::{HashMap, HashSet};

use super::sample::place;
use super::{Sample, Side};
use crate::data::table::{NULL, Type};
use crate::data::text::counted;
use crate::error::Fault;
use crate::jobs::learn::stats::correlation;
use crate::pipeline::Failure;

pub struct Matched {
    /// With the clean sample's columns first, in their order.
    pub dirty: Sample,
    /// For each dirty row.
    pub originals: Vec<usize>,
    /// As in "matched by".
    pub by: &'static str,
}

/// Takes the sample of the dirty input that goes with the clean one.
pub fn matched(dirty: &Side<'_>, clean: &Side<'_>, reference: &Sample) -> Result<Matched, Failure> {
    let mut rows_of: HashMap<u64, Vec<usize>> = HashMap::new();
    (0..reference.len()).for_each(|row| rows_of.entry(reference.identity(row)).or_default().push(row));
    let by = match (reference.id, reference.key.is_empty()) {
        (Some(_), _) => "id",
        _ if !reference.has_time || 10 * rows_of.len() < 9 * reference.len() => {
            return by_position(dirty, clean, reference);
        }
        (None, true) => "time",
        (None, false) => "key and time",
    };
    let is_wanted = |sample: &Sample, row| reference.is_whole || rows_of.contains_key(&sample.identity(row));
    let sample = with_columns_of(Sample::take_by(dirty, is_wanted)?, reference);

    // Where an identity stands twice, as in the hour that the clocks repeat, the rows go in order.
    let (mut originals, mut uses) = (Vec::new(), vec![0; reference.len()]);
    for row in 0..sample.len() {
        let Some(rows) = rows_of.get(&sample.identity(row)) else {
            let has_none = sample.id.map_or(sample.times[row] == NULL, |id| sample.cells[id].is_null(row));
            let problem =
                if has_none { format!("this row has no {by}") } else { format!("it has no row with this {by}") };
            let help = "it must have every row of the dirty data; to match rows otherwise, declare an `id`, or `time null` for their position";
            return Err(refusal(&place(dirty, sample.positions[row])?, &problem).help(help).into());
        };
        originals.push(rows[uses[rows[0]].min(rows.len() - 1)]);
        uses[rows[0]] += 1;
    }
    let present: HashSet<usize> = originals.iter().copied().collect();
    if let Some(row) = (0..reference.len()).find(|row| !present.contains(row))
        && 10 * present.len() < reference.len()
    {
        let problem = format!("{} has no row with this {by}, and lacks nine in ten of its rows", sample.name);
        return Err(refusal(&place(clean, reference.positions[row])?, &problem).into());
    }
    let matched = Matched { dirty: sample, originals, by };
    match first_unrelated(&matched, reference) {
        Some(row) => Err(refusal(&place(dirty, matched.dirty.positions[row])?, UNRELATED).into()),
        None => Ok(matched),
    }
}

const UNRELATED: &str = "from this row on, no column resembles its clean one";

fn refusal(place: &str, problem: &str) -> Fault {
    Fault::new(format!("{place}: the clean copy does not line up: {problem}"))
}

fn with_columns_of(mut sample: Sample, reference: &Sample) -> Sample {
    let places: HashMap<&str, usize> = reference.cells.iter().map(|cells| &*cells.column.name).zip(0..).collect();
    sample.cells.sort_by_key(|cells| places.get(&*cells.column.name).copied().unwrap_or(usize::MAX));
    (sample.key, sample.id) = (reference.key.clone(), reference.id);
    sample
}

fn by_position(dirty: &Side<'_>, clean: &Side<'_>, reference: &Sample) -> Result<Matched, Failure> {
    let mut sample = with_columns_of(Sample::take(dirty, Some(reference))?, reference);
    let in_both = |&row: &usize| reference.positions.binary_search(&sample.positions[row]).is_ok();
    let rows: Vec<_> = (0..sample.len()).filter(in_both).map(Some).collect();
    sample.arrange(&rows);
    let originals = sample.positions.iter().filter_map(|position| reference.positions.binary_search(position).ok());
    let matched = Matched { originals: originals.collect(), dirty: sample, by: "position" };

    let help = "rows are matched by position; if some are lost, added or moved, declare an `id`, as in -e 'id No'";
    let refuse = |side, position, problem: &str| Err(refusal(&place(side, position)?, problem).help(help).into());
    let (displaced, unrelated) = (first_displaced(&matched, reference), first_unrelated(&matched, reference));
    let (dirty_rows, clean_rows) = (dirty.guessed.rows, clean.guessed.rows);
    if dirty_rows != clean_rows {
        let (own, other) = (counted(clean_rows as usize, "row"), counted(dirty_rows as usize, "row"));
        let problem = format!("it has {own} against {other}, and this is the first that differs");
        let shifted = displaced.map(|(row, _)| row).or_else(|| first_shifted(&matched, reference));
        return match shifted {
            Some(row) => refuse(dirty, matched.dirty.positions[row], &problem),
            None if dirty_rows > clean_rows => refuse(dirty, clean_rows as i64 + 1, &problem),
            None => refuse(clean, dirty_rows as i64 + 1, &problem),
        };
    }
    match (displaced, unrelated) {
        (Some((row, other)), _) => {
            let problem = format!("this row is the one at {}", place(clean, reference.positions[other])?);
            refuse(dirty, matched.dirty.positions[row], &problem)
        }
        (_, Some(row)) => refuse(dirty, matched.dirty.positions[row], UNRELATED),
        _ => Ok(matched),
    }
}

fn equal_cells(dirty: &Sample, row: usize, clean: &Sample, other: usize) -> usize {
    dirty.cells.iter().zip(&clean.cells).filter(|(own, its)| own.fingerprint(row) == its.fingerprint(other)).count()
}

/// The row from which on most rows differ in most cells.
fn first_shifted(Matched { dirty, originals, .. }: &Matched, clean: &Sample) -> Option<usize> {
    let (mut excess, mut best) = (0, (0, None));
    for (row, &original) in originals.iter().enumerate().rev() {
        excess += if 2 * equal_cells(dirty, row, clean, original) <= clean.cells.len() { 1 } else { -1 };
        best = if excess > best.0 { (excess, Some(row)) } else { best };
    }
    best.1
}

/// The first dirty row that is plainly another clean row than its own, and that row. A row that only repeats another,
/// as a frozen one does, is not displaced.
fn first_displaced(Matched { dirty, originals, .. }: &Matched, clean: &Sample) -> Option<(usize, usize)> {
    let width = clean.cells.len();
    let index = |columns: Vec<usize>| {
        let rows: HashMap<u64, usize> =
            (0..clean.len()).map(|row| (clean.fingerprint(row, columns.iter().copied()), row)).collect();
        (100 * rows.len() >= 95 * clean.len()).then_some((columns, rows))
    };
    let marks = (0..width).filter_map(|column| index(vec![column])).take(3).chain(index((0..width).collect()));
    let mut shown = vec![0; clean.len()];
    originals
        .iter()
        .enumerate()
        .for_each(|(row, &original)| shown[original] = equal_cells(dirty, row, clean, original));
    let first_by = |(columns, rows): (Vec<usize>, HashMap<u64, usize>)| {
        originals.iter().enumerate().find_map(|(row, &own)| {
            let other = *rows.get(&dirty.fingerprint(row, columns.iter().copied()))?;
            let equal = equal_cells(dirty, row, clean, other);
            (2 * equal > width && equal >= 2 + shown[own].max(shown[other])).then_some((row, other))
        })
    };
    marks.filter_map(first_by).min()
}

/// The first row that differs, if the two inputs have nothing in common but what they were matched by.
fn first_unrelated(Matched { dirty, originals, by }: &Matched, clean: &Sample) -> Option<usize> {
    let pairs = || originals.iter().copied().enumerate();
    let resembles = |column: usize| {
        let (own, its) = (&dirty.cells[column], &clean.cells[column]);
        let known = || pairs().filter(|&(row, other)| !own.is_null(row) && !its.is_null(other));
        let holds = |&(row, other): &(usize, usize)| {
            own.fingerprint(row) == its.fingerprint(other)
                || ((own.column.ty == Type::Text || own.misfits[row])
                    && own.text(row).to_lowercase().contains(&its.text(other).to_lowercase()))
        };
        let numbers = known().map(|(row, other)| (own.values[row], its.values[other]));
        let (a, b): (Vec<f64>, Vec<f64>) = numbers.filter(|(a, b)| !(a + b).is_nan()).unzip();
        correlation(&a, &b).abs() > 0.3 || 4 * known().filter(holds).count() >= known().count()
    };
    // A single column may be spoilt throughout.
    let compared = || (0..clean.cells.len()).filter(|&at| *by == "position" || !clean.cells[at].is_declared);
    let is_unrelated = compared().count() >= if *by == "position" { 1 } else { 3 } && !compared().any(resembles);
    let differs = |&(row, other): &(usize, usize)| equal_cells(dirty, row, clean, other) < clean.cells.len();
    pairs().find(differs).map(|(row, _)| row).filter(|_| is_unrelated)
}
