//! From Arrow's types to a scenario's. Each field of a struct is a column of its own, named with dots.

use std::collections::HashMap;

use arrow_schema::{DataType, FieldRef, TimeUnit};

use crate::compiler::check::{Declarations, match_schema};
use crate::data::table::{self, Column, Declared, Doubt, InputSettings, Narrow, Resolution, Type};
use crate::data::text::quote;
use crate::data::time::{DAY, Format, SECOND, Zone};

pub struct Leaf {
    pub name: String,
    /// The index of its field, and then of one in each struct.
    pub path: Vec<usize>,
    pub data_type: DataType,
}

pub fn leaves(fields: &[FieldRef]) -> Vec<Leaf> {
    let mut all = Vec::new();
    for (index, field) in fields.iter().enumerate() {
        let name = field.name().trim();
        match field.data_type() {
            DataType::Struct(fields) if !fields.is_empty() => {
                all.extend(leaves(fields).into_iter().map(|leaf| Leaf {
                    name: format!("{name}.{}", leaf.name),
                    path: [&[index], &leaf.path[..]].concat(),
                    ..leaf
                }));
            }
            other => all.push(Leaf { name: name.to_owned(), path: vec![index], data_type: other.clone() }),
        }
    }
    all
}

/// The type of a dictionary's values, or else the type itself.
pub fn of_values(data_type: &DataType) -> &DataType {
    if let DataType::Dictionary(_, values) = data_type { values } else { data_type }
}

/// How a date or a timestamp counts.
#[derive(Clone, Copy)]
pub struct Clock {
    pub nanos_per_tick: i64,
    /// Otherwise it shows the wall time of the scenario's zone, like a stamp without an offset.
    pub is_utc: bool,
    pub is_date: bool,
}

impl Clock {
    pub fn of(data_type: &DataType) -> Option<Self> {
        let nanos_per_tick = match data_type {
            DataType::Date32 => 1000 * DAY,
            DataType::Timestamp(TimeUnit::Second, _) => 1000 * SECOND,
            DataType::Timestamp(TimeUnit::Millisecond, _) | DataType::Date64 => SECOND,
            DataType::Timestamp(TimeUnit::Microsecond, _) => 1000,
            DataType::Timestamp(TimeUnit::Nanosecond, _) => 1,
            _ => return None,
        };
        let is_date = matches!(data_type, DataType::Date32 | DataType::Date64);
        Some(Self { nanos_per_tick, is_utc: matches!(data_type, DataType::Timestamp(_, Some(_))), is_date })
    }

    pub fn micros(self, ticks: i64) -> i64 {
        if self.nanos_per_tick == 1 { ticks.div_euclid(1000) } else { ticks.saturating_mul(self.nanos_per_tick / 1000) }
    }

    pub fn ticks(self, micros: i64) -> Option<i64> {
        if self.nanos_per_tick == 1 {
            micros.checked_mul(1000)
        } else {
            Some(micros.div_euclid(self.nanos_per_tick / 1000))
        }
    }

    pub fn format(self) -> Format {
        match self {
            Self { is_date: true, .. } => Format::iso().spelled_like(&[b"2000-01-01"]),
            Self { is_utc: true, .. } => Format::iso_in_utc(),
            _ => Format::iso(),
        }
    }

    fn narrow(self) -> Narrow {
        match self.nanos_per_tick {
            _ if self.is_date => Narrow::Days,
            nanos => Narrow::Steps((nanos / 1000).max(1)),
        }
    }
}

/// The scenario's type for an Arrow type, and what that can hold of it; nothing if rules cannot use it.
pub fn native(data_type: &DataType) -> Option<(Type, Option<Narrow>)> {
    use DataType::*;
    let int = |least: i64, most: i64| (Type::Int, Some(Narrow::Within(least, most)));
    Some(match of_values(data_type) {
        Int8 => int(i8::MIN.into(), i8::MAX.into()),
        Int16 => int(i16::MIN.into(), i16::MAX.into()),
        Int32 => int(i32::MIN.into(), i32::MAX.into()),
        Int64 => (Type::Int, None),
        UInt8 => int(0, u8::MAX.into()),
        UInt16 => int(0, u16::MAX.into()),
        UInt32 => int(0, u32::MAX.into()),
        UInt64 => int(0, i64::MAX),
        Float16 => (Type::Float, Some(Narrow::Half)),
        Float32 => (Type::Float, Some(Narrow::Single)),
        Float64 => (Type::Float, None),
        &(Decimal32(digits, scale)
        | Decimal64(digits, scale)
        | Decimal128(digits, scale)
        | Decimal256(digits, scale)) => (Type::Float, Some(Narrow::decimal(digits, scale.try_into().ok()?))),
        Boolean => (Type::Bool, None),
        Utf8 | LargeUtf8 | Utf8View | Null => (Type::Text, None),
        other => (Type::Time, Some(Clock::of(other)?.narrow())),
    })
}

/// The Arrow type for a column that brings none.
pub fn plain_type(column: &Column) -> DataType {
    match column.ty {
        Type::Int => DataType::Int64,
        Type::Float => DataType::Float64,
        Type::Bool => DataType::Boolean,
        Type::Time => DataType::Timestamp(TimeUnit::Microsecond, column.has_instants().then(|| "UTC".into())),
        _ => DataType::Utf8,
    }
}

