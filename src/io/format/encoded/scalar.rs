//! The types of single values: what a stored value means as JSON, and what a cell's text is stored as.

use std::io::Write;
use std::ops::RangeInclusive;
use std::sync::Arc;

use arrow_buffer::i256;
use arrow_schema::{DataType, TimeUnit};

use crate::data::number;
use crate::data::table::Word;
use crate::data::time::{Format, Zone};
use crate::io::format::arrow::{Clock, write_time};
use crate::io::format::binary::wire::{Damage, Stored, shortest};
use crate::io::format::hex;
use crate::io::format::json::write_string;

#[derive(Clone)]
#[cfg_attr(not(feature = "protobuf"), allow(dead_code))]
pub enum Scalar {
    Bool,
    Int(RangeInclusive<i128>),
    Single,
    Double,
    Text,
    Bytes,
    /// Each symbol with its number. An open one may store other numbers too.
    Enum {
        symbols: Arc<[(String, i32)]>,
        is_open: bool,
    },
    /// `size` is that of its bytes, if they have a fixed one.
    Decimal {
        digits: u8,
        scale: u8,
        size: Option<usize>,
    },
    Time(Arc<Stamp>),
    /// With so many digits after the seconds.
    TimeOfDay(u32),
    /// As 16 bytes if it is packed, and otherwise as text.
    Uuid {
        is_packed: bool,
    },
    /// Those values of a type whose text passes a test.
    Restricted(Box<Scalar>, Arc<Test>),
}

type Test = dyn Fn(&[u8]) -> bool + Send + Sync;

/// A date or a timestamp.
pub struct Stamp {
    data_type: DataType,
    clock: Clock,
    format: Format,
    ticks: RangeInclusive<i128>,
}

/// A cell's new value.
#[derive(Clone, Copy)]
pub struct New<'a> {
    pub text: &'a [u8],
    /// The instant and the wall time that the text spells, if the column is a time.
    pub time: Option<(Word, Word)>,
}

impl<'a> New<'a> {
    pub fn spelled(text: &'a [u8]) -> Self {
        Self { text, time: None }
    }
}

impl Scalar {
    pub const INT: Self = Self::Int(i32::MIN as i128..=i32::MAX as i128);
    pub const LONG: Self = Self::Int(i64::MIN as i128..=i64::MAX as i128);

    pub fn time(data_type: DataType, ticks: RangeInclusive<i128>) -> Self {
        let clock = Clock::of(&data_type).expect("it is a type of times");
        Self::Time(Arc::new(Stamp { data_type, clock, format: clock.format(), ticks }))
    }

    pub fn timestamp(unit: TimeUnit, is_utc: bool) -> Self {
        Self::time(DataType::Timestamp(unit, is_utc.then(|| "UTC".into())), i64::MIN.into()..=i64::MAX.into())
    }

    /// The type of a Parquet column with the same values.
    pub fn data_type(&self) -> DataType {
        match self {
            Self::Bool => DataType::Boolean,
            Self::Int(range) if *range.end() == i128::from(i32::MAX) => DataType::Int32,
            Self::Int(range) if *range.end() == i128::from(u32::MAX) => DataType::UInt32,
            Self::Int(range) if *range.end() == i128::from(u64::MAX) => DataType::UInt64,
            Self::Int(_) => DataType::Int64,
            Self::Single => DataType::Float32,
            Self::Double => DataType::Float64,
            Self::Text | Self::Enum { .. } | Self::TimeOfDay(_) | Self::Uuid { .. } => DataType::Utf8,
            Self::Bytes => DataType::Binary,
            &Self::Decimal { digits, scale, .. } => DataType::Decimal256(digits, scale as i8),
            Self::Time(stamp) => stamp.data_type.clone(),
            Self::Restricted(scalar, _) => scalar.data_type(),
        }
    }

