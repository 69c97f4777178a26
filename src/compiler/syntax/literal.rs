//! What a literal is worth. The grammar has already vouched for the shape of each `source`.

use super::ast::Literal;
use super::codes;
use super::tokens::cite;
use crate::compiler::diagnostic::{Diagnostic, Span};
use crate::data::source_text::{ESCAPE_LENGTH, escaped_control};
use crate::data::time::{self, DAY, HOUR, MINUTE, SECOND};

/// Each unit of a duration, in microseconds.
const UNITS: [(&str, i64); 6] =
    [("ms", SECOND / 1000), ("s", SECOND), ("min", MINUTE), ("h", HOUR), ("d", DAY), ("w", 7 * DAY)];

type Read<T> = Result<T, Diagnostic>;

pub fn int(source: &str, span: Span) -> Read<i64> {
    source.replace('_', "").parse().map_err(|_| {
        let message = format!("this whole number is larger than the largest, {}", i64::MAX);
        Diagnostic::new(&codes::NUMBER_RANGE, span, message).fix(span, format!("{source}.0"))
    })
}

pub fn seed(source: &str, span: Span) -> Read<u64> {
    source.replace('_', "").parse().map_err(|_| {
        Diagnostic::new(&codes::NUMBER_RANGE, span, format!("this seed is larger than the largest, {}", u64::MAX))
    })
}

/// A float or a percentage. Moving the decimal exponent rounds once, where dividing by 100 would round twice.
pub fn float(source: &str, span: Span) -> Read<f64> {
    let mut number = Decimal::new(source.trim_end_matches('%'));
    if source.ends_with('%') {
        number.exponent -= 2;
    }
    let value = number.nearest_float();
    let message = if value.is_infinite() {
        "this number is too large for a float, which ends near 1.8e308"
    } else if value == 0.0 && !number.digits.is_empty() {
        "this number is too small for a float, and would be read as 0"
    } else {
        return Ok(value);
    };
    Err(Diagnostic::new(&codes::NUMBER_RANGE, span, message))
}

pub fn duration(source: &str, span: Span) -> Read<i64> {
    let (number, unit) = UNITS
        .iter()
        .find_map(|&(name, unit)| Some((Decimal::new(source.strip_suffix(name)?), unit)))
        .expect("the grammar knows the same units");
    number.times(unit).ok_or_else(|| {
        let message = if number.nearest_float() * unit as f64 >= i64::MAX as f64 {
            "this duration is longer than the longest, about 292,000 years"
        } else {
            "this duration is not a whole number of microseconds"
        };
        Diagnostic::new(&codes::BAD_DURATION, span, message)
    })
}

pub fn clock(source: &str, span: Span) -> Read<i64> {
    let fault = |message: String| Err(Diagnostic::new(&codes::BAD_TIME, span, message));
    let (whole, fraction) = source.split_once('.').unwrap_or((source, "0"));
    let [hour, minute, second] = fields(whole, ':');
    if hour > 23 || minute > 59 || second > 59 {
        return fault(format!("there is no clock time {whole}; a day runs from 00:00 to 23:59:59"));
    }
    match Decimal::new(&format!("0.{fraction}")).times(SECOND) {
        Some(fraction) => Ok(hour * HOUR + minute * MINUTE + second * SECOND + fraction),
        None => fault("this time is not a whole number of microseconds".to_owned()),
    }
}

pub fn stamp(source: &str, span: Span) -> Read<Literal> {
    let fault = |message: String| Diagnostic::new(&codes::BAD_TIME, span, message);
    let (date, rest) = source.split_once('T').unwrap_or((source, "00:00"));
    let [year, month, day] = fields(date, '-');
    let midnight = time::wall(year, month, day).ok_or_else(|| fault(format!("the calendar has no date {date}")))?;
    let padded = format!("{year:04}-{month:02}-{day:02}");
    if date != padded {
        let date_span = Span { end: span.start + date.len() as u32, ..span };
        return Err(fault("a date has two digits each for its month and its day".to_owned()).fix(date_span, padded));
    }
    let (time_of_day, zone) = rest.split_at(rest.find(['Z', '+', '-']).unwrap_or(rest.len()));
    let offset = match zone.split_at_checked(1) {
        None => None,
        Some(("Z", _)) => Some(0),
        Some((sign, size)) => {
            let size = clock(size, span).map_err(|_| fault(format!("no place is {zone} from UTC")))?;
            Some((if sign == "-" { -size } else { size } / SECOND) as i32)
        }
    };
    Ok(Literal::Time { wall: midnight + clock(time_of_day, span)?, offset })
}

