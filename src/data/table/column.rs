//! One column's type and style: cells to words, and words to cells.

use super::bools::{self, Pair};
use super::notation::{Notation, Numeral};
use super::nulls::Nulls;
use super::resolution::{ENOUGH_CELLS, Sampled};
use super::style::{Style, pad};
use super::{Constraint, Content, Location, NULL, Narrow, Resolution, Stamps, Stray, Type, Word, bits, float};
use crate::data::number::{self, Short};
use crate::data::time::{Clock, DAY, Format, Zone};

#[derive(Clone, Debug)]
pub struct Column {
    pub name: String,
    pub ty: Type,
    pub location: Location,
    /// Whether the names of folders hold its values.
    pub is_partition: bool,
    /// The `n` of `float(n)`.
    pub decimals: Option<u8>,
    /// What an error's drawn or computed result is rounded to, beside `decimals`.
    pub resolution: Resolution,
    /// Whether the schema names it.
    pub declared: bool,
    /// Whether its type is text only because the sample held nothing but nulls.
    pub empty: bool,
    pub doubt: Option<Doubt>,
    /// Whether its type in a typed input is one that is only copied, such as a list.
    pub is_opaque: bool,
    /// The limits of its type in a typed input.
    pub narrow: Option<Narrow>,
    /// Its field in a schema of Avro, Protobuf or JSON.
    pub constraint: Option<Constraint>,
    pub fidelity: Fidelity,
    pub stray: Option<Stray>,
    /// Whether it is a time whose sampled stamps are all dates.
    pub has_only_dates: bool,
    /// How it is written, if it is text whose sampled cells are all times of day.
    pub clock: Option<&'static Clock>,
    pub stamps: Stamps,
    pub(super) nulls: Nulls,
    pub(super) notation: Notation,
    style: Style,
    pub(super) format: Format,
    /// That of its stamps, if they read in one way only and strays have made text of it.
    pub(super) likely_format: Option<Format>,
    /// That of its numbers, if strays have made text of it.
    pub(super) likely_doubt: Option<Doubt>,
    pub(super) bools: &'static Pair,
    zone: Zone,
}

/// What an input and its sample show of the difference between a column's cells and their words.
#[derive(Clone, Copy, Debug, Default)]
pub struct Fidelity {
    /// Whether the input's type holds no more than a word does.
    pub is_lossless: bool,
    /// Whether its type or its sample has cells with more digits than their words.
    pub has_long_cells: bool,
    /// Whether the sample has two strings for one number.
    pub has_twins: bool,
    /// Whether a whole number beyond a float's digits does not fit, as a rule would compute on its rounding.
    pub refuses_long_wholes: bool,
    /// Whether the sample has words among its numbers, or numbers that differ only by zeros at their end.
    pub(super) may_be_labels: bool,
    /// If its numbers are held in strings, the width to which zeros fill their whole part.
    pub(super) string_width: Option<usize>,
}

/// The sample reads in several ways. That is an error if the scenario uses the column.
#[derive(Clone, Debug, PartialEq)]
pub struct Doubt {
    pub problem: String,
    /// For each reading, the line of a scenario that chooses it.
    pub declarations: Vec<String>,
}

impl Column {
    /// The type with which a schema reads it as the sample does. A plain `float` would lose its digits.
    pub fn inferred_type(&self) -> String {
        if self.ty == Type::Float { "number".to_owned() } else { self.ty.to_string() }
    }

    /// A column in the plain style: a decimal point, ISO stamps, and an empty cell for null.
    pub fn typed(name: &str, ty: Type, decimals: Option<u8>, zone: &Zone) -> Self {
        Self {
            name: name.into(),
            ty,
            location: Location::Row,
            is_partition: false,
            decimals,
            resolution: Resolution::Unlimited,
            declared: false,
            empty: false,
            doubt: None,
            is_opaque: false,
            narrow: None,
            constraint: None,
            fidelity: Fidelity::default(),
            stray: None,
            has_only_dates: false,
            clock: None,
            stamps: Stamps::default(),
            nulls: Nulls::default(),
            notation: Notation::PLAIN,
            style: Style::default(),
            format: Format::iso(),
            likely_format: None,
            likely_doubt: None,
            bools: &bools::PLAIN,
            zone: zone.clone(),
        }
    }

