//! Tells a column that is renamed from one that goes while another appears.

use crate::jobs::profile::figures::{Change, ChangeKind, ColumnFigures};

/// Whether two columns could hold one quantity. Counters and times go on from where they were.
fn are_alike(old: &ColumnFigures, new: &ColumnFigures) -> bool {
    let range = |column: &ColumnFigures| column.min.as_f64().zip(column.max.as_f64());
    let is_label = |column: &ColumnFigures| column.ty == "text" && column.top.first().is_some_and(|top| top.count > 1);
    match range(old).zip(range(new)) {
        Some(((low, high), (new_low, new_high))) => {
            let reach = (high - low).max(new_high - new_low).max(0.1 * high.abs());
            new_low <= high + reach && low <= new_high + reach
        }
        None if is_label(old) && is_label(new) => {
            old.top.iter().any(|top| new.top.iter().any(|it| it.value == top.value))
        }
        None => old.ty == new.ty,
    }
}

/// Makes one change of a column that goes and a like one that appears with that. The changes are in the order of rows.
pub fn join_renamings(changes: &mut Vec<Change>, columns: &[ColumnFigures]) {
    let figures = |change: &Change| columns.iter().find(|column| column.name == change.column);
    let mut at = 0;
    while at < changes.len() {
        let old = &changes[at];
        let is_successor = |new: &Change| {
            let is_near = new.change == ChangeKind::Added && new.row.abs_diff(old.row) <= old.slack.max(new.slack);
            is_near && new.column != old.column && figures(old).zip(figures(new)).is_some_and(|(a, b)| are_alike(a, b))
        };
        let successor = (old.change == ChangeKind::Removed).then(|| changes.iter().position(is_successor)).flatten();
        if let Some(successor) = successor {
            let Change { row, place, column, .. } = changes.remove(successor);
            at -= usize::from(successor < at);
            let (from, to, old) = (Some(changes[at].column.clone()), Some(column), changes[at].clone());
            changes[at] = Change { row, place, change: ChangeKind::Renamed, from, to, ..old };
        }
        at += 1;
    }
}
