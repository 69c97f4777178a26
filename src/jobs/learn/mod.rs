//! Writes the scenario that would make an input's faults.
//!
//! A dirty input comes in, perhaps with a clean copy, and the text of a scenario goes out. `input` takes a sample and
//! puts its rows in series. `alone` or `paired`, `rows` and `delays` find which cells and rows have which error. `fit`
//! turns that into rules, `page` writes them, and `trial` compares what they do with the real faults.

mod alone;
mod amounts;
mod delays;
mod finding;
mod fit;
mod input;
mod literal;
mod mask;
mod page;
mod paired;
mod rows;
mod stats;
#[cfg(test)]
mod tests;
mod trial;

use indicatif::HumanCount;

pub use self::trial::{Comparison, SEEDS};

use self::finding::Found;
use self::fit::{Detail, Rule};
use self::input::{Head, Layout, Matched, Sample, Side};
use self::mask::Mask;
use crate::compiler::check::column_of_flag;
use crate::compiler::scenario::Parsed;
use crate::compiler::syntax::column_source;
use crate::data::table::{NULL, Type};
use crate::data::text::{counted, quote};
use crate::error::Fault;
use crate::pipeline::{Failure, Job, Observer};

/// A scenario is a summary. Long declarations leave its rules a third of this all the same.
const MOST_BYTES: usize = 12_000;

pub struct Request<'a> {
    /// Lends its declarations. Those that it lacks are guessed, as `pol init` does.
    pub scenario: Option<&'a Parsed>,
    pub clean: Option<&'a Job>,
    /// The column that tells when each row arrived.
    pub arrival: Option<&'a str>,
    pub wants_comparisons: bool,
}

pub struct Learned {
    pub scenario: String,
    /// A sentence on what it was learned from.
    pub overview: String,
    /// Sentences on what no rule stands for.
    pub notes: Vec<String>,
    pub comparisons: Vec<Comparison>,
}

/// What the rules are fitted to.
struct Evidence {
    /// The clean rows if there are any, in the order of the layout.
    sample: Sample,
    layout: Layout,
    found: Found,
    /// Without a clean copy, lost rows need a layout that has them.
    grid: Option<(Layout, Found)>,
    overview: String,
}

/// The inputs are read several times.
pub fn run(dirty: &Job, request: &Request<'_>, observer: &dyn Observer) -> Result<Learned, Failure> {
    let (head, dirty, clean) = Head::find(request.scenario, (dirty, request.clean), request.arrival, observer)?;
    let mut evidence = match &clean {
        Some(clean) => with_clean_copy(&dirty, clean, request.arrival)?,
        None => of_dirty_alone(&dirty, request.arrival)?,
    };
    evidence.found.notes.splice(..0, head.notes);
    evidence.found.findings.sort_by_key(|finding| finding.stage);
    let (rules, notes, scenario) = summary(&evidence, &head.source, clean.is_some());
    let Evidence { sample, layout, grid, overview, .. } = evidence;
    let layouts = [&layout, grid.as_ref().map_or(&layout, |(grid, _)| grid)];
    let compare = || trial::compare(&rules, clean.as_ref().unwrap_or(&dirty), &sample, layouts, clean.is_some());
    let comparisons = request.wants_comparisons.then(compare).transpose()?.unwrap_or_default();
    Ok(Learned { scenario, overview, notes, comparisons })
}

