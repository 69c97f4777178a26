//! Which polluted rows a forecast can know. A late row has not arrived, and its repair may have read later ones.

use hashbrown::HashMap;

use super::stream::Sample;
use crate::engine::repair::Row;
use crate::jobs::experiment::lagged::{Case, Lagged};
use crate::jobs::experiment::model::Examples;

pub struct Arrivals {
    pub lagged: Lagged,
    lags: usize,
    /// For each tuple of the window, its rows as they arrive, each with the newest tuple of its key by then.
    rows: Vec<Vec<(usize, usize)>>,
    /// Stands for a row that is not there.
    blank: Row,
}

impl Arrivals {
    pub fn new(lagged: Lagged, lags: usize, sample: &Sample<'_>, blank: Row, lookahead: bool) -> Self {
        let (mut rows, mut newest) = (vec![Vec::new(); sample.clean.len()], HashMap::new());
        for (place, member) in sample.members.iter().enumerate() {
            let tuple = member.index - sample.first;
            let newest = newest.entry(member.clean.key).or_insert(tuple);
            *newest = tuple.max(*newest);
            rows[tuple].push((place, if lookahead { tuple } else { *newest }));
        }
        Self { lagged, lags, rows, blank }
    }

    /// `targets` has those of the prepared training rows.
    pub fn examples<'r>(&'r self, prepared: &'r [Row], targets: &[Option<f64>], test: &[Case]) -> Examples<'r> {
        let target = |&case: &Case| Some((case, self.rows[case.row].iter().find_map(|&(place, _)| targets[place])?));
        let (training, targets): (Vec<_>, _) = self.lagged.training.iter().filter_map(target).unzip();
        let known = |case: Case, lag: usize| {
            let rows = self.rows[self.lagged.before(case, lag)].iter();
            let in_time = rows.filter(|&&(_, newest)| newest <= self.lagged.before(case, 0));
            in_time.map(|&(place, _)| &prepared[place]).find(|row| row.is_kept()).unwrap_or(&self.blank)
        };
        let at_lag = |lag| [&training[..], test].map(|cases| cases.iter().map(|&case| known(case, lag)).collect());
        Examples { lags: (0..self.lags).map(at_lag).collect(), targets }
    }
}
