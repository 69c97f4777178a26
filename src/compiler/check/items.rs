//! Names with subscripts: which columns `[*]` stands for, and what cannot be done to an item.

use super::checker::Checker;
use super::codes;
use crate::compiler::diagnostic::{Diagnostic, Span};
use crate::compiler::syntax::column_source;
use crate::data::table::{Column, ItemPath};
use crate::data::text::{nearest, quote};

impl Checker<'_> {
    /// Each column inside an array, with its path.
    fn item_columns(&self) -> impl Iterator<Item = (usize, ItemPath)> {
        let items = self.columns.all.iter().enumerate().filter(|(_, column)| column.location.within().is_some());
        items.filter_map(|(index, column)| Some((index, ItemPath::parse(&column.name)?)))
    }

    /// The path of a name with `[*]`, unless the input has a column of that very name.
    pub fn wildcard(&self, name: &str) -> Option<ItemPath> {
        let is_plain = self.environment.columns.is_some() && self.columns.by_name.find(name).is_some();
        ItemPath::parse(name).filter(|path| path.wildcards() > 0 && !is_plain)
    }

    /// The columns that a name with `[*]` stands for, in the order of the items; none for any other name.
    pub fn items_named(&self, name: &str) -> Vec<usize> {
        let Some(wildcard) = self.wildcard(name) else { return Vec::new() };
        let mut items: Vec<_> = self.item_columns().filter(|(_, path)| wildcard.covers(path)).collect();
        items.sort_by_cached_key(|(_, path)| path.indices());
        items.into_iter().map(|(index, _)| index).collect()
    }

    /// Where one column must stand, `[*]` means the item of the cell in hand.
    pub fn item_in_hand(&self, name: &str, span: Span) -> Option<Result<usize, Diagnostic>> {
        self.items_named(name).first()?;
        let in_hand = self.here.value.and_then(|column| ItemPath::parse(&self.columns[column].name));
        let path = in_hand.and_then(|cell| self.wildcard(name)?.beside(&cell));
        Some(path.and_then(|path| self.columns.by_name.find(&path.to_string())).ok_or_else(|| {
            let message = format!("{} stands for every item, and one value must stand here", quote(name));
            let first = column_source(&name.replace("[*]", "[0]"));
            Diagnostic::new(&codes::TYPE_MISMATCH, span, message)
                .help(format!("name one item, as in {first}, or use it in a rule `on each` item of the same array"))
        }))
    }

    /// Without an input, an item has the type that the schema gives to all items.
    pub fn assume_item(&mut self, name: &str) -> Option<usize> {
        let path = ItemPath::parse(name).filter(|_| self.environment.columns.is_none())?;
        let covers = |column: &&Column| ItemPath::parse(&column.name).is_some_and(|entry| entry.covers(&path));
        let column = Column::named(self.columns.all.iter().find(covers)?, name.trim());
        Some(self.columns.add(column))
    }

    /// Adds to the fault of an unknown column what there is to say of its subscripts.
    pub fn with_item_advice(&self, fault: Diagnostic, name: &str) -> Diagnostic {
        let array = name.split_once('[').and_then(|(array, _)| self.columns.by_name.find(array));
        let Some(array) = array.map(|array| &self.columns[array]) else { return fault };
        let help = match ItemPath::parse(name) {
            None => "an index is `*` or a whole number from 0 to 99,999".to_owned(),
            Some(_) if array.is_opaque => "only the arrays of JSON have items that are columns".to_owned(),
            Some(path) => {
                let spelled = |item: ItemPath| if path.wildcards() > 0 { item.in_every_item() } else { item };
                let items: Vec<_> = self.item_columns().map(|(_, item)| spelled(item).to_string()).collect();
                if let Some(meant) = nearest(name, items.iter().map(String::as_str)) {
                    let span = fault.span;
                    return fault.suggest(span, Some(column_source(meant)));
                }
                format!("no item of {} has it; if it comes later, declare it in the `schema`", quote(&array.name))
            }
        };
        Diagnostic { fix: None, ..fault }.help(help)
    }

    /// `fill drop` would take an item that is not there for a gap.
    pub fn check_dropped_items(&mut self, columns: &[(usize, Span)]) {
        let is_unnamed_item = |&&(column, span): &&(usize, Span)| {
            let Column { name, location, .. } = &self.columns[column];
            location.within().is_some() && !self.sources.text(span).contains(name.as_str())
        };
        if let Some(&(_, span)) = columns.iter().find(is_unnamed_item) {
            let fault = Diagnostic::new(&codes::BAD_STEP_COLUMNS, span, "this would drop every row with a short array");
            self.report(fault.help("name the columns and the items that a row must have, as in `a[0]`"));
        }
    }

    /// Refuses an error that has no meaning for these columns. `has_wildcard` says whether `[*]` named any.
    pub fn check_items(&mut self, error: &str, is_joint: bool, has_wildcard: bool, columns: &[(usize, Span)]) {
        let is_whole_item = |&&(column, _): &&(usize, Span)| {
            self.columns[column].location.within().is_some() && self.columns[column].name.ends_with(']')
        };
        let (span, message, help) = match columns.iter().find(is_whole_item) {
            Some(&(_, span)) if error == "rename" => {
                (span, "an item has no key to rename".to_owned(), "rename the array, or a key inside the item")
            }
            _ if is_joint && has_wildcard => (
                columns[0].1,
                format!("`{error}` takes a fixed set of columns, and the count of items varies"),
                "name the items, as in `a[0]` and `a[1]`",
            ),
            _ => return,
        };
        self.report(Diagnostic::new(&codes::BAD_TARGETS, span, message).help(help));
    }
}
