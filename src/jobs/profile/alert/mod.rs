//! `--fail`: conditions and a profile's figures come in, and a sentence goes out for each that holds.

mod condition;

use self::condition::{Condition, Figure};
use super::figures::Coverage;
use super::options::Cut;
use super::{Profile, Quality, Window};
use crate::compiler::check::{column_named, column_of_flag};
use crate::data::table::Column;
use crate::data::text::{counted, listing, printable, quote};
use crate::data::time::HOUR;
use crate::error::Fault;

/// Of stored data, only so many failures of a condition are told one by one.
const MOST_TOLD: u64 = 10;

#[derive(Clone, Default)]
pub struct Alerts {
    pub all: Vec<Alert>,
    /// Nothing if the input is judged as a whole.
    cut: Option<Cut>,
    is_live: bool,
    /// Where the last window started, unless the windows began anew after it.
    last_start: Option<i64>,
    /// The sums of the windows so far.
    gaps: Option<u64>,
    missing_rows: Option<u64>,
}

#[derive(Clone)]
pub struct Alert {
    pub text: String,
    condition: Condition,
    /// Whether it held when it was last judged.
    pub is_firing: bool,
    /// Counts of windows.
    pub failed: u64,
    judged: u64,
    told: u64,
}

impl Alert {
    /// If it holds: the figures that make it so.
    fn judge(&mut self, value_of: impl Fn(&Figure) -> Option<f64>) -> Option<String> {
        let holds = self.condition.holds(&value_of);
        self.is_firing = holds == Some(true);
        self.judged += u64::from(holds.is_some());
        self.failed += u64::from(self.is_firing);
        let shown = |figure: &Figure| match value_of(figure)? {
            // Rounding down keeps 100% for what is flawless.
            share if figure.is_share() => Some(format!("{figure} is {}%", (share * 1e6 + 1e-7).floor() / 1e4)),
            value => Some(format!("{figure} is {}", crate::data::number::round(value, 6))),
        };
        self.is_firing.then(|| printable(&listing(self.condition.figures().into_iter().filter_map(shown), "and")))
    }
}

impl Alerts {
    /// With a `cut`, each window is judged.
    pub fn new(conditions: &[String], cut: Option<Cut>, is_live: bool) -> Result<Self, Fault> {
        let alert = |text: &String| {
            let condition = Condition::parse(text).map_err(|fault| {
                Fault { message: format!("--fail {}: {}", quote(text), fault.message), ..fault }.in_usage()
            })?;
            if cut.is_none() && condition.figures().iter().any(|it| it.name == "accuracy" && it.column.is_some()) {
                let fault = Fault::new(format!("--fail {}: a column has its accuracy window by window", quote(text)));
                return Err(fault.help("add --window, as in --window 1d").in_usage());
            }
            Ok(Alert { text: text.trim().to_owned(), condition, is_firing: false, failed: 0, judged: 0, told: 0 })
        };
        Ok(Self { all: conditions.iter().map(alert).collect::<Result<_, _>>()?, cut, is_live, ..Self::default() })
    }

    /// Fails if a condition names another column.
    pub fn expect_columns(&self, columns: &[Column]) -> Result<(), Fault> {
        let mut named = self.all.iter().flat_map(|alert| alert.condition.figures()).filter_map(|it| it.column.as_ref());
        named.try_for_each(|name| column_of_flag("--fail", name, columns).map(drop))
    }

    fn count(&mut self, window: &Window) {
        let sum = |sum: Option<u64>, more: Option<u64>| Some(sum.unwrap_or(0).saturating_add(more?));
        (self.gaps, self.missing_rows) = (sum(self.gaps, window.gaps), sum(self.missing_rows, window.missing_rows));
        self.last_start = window.start_time().filter(|_| !window.partial);
    }

    /// Gives a sentence for each condition that begins to hold. A window of an earlier run was judged by that.
    pub fn judge(&mut self, window: &Window) -> Vec<String> {
        let mut news = Vec::new();
        if let Some(cut) = self.cut.filter(|_| !self.all.is_empty() && !window.is_restored) {
            let place = match &window.start {
                Some(start) if cut.by_time => format!("the window from {start}"),
                _ => format!("the window from row {}", window.first_row),
            };
            if self.last_start.zip(window.start_time()).is_some_and(|(last, start)| skips(cut, start - last)) {
                let empty = |figure: &Figure| (figure.name == "volume").then_some(0.0);
                self.judge_all(&format!("the empty windows before {place}"), empty, &mut news);
            }
            // The input's start and its end are no drop in volume.
            let Coverage { starts_late, ends_early } = window.coverage;
            let is_whole = !((window.index == 0 && starts_late) || (window.partial && (ends_early || !cut.by_time)));
            let value_of = |figure: &Figure| of_window(figure, window).filter(|_| is_whole || figure.name != "volume");
            self.judge_all(&place, value_of, &mut news);
        }
        self.count(window);
        news
    }

