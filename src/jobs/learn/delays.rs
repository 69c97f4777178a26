//! Rows that come late: by a column of arrival times, or else by the order of the input.

use super::finding::{Cases, Finding, Found, Scope, Stage};
use super::fit::Distribution;
use super::input::{Keys, Layout, Sample};
use super::literal::{self, among};
use super::mask::Mask;
use super::stats::{autocorrelation, quantile, sorted};
use crate::data::table::NULL;
use crate::data::text::counted;

/// Keys are pooled until they need no more rules than this.
const MOST_RULES: usize = 16;
/// The keys' literals, which the rules list twice.
const MOST_LISTED_BYTES: usize = 1500;
const FEWEST_OF_A_KEY: usize = 20;
/// Kolmogorov's statistic at a significance of about 0.1%.
const DIFFERENT: f64 = 1.95;

/// For each row as it was read, how far the latest time before it is ahead of its own. Nothing if the rows are not in
/// the order of their time at all.
pub fn lateness(sample: &Sample) -> Option<Vec<f64>> {
    let rows: Vec<usize> = (0..sample.len()).filter(|&row| sample.times[row] != NULL).collect();
    // Where each key has a part of the file to itself, only the order within it counts.
    let is_mixed = 4 * rows.windows(2).filter(|pair| sample.keys[pair[0]] != sample.keys[pair[1]]).count() > rows.len();
    let stream = |row: usize| (sample.stretch(row), if is_mixed { 0 } else { sample.keys[row] });
    let mut by_stream = rows.clone();
    by_stream.sort_by_key(|&row| stream(row));
    let (mut lateness, mut displacement, mut room) = (vec![0.0; sample.len()], 0, 0);
    for rows in by_stream.chunk_by(|&a, &b| stream(a) == stream(b)) {
        let mut by_time: Vec<usize> = (0..rows.len()).collect();
        by_time.sort_by_key(|&at| sample.times[rows[at]]);
        let mut ranks = vec![0; rows.len()];
        by_time.iter().enumerate().for_each(|(rank, &at)| ranks[at] = rank);
        let mut latest = i64::MIN;
        for (at, &row) in rows.iter().enumerate() {
            lateness[row] = latest.saturating_sub(sample.times[row]).max(0) as f64;
            displacement += ranks[at].abs_diff(at);
            // One wrong stamp far ahead does not make all the rows after it late.
            let is_followed = |&later: &usize| later + 100 >= ranks[at];
            if ranks[at] < at + 100 || ranks[at + 1..].iter().take(100).any(is_followed) {
                latest = latest.max(sample.times[row]);
            }
        }
        room += rows.len() * rows.len();
    }
    (5 * displacement <= room).then_some(lateness)
}

/// `delays` has a figure in microseconds for each row, or NaN.
fn late(delays: &[f64], rows: &Mask, name: &str) -> Finding {
    let known = &Mask::by(delays.len(), |row| !delays[row].is_nan()) & rows;
    let cases = Cases::new(Mask::by(delays.len(), |row| delays[row] > 0.0), !&known);
    let amounts: Vec<f64> = cases.hit.rows().map(|row| delays[row]).collect();
    let error = format!("delay({})", Distribution::of(amounts.clone()).source(literal::duration));
    Finding::new(Stage::Delay, name, error, &[], cases).with_amounts(amounts)
}

pub fn of_order(lateness: &[f64]) -> Finding {
    late(lateness, &!&Mask::none(lateness.len()), "late_rows")
}

/// `arrivals` has a time for each row, or NaN.
pub fn of_arrivals(arrivals: &[f64], layout: &Layout, found: &mut Found) {
    let delay = |(arrival, &time): (&f64, &i64)| if time == NULL { f64::NAN } else { arrival - time as f64 };
    let delays: Vec<f64> = arrivals.iter().zip(&layout.times).map(delay).collect();
    let early = delays.iter().filter(|&&delay| delay < 0.0).count();
    let note = format!(
        "In {}, the arrival is before the event, which counts as no delay. A clock may be off.",
        counted(early, "row")
    );
    found.notes.extend((early > 0).then_some(note));

    let Keys { source, literals } = &layout.keys;
    let mut of_keys = vec![Vec::new(); literals.len()];
    layout.series.iter().for_each(|series| of_keys[series.key].extend(&delays[series.rows.clone()]));
    let memory = |own: &Vec<f64>| {
        autocorrelation(&own.iter().filter(|it| **it > 0.0).map(|&it| libm::log(it)).collect::<Vec<_>>())
    };
    if 2 * of_keys.iter().filter(|own| own.len() >= 100 && memory(own) > 0.4).count() > of_keys.len() {
        found.notes.push("Long delays follow each other, and the rules draw each by itself.".to_owned());
    }
    let of_keys: Vec<Vec<f64>> = of_keys.into_iter().map(sorted).collect();
    let mut listed: Vec<usize> = (0..literals.len()).collect();
    listed.retain(|&key| literals[key].is_some() && of_keys[key].len() >= FEWEST_OF_A_KEY);
    listed.sort_by(|&a, &b| quantile(&of_keys[a], 0.5).total_cmp(&quantile(&of_keys[b], 0.5)));
    let literals_of = |keys: &[usize]| keys.iter().filter_map(|&key| literals[key].clone()).collect::<Vec<_>>();
    let all = late(&delays, &!&Mask::none(delays.len()), "late_rows");
    if literals_of(&listed).concat().len() > MOST_LISTED_BYTES {
        found.notes.push("There are too many keys to list, so all have one distribution of delays.".to_owned());
        return found.add(all);
    }
    let pools = pools(&listed, &of_keys);
    if pools.len() < 2 {
        return found.add(all);
    }
    for keys in &pools {
        let name = if let [only] = &literals_of(keys)[..] { format!("late_{only}") } else { "late_rows".to_owned() };
        let finding = late(&delays, &layout.rows_of_keys(|key| keys.contains(&key)), &name);
        found.add(Finding { scope: Scope::When(among(source, literals_of(keys))), ..finding });
    }
    let scope = Scope::OtherKeys(format!("{source} not in {}", literal::list(literals_of(&listed))));
    found.add(Finding { name: "late_others".to_owned(), scope, ..all });
}

/// The keys whose delays cannot be told apart.
fn pools(keys: &[usize], sorted: &[Vec<f64>]) -> Vec<Vec<usize>> {
    let distance = |a: &[f64], b: &[f64]| {
        let below = |values: &[f64], limit: f64| values.partition_point(|&it| it <= limit) as f64 / values.len() as f64;
        let limits = (0..=100).flat_map(|at| [a, b].map(|values| quantile(values, f64::from(at) / 100.0)));
        let gap = limits.map(|limit| (below(a, limit) - below(b, limit)).abs()).fold(0.0, f64::max);
        gap / (1.0 / a.len() as f64 + 1.0 / b.len() as f64).sqrt()
    };
    let within = |limit: f64| {
        let mut pools: Vec<Vec<usize>> = Vec::new();
        for &key in keys {
            match pools.iter_mut().rfind(|pool| distance(&sorted[pool[0]], &sorted[key]) <= limit) {
                Some(pool) => pool.push(key),
                None => pools.push(vec![key]),
            }
        }
        pools
    };
    let limits = std::iter::successors(Some(DIFFERENT), |limit| Some(1.5 * limit));
    limits.map(within).find(|pools| pools.len() <= MOST_RULES).unwrap_or_default()
}
