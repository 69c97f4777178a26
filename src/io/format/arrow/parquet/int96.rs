//! INT96, the timestamp of Spark, Hive and Impala: nanoseconds into a day, and then the Julian day.
//!
//! No type of Arrow has both its range and its precision, so a column's values decide which it gets.

use std::sync::Arc;

use arrow_array::cast::AsArray;
use arrow_array::types::Int64Type;
use arrow_array::{ArrayRef, FixedSizeBinaryArray, Int64Array, StringArray};
use arrow_schema::{ArrowError, DataType, TimeUnit};
use chrono::{DateTime, NaiveDateTime};
use parquet::column::reader::ColumnReaderImpl;
use parquet::data_type::Int96Type;
use parquet::errors::Result;
use parquet::file::serialized_reader::SerializedPageReader;

use super::footer::Footer;
use super::stored::Shared;
use crate::io::format::arrow::values::cast;

const SECOND: i64 = 1_000_000_000;
const DAY: i128 = 86_400 * SECOND as i128;
const JULIAN_DAY_OF_1970: i128 = 2_440_588;
const SCAN_ROWS: usize = 8 << 10;

fn nanos_per_tick(unit: TimeUnit) -> i64 {
    match unit {
        TimeUnit::Second => SECOND,
        TimeUnit::Millisecond => 1_000_000,
        TimeUnit::Microsecond => 1000,
        TimeUnit::Nanosecond => 1,
    }
}

/// A stamp's days since 1970, and nanoseconds into the day.
fn split(bytes: &[u8]) -> (i64, i64) {
    let (nanos, day) = bytes.split_first_chunk().expect("a stamp has 12 bytes");
    let day = i32::from_le_bytes(day.try_into().expect("a stamp has 12 bytes"));
    (i64::from(day) - JULIAN_DAY_OF_1970 as i64, i64::from_le_bytes(*nanos))
}

fn joined(nanos: i128) -> [u8; 12] {
    let mut bytes = [0; 12];
    bytes[..8].copy_from_slice(&(nanos.rem_euclid(DAY) as i64).to_le_bytes());
    bytes[8..].copy_from_slice(&((nanos.div_euclid(DAY) + JULIAN_DAY_OF_1970) as i32).to_le_bytes());
    bytes
}

/// What the values of a column need.
pub struct Precision {
    /// All are multiples of so many nanoseconds.
    step: i64,
    fits_nanoseconds: bool,
}

impl Precision {
    pub fn of(file: &Shared, footer: &Footer, column: usize) -> Result<Self> {
        let mut precision = Self { step: SECOND, fits_nanoseconds: true };
        let (mut defined, mut repeated, mut stamps) = (Vec::new(), Vec::new(), Vec::new());
        for group in footer.metadata.row_groups().iter().filter(|group| group.num_rows() > 0) {
            let (file, rows) = (Arc::new(file.clone()), group.num_rows() as usize);
            let pages = SerializedPageReader::new(file, group.column(column), rows, None)?;
            let mut reader = ColumnReaderImpl::<Int96Type>::new(footer.descriptor.column(column), Box::new(pages));
            while reader.read_records(SCAN_ROWS, Some(&mut defined), Some(&mut repeated), &mut stamps)?.2 > 0 {
                stamps.drain(..).for_each(|stamp| precision.add(stamp.data()));
                defined.clear();
                repeated.clear();
            }
        }
        Ok(precision)
    }

    fn add(&mut self, words: &[u32]) {
        let (day, nanos) = (words[2] as i32, (i64::from(words[1]) << 32) | i64::from(words[0]));
        while nanos % self.step != 0 {
            self.step /= 1000;
        }
        let since_1970 = (i128::from(day) - JULIAN_DAY_OF_1970) * DAY + i128::from(nanos);
        self.fits_nanoseconds &= i64::try_from(since_1970).is_ok();
    }

    pub fn fits(&self, data_type: &DataType) -> bool {
        match data_type {
            DataType::Timestamp(TimeUnit::Nanosecond, _) => self.fits_nanoseconds,
            DataType::Timestamp(unit, _) => self.step >= nanos_per_tick(*unit),
            _ => false,
        }
    }
}

/// As timestamps that a [`Precision`] has found to fit, or as ISO text.
pub fn decoded(stamps: &FixedSizeBinaryArray, to: &DataType) -> Result<ArrayRef, ArrowError> {
    if let DataType::Timestamp(unit, _) = to {
        let tick = nanos_per_tick(*unit);
        // Spark's microseconds wrap around on their way into a stamp of the last millennia, and this undoes that.
        let ticks = |(day, nanos): (i64, i64)| day.wrapping_mul(DAY as i64 / tick).wrapping_add(nanos / tick);
        let ticks = Int64Array::from_unary(stamps, |bytes| ticks(split(bytes)));
        return cast(&(Arc::new(ticks) as ArrayRef), to);
    }
    let text = |bytes| {
        let (day, nanos) = split(bytes);
        let time = DateTime::from_timestamp(day * 86_400 + nanos.div_euclid(SECOND), nanos.rem_euclid(SECOND) as u32);
        let time = time.ok_or_else(|| ArrowError::CastError("a timestamp lies beyond the calendar".into()))?;
        Ok::<_, ArrowError>(format!("{:?}", time.naive_utc()))
    };
    Ok(Arc::new(stamps.iter().map(|stamp| stamp.map(text).transpose()).collect::<Result<StringArray, _>>()?))
}

/// The other way round.
pub fn encoded(array: &ArrayRef) -> Result<FixedSizeBinaryArray, ArrowError> {
    if let DataType::Timestamp(unit, _) = array.data_type() {
        let (tick, ticks) = (i128::from(nanos_per_tick(*unit)), cast(array, &DataType::Int64)?);
        let stamps = ticks.as_primitive::<Int64Type>().iter().map(|ticks| Some(joined(i128::from(ticks?) * tick)));
        return FixedSizeBinaryArray::try_from_sparse_iter_with_size(stamps, 12);
    }
    let stamp = |text: &str| {
        let time = text.parse::<NaiveDateTime>().map_err(|cause| ArrowError::CastError(cause.to_string()))?.and_utc();
        Ok(joined(i128::from(time.timestamp()) * i128::from(SECOND) + i128::from(time.timestamp_subsec_nanos())))
    };
    let stamps = array.as_string::<i32>().iter().map(|text| text.map(stamp).transpose());
    FixedSizeBinaryArray::try_from_sparse_iter_with_size(
        stamps.collect::<Result<Vec<_>, ArrowError>>()?.into_iter(),
        12,
    )
}