    /// Learns from its sampled cells how it writes numbers and, unless the schema settles that, their resolution.
    pub fn learn_digits(&mut self, cells: &[&[u8]], is_settled: bool) {
        let read = |cell| {
            let numeral = Numeral::split(cell, self.notation.decimal)?;
            numeral.to_float().map(|value| (numeral, value))
        };
        if !is_settled {
            let sampled = |(numeral, value): (Numeral, f64)| Sampled { value, written_decimals: numeral.decimals() };
            self.resolution = Resolution::of(cells.iter().copied().filter_map(read).map(sampled).collect());
        }
        let is_rounded = self.ty == Type::Int || self.decimals.is_some();
        // A plain `float` is written as it is, and a few cells do not overrule `float(n)`.
        if !is_settled || (is_rounded && cells.len() >= ENOUGH_CELLS) {
            let mut different = cells.to_vec();
            different.sort_unstable();
            different.dedup();
            self.style = Style::of(&different.into_iter().filter_map(read).collect::<Vec<_>>());
        }
    }

    /// A value at the precision of the column's type: floats are rounded and times floored. One beyond the type's range
    /// stays as it is, for the writer to refuse.
    #[inline]
    pub fn held(&self, value: Word) -> Word {
        match self.narrow.filter(|_| !self.ty.is_null(value)) {
            None | Some(Narrow::Within(..)) => value,
            Some(Narrow::Steps(step)) => value - value.rem_euclid(step),
            Some(Narrow::Days) => self.zone().instant(self.zone().wall(value).div_euclid(DAY) * DAY),
            Some(narrow) => narrow.float(float(value)).map_or(value, bits),
        }
    }

    /// Whether its field can hold that as it is.
    pub fn admits(&self, content: Content<'_>) -> bool {
        self.constraint.as_ref().is_none_or(|constraint| constraint.field.refusal(content).is_none())
    }

    /// For a type of decimals, which are always written in full.
    pub fn set_scale(&mut self, scale: u8) {
        self.decimals.get_or_insert(scale);
        self.style = Style::default();
    }

    /// An `empty` column with the type that the scenario's use of it implies.
    pub fn retyped(&self, ty: Type) -> Self {
        Self { ty, empty: false, ..self.clone() }
    }

    /// Another that is read and written in the same way.
    pub fn named(&self, name: &str) -> Self {
        Self { name: name.to_owned(), ..self.clone() }
    }

    pub fn at(self, location: Location) -> Self {
        Self { location, ..self }
    }

    /// Whether it would be a time, but for a stray word or an unknown zone.
    pub fn is_nearly_time(&self) -> bool {
        self.stamps.unknown_zone.is_some() || self.stray.as_ref().is_some_and(|stray| stray.ty == Type::Time)
    }

    /// With the type of most of its cells, if a few strays have made text of it.
    pub fn despite_strays(&self) -> Self {
        match (self.stray.as_ref().map(|stray| stray.ty), self.likely_format.clone()) {
            (Some(Type::Float), _) => {
                Self { ty: Type::Float, stray: None, doubt: self.likely_doubt.clone(), ..self.clone() }
            }
            (Some(Type::Time), Some(format)) => Self { ty: Type::Time, format, stray: None, ..self.clone() },
            _ => self.clone(),
        }
    }

    /// For a format with a null of its own, which is written in place of any marker.
    pub fn with_own_null(mut self) -> Self {
        self.nulls.is_own = true;
        self
    }

    /// The text of `time("…")`; nothing for ISO stamps.
    pub fn time_pattern(&self) -> Option<&str> {
        self.format.pattern()
    }

    pub fn set_format(&mut self, format: Format) {
        self.stamps.are_local = !format.is_absolute();
        self.format = format;
    }

    /// Whether its stamps mean the same in every zone.
    pub fn has_instants(&self) -> bool {
        self.format.is_absolute()
    }

