//! A repaired table against the polluted one, whose clean values the log has.

use std::collections::{HashMap, VecDeque};

use super::measures::{RepairGrade, Value};
use super::table::{Cells, Table};
use super::truth::Truth;
use crate::data::text::{counted, quote};
use crate::error::Fault;

const NAME_THE_IDENTITY: &str = "name the columns that identify a row, such as its key and its time, with --by";

pub struct Repairs {
    pub all: RepairGrade,
    /// Those in which the rules or the repair changed a cell.
    pub columns: Vec<(String, RepairGrade)>,
    /// These have no clean cells.
    pub by_rule: Vec<RepairGrade>,
    pub dropped_rows: usize,
    /// They match no polluted row, so nothing says what they should hold.
    pub added_rows: usize,
}

/// What became of a polluted row.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Fate {
    Kept(usize),
    Dropped,
    /// It is gone, and another of its identity is kept, so nothing is lost.
    Repeated,
}

/// Rows are matched by the columns `by`, or else by their position.
pub fn grade(truth: &Truth, data: &Table, repaired: &Table, by: &[String]) -> Result<Repairs, Fault> {
    expect_columns(truth, data, repaired)?;
    pairs(data, repaired).try_for_each(|(dirty, after)| expect_times(repaired, dirty, after))?;
    let fates = if by.is_empty() { by_position(data, repaired)? } else { by_identity(data, repaired, by)? };
    let mut logged: HashMap<&str, HashMap<usize, _>> = HashMap::new();
    for ((row, column), cell) in &truth.cells {
        logged.entry(column).or_default().insert(*row as usize - 1, cell);
    }
    let (mut columns, mut by_rule) = (Vec::new(), vec![RepairGrade::default(); truth.rules.len()]);
    let mut is_polluted = truth.cells.is_empty();
    for (dirty, after) in pairs(data, repaired) {
        let (mut grade, logged) = (RepairGrade::default(), logged.remove(dirty.name.as_str()).unwrap_or_default());
        for (row, fate) in fates.iter().enumerate() {
            let (value, record) = (dirty.value(row), logged.get(&row));
            is_polluted |= record.is_some_and(|cell| cell.clean.as_bytes() != dirty.text(row));
            let after = match *fate {
                Fate::Kept(at) if after.text(at) == dirty.text(row) => value,
                Fate::Kept(at) => after.value(at),
                Fate::Dropped => Value::Null,
                Fate::Repeated => continue,
            };
            let clean = record.map_or(value, |cell| dirty.value_of(cell.clean.as_bytes()));
            grade.add(clean, value, after);
            let rules = record.into_iter().filter(|_| clean != value).flat_map(|cell| &cell.rules);
            rules.for_each(|&rule| by_rule[rule].add(clean, value, after));
        }
        columns.push((dirty.name.clone(), grade));
    }
    if !is_polluted {
        let fault = Fault::new(format!("{} has the clean value in every cell that the log names", data.name));
        return Err(fault.help("--data is the polluted output"));
    }
    let all = columns.iter().map(|(_, grade)| *grade).fold(RepairGrade::default(), RepairGrade::merged);
    columns.retain(|(_, grade)| grade.is_touched());
    let kept = fates.iter().filter(|fate| matches!(fate, Fate::Kept(_))).count();
    Ok(Repairs { all, columns, by_rule, dropped_rows: data.rows - kept, added_rows: repaired.rows - kept })
}

/// The columns that both have.
fn pairs<'a>(data: &'a Table, repaired: &'a Table) -> impl Iterator<Item = (&'a Cells, &'a Cells)> {
    let by_name: HashMap<_, _> = repaired.columns.iter().map(|cells| (&cells.name, cells)).collect();
    data.columns.iter().filter_map(move |dirty| Some((dirty, *by_name.get(&dirty.name)?)))
}

fn expect_columns(truth: &Truth, data: &Table, repaired: &Table) -> Result<(), Fault> {
    let is_lost = |name: &&String| data.find(name).is_some() && repaired.find(name).is_none();
    truth.columns.iter().find(is_lost).map_or(Ok(()), |name| {
        let message = format!("{} has no column {}, in which the rules changed cells", repaired.name, quote(name));
        Err(Fault::new(message).help("a repaired table keeps the names of its columns"))
    })
}