    /// Fails for a value that the type does not have.
    #[inline(always)]
    pub fn check(&self, value: &Stored<'_>) -> Result<(), Damage> {
        let flaw = match (self, value) {
            (Self::Int(range), Stored::Int(n)) if !range.contains(n) => "it has a number beyond the range of its type",
            (Self::Bool, Stored::Int(2..)) => "it has a boolean that is neither 0 nor 1",
            (Self::Text | Self::Uuid { is_packed: false }, Stored::Bytes(text))
                if !text.is_ascii() && str::from_utf8(text).is_err() =>
            {
                "it has a string that is not UTF-8"
            }
            (Self::Enum { symbols, is_open: false }, Stored::Int(n)) if !(0..symbols.len() as i128).contains(n) => {
                "it has a symbol that its enum lacks"
            }
            (Self::Decimal { .. }, Stored::Bytes(bytes)) if bytes.len() > 32 => "it has a decimal of over 32 bytes",
            _ => return Ok(()),
        };
        Err(flaw.into())
    }

    /// Appends a checked value as JSON. NaN is null, as it is in Parquet.
    #[inline]
    pub fn show(&self, value: &Stored<'_>, out: &mut Vec<u8>) {
        match (self, value) {
            (Self::Bool, &Stored::Int(n)) => out.extend_from_slice(if n == 0 { b"false" } else { b"true" }),
            (Self::Int(_), &Stored::Int(n)) => match i64::try_from(n) {
                Ok(n) => out.extend_from_slice(itoa::Buffer::new().format(n).as_bytes()),
                Err(_) => out.extend_from_slice(itoa::Buffer::new().format(n).as_bytes()),
            },
            (_, Stored::Float(x)) if x.is_nan() => out.extend_from_slice(b"null"),
            (_, Stored::Float(x)) if x.is_infinite() => out.extend_from_slice(&b"-Infinity"[usize::from(*x > 0.0)..]),
            (Self::Single, &Stored::Float(x)) => number::write_float(number::of_single(x as f32), out),
            (_, &Stored::Float(x)) => number::write_float(x, out),
            (Self::Text | Self::Uuid { is_packed: false }, Stored::Bytes(text)) => write_string(text, out),
            (&Self::Decimal { scale, .. }, Stored::Bytes(bytes)) => show_decimal(bytes, scale.into(), out),
            _ => {
                out.push(b'"');
                self.spell(value, out);
                out.push(b'"');
            }
        }
    }

    /// For the values that are shown as strings without escapes.
    fn spell(&self, value: &Stored<'_>, out: &mut Vec<u8>) {
        match (self, value) {
            (Self::Enum { symbols, .. }, &Stored::Int(n)) => {
                let has_number = |(_, number): &&(String, i32)| i128::from(*number) == n;
                match symbols.get(n as usize).filter(has_number).or_else(|| symbols.iter().find(has_number)) {
                    Some((symbol, _)) => out.extend_from_slice(symbol.as_bytes()),
                    None => out.extend(n.to_string().bytes()),
                }
            }
            (Self::Time(stamp), &Stored::Int(ticks)) => match i64::try_from(ticks) {
                Ok(ticks) => write_time(ticks, stamp.clock, &stamp.format, out),
                // Protobuf counts nanoseconds in all years.
                Err(_) => {
                    let micros = ticks.div_euclid(1000).clamp(i64::MIN.into(), i64::MAX.into()) as i64;
                    write_time(micros, Clock { nanos_per_tick: 1000, ..stamp.clock }, &stamp.format, out);
                }
            },
            (&Self::TimeOfDay(digits), &Stored::Int(ticks)) => {
                let (seconds, rest) = (ticks.div_euclid(10_i128.pow(digits)), ticks.rem_euclid(10_i128.pow(digits)));
                let (hour, minute, width) = (seconds / 3600, seconds / 60 % 60, digits as usize);
                write!(out, "{hour:02}:{minute:02}:{:02}.{rest:0width$}", seconds % 60).expect("it is in memory");
            }
            (Self::Uuid { .. }, Stored::Bytes(bytes)) => {
                for group in [0..4, 4..6, 6..8, 8..10, 10..16] {
                    out.extend((group.start > 0).then_some(b'-'));
                    hex::write(&bytes[group], out);
                }
            }
            (_, Stored::Bytes(bytes)) => hex::write(bytes, out),
            (_, Stored::Int(_) | Stored::Float(_)) => unreachable!("a schema pairs each type with its coding"),
        }
    }

