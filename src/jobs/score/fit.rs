//! Whether findings can be about the output that a log belongs to. What cannot be is refused, and what is only
//! unlikely gets a warning.

use super::found::{Found, NO_SCORES};
use super::table::Table;
use super::truth::Truth;
use crate::data::text::{listing, nearest, quote};
use crate::error::Fault;

const NAME_THE_DATA: &str = "name the polluted output with --data";

pub fn log_fits_data(log_name: &str, truth: &Truth, data: &Table) -> Result<(), Fault> {
    let (Table { name, rows, .. }, logged) = (data, truth.last_row());
    if logged <= *rows as u64 {
        return Ok(());
    }
    let fault = Fault::new(format!("{name} has {rows} rows, and {log_name} goes on to row {logged}"));
    Err(fault.help("--data is the output of the run that wrote the log"))
}

/// Gives the warnings. A log knows only the dirty rows and columns, `data` all of them, and `length` all rows.
pub fn check(
    log_name: &str,
    truth: &Truth,
    found: &Found,
    data: Option<&Table>,
    length: Option<usize>,
) -> Result<Vec<String>, Fault> {
    let fit = Fit { log_name, name: &found.name, truth, found };
    fit.mask_covers_log()?;
    fit.lists_rows()?;
    length.iter().try_for_each(|&rows| fit.rows_exist(data.map_or("the output", |data| &data.name), rows as u64))?;
    if let Some(data) = data {
        fit.columns_exist(data)?;
        return Ok(Vec::new());
    }
    fit.columns_are_names()?;
    Ok(fit.far_rows().filter(|_| length.is_none()).into_iter().chain(fit.strange_columns()).collect())
}

struct Fit<'a> {
    log_name: &'a str,
    /// That of the findings.
    name: &'a str,
    truth: &'a Truth,
    found: &'a Found,
}

impl Fit<'_> {
    fn mask_covers_log(&self) -> Result<(), Fault> {
        let last = self.truth.last_row();
        let Some(length) = self.found.mask_length.filter(|&length| length < last) else { return Ok(()) };
        let message = format!("{} ends at row {length}, and {} goes on to row {last}", self.name, self.log_name);
        Err(Fault::new(message).help("a mask has a line for each row of the polluted output"))
    }

    /// A whole-numbered score for each row reads as a few low rows, over and over.
    fn lists_rows(&self) -> Result<(), Fault> {
        let (lines, rows, last) = (self.found.lines, self.found.rows.len() as u64, self.truth.last_row());
        if self.found.has_columns || lines < last.max(10 * rows) || 2 * self.found.last_row() >= last {
            return Ok(());
        }
        let message =
            format!("{} has only {rows} different numbers in {lines} lines, as scores or labels do", self.name);
        Err(Fault::new(message).help(NO_SCORES))
    }

    fn rows_exist(&self, output: &str, rows: u64) -> Result<(), Fault> {
        let found = self.found.last_row();
        let (claim, help) = match self.found.mask_length {
            Some(length) if length != rows => {
                (format!("{} has {length}", self.name), "a mask has a line for each row of the polluted output")
            }
            _ if found > rows => {
                (format!("{} names row {found}", self.name), "a row is a position in the output, and no id or time")
            }
            _ => return Ok(()),
        };
        Err(Fault::new(format!("{output} has {rows} rows, and {claim}")).help(help))
    }

    fn columns_exist(&self, data: &Table) -> Result<(), Fault> {
        // The log also knows the keys that `omit` and `rename` took away.
        let Some((name, row)) = self.unlogged().find(|(name, _)| !data.names.contains(name)) else { return Ok(()) };
        let help = match nearest(name, data.names.iter().map(String::as_str)) {
            _ if is_value(name) => format!("if it is a score or a label, {NO_SCORES}"),
            Some(meant) => format!("did you mean {}?", quote(meant)),
            None => format!("its columns are {}", listing(data.names.iter().map(|name| quote(name)), "and")),
        };
        let message =
            format!("{} gives {} for row {row}, and {} has no such column", self.name, quote(name), data.name);
        Err(Fault::new(message).help(help))
    }

    fn columns_are_names(&self) -> Result<(), Fault> {
        let logged = &self.truth.columns;
        let is_whole = |name: &str| name.parse::<u64>().is_ok();
        let has_numbered_columns = logged.iter().any(|name| is_whole(name));
        // A verdict on every row is no list of findings, whatever its words.
        let (rows, last) = (self.found.rows.len() as u64, self.found.last_row());
        let judges_every_row = self.found.lines == rows && rows == last && last >= self.truth.last_row();
        let has_verdicts = judges_every_row && rows >= 10 && !logged.is_empty();
        for (name, row) in self.unlogged() {
            let given = format!("{} gives {} for row {row}", self.name, quote(name));
            if let Some(meant) = logged.iter().find(|known| known.to_lowercase() == name.to_lowercase()) {
                let message = format!("{given}, and {} calls the column {}", self.log_name, quote(meant));
                return Err(Fault::new(message).help(format!("spell it alike or, if there are both, {NAME_THE_DATA}")));
            }
            let is_column_number = has_numbered_columns && is_whole(name);
            if has_verdicts || (self.found.mask_length.is_none() && is_value(name) && !is_column_number) {
                let message = format!("{given}, which looks like a score or a label and not like a column");
                return Err(Fault::new(message).help(format!("{NO_SCORES}; if it is a column, {NAME_THE_DATA}")));
            }
        }
        Ok(())
    }

    /// The output may go on after the last dirty row, but seldom for much longer than the log ever pauses.
    fn far_rows(&self) -> Option<String> {
        let mut dirty: Vec<u64> = self.truth.rows.keys().copied().chain([0]).collect();
        dirty.sort_unstable();
        let longest_pause = dirty.windows(2).map(|pair| pair[1] - pair[0]).max()?;
        let (logged, found) = (self.truth.last_row(), self.found.last_row());
        let is_far = self.found.mask_length.is_none() && found > logged.saturating_add(longest_pause.saturating_mul(5));
        is_far.then(|| {
            let doubt = format!("{} names row {found}, and {} ends at row {logged}", self.name, self.log_name);
            format!("{doubt}\n help: to check that there is such a row, {NAME_THE_DATA}")
        })
    }

    fn strange_columns(&self) -> Option<String> {
        let is_missed = |name: &&String| !self.found.columns.contains_key(*name);
        let missed: Vec<&str> = self.truth.columns.iter().filter(is_missed).map(String::as_str).collect();
        let finds_none = !missed.is_empty() && missed.len() == self.truth.columns.len();
        let (name, _) = self.unlogged().find(|(name, _)| finds_none || nearest(name, missed.clone()).is_some())?;
        let missed = listing(missed.into_iter().map(quote), "or");
        let doubt = format!("{} names {}, which {} lacks, and never {missed}", self.name, quote(name), self.log_name);
        Some(format!("{doubt}\n help: to check that there is such a column, {NAME_THE_DATA}"))
    }

    /// The columns that only the findings name, each with its first row.
    fn unlogged(&self) -> impl Iterator<Item = (&String, &u64)> {
        self.found.columns.iter().filter(|(name, _)| !self.truth.columns.contains(*name))
    }
}

fn is_value(field: &str) -> bool {
    let is_bool = ["true", "false"].iter().any(|word| field.eq_ignore_ascii_case(word));
    is_bool || field.trim_end_matches('%').replace(',', ".").parse::<f64>().is_ok()
}
