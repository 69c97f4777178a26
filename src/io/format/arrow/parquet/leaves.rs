//! The leaves of nested Arrow types, each of which is a column in Parquet, and conversions between their types.

use std::sync::Arc;

use arrow_array::cast::AsArray;
use arrow_array::types::{IntervalMonthDayNano, IntervalMonthDayNanoType};
use arrow_array::{Array, ArrayRef, FixedSizeBinaryArray, IntervalMonthDayNanoArray, make_array};
use arrow_schema::{ArrowError, DataType, Field, FieldRef, IntervalUnit};

use super::int96;
use crate::io::format::arrow::reshape::children;
use crate::io::format::arrow::values::cast;

/// How INT96 and INTERVAL pass through the crate, which would cut the one short and drop the months of the other.
pub const RAW: DataType = DataType::FixedSizeBinary(12);
pub const INTERVAL: DataType = DataType::Interval(IntervalUnit::MonthDayNano);

const MILLISECOND: i64 = 1_000_000;

/// The field with what `change` makes of each leaf, in the order of the columns.
pub fn map_leaves(field: &Field, change: &mut dyn FnMut(&Field) -> Field) -> Field {
    use DataType::*;
    let mut child = |child: &FieldRef| Arc::new(map_leaves(child, change));
    let data_type = match field.data_type() {
        Struct(fields) => Struct(fields.iter().map(child).collect()),
        List(item) => List(child(item)),
        LargeList(item) => LargeList(child(item)),
        ListView(item) => ListView(child(item)),
        LargeListView(item) => LargeListView(child(item)),
        FixedSizeList(item, length) => FixedSizeList(child(item), *length),
        Map(entry, is_sorted) => Map(child(entry), *is_sorted),
        _ => return change(field),
    };
    field.clone().with_data_type(data_type)
}

pub fn leaves(fields: &[FieldRef]) -> Vec<&Field> {
    let of_field = |field| children(Field::data_type(field)).map_or_else(|| vec![field], leaves);
    fields.iter().map(Arc::as_ref).flat_map(of_field).collect()
}

/// The array in a type that [`map_leaves`] has made of its own.
pub fn converted(array: &ArrayRef, to: &DataType) -> Result<ArrayRef, ArrowError> {
    match (array.data_type(), children(to)) {
        (from, _) if from == to => Ok(array.clone()),
        (DataType::Dictionary(_, values), _) => converted(&cast(array, values)?, to),
        (DataType::RunEndEncoded(_, values), _) => converted(&cast(array, values.data_type())?, to),
        (_, Some(fields)) => {
            let data = array.to_data();
            let children = data.child_data().iter().zip(fields);
            let children =
                children.map(|(child, field)| Ok(converted(&make_array(child.clone()), field.data_type())?.to_data()));
            let children = children.collect::<Result<_, ArrowError>>()?;
            Ok(make_array(data.into_builder().data_type(to.clone()).child_data(children).build()?))
        }
        (&RAW, _) if *to == INTERVAL => Ok(Arc::new(intervals(array.as_fixed_size_binary()))),
        (&RAW, _) => int96::decoded(array.as_fixed_size_binary(), to),
        (&INTERVAL, _) if *to == RAW => Ok(Arc::new(raw_intervals(array.as_primitive::<IntervalMonthDayNanoType>())?)),
        _ if *to == RAW => Ok(Arc::new(int96::encoded(array)?)),
        _ => cast(array, to),
    }
}

/// Parquet stores months, days and milliseconds.
fn intervals(raw: &FixedSizeBinaryArray) -> IntervalMonthDayNanoArray {
    IntervalMonthDayNanoArray::from_unary(raw, |bytes| {
        let part = |index: usize| i32::from_le_bytes(bytes.as_chunks().0[index]);
        IntervalMonthDayNano::new(part(0), part(1), i64::from(part(2)) * MILLISECOND)
    })
}

fn raw_intervals(intervals: &IntervalMonthDayNanoArray) -> Result<FixedSizeBinaryArray, ArrowError> {
    let raw = |IntervalMonthDayNano { months, days, nanoseconds }| {
        let millis = i32::try_from(nanoseconds / MILLISECOND).ok().filter(|_| nanoseconds % MILLISECOND == 0);
        let misfit = || ArrowError::CastError(format!("an interval with {nanoseconds} ns does not fit Parquet's"));
        Ok([months, days, millis.ok_or_else(misfit)?].map(i32::to_le_bytes).concat())
    };
    let raw = intervals.iter().map(|interval| interval.map(raw).transpose()).collect::<Result<Vec<_>, ArrowError>>()?;
    FixedSizeBinaryArray::try_from_sparse_iter_with_size(raw.into_iter(), 12)
}