/// The rules, notes and text of the most detailed scenario that is short enough.
fn summary(evidence: &Evidence, declarations: &str, is_clean: bool) -> (Vec<Rule>, Vec<String>, String) {
    let Evidence { sample, layout, found, grid, overview } = evidence;
    let write = |rules: &[Rule], notes: &[String]| page::write(overview, declarations, rules, notes, &sample.cells);
    let limit = MOST_BYTES.max(write(&[], &[]).len() + MOST_BYTES / 3);
    let (mut rules, mut notes) = Default::default();
    for detail in Detail::LEVELS {
        (rules, notes) = (Vec::new(), Vec::new());
        for (layout, found) in [(layout, found)].into_iter().chain(grid.iter().map(|(layout, found)| (layout, found))) {
            let (own, too_few) = fit::rules(&found.findings, (layout, sample), is_clean, detail);
            rules.extend(own);
            notes.extend(found.notes.iter().cloned().chain(too_few));
        }
        rules.sort_by_key(|rule: &Rule| rule.stage);
        page::name(&mut rules, &sample.cells);
        let text = write(&rules, &notes);
        if text.len() <= limit {
            return (rules, notes, text);
        }
    }
    let (all, mut text) = (rules.len(), write(&rules, &notes));
    notes.insert(0, String::new());
    while text.len() > limit && !rules.is_empty() {
        let mut weights: Vec<(usize, usize)> = rules.iter().map(Rule::weight).zip(0..).collect();
        weights.sort_unstable();
        let mut lightest: Vec<usize> =
            weights.iter().take(1 + rules.len() * (text.len() - limit) / text.len() / 2).map(|it| it.1).collect();
        lightest.sort_unstable();
        lightest.into_iter().rev().for_each(|at| _ = rules.remove(at));
        notes[0] = format!("Left out for brevity: the {} with the fewest cases.", counted(all - rules.len(), "rule"));
        text = write(&rules, &notes);
    }
    (rules, notes, text)
}

fn of_dirty_alone(side: &Side<'_>, arrival: Option<&str>) -> Result<Evidence, Failure> {
    let (mut sample, mut found) = (Sample::take(side, None)?, Found::default());
    let arrival = arrival.map(|name| arrival_column(name, &sample)).transpose()?;
    let overview = format!("Learned from {}.", extent(side, &sample, &mut found));
    let originals = rows::originals(&sample, arrival);
    let order = sample.series_order((0..sample.len()).filter(|&row| originals[row] == row));
    let mut places = vec![0; sample.len()];
    order.iter().enumerate().for_each(|(place, &row)| places[row] = place);
    let places: Vec<usize> = originals.iter().map(|&original| places[original]).collect();
    let course = Course::of(&sample, &places, order.len(), &mut found);
    sample.arrange(&course.firsts);
    let mut layout = Layout::of(&sample);
    course.find(arrival.map(|at| &sample.cells[at].values[..]), &layout, &mut found);
    alone::find(&mut sample, &layout, &side.guessed.sentinels, arrival, &mut found);
    layout.add_columns(&sample, arrival);
    Ok(Evidence { grid: rows::on_grid(&layout), sample, layout, found, overview })
}

fn with_clean_copy(side: &Side<'_>, clean: &Side<'_>, arrival: Option<&str>) -> Result<Evidence, Failure> {
    let (mut sample, mut found) = (Sample::take(clean, None)?, Found::default());
    let Matched { mut dirty, originals, by } = input::matched(side, clean, &sample)?;
    let arrival = arrival.map(|name| arrival_column(name, &dirty)).transpose()?;
    let overview =
        format!("Learned from {}, matched with {} by {by}.", extent(side, &dirty, &mut found), file_name(&sample));
    let order = sample.series_order(0..sample.len());
    let mut places = vec![0; sample.len()];
    order.iter().enumerate().for_each(|(place, &row)| places[row] = place);
    // A wrong stamp does not make its row late.
    dirty.times = originals.iter().map(|&row| sample.times[row]).collect();
    let mut course =
        Course::of(&dirty, &originals.iter().map(|&row| places[row]).collect::<Vec<_>>(), order.len(), &mut found);
    // Disorder that the clean copy has too is no fault.
    let shared = delays::lateness(&sample).unwrap_or_default();
    shared
        .iter()
        .zip(&places)
        .filter(|(late, _)| **late > 0.0)
        .for_each(|(_, &place)| course.lateness[place] = f64::NAN);

    sample.arrange(&order.into_iter().map(Some).collect::<Vec<_>>());
    dirty.arrange(&course.firsts);
    // In a corrected copy, a sentinel marks what could not be corrected.
    for sentinel in &clean.guessed.sentinels {
        for cells in sample.cells.iter_mut().filter(|cells| sentinel.columns.contains(&cells.column.name)) {
            let marked = cells.values.iter_mut().zip(&mut cells.misfits).filter(|(value, _)| **value == sentinel.value);
            marked.for_each(|(value, is_misfit)| (*value, *is_misfit) = (f64::NAN, true));
        }
    }
    let mut layout = Layout::of(&sample);
    layout.add_columns(&sample, arrival);
    paired::find(&sample, &dirty, &course.absent, &layout, arrival, &mut found);
    found.add(rows::lost(finding::Cases::new(course.absent.clone(), Mask::none(layout.len()))));
    course.find(arrival.map(|at| &dirty.cells[at].values[..]), &layout, &mut found);
    Ok(Evidence { sample, layout, found, grid: None, overview })
}

