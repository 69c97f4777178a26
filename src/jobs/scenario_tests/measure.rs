//! The value of an aggregate. Its expressions run on the engine, so they mean what they mean in a rule.

use std::cmp::Ordering;
use std::collections::HashSet;

use super::tables::{Cells, Tables};
use crate::compiler::check::{Aggregate, Function, OF_INPUT, POSITION, Question, Table};
use crate::compiler::plan::Form;
use crate::compiler::planner;
use crate::compiler::program::{Constant, Expr, ExprKind, Program};
use crate::compiler::scenario::{Findings, Parsed};
use crate::compiler::syntax::ast;
use crate::data::number::at_fifteen_digits;
use crate::data::table::{Column, ItemPath, Location, NULL, Type, Word, bits, float};
use crate::data::time::Zone;
use crate::engine::{Batch, Executor, Machine, State};
use crate::error::Fault;
use crate::pipeline::{Failure, Job};
use crate::runtime::moments;

pub struct Measured {
    /// A constant.
    pub value: Expr,
    /// For an `every` that is false, the first row at fault, from 1.
    pub exception: Option<usize>,
}

/// A table as an aggregate sees it. Its columns have the types of the input's, whatever the rules wrote into them.
struct View<'a> {
    cells: &'a Cells,
    input: &'a Cells,
    /// For each row, that of the input, if `clean` is used.
    sources: &'a [usize],
    columns: Vec<Column>,
    places: Vec<Place>,
}

#[derive(Clone, Copy)]
enum Place {
    Own(usize),
    /// Only the input has it.
    Gone,
    Input(usize),
    Position,
}

impl<'a> View<'a> {
    fn new(tables: &'a Tables<'_>, aggregate: &Aggregate) -> Result<Self, Failure> {
        let cells = tables.get(aggregate.table)?;
        let input = if aggregate.table == Table::Log { cells } else { tables.get(Table::Input)? };
        let mut own: hashbrown::HashMap<_, _> = cells.columns.iter().map(|column| &column.name).zip(0..).collect();
        let mut all: Vec<(Column, Place)> = Vec::new();
        for column in &input.columns {
            all.push(match own.remove(&column.name) {
                Some(index) if column.empty => (cells.columns[index].clone(), Place::Own(index)),
                index => (column.clone(), index.map_or(Place::Gone, Place::Own)),
            });
        }
        let added = cells.columns.iter().enumerate().filter(|(_, column)| own.contains_key(&column.name));
        // Neither these nor the clean ones may pass for the event time.
        all.extend(added.map(|(index, column)| (apart(column.clone()), Place::Own(index))));
        let uses_clean = aggregate.names().iter().any(|name| name.starts_with(OF_INPUT));
        if uses_clean {
            let clean = |column: &Column| apart(column.named(&format!("{OF_INPUT}{}", column.name)));
            all.extend(input.columns.iter().map(clean).zip((0..).map(Place::Input)));
            all.push((clean(&Column::typed(POSITION, Type::Int, None, &Zone::default())), Place::Position));
        }
        let (columns, places) = all.into_iter().unzip();
        Ok(Self { cells, input, sources: if uses_clean { tables.sources()? } else { &[] }, columns, places })
    }

    fn text(&self, row: usize, index: usize, column: &Column) -> Option<Vec<u8>> {
        match self.places[index] {
            Place::Own(index) => self.cells.text(row, index, column),
            Place::Gone => None,
            Place::Input(index) => self.input.text(self.sources[row], index, column),
            Place::Position => Some((self.sources[row] + 1).to_string().into_bytes()),
        }
    }

    fn has(&self, row: usize, index: usize) -> bool {
        match self.places[index] {
            Place::Own(index) => self.cells.has(row, index),
            Place::Input(index) => self.input.has(self.sources[row], index),
            Place::Gone | Place::Position => false,
        }
    }

    /// An aggregate with `[*]` once for each index, with the columns that it then names in those items. Any other once.
    fn for_each_item(&self, aggregate: &Aggregate) -> Vec<(Aggregate, Vec<usize>)> {
        let find = |name: &str| self.columns.iter().position(|column| column.name == name.trim());
        let wildcard = |name: &str| {
            let path = ItemPath::parse(name.strip_prefix(OF_INPUT).unwrap_or(name))?;
            (path.wildcards() > 0 && find(name).is_none()).then_some(path)
        };
        let deepest = aggregate.names().iter().filter_map(|name| wildcard(name)).max_by_key(ItemPath::wildcards);
        let items = self.columns.iter().filter_map(|column| ItemPath::parse(&column.name));
        let mut items: Vec<_> = items.filter(|item| deepest.as_ref().is_some_and(|path| path.covers(item))).collect();
        items.sort_by_key(ItemPath::indices);
        let in_item = |item: &ItemPath| {
            let (mut aggregate, mut named) = (aggregate.clone(), Vec::new());
            aggregate.each_part(&mut |part| {
                let ast::ExprKind::Column(name) = &mut part.value else { return };
                let Some(path) = wildcard(name).and_then(|path| path.beside(item)) else { return };
                *name = format!("{}{path}", if name.starts_with(OF_INPUT) { OF_INPUT } else { "" });
                named.extend(find(name));
            });
            (aggregate, named)
        };
        if items.is_empty() { vec![(aggregate.clone(), Vec::new())] } else { items.iter().map(in_item).collect() }
    }
}

fn apart(column: Column) -> Column {
    if column.location == Location::Row { column.at(Location::LateKey) } else { column }
}