    pub fn zone(&self) -> &Zone {
        &self.zone
    }

    pub fn set_zone(&mut self, zone: &Zone) {
        self.zone = zone.clone();
    }

    /// Whether `nulls` lists this number.
    #[inline]
    pub fn is_marker(&self, x: f64) -> bool {
        self.nulls.has_value(x)
    }

    /// Whether `nulls` lists any number.
    pub fn has_markers(&self) -> bool {
        self.nulls.has_values()
    }

    pub fn decimal_mark(&self) -> u8 {
        self.notation.decimal
    }

    #[inline]
    pub fn is_null(&self, cell: &[u8]) -> bool {
        let holds_words = self.ty == Type::Text && !self.empty;
        cell.is_empty() || (!holds_words && self.nulls.is_usual(cell)) || self.nulls.is_listed(cell, self.notation)
    }

    pub fn null_text(&self) -> &[u8] {
        self.nulls.text()
    }

    /// The value of an unquoted, unpadded cell, or nothing if it does not fit. Text is not read here.
    pub fn read(&self, cell: &[u8]) -> Option<Word> {
        match self.ty {
            Type::Int => self.read_int(cell),
            Type::Float => self.read_float(cell),
            Type::Bool => self.read_bool(cell),
            Type::Time => self.read_time(cell),
            Type::Text | Type::Duration | Type::Clock | Type::Unknown => self.null_or_misfit(cell, NULL),
        }
    }

    #[inline]
    pub fn read_int(&self, cell: &[u8]) -> Option<Word> {
        match self.notation.read_int(cell) {
            Some(n) => Some(if self.nulls.has_value(n as f64) { NULL } else { n }),
            None => self.null_or_misfit(cell, NULL),
        }
    }

    #[inline]
    pub fn read_float(&self, cell: &[u8]) -> Option<Word> {
        match self.notation.read_float(cell) {
            Some(x) if self.nulls.has_value(x) => Some(Type::Float.null()),
            Some(x) => (!(self.is_long_whole(x, cell) && self.fidelity.refuses_long_wholes)).then_some(bits(x)),
            None => self.null_or_misfit(cell, Type::Float.null()),
        }
    }

    /// Replaces the first bytes of each cell, as a little-endian word, by its value. Leaves [`NULL`] for a cell that is
    /// no short, plain number and needs one of the other methods, and tells whether all were read.
    pub fn read_short_numbers(&self, words: &mut [Word], lengths: &[u32]) -> bool {
        #[inline(always)]
        fn all(words: &mut [Word], lengths: &[u32], read: impl Fn(u64, u64) -> Option<Word>) -> bool {
            let mut unread = 0_u64;
            for (word, &length) in words.iter_mut().zip(lengths) {
                *word = read(*word as u64, length.into()).unwrap_or(NULL);
                unread |= u64::from(*word == NULL);
            }
            unread == 0
        }

        let (is_int, mark, mut has_all) = (self.ty == Type::Int, self.notation.decimal, false);
        number::widest(
            #[inline(always)]
            || {
                has_all = if is_int {
                    all(words, lengths, number::int_in_word)
                } else {
                    all(
                        words,
                        lengths,
                        #[inline(always)]
                        |word, length| number::float_in_word(word, length, mark).map(bits),
                    )
                };
            },
        );
        if self.nulls.has_values() {
            let is_marker = |word: &&mut Word| self.is_marker(if is_int { **word as f64 } else { float(**word) });
            words.iter_mut().filter(is_marker).for_each(|word| (*word, has_all) = (NULL, false));
        }
        has_all
    }

    /// How [`Column::write`] writes short numbers.
    #[inline]
    pub fn short(&self) -> Short {
        let padding = self.padding();
        let with = |decimals: u8| Short::fixed(decimals.max(padding), self.notation.decimal).padded_to(padding);
        match (self.ty, self.decimals, self.resolution) {
            _ if self.notation.has_extra_marks() || !self.style.is_plain() => Short::NEVER,
            (Type::Int, ..) => with(0),
            (Type::Float, Some(decimals), _) if decimals >= padding => with(decimals),
            (Type::Float, None, Resolution::Decimals(decimals)) => with(decimals).exact(),
            _ => Short::NEVER,
        }
    }

