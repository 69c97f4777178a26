//! Which columns a step without `on` took, and which it spared.

use std::collections::BTreeMap;

use serde::Serialize;

use crate::data::role::Role;
use crate::data::table::Column;
use crate::data::text::printable;
use crate::engine::repair::{ColumnSet, Purpose};

/// For each set of columns that had a role together, the count of rows in which they had it.
#[derive(Clone, Default)]
pub struct RoleCounts(hashbrown::HashMap<(Role, ColumnSet), u64>);

#[derive(Clone, Serialize)]
pub struct Pick {
    name: String,
    /// The one that it had in most of the rows in which it was spared, if any.
    role: &'static str,
    rows_taken: u64,
    rows_spared: u64,
}

impl RoleCounts {
    #[inline]
    pub fn add(&mut self, role: Role, columns: ColumnSet) {
        *self.0.entry((role, columns)).or_default() += 1;
    }

    pub fn picks(&self, purpose: Purpose, columns: &[Column]) -> Vec<Pick> {
        let mut by_column: BTreeMap<usize, BTreeMap<Role, u64>> = BTreeMap::new();
        for (&(role, set), rows) in &self.0 {
            set.iter().for_each(|column| *by_column.entry(column).or_default().entry(role).or_default() += rows);
        }
        let pick = |(column, roles): (usize, BTreeMap<Role, u64>)| {
            let rows = |is_taken| roles.iter().filter(move |&(&role, _)| purpose.takes(role) == is_taken);
            let usual = rows(false).max_by_key(|&(_, rows)| rows).map_or(Role::Measurement, |(&role, _)| role);
            let [rows_taken, rows_spared] = [true, false].map(|is_taken| rows(is_taken).map(|(_, rows)| rows).sum());
            Pick { name: columns[column].name.clone(), role: usual.name(), rows_taken, rows_spared }
        };
        by_column.into_iter().map(pick).collect()
    }
}

impl Pick {
    fn percent_taken(&self) -> f64 {
        (100.0 * self.rows_taken as f64 / (self.rows_taken + self.rows_spared) as f64).round()
    }
}

/// The lines under the closing table.
pub fn lines(step: &str, picks: &[Pick]) -> String {
    let (mut taken, mut spared) = (Vec::new(), BTreeMap::<_, Vec<_>>::new());
    for pick in picks {
        match pick.percent_taken() {
            0.0 => spared.entry(pick.role).or_default().push(printable(&pick.name)),
            100.0 => taken.push(printable(&pick.name)),
            percent => taken.push(format!("{} (in {percent}% of rows, else {})", printable(&pick.name), pick.role)),
        }
    }
    let taken = if taken.is_empty() { "no column; name some after `on`".to_owned() } else { taken.join(", ") };
    let spared: Vec<_> = spared.iter().map(|(role, names)| format!("{} ({role})", names.join(", "))).collect();
    let spared = if spared.is_empty() { String::new() } else { format!("  and spared {}\n", spared.join("; ")) };
    format!("{step} took {taken}\n{spared}")
}
