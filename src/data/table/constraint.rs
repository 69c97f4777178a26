//! What the schema of an Avro file or of a registry allows in a column.

use std::fmt::Debug;
use std::sync::Arc;

use super::Type;

/// Something that a rule may put in a cell.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Content<'a> {
    Null,
    /// The value that this text spells.
    Value(&'a [u8]),
    AnyText,
    Fraction,
    /// The field is left out.
    Absent,
    Renamed,
    Retyped(Type),
    /// The row gains another field.
    Neighbour,
}

pub trait FieldType: Debug + Send + Sync {
    /// Why the field cannot hold that, as a clause.
    fn refusal(&self, content: Content<'_>) -> Option<String>;
}

#[derive(Clone, Debug)]
pub struct Constraint {
    pub field: Arc<dyn FieldType>,
    /// Whether the output must have the same schema. Otherwise the checker notes below how it has to be widened.
    pub is_binding: bool,
    pub needs_null: bool,
    pub needs_text: bool,
    pub needs_fraction: bool,
}

impl Constraint {
    pub fn new(field: Arc<dyn FieldType>, is_binding: bool) -> Self {
        Self { field, is_binding, needs_null: false, needs_text: false, needs_fraction: false }
    }

    /// Notes what a column of type `ty` is to hold. Each file of a folder may have another schema for it.
    pub fn widen_for(&mut self, content: Content<'_>, ty: Type) {
        match content {
            Content::Null => self.needs_null = true,
            Content::Absent | Content::Renamed | Content::Retyped(_) | Content::Neighbour => {}
            // As in Parquet, a value beyond the range of its type stops the run.
            Content::Value(_) if ty != Type::Text || self.field.refusal(content).is_none() => {}
            Content::Value(_) | Content::AnyText => self.needs_text = true,
            Content::Fraction => self.needs_fraction = true,
        }
    }
}