    /// What a finite float reads as once [`Column::write`] has written it; nothing if only its text can tell.
    #[inline]
    pub fn as_written(&self, x: f64) -> Option<f64> {
        match self.decimals {
            _ if self.style.exponent.is_some() || self.notation.has_extra_marks() => None,
            Some(decimals) => Some(number::round(x, decimals.into())),
            None if self.style.has_all_digits => Some(x + 0.0),
            None => Some(number::at_fifteen_digits(x)),
        }
    }

    /// The decimals up to which a number is filled with zeros.
    #[inline]
    pub(super) fn padding(&self) -> u8 {
        self.style.padding.or(self.decimals).unwrap_or(0)
    }

    /// The bytes other than digits that its numbers may hold.
    pub fn number_marks(&self) -> impl Iterator<Item = u8> {
        [b'-', b'+', b'e', b'E', b'.', self.notation.decimal]
            .into_iter()
            .chain(self.notation.thousands.unwrap_or_default().bytes())
    }

    #[inline]
    pub fn read_time(&self, cell: &[u8]) -> Option<Word> {
        match self.format.read(cell, &self.zone) {
            // A marker may be a good stamp, such as `9999-12-31` or the count 0.
            Some(_) if self.nulls.has_text(cell) || (self.format.is_numeric() && self.is_null(cell)) => Some(NULL),
            Some(instant) => Some(instant),
            None => self.null_or_misfit(cell, NULL),
        }
    }

    #[inline]
    pub fn read_bool(&self, cell: &[u8]) -> Option<Word> {
        match bools::read(cell) {
            Some((value, _)) if !self.nulls.has_text(cell) => Some(value.into()),
            _ => self.null_or_misfit(cell, NULL),
        }
    }

    #[inline(never)]
    fn null_or_misfit(&self, cell: &[u8], null: Word) -> Option<Word> {
        self.is_null(cell).then_some(null)
    }

    /// Writes a value that is neither null nor text, in the style of the column and of `like`, the cell it replaces.
    pub fn write(&self, value: Word, like: &[u8], out: &mut Vec<u8>) {
        let (short, number) = (self.short(), if self.ty == Type::Int { value as f64 } else { float(value) });
        if short.append(number, out).or_else(|| short.finer().append(number, out)).is_some() {
            return;
        }
        let start = out.len();
        match self.ty {
            Type::Int => {
                out.extend_from_slice(itoa::Buffer::new().format(value).as_bytes());
                pad(out, start, self.padding());
                self.notation.restyle(out, start);
            }
            Type::Float => {
                let (x, padding) = (float(value), self.padding());
                match self.decimals {
                    _ if !x.is_finite() => {}
                    Some(decimals) if decimals == padding && self.style.is_plain() => {
                        number::write_fixed(x, decimals, out)
                    }
                    Some(decimals) => self.style.write(number::round(x, decimals.into()), padding, out),
                    None => self.style.write(x, padding, out),
                }
                self.notation.restyle(out, start);
            }
            Type::Bool => {
                let pair = bools::read(self.model(like)).map_or(self.bools, |(_, pair)| pair);
                out.extend_from_slice(pair[usize::from(value != 0)].as_bytes());
            }
            Type::Time => self.format.write(value, self.model(like), &self.zone, out),
            Type::Text | Type::Duration | Type::Clock | Type::Unknown => {}
        }
    }

    /// A null marker is no model for a value, even if it reads as one.
    fn model<'a>(&self, like: &'a [u8]) -> &'a [u8] {
        if self.nulls.has_text(like) { b"" } else { like }
    }

    /// Whether two values that are not text are equal, floats at 15 digits. Two nulls are.
    #[inline]
    pub fn same(&self, a: Word, b: Word) -> bool {
        a == b || (self.ty == Type::Float && number::same(float(a), float(b)))
    }
}