/// An expression's value in each of so many rows. A cell that does not fit its type is null.
pub fn evaluate(
    program: &Program,
    expr: &Expr,
    rows: usize,
    text: impl Fn(usize, usize, &Column) -> Option<Vec<u8>>,
) -> Result<Vec<Option<Constant>>, Fault> {
    let (machine, mut batch) = (Machine::new(planner::requirement(program, expr), Executor::Interp), Batch::default());
    batch.begin(&machine.plan, 1, rows);
    for (input, words) in machine.plan.inputs.iter().zip(&mut batch.inputs) {
        let column = &machine.plan.columns[input.column];
        for (row, word) in words.iter_mut().enumerate() {
            let text = text(row, input.column, column);
            *word = match input.form == Form::Spelling || column.ty == Type::Text {
                true => text.map_or(NULL, |text| batch.texts.add(&String::from_utf8_lossy(&text))),
                false => text.and_then(|text| column.read(&text)).unwrap_or(column.ty.null()),
            };
        }
    }
    machine.run(&mut batch, &mut State::default()).map_err(|stop| Fault::new(stop.problem).help(stop.help))?;
    let mut values = vec![None; rows];
    for event in &batch.events {
        values[event.row as usize] = Some(Constant::of(expr.ty, event.value, &batch.texts));
    }
    Ok(values)
}

pub fn is_true(value: &Option<Constant>) -> bool {
    *value == Some(Constant::Word(1))
}

pub fn measure(
    aggregate: &Aggregate,
    tables: &Tables<'_>,
    (scenario, job): (&Parsed, &Job),
) -> Result<Measured, Failure> {
    let view = View::new(tables, aggregate)?;
    let (mut values, mut types) = (Vec::new(), [Type::Unknown; 2]);
    for (aggregate, items) in view.for_each_item(aggregate) {
        let question = aggregate.check(&scenario.modules, &job.overrides, Some(&view.columns));
        let question =
            question.map_err(|diagnostics| Findings { diagnostics, sources: scenario.modules.sources.clone() })?;
        let Question { program, value, filter } = &question;
        let [own, chosen] = [value, filter].map(|expr| match expr {
            Some(expr) => evaluate(program, expr, view.cells.rows, |row, index, column| view.text(row, index, column)),
            None => Ok(vec![Some(Constant::Word(1)); view.cells.rows]),
        });
        let (chosen, is_there) = (chosen?, |row| items.is_empty() || items.iter().any(|&item| view.has(row, item)));
        values.extend(own?.into_iter().enumerate().filter(|&(row, _)| is_true(&chosen[row]) && is_there(row)));
        types = [value.as_ref().map_or(Type::Bool, |value| value.ty), question.result_type(aggregate.function)];
    }
    values.sort_by_key(|&(row, _)| row);
    let exception = values.iter().find(|(_, value)| aggregate.function == Function::Every && !is_true(value));
    let (exception, [ty, result]) = (exception.map(|(row, _)| row + 1), types);
    let constant = reduce(aggregate.function, ty, values.into_iter().map(|(_, value)| value).collect());
    let constant = constant.unwrap_or(Constant::Word(result.null()));
    Ok(Measured { value: Expr::new(ExprKind::Constant(constant), result, aggregate.span), exception })
}

fn reduce(function: Function, ty: Type, values: Vec<Option<Constant>>) -> Option<Constant> {
    let words =
        || values.iter().filter_map(|value| if let Some(Constant::Word(word)) = value { Some(*word) } else { None });
    let numbers = || words().map(|word| if ty == Type::Float { float(word) } else { word as f64 });
    let amount = |x: f64| match ty {
        _ if !x.is_finite() => None,
        Type::Duration => Some(x.round() as Word),
        _ => Some(bits(at_fifteen_digits(x))),
    };
    let order = |a: &&Constant, b: &&Constant| match (a, b) {
        (Constant::Word(a), Constant::Word(b)) if ty == Type::Float => float(*a).total_cmp(&float(*b)),
        (Constant::Word(a), Constant::Word(b)) => a.cmp(b),
        (Constant::Text(a), Constant::Text(b)) => a.cmp(b),
        _ => Ordering::Equal,
    };
    let word = match function {
        Function::Rows => Some(values.iter().filter(|value| is_true(value)).count() as Word),
        Function::Every => (!values.is_empty()).then(|| values.iter().all(is_true).into()),
        Function::Some => Some(values.iter().any(is_true).into()),
        Function::Distinct => Some(values.iter().flatten().collect::<HashSet<_>>().len() as Word),
        Function::Sum if ty == Type::Float => amount(exact_sum(numbers())),
        Function::Sum => words().try_fold(0, Word::checked_add),
        Function::Mean => amount(exact_sum(numbers()) / words().count() as f64),
        Function::Std => amount(moments(numbers()).std()),
        Function::Min => return values.iter().flatten().min_by(order).cloned(),
        Function::Max => return values.iter().flatten().max_by(order).cloned(),
        Function::First => return values.into_iter().next()?,
        Function::Last => return values.into_iter().next_back()?,
    };
    word.map(Constant::Word)
}

/// Neumaier's sum, so that a thousand times 0.1 is 100.
fn exact_sum(numbers: impl Iterator<Item = f64>) -> f64 {
    let (sum, lost) = numbers.fold((0.0_f64, 0.0), |(sum, lost), x| {
        let next = sum + x;
        (next, lost + if sum.abs() >= x.abs() { (sum - next) + x } else { (x - next) + sum })
    });
    sum + lost
}
