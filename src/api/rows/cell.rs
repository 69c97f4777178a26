//! A value of a language in which each value, and not its column, has the type.

use arrow_schema::{DataType, TimeUnit};

use crate::Value;
use crate::data::number::write_float;
use crate::data::table::{Column, Type};
use crate::data::time::{EARLIEST, Format, LATEST, Zone};
use crate::engine::pollute::{Shape, Touched};

#[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub enum Cell {
    Null,
    Int(i64),
    Float(f64),
    Bool(bool),
    Text(String),
    /// Microseconds since 1970 in UTC.
    Instant(i64),
    /// Microseconds since 1970 on the clocks of the scenario's zone.
    Wall(i64),
    /// Like `Wall`, at a midnight.
    Date(i64),
    /// What rules cannot use, as a message would show it.
    Other(String),
}

impl Cell {
    pub(super) fn is_null(&self) -> bool {
        matches!(self, Cell::Null) || matches!(self, Cell::Float(x) if x.is_nan())
    }

    /// That of a table's column of such cells.
    pub(super) fn data_type(&self) -> DataType {
        match self {
            Cell::Null => DataType::Null,
            Cell::Int(_) => DataType::Int64,
            Cell::Float(_) => DataType::Float64,
            Cell::Bool(_) => DataType::Boolean,
            Cell::Text(_) => DataType::Utf8,
            Cell::Instant(_) => DataType::Timestamp(TimeUnit::Microsecond, Some("UTC".into())),
            Cell::Wall(_) => DataType::Timestamp(TimeUnit::Microsecond, None),
            Cell::Date(_) => DataType::Date32,
            Cell::Other(_) => DataType::Binary,
        }
    }

    pub(super) fn text(&self) -> String {
        let mut text = Vec::new();
        let mut write_time = |format: Format, time: i64, like| {
            format.write(time.clamp(EARLIEST, LATEST), like, &Zone::default(), &mut text)
        };
        match *self {
            _ if self.is_null() => {}
            Cell::Null => {}
            Cell::Int(n) => return n.to_string(),
            Cell::Bool(truth) => return truth.to_string(),
            Cell::Text(ref text) | Cell::Other(ref text) => return text.clone(),
            Cell::Instant(time) => write_time(Format::iso_in_utc(), time, &b""[..]),
            Cell::Wall(time) => write_time(Format::iso(), time, b""),
            Cell::Date(time) => write_time(Format::iso(), time, b"2000-01-01"),
            Cell::Float(x) => write_float(x, &mut text),
        }
        String::from_utf8_lossy(&text).into_owned()
    }

    /// Nothing if it does not fit. In a column that takes its type from the scenario, it may fit by way of its text.
    pub(super) fn value(&self, column: &Column) -> Option<Value> {
        let value = match *self {
            Cell::Null => Value::Null,
            Cell::Int(n) => Value::Int(n),
            Cell::Float(x) => Value::Float(x),
            Cell::Bool(truth) => Value::Bool(truth),
            Cell::Text(ref text) => Value::Text(text.clone()),
            Cell::Instant(time) => Value::Time(time),
            Cell::Wall(time) | Cell::Date(time) => Value::Time(column.zone().instant(time)),
            Cell::Other(_) => return None,
        };
        let as_text = (column.declared || column.empty).then_some(()).into_iter().map(|()| Value::Text(self.text()));
        [value].into_iter().chain(as_text).find(|value| value.fits(column))
    }

    /// A changed cell, of the same kind as this clean one where that can hold it.
    pub(super) fn changed(&self, cell: &Touched, text: &[u8], column: &Column) -> Cell {
        let spelled = || String::from_utf8_lossy(text).into_owned();
        // A column that began with a null may have been taken for text, and a time may be a count.
        let is_through_text = cell.shape == Shape::Value && (column.empty || column.ty == Type::Time);
        let is_time = matches!(self, Cell::Instant(_) | Cell::Wall(_) | Cell::Date(_));
        let time = (is_through_text && is_time && column.empty).then(|| Format::iso().read(text, column.zone()));
        match (time.flatten().map_or_else(|| Value::changed(cell, text, column), Value::Time), self) {
            (Value::Null, _) => Cell::Null,
            (_, Cell::Text(_)) => Cell::Text(spelled()),
            (_, Cell::Int(_)) if is_through_text && let Ok(n) = spelled().parse() => Cell::Int(n),
            (_, Cell::Int(_) | Cell::Float(_)) if is_through_text && let Ok(x) = spelled().parse() => Cell::Float(x),
            (_, Cell::Bool(_)) if is_through_text && let Ok(truth) = spelled().parse() => Cell::Bool(truth),
            (Value::Time(time), Cell::Instant(_)) => Cell::Instant(time),
            (Value::Time(time), Cell::Date(_)) => Cell::Date(column.zone().wall(time)),
            (Value::Time(time), _) => Cell::Wall(column.zone().wall(time)),
            (Value::Int(n), _) => Cell::Int(n),
            (Value::Float(x), _) => Cell::Float(x),
            (Value::Bool(truth), _) => Cell::Bool(truth),
            (Value::Text(text), _) => Cell::Text(text),
        }
    }
}
