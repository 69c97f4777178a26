//! Grading a detector or a repair against a log.
//!
//! A run's log comes in, with a detector's findings or scores, or with repaired data. The field's measures go out.

mod anomalies;
mod episodes;
mod findings;
mod fit;
mod found;
mod key;
mod measures;
mod numbering;
mod records;
mod repaired;
mod report;
mod scores;
mod table;
mod truth;

pub use self::measures::{Areas, Errors, Grade, Ranges, Ranking, RepairGrade, Value};

use self::anomalies::Anomalies;
use self::findings::Findings;
use self::found::Found;
use self::key::Key;
use self::repaired::Repairs;
use self::table::Table;
use self::truth::Truth;
use crate::error::Fault;
use crate::io::connector::Origin;
use crate::pipeline::Failure;

pub struct Request {
    pub log: Origin,
    /// The polluted output.
    pub data: Option<Origin>,
    pub episodes: Option<Origin>,
    /// The columns that divide the output into series, unless they are to be found.
    pub key: Option<Vec<String>>,
    pub found: Option<Origin>,
    /// The number that findings and scores give to the first row, if the user has stated it.
    pub first_row: Option<u64>,
    pub scores: Option<Scores>,
    /// The longest of VUS, unless it is the usual one.
    pub buffer: Option<usize>,
    pub repaired: Option<Origin>,
    /// The columns that match a repaired row with a polluted one; none for its position.
    pub by: Vec<String>,
}

pub enum Scores {
    /// With the step to take, if it has several.
    Table(Origin, Option<String>),
    ForEachRow(Vec<f64>),
}

pub struct Score {
    findings: Option<Findings>,
    ranking: Option<Ranked>,
    repairs: Option<Repairs>,
    /// The columns by which ranges were kept apart.
    key: Vec<String>,
    /// They have no row, so nothing can point at them.
    drops: u64,
    pub warnings: Vec<String>,
    /// The names of the rules, in the order of their first record.
    rules: Vec<String>,
}

struct Ranked {
    buffer: usize,
    all: Option<Areas>,
    by_rule: Vec<Option<Areas>>,
}

pub fn score(request: &Request) -> Result<Score, Failure> {
    let truth = Truth::read(&request.log)?;
    let found = request.found.as_ref().map(|found| Found::read(found, request.first_row)).transpose()?;
    let episodes = request.episodes.as_ref().map(episodes::read).transpose()?.unwrap_or_default();
    let grades_detector = found.is_some() || request.scores.is_some();
    // It may be read more than once.
    let data =
        request.data.as_ref().map(|data| if data.size().is_some() { Ok(data.clone()) } else { data.in_memory() });
    let data = data.transpose()?;
    let key = Key::new(request.key.as_deref(), &episodes, data.as_ref().filter(|_| grades_detector));
    let is_needed = |name: &str| request.repaired.is_some() || key.may_use(name);
    let data = data.map(|data| Table::with_columns(&data, &truth.columns, is_needed)).transpose()?;
    data.iter().try_for_each(|data| fit::log_fits_data(&request.log.name(), &truth, data))?;

    let mut length = data.as_ref().map(|data| data.rows);
    let scores = request.scores.as_ref().map(|scores| scores.read(request.first_row, length, &truth)).transpose()?;
    length = length.or(scores.as_ref().map(Vec::len));
    let mut warnings = Vec::new();
    if let Some(found) = &found {
        warnings = fit::check(&request.log.name(), &truth, found, data.as_ref(), length)?;
        if request.first_row.is_none() && found.mask_length.is_none() {
            warnings.extend(numbering::check(&truth, found)?);
        }
        length = length.or(found.mask_length.map(|length| length as usize));
    }

    let (mut findings, mut ranking, mut key_names) = (None, None, Vec::new());
    if grades_detector {
        length.iter().try_for_each(|&length| episodes::expect_within(&episodes, length))?;
        let key = key.columns(data.as_ref(), &episodes)?;
        key_names.extend(key.iter().map(|cells| cells.name.clone()));
        let anomalies = Anomalies::new(&truth, &episodes, &key, length.unwrap_or(0));
        warnings.extend(anomalies.interleaving(&truth.rules));
        findings = found.map(|found| Findings::new(&truth, &anomalies, &found, length));
        ranking = scores.map(|scores| {
            let buffer = request.buffer.unwrap_or_else(|| Areas::usual_buffer(&anomalies.all, scores.len()));
            let (all, by_rule) = anomalies.areas(&scores, buffer);
            Ranked { buffer, all, by_rule }
        });
    }
    let repairs = request.repaired.as_ref().map(|repaired| {
        let fault = || Fault::new("a repair is graded against the polluted output").help("name it with --data");
        let data = data.as_ref().ok_or_else(|| fault().in_usage())?;
        Ok::<_, Failure>(repaired::grade(
            &truth,
            data,
            &Table::with_columns(repaired, &truth.columns, |_| true)?,
            &request.by,
        )?)
    });
    let (repairs, Truth { drops, rules, .. }) = (repairs.transpose()?, truth);
    Ok(Score { findings, ranking, repairs, key: key_names, drops, warnings, rules })
}

impl Scores {
    /// One for each row of the output, which has `length` rows if that is known.
    fn read(&self, first_row: Option<u64>, length: Option<usize>, truth: &Truth) -> Result<Vec<f64>, Failure> {
        let (name, scores) = match self {
            Self::Table(origin, step) => {
                (origin.name(), scores::read(origin, &scores::Wanted { first_row, step: step.as_deref(), length })?)
            }
            Self::ForEachRow(scores) => ("`scores`".to_owned(), scores.clone()),
        };
        length.iter().try_for_each(|&length| scores::expect_count(&name, scores.len(), length))?;
        scores::expect_usable(&name, &scores, truth.last_row())?;
        Ok(scores)
    }
}