/// For each leaf, the schema's entry if that gives it another type. Such a column is read through its cells' text.
fn redeclared<'a>(leaves: &[Leaf], declarations: &'a Declarations) -> Vec<Option<&'a Declared>> {
    let differs = |leaf: &Leaf, ty| native(&leaf.data_type).is_some_and(|(native, _)| native != ty);
    let entries = declared(leaves, declarations).into_iter().zip(leaves);
    entries.map(|(entry, leaf)| entry.filter(|entry| differs(leaf, entry.ty))).collect()
}

fn declared<'a>(leaves: &[Leaf], declarations: &'a Declarations) -> Vec<Option<&'a Declared>> {
    match_schema(&leaves.iter().map(|leaf| leaf.name.clone()).collect::<Vec<_>>(), declarations.declared())
}

/// The leaves whose cells tell more than their type: those that are [`redeclared`], floats and times, for their
/// resolution, and unsigned integers, which may be beyond an `int`.
pub fn in_need_of_sample(leaves: &[Leaf], declarations: &Declarations) -> Vec<usize> {
    let has_resolution = |leaf: &Leaf| matches!(native(&leaf.data_type), Some((Type::Float | Type::Time, _)));
    let tells_more = |leaf: &Leaf| has_resolution(leaf) || *of_values(&leaf.data_type) == DataType::UInt64;
    let redeclared = redeclared(leaves, declarations);
    (0..leaves.len()).filter(|&leaf| redeclared[leaf].is_some() || tells_more(&leaves[leaf])).collect()
}

/// `samples` has some cells of each column [`in_need_of_sample`], unless the input has no sample.
pub fn columns(leaves: &[Leaf], samples: &[Vec<Vec<u8>>], declarations: &Declarations) -> Vec<Column> {
    let mut counts = HashMap::<&str, usize>::new();
    leaves.iter().for_each(|leaf| *counts.entry(&leaf.name).or_default() += 1);
    let column = |((leaf, declared), sample): ((&Leaf, _), &Vec<_>)| {
        let mut column = column(leaf, declared, sample, declarations);
        if counts[leaf.name.as_str()] > 1 {
            let problem = format!("several columns are named {}, so rules cannot use them", quote(&leaf.name));
            column.doubt = Some(Doubt { problem, declarations: Vec::new() });
        }
        column
    };
    leaves.iter().zip(declared(leaves, declarations)).zip(samples).map(column).collect()
}

/// The columns of an input that is known by one row: a name, a type and a cell for each.
pub fn described(row: impl Iterator<Item = (String, DataType, Vec<u8>)>, declarations: &Declarations) -> Vec<Column> {
    let leaf = |(name, data_type, cell)| (Leaf { name, path: Vec::new(), data_type }, vec![cell]);
    let (leaves, mut samples): (Vec<_>, Vec<_>) = row.map(leaf).unzip();
    let native = samples.iter_mut().zip(redeclared(&leaves, declarations)).filter(|(_, entry)| entry.is_none());
    native.for_each(|(sample, _)| sample.clear());
    let mut columns = columns(&leaves, &samples, declarations);
    // A later row may have a value of any type.
    columns.iter_mut().for_each(|column| column.fidelity.is_lossless = false);
    columns
}

fn column(leaf: &Leaf, declared: Option<&Declared>, sample: &[Vec<u8>], declarations: &Declarations) -> Column {
    let native = native(&leaf.data_type);
    let (ty, narrow) = native.unwrap_or((Type::Text, None));
    let own = Declared { follows_sample: ty == Type::Float, ..Declared::new(&leaf.name, ty) };
    let entry = declared.filter(|_| native.is_some()).unwrap_or(&own);
    let decimal = if ty == Type::Text { declarations.settings.decimal } else { Some(b'.') };
    let settings = InputSettings { decimal, ..declarations.settings.clone() };
    let (names, sample) = ([leaf.name.clone()], [sample.iter().map(Vec::as_slice).collect()]);
    let mut column = table::infer(&names, &sample, None, &settings, &[Some(entry)], &declarations.zone).remove(0);
    column = column.with_own_null();
    column.declared = declared.is_some();
    column.empty = declared.is_none() && leaf.data_type == DataType::Null;
    if column.empty {
        column.resolution = Resolution::OfCell;
    }
    if entry.ty == ty {
        column.narrow = narrow;
        if let Some(Narrow::Decimal { scale, .. }) = narrow {
            column.set_scale(scale);
        }
        Clock::of(of_values(&leaf.data_type)).into_iter().for_each(|clock| column.set_format(clock.format()));
        let values = of_values(&leaf.data_type);
        if let DataType::Timestamp(_, Some(zone)) = values {
            column.stamps.own_zone = Zone::named(zone);
        }
        let is_long = column.has_wide_decimals() || Clock::of(values).is_some_and(|clock| clock.nanos_per_tick == 1);
        column.fidelity.has_long_cells = is_long;
        column.fidelity.is_lossless = !is_long && *values != DataType::UInt64;
        if sample[0].iter().any(|cell| column.ty == Type::Int && column.read(cell).is_none()) {
            column.hold_all_unsigned();
        }
    }
    if native.is_none() {
        column.is_opaque = true;
        let (name, data_type) = (quote(&leaf.name), quote(&leaf.data_type.to_string()));
        let problem =
            format!("the column {name} has the type {data_type}, which is copied but cannot be used in rules");
        column.doubt = Some(Doubt { problem, declarations: Vec::new() });
    }
    column
}
