//! Which column holds the ids of which other, by their names and their values.

use std::path::Path;

use crate::data::role::Role;
use crate::data::table::Type;
use crate::jobs::faults::{Facts, Row, Table};

/// A table's index, and that of one of its columns.
pub type Place = (usize, usize);

pub struct Reference {
    pub child: Place,
    pub parent: Place,
    /// The parent's rows that a child refers to, in order.
    pub used: Vec<Row>,
}

pub fn find(tables: &[Table]) -> Vec<Reference> {
    let places = tables.iter().enumerate().flat_map(|(at, table)| (0..table.columns.len()).map(move |it| (at, it)));
    let facts = |(table, column): Place| &tables[table].columns[column];
    let is_label = |column: &Facts| column.is_plain && (column.ty == Type::Text || column.is_whole);
    let labels: Vec<Place> = places.filter(|&at| is_label(facts(at)) && !facts(at).values.is_empty()).collect();
    let parents: Vec<Place> = labels.iter().copied().filter(|&at| facts(at).is_unique).collect();
    let reference = |&child: &Place| {
        let rank = |&parent: &Place| {
            let (own, other) = (facts(child), facts(parent));
            let is_named = names_fit(&own.name, &tables[parent.0].name, &other.name);
            // Small whole numbers lie within each other by chance, and the ids of two tables do so too.
            let may_refer = (own.role == Role::Id && other.role == Role::Id) || own.ty == Type::Text;
            let may_refer = may_refer && !(own.is_unique && own.role == Role::Id && own.ty != Type::Text);
            if parent == child || !(is_named || may_refer) {
                return None;
            }
            let mut unknown = own.values.keys().filter(|value| !other.values.contains_key(value));
            let fits = (is_named && other.has_more_values) || unknown.nth(own.values.len() / 10).is_none();
            fits.then_some((!is_named, parent.0 == child.0, other.values.len(), parent))
        };
        let (.., parent) = parents.iter().filter_map(rank).min()?;
        let used = facts(child).values.keys().filter_map(|value| Some(facts(parent).values.get(value)?.0));
        let mut used: Vec<Row> = used.collect();
        used.sort_unstable();
        Some(Reference { child, parent, used })
    };
    labels.iter().filter_map(reference).collect()
}

/// As `order_id` fits the `id` of `raw_orders.csv`, and `sku` fits `sku`.
fn names_fit(child: &str, table: &str, parent: &str) -> bool {
    let letters = |name: &str| name.to_lowercase().replace(|c: char| !c.is_alphanumeric(), "");
    let file = Path::new(table).file_name().unwrap_or_default().to_string_lossy();
    let (child, file, parent) = (letters(child), letters(file.split('.').next().unwrap_or_default()), letters(parent));
    match child.strip_suffix(&parent) {
        Some("") => parent != "id",
        // So that `category` is found in `categories`.
        Some(owner) => file.contains(owner.strip_suffix('y').unwrap_or(owner)),
        None => false,
    }
}