pub fn text(source: &str, span: Span) -> Read<String> {
    let mut text = String::new();
    let mut chars = source[..source.len() - 1].char_indices().skip(1);
    while let Some((at, c)) = chars.next() {
        if let Some(control) = escaped_control(&source[at..]) {
            text.push(control);
            chars.nth(ESCAPE_LENGTH - 2);
            continue;
        }
        let escaped = if c == '\\' { chars.next().map(|(_, c)| c) } else { None };
        text.push(match escaped {
            None => c,
            Some('n') => '\n',
            Some('r') => '\r',
            Some('t') => '\t',
            Some(c @ ('"' | '\\')) => c,
            Some(c) => {
                let start = span.start + at as u32;
                let span = Span { start, end: start + 1 + c.len_utf8() as u32, ..span };
                let escape = format!("\\{c}");
                let message = format!(r#"{} is not one of the escapes `\"`, `\\`, `\n`, `\r` and `\t`"#, cite(&escape));
                return Err(Diagnostic::new(&codes::BAD_ESCAPE, span, message).fix(span, format!("\\{escape}")));
            }
        });
    }
    Ok(text)
}

/// Text in triple quotes has no escapes. If it starts on a new line, it loses that line break and its indentation.
pub fn long_text(source: &str) -> String {
    const INDENT: [char; 2] = [' ', '\t'];
    let text = source[3..source.len() - 3].replace("\r\n", "\n");
    let Some(block) = text.trim_start_matches(INDENT).strip_prefix('\n') else { return text };
    let (lines, last) = block.split_at(block.rfind('\n').map_or(0, |at| at + 1));
    let block = if last.trim_start_matches(INDENT).is_empty() { lines } else { block };

    // The shared prefix, not the least width, so that a leading tab can be a delimiter.
    let filled = block.lines().filter(|line| !line.trim_start_matches(INDENT).is_empty());
    let indents = filled.map(|line| &line[..line.len() - line.trim_start_matches(INDENT).len()]);
    let common_length = |a: &str, b: &str| a.bytes().zip(b.bytes()).take_while(|(a, b)| a == b).count();
    let shared = indents.reduce(|a, b| &a[..common_length(a, b)]);
    let outdent = |line| str::strip_prefix(line, shared.unwrap_or("")).unwrap_or(str::trim_start_matches(line, INDENT));
    block.split_inclusive('\n').map(outdent).collect()
}

/// Up to three short numbers; those that are absent are 0.
fn fields(source: &str, separator: char) -> [i64; 3] {
    let mut fields = source.split(separator).map(|field| field.parse().expect("the grammar allows only a few digits"));
    std::array::from_fn(|_| fields.next().unwrap_or(0))
}

/// The exact number `digits` × 10^`exponent`. The digits have no zero at either end, so 0 has none.
struct Decimal {
    digits: String,
    exponent: i64,
}

impl Decimal {
    fn new(source: &str) -> Self {
        let source = source.replace('_', "");
        let (mantissa, exponent) = source.split_once(['e', 'E']).unwrap_or((&source, "0"));
        let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
        let exponent = exponent.parse().unwrap_or(if exponent.starts_with('-') { i32::MIN } else { i32::MAX });
        let all = format!("{whole}{fraction}");
        let digits = all.trim_end_matches('0');
        let exponent = i64::from(exponent) - fraction.len() as i64 + (all.len() - digits.len()) as i64;
        Self { digits: digits.trim_start_matches('0').to_owned(), exponent }
    }

    fn nearest_float(&self) -> f64 {
        format!("0{}e{}", self.digits, self.exponent).parse().expect("digits and an exponent make a float")
    }

    /// The product, if it is whole and fits.
    fn times(&self, unit: i64) -> Option<i64> {
        if self.digits.is_empty() {
            return Some(0);
        }
        let product = self.digits.parse::<i128>().ok()?.checked_mul(unit.into())?;
        let scale = 10_i128.checked_pow(self.exponent.unsigned_abs().try_into().ok()?)?;
        let exact = if self.exponent >= 0 {
            product.checked_mul(scale)
        } else {
            (product % scale == 0).then(|| product / scale)
        };
        exact?.try_into().ok()
    }
}