    fn judge_all(&mut self, place: &str, value_of: impl Fn(&Figure) -> Option<f64>, news: &mut Vec<String>) {
        for alert in &mut self.all {
            let is_news = !alert.is_firing && (self.is_live || alert.told < MOST_TOLD);
            if let Some(figures) = alert.judge(&value_of).filter(|_| is_news) {
                alert.told += 1;
                news.push(format!("{} in {place}: {figures}", quote(&alert.text)));
            }
        }
    }

    /// Judges the input so far, unless it is judged by windows.
    pub fn update(&mut self, profile: &Profile) {
        let sums = (self.gaps, self.missing_rows);
        for alert in self.all.iter_mut().filter(|_| self.cut.is_none()) {
            alert.is_firing = alert.condition.holds(&|figure| of_whole(figure, profile, sums)) == Some(true);
        }
    }

    /// Gives a sentence for each condition that fails the run. So does one that could never be judged.
    pub fn end(self, profile: &Profile) -> Vec<String> {
        let value_of = |figure: &Figure| of_whole(figure, profile, (self.gaps, self.missing_rows));
        let verdict = |mut alert: Alert| {
            let text = quote(&alert.text);
            // No window has this figure, so one that passed in all windows is still to be judged by it.
            let awaits_whole =
                alert.failed == 0 && alert.condition.figures().iter().any(|it| it.name == "schema_changes");
            if alert.judged > 0 && !awaits_whole {
                let windows = counted(alert.judged as usize, "window");
                return (alert.failed > 0).then(|| format!("{text} in {} of {windows}", alert.failed));
            }
            let figures = alert.judge(value_of).map(|figures| format!("{text}: {figures}"));
            figures.or_else(|| {
                let nulls = alert.condition.figures().into_iter().filter(|figure| value_of(figure).is_none());
                let nulls = printable(&listing(nulls, "and"));
                (alert.judged == 0)
                    .then(|| format!("{text} cannot be judged: the input has nothing to measure {nulls} by"))
            })
        };
        self.all.into_iter().filter_map(verdict).collect()
    }
}

/// Whether windows without rows lie in the step from one start to the next. One that a change of the clocks has made an
/// hour longer has none.
fn skips(cut: Cut, step: i64) -> bool {
    cut.by_time && 2 * step.abs() > 3 * cut.slide && !(cut.follows_clock() && step.abs() == cut.slide + HOUR)
}

fn dimension(name: &str, quality: &Quality) -> Option<f64> {
    Quality::NAMES.into_iter().zip(quality.shares()).find(|(own, _)| *own == name)?.1
}

fn of_window(Figure { name, column }: &Figure, window: &Window) -> Option<f64> {
    let Some(column) = column else {
        return match *name {
            "volume" => Some(window.volume as f64),
            "bad_rows" => Some(window.bad_rows as f64),
            "gaps" => window.gaps.map(|count| count as f64),
            "missing_rows" => window.missing_rows.map(|count| count as f64),
            _ => dimension(name, &window.quality),
        };
    };
    let column = &window.columns[column_named(column, window.columns.iter().map(|column| &column.name))?];
    match *name {
        "completeness" => column.completeness,
        "accuracy" => column.accuracy,
        _ => column.mean,
    }
}

fn of_whole(Figure { name, column }: &Figure, profile: &Profile, sums: (Option<u64>, Option<u64>)) -> Option<f64> {
    let Some(column) = column else {
        return match *name {
            "volume" => Some(profile.rows as f64),
            "bad_rows" => Some(profile.bad_rows as f64),
            "schema_changes" => Some(profile.schema_changes.len() as f64),
            "gaps" => sums.0.map(|count| count as f64),
            "missing_rows" => sums.1.map(|count| count as f64),
            _ => dimension(name, profile.quality.as_ref()?),
        };
    };
    let column = &profile.columns[column_named(column, profile.columns.iter().map(|column| &column.name))?];
    match *name {
        "completeness" => Some(column.count as f64 / (column.count + column.nulls) as f64).filter(|it| !it.is_nan()),
        "mean" => column.mean,
        _ => None,
    }
}