/// How the rows of a layout came in the dirty input.
struct Course {
    /// The dirty row with which each first came.
    firsts: Vec<Option<usize>>,
    absent: Mask,
    /// In microseconds; NaN where it is not known.
    lateness: Vec<f64>,
    /// The row of each copy, and how much later than the first it came.
    copies: Vec<(usize, f64)>,
}

impl Course {
    /// `places` has each dirty row's place among the layout's `rows`.
    fn of(dirty: &Sample, places: &[usize], rows: usize, found: &mut Found) -> Self {
        let of_dirty = delays::lateness(dirty).unwrap_or_else(|| {
            found.notes.push("The rows are not in the order of their time, so none counts as late.".to_owned());
            vec![0.0; dirty.len()]
        });
        let (mut firsts, mut lateness, mut copies) = (vec![None; rows], vec![f64::NAN; rows], Vec::new());
        for (row, &place) in places.iter().enumerate() {
            match firsts[place] {
                Some(_) => copies.push((place, (of_dirty[row] - lateness[place]).max(0.0))),
                None => (firsts[place], lateness[place]) = (Some(row), of_dirty[row]),
            }
        }
        Self { absent: Mask::by(rows, |row| firsts[row].is_none()), firsts, lateness, copies }
    }

    fn find(&self, arrivals: Option<&[f64]>, layout: &Layout, found: &mut Found) {
        found.add(rows::repeated(&self.copies, &self.absent));
        match arrivals {
            Some(arrivals) => delays::of_arrivals(arrivals, layout, found),
            None => found.add(delays::of_order(&self.lateness)),
        }
    }
}

fn arrival_column(name: &str, sample: &Sample) -> Result<usize, Fault> {
    let columns: Vec<_> = sample.cells.iter().map(|cells| cells.column.clone()).collect();
    let at = column_of_flag("--arrival", name, &columns)?;
    if columns[at].ty != Type::Time {
        let fault = Fault::new(format!("--arrival needs times, and {} is {}", quote(name), columns[at].ty));
        return Err(
            fault.help(format!("declare its format, as in `schema {{ {}: time(\"unix\") }}`", column_source(name)))
        );
    } else if !sample.has_time || sample.cells[at].is_declared {
        let fault = Fault::new(format!("--arrival needs an event time other than {} to compare it with", quote(name)));
        return Err(fault.help("declare it, as in -e 'time sent'"));
    }
    Ok(at)
}

/// What was read, in words. Adds notes on the rows that were of no use.
fn extent(side: &Side<'_>, sample: &Sample, found: &mut Found) -> String {
    let timeless = sample.times.iter().filter(|&&time| sample.has_time && time == NULL).count();
    let notes = [(sample.malformed, "Left out as malformed"), (timeless, "Without an event time")];
    found.notes.extend(
        notes.iter().filter(|(rows, _)| *rows > 0).map(|(rows, what)| format!("{what}: {}.", counted(*rows, "row"))),
    );
    let more = Some(side.job.inputs.len() - 1).filter(|&more| more > 0).map(|more| format!(" and {more} more"));
    let part = (!sample.is_whole).then(|| format!("a sample of {} of ", HumanCount(sample.len() as u64)));
    let (rows, name) = (counted(side.guessed.rows as usize, "row"), file_name(sample));
    format!("{}the {rows} of {name}{}", part.unwrap_or_default(), more.unwrap_or_default())
}

/// Without its folder, which is of no use to whoever is given the scenario.
fn file_name(sample: &Sample) -> String {
    quote(sample.name.rsplit(std::path::MAIN_SEPARATOR).next().unwrap_or_default())
}
