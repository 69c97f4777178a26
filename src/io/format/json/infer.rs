//! The types of columns, from some of their values.

use super::{Sort, value};
use crate::compiler::check::Declarations;
use crate::data::table::{self, Column, Declared, InputSettings};

/// Some values of a column.
#[derive(Clone, Default)]
pub struct Values {
    cells: Vec<Vec<u8>>,
    has_numbers: bool,
}

impl Values {
    pub fn add(&mut self, token: &[u8]) {
        self.has_numbers |= Sort::of(token) == Some(Sort::Number);
        self.cells.push(value::text(token, &mut Vec::new()).to_vec());
    }
}

pub fn columns(
    names: &[String],
    values: &[Values],
    declared: &[Option<&Declared>],
    declarations: &Declarations,
) -> Vec<Column> {
    // A decimal comma can only be in strings, and says nothing about JSON's own numbers.
    let infer = |of_numbers: bool, decimal: Option<u8>| {
        let cells = values.iter().map(|values| if values.has_numbers == of_numbers { &values.cells[..] } else { &[] });
        let sample: Vec<Vec<&[u8]>> = cells.map(|cells| cells.iter().map(Vec::as_slice).collect()).collect();
        let settings = InputSettings { decimal, ..declarations.settings.clone() };
        table::infer(names, &sample, None, &settings, declared, &declarations.zone)
    };
    let both = infer(true, Some(b'.')).into_iter().zip(infer(false, declarations.settings.decimal));
    let choose = |((numbers, mut strings), values): ((Column, Column), &Values)| {
        strings.learn_strings(&values.cells);
        if values.has_numbers { numbers } else { strings }.with_own_null()
    };
    both.zip(values).map(choose).collect()
}

/// One that has no bearing on how the others are read.
pub fn column(name: &str, tokens: &[Vec<u8>], declared: Option<&Declared>, declarations: &Declarations) -> Column {
    let mut values = Values::default();
    tokens.iter().for_each(|token| values.add(token));
    columns(&[name.to_owned()], &[values], &[declared], declarations).remove(0)
}