    /// Nothing if the type cannot hold it.
    pub fn store<'a>(&self, New { text, time }: New<'a>) -> Option<Stored<'a>> {
        let int = |range: &RangeInclusive<i128>| fixed_point(text, 0)?.to_i128().filter(|n| range.contains(n));
        Some(match self {
            Self::Bool => Stored::Int([&b"false"[..], b"true"].iter().position(|word| *word == text)? as i128),
            Self::Int(range) => Stored::Int(int(range)?),
            Self::Single => Stored::Float(number::parse(text).filter(|&x| (x as f32).is_finite())?),
            Self::Double => Stored::Float(number::parse(text)?),
            Self::Text => Stored::Bytes(text.into()),
            Self::Bytes => return None,
            Self::Enum { symbols, is_open } => {
                let named = symbols.iter().find(|(symbol, _)| symbol.as_bytes() == text).map(|&(_, n)| n.into());
                Stored::Int(named.or_else(|| int(&(i32::MIN.into()..=i32::MAX.into())).filter(|_| *is_open))?)
            }
            &Self::Decimal { digits, scale, size } => Stored::Bytes(store_decimal(text, digits, scale, size)?.into()),
            Self::Time(stamp) => {
                let (iso, clock) = (Format::iso(), stamp.clock);
                let micros = time.map(|(instant, wall)| if clock.is_utc { instant } else { wall });
                let micros = micros.or_else(|| iso.read(text, &Zone::default()))?;
                let nanos = 1000 * i128::from(micros) + i128::from(iso.nanos(text));
                Stored::Int(Some(nanos.div_euclid(clock.nanos_per_tick.into())).filter(|n| stamp.ticks.contains(n))?)
            }
            &Self::TimeOfDay(digits) => {
                let stamp = [b"1970-01-01T", text].concat();
                let micros = Format::iso().read(&stamp, &Zone::default()).filter(|micros| *micros >= 0)?;
                Stored::Int((micros / 10_i64.pow(6 - digits)).into())
            }
            Self::Uuid { is_packed } => {
                let groups: Vec<_> = text.split(|&byte| byte == b'-').collect();
                groups.iter().map(|group| group.len()).eq([8, 4, 4, 4, 12]).then_some(())?;
                let mut packed = Vec::new();
                hex::read(&groups.concat(), &mut packed)?;
                Stored::Bytes(if *is_packed { packed.into() } else { text.into() })
            }
            Self::Restricted(scalar, test) => scalar.store(New { text, time }).filter(|_| test(text))?,
        })
    }
}

/// `bytes` are a big-endian number in two's complement.
fn show_decimal(bytes: &[u8], scale: usize, out: &mut Vec<u8>) {
    let mut wide = [if bytes.first().is_some_and(|first| *first >= 0x80) { 0xff } else { 0 }; 32];
    wide[32 - bytes.len()..].copy_from_slice(bytes);
    let signed = i256::from_be_bytes(wide).to_string();
    let digits = format!("{:0>1$}", signed.trim_start_matches('-'), scale + 1);
    let (whole, fraction) = digits.split_at(digits.len() - scale);
    out.extend(signed.starts_with('-').then_some(b'-').into_iter().chain(whole.bytes()));
    out.extend((scale > 0).then_some(b'.').into_iter().chain(fraction.bytes()));
}

/// A plain number times ten to the `scale`, if that is whole.
fn fixed_point(text: &[u8], scale: usize) -> Option<i256> {
    let text = str::from_utf8(text).ok()?;
    if let (0, Ok(whole)) = (scale, text.parse()) {
        return Some(i256::from_i128(whole));
    }
    let (whole, fraction) = text.split_once('.').unwrap_or((text, ""));
    let (fraction, unsigned) = (fraction.trim_end_matches('0'), whole.strip_prefix('-').unwrap_or(whole));
    let is_plain = !unsigned.is_empty() && unsigned.bytes().chain(fraction.bytes()).all(|byte| byte.is_ascii_digit());
    (is_plain && fraction.len() <= scale).then(|| i256::from_string(&format!("{whole}{fraction:0<scale$}")))?
}

fn store_decimal(text: &[u8], digits: u8, scale: u8, size: Option<usize>) -> Option<Vec<u8>> {
    let unscaled = fixed_point(text, scale.into())?;
    (unscaled.checked_abs()? < i256::from_i128(10).checked_pow(digits.into())?).then_some(())?;
    let needed = shortest(unscaled).len();
    let size = size.unwrap_or(needed);
    (needed..=32).contains(&size).then(|| unscaled.to_be_bytes()[32 - size..].to_vec())
}