/// Times that a spreadsheet has rewritten may no longer read as such, and would all count as harmed.
fn expect_times(repaired: &Table, dirty: &Cells, after: &Cells) -> Result<(), Fault> {
    let is_unread = dirty.is_time() && dirty.is_evident() && !(after.is_time() && after.is_evident());
    if !is_unread || repaired.rows == 0 || matches!(dirty.value_of(after.text(0)), Value::Null | Value::Word(_)) {
        return Ok(());
    }
    let message =
        format!("{} has {} in {}, which is no evident time", repaired.name, after.quoted(0), quote(&after.name));
    Err(Fault::new(message).help("write it as the polluted output does, or leave the column out"))
}

fn by_position(data: &Table, repaired: &Table) -> Result<Vec<Fate>, Fault> {
    if data.rows != repaired.rows {
        let [ours, theirs] = [data, repaired].map(|table| counted(table.rows, "row"));
        let fault = Fault::new(format!("{} has {theirs}, and {} has {ours}", repaired.name, data.name));
        return Err(fault.help(format!("if the repair drops or adds rows, {NAME_THE_IDENTITY}")));
    }
    if let Some((moved, _)) = pairs(data, repaired).find(|(dirty, after)| is_shuffled(data.rows, dirty, after)) {
        let (name, column) = (&repaired.name, quote(&moved.name));
        let fault = Fault::new(format!("{name} has the rows of {} in another order, as {column} shows", data.name));
        return Err(fault.help(NAME_THE_IDENTITY));
    }
    Ok((0..data.rows).map(Fate::Kept).collect())
}

/// Among few values, as of a label, changes may cancel out by chance.
fn is_shuffled(rows: usize, dirty: &Cells, after: &Cells) -> bool {
    if (0..rows).all(|row| dirty.text(row) == after.text(row) || dirty.identity(row) == after.identity(row)) {
        return false;
    }
    let [mut ours, mut theirs] =
        [dirty, after].map(|cells| (0..rows).map(|row| cells.identity(row)).collect::<Vec<_>>());
    ours.sort_unstable();
    theirs.sort_unstable();
    ours == theirs && (dirty.is_time() || 2 * ours.chunk_by(|a, b| a == b).count() > rows)
}

/// Rows of one identity are matched in their order.
fn by_identity(data: &Table, repaired: &Table, by: &[String]) -> Result<Vec<Fate>, Fault> {
    fn identity<'a>(columns: &[&'a Cells], row: usize) -> Vec<(u64, &'a [u8])> {
        columns.iter().map(|cells| cells.identity(row)).collect()
    }
    let (ours, theirs) = (data.chosen("--by", by)?, repaired.chosen("--by", by)?);
    let mut unmatched: HashMap<_, VecDeque<usize>> = HashMap::new();
    (0..repaired.rows).for_each(|row| unmatched.entry(identity(&theirs, row)).or_default().push_back(row));
    let fate = |row| match unmatched.get_mut(&identity(&ours, row)) {
        Some(rows) => rows.pop_front().map_or(Fate::Repeated, Fate::Kept),
        None => Fate::Dropped,
    };
    let fates: Vec<_> = (0..data.rows).map(fate).collect();
    if data.rows > 0 && repaired.rows > 0 && fates.iter().all(|&fate| fate == Fate::Dropped) {
        return Err(Fault::new(format!("by the columns of --by, no row of {} is in {}", data.name, repaired.name)));
    }
    // Copies of a tuple agree in nearly all cells, and the rows of two keys in few.
    let mut firsts = HashMap::new();
    let differs = |row: usize| {
        let first = *firsts.entry(identity(&ours, row)).or_insert(row);
        2 * data.columns.iter().filter(|cells| cells.text(row) != cells.text(first)).count() >= data.columns.len()
    };
    if 4 * (0..data.rows).map(differs).filter(|&differs| differs).count() > data.rows {
        let (count, rows) = (firsts.len(), counted(data.rows, "row"));
        let fault = Fault::new(format!("the columns of --by have only {count} values in the {rows} of {}", data.name));
        return Err(fault.help(NAME_THE_IDENTITY).in_usage());
    }
    Ok(fates)
}
