//! A detector's score for each row: a table with `score`, and with `row` unless its lines are the rows.

use std::collections::BTreeSet;

use super::table::{Cells, Table};
use crate::data::text::{counted, listing, quote};
use crate::error::Fault;
use crate::io::connector::Origin;
use crate::pipeline::Failure;

const FOR_EACH_ROW: &str = "each row of the polluted output needs a score; pad those of windows to its length";

pub struct Wanted<'a> {
    pub first_row: Option<u64>,
    /// The one to take, of a file from `pol clean --scores`.
    pub step: Option<&'a str>,
    /// The rows of the output, if they are known.
    pub length: Option<usize>,
}

/// In the order of the rows.
pub fn read(origin: &Origin, wanted: &Wanted<'_>) -> Result<Vec<f64>, Failure> {
    let table = Table::read(origin, |name| ["row", "step", "score"].contains(&name.to_lowercase().as_str()))?;
    let column = |name| table.columns.iter().find(|cells| cells.name.eq_ignore_ascii_case(name));
    let Some(scores) = column("score") else {
        let fault = Fault::new(format!("{} has no column `score`", table.name));
        return Err(fault.help("its header is `row,score`, or `score` above a line for each row").into());
    };
    table.expect_well_formed()?;
    let lines = lines_of_step(&table, column("step"), wanted.step)?;
    let rows = row_indices(&table, column("row"), &lines, wanted.first_row)?;
    // Our detectors write nothing for a row that they do not judge, and never flag it.
    let may_lack_rows = column("step").is_some();
    let length = match wanted.length {
        Some(length) => length,
        None if may_lack_rows => {
            let fault = Fault::new(format!("{} has only the rows that were judged", table.name));
            return Err(fault.help("name the polluted output with --data").in_usage().into());
        }
        None => lines.len(),
    };
    if !may_lack_rows {
        expect_count(&table.name, lines.len(), length)?;
    }
    let (mut by_row, name) = (vec![None; length], &table.name);
    for (&line, &row) in lines.iter().zip(&rows) {
        let (text, number) = (scores.text(line), row.saturating_add(1));
        let problem = match (by_row.get_mut(row), if text.is_empty() { Some(f64::NAN) } else { scores.number(text) }) {
            (Some(slot @ None), Some(score)) => {
                *slot = Some(score);
                continue;
            }
            (Some(None), None) => format!("the score of row {number} is {}, which is no number", scores.quoted(line)),
            (Some(Some(_)), _) => format!("row {number} has two scores"),
            (None, _) if wanted.length.is_some() => format!("there is a score for row {number}, of {length} rows"),
            (None, _) => return Err(lacking(name, &rows).into()),
        };
        return Err(Fault::new(format!("{name}: {problem}")).into());
    }
    Ok(by_row.into_iter().map(|score| score.unwrap_or(f64::NEG_INFINITY)).collect())
}

pub fn expect_count(name: &str, scores: usize, rows: usize) -> Result<(), Fault> {
    if scores == rows {
        return Ok(());
    }
    let (amount, scores) = (if scores < rows { "few" } else { "many" }, counted(scores, "score"));
    Err(Fault::new(format!("{name}: too {amount} scores: {scores} for {}", counted(rows, "row"))).help(FOR_EACH_ROW))
}

pub fn expect_usable(name: &str, scores: &[f64], last_logged: u64) -> Result<(), Fault> {
    if (scores.len() as u64) < last_logged {
        let scores = counted(scores.len(), "score");
        let message = format!("{name}: too few scores: {scores}, and the log goes on to row {last_logged}");
        return Err(Fault::new(message).help(FOR_EACH_ROW));
    }
    let Some(first) = scores.iter().position(|score| score.is_nan()) else { return Ok(()) };
    let count = scores.iter().filter(|score| score.is_nan()).count();
    let others = if count > 1 { format!(", as are {} more", count - 1) } else { String::new() };
    let message = format!("{name}: the score of row {} is NaN or missing{others}", first + 1);
    Err(Fault::new(message).help("give a row that the detector cannot judge its lowest score"))
}

fn lacking(name: &str, rows: &[usize]) -> Fault {
    let scored: BTreeSet<_> = rows.iter().collect();
    let first = (0..).find(|row| !scored.contains(row)).unwrap_or_default();
    Fault::new(format!("{name}: too few scores: row {} has none", first + 1)).help(FOR_EACH_ROW)
}

fn lines_of_step(table: &Table, steps: Option<&Cells>, wanted: Option<&str>) -> Result<Vec<usize>, Fault> {
    let step = |line| steps.map_or(&b""[..], |steps| steps.text(line));
    let all: BTreeSet<_> = (0..table.rows).filter(|_| steps.is_some()).map(step).collect();
    let names = || listing(all.iter().map(|step| quote(&String::from_utf8_lossy(step))), "and");
    let fault = match wanted {
        Some(wanted) if all.contains(wanted.as_bytes()) => {
            return Ok((0..table.rows).filter(|&line| step(line) == wanted.as_bytes()).collect());
        }
        None if all.len() <= 1 => return Ok((0..table.rows).collect()),
        None => Fault::new(format!("{} has the scores of {}", table.name, names())).help("choose one with --step"),
        Some(wanted) => {
            let fault = Fault::new(format!("{} has no scores of a step {}", table.name, quote(wanted)));
            if all.is_empty() { fault } else { fault.help(format!("it has those of {}", names())) }
        }
    };
    Err(fault.in_usage())
}

/// From 0. Where each row has a line, a row 0 shows that they count from there.
fn row_indices(table: &Table, rows: Option<&Cells>, lines: &[usize], first: Option<u64>) -> Result<Vec<usize>, Fault> {
    let Some(rows) = rows else { return Ok((0..lines.len()).collect()) };
    let refusal = |line: usize, cause: String| {
        Fault::new(format!("{}: {} is not a row number; {cause}", table.name, rows.quoted(line)))
    };
    let number = |&line: &usize| {
        let number = rows.number(rows.text(line)).filter(|number| number.fract() == 0.0 && *number >= 0.0);
        number.map(|number| number as u64).ok_or_else(|| refusal(line, "a row is a position in the output".to_owned()))
    };
    let numbers = lines.iter().map(number).collect::<Result<Vec<_>, _>>()?;
    let first = first.unwrap_or_else(|| u64::from(!numbers.contains(&0)));
    let index = |(number, &line): (u64, &usize)| {
        let index = number.checked_sub(first).ok_or_else(|| refusal(line, format!("rows count from {first}")));
        index.map(|index| index as usize)
    };
    numbers.into_iter().zip(lines).map(index).collect()
}
