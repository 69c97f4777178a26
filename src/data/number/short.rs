//! Numbers of up to eight digits, read and written a word at a time.
//!
//! Most cells are this short, and their lengths vary at random. A loop over their bytes would mispredict its end
//! about once a cell, which costs more than all the arithmetic here.

use std::hint::select_unpredictable;
use std::num::NonZeroU64;

use super::EXACT_TENS;

const ZEROS: u64 = u64::from_le_bytes([b'0'; 8]);
const HIGH_BITS: u64 = u64::from_le_bytes([0x80; 8]);
/// In a sum with this, a float has no bits left for a fraction, and its lowest are the nearest whole number.
const NO_FRACTION: f64 = (1_u64 << 52) as f64;

/// How the short numbers of a column are written. Finding the digits and placing them are two steps, so that a caller
/// can give each a loop of its own, in which the processor works on many numbers at once.
#[derive(Clone, Copy, Debug)]
pub struct Short {
    /// NaN if no number is short.
    scale: f64,
    /// A byte each: the places, how many of them are left out where they are zeros at the end, the mark, and whether a
    /// number with more places is long, and not one to round. As one word, vectors can load them.
    style: u64,
}

/// The digits of a short number.
#[derive(Clone, Copy, Debug)]
pub struct Digits(NonZeroU64);

impl Digits {
    /// Nothing for a number that is long, null, or so near a tie that only its decimal value can tell.
    #[inline(always)]
    pub fn of(scaled: f64) -> Option<Self> {
        let sum = scaled + NO_FRACTION;
        let is_short = (scaled < 99_999_999.5) & ((scaled - (sum - NO_FRACTION)).abs() < 0.499_99);
        NonZeroU64::new(select_unpredictable(is_short, spread(sum.to_bits() as u32) | ZEROS, 0)).map(Self)
    }
}

impl Short {
    /// The room that [`Short::write`] needs. It may write past the number's end.
    pub const ROOM: usize = 24;
    pub const NEVER: Self = Self { scale: f64::NAN, style: 0 };

    #[inline(always)]
    fn places(self) -> u64 {
        self.style & 7
    }

    #[inline(always)]
    fn optional(self) -> u64 {
        self.style >> 8 & 7
    }

    #[inline(always)]
    fn mark(self) -> u64 {
        self.style >> 16 & 0xff
    }

    #[inline(always)]
    fn is_exact(self) -> bool {
        self.style >> 24 != 0
    }

    /// Writes what [`write_fixed`](super::write_fixed) writes, with another decimal mark.
    #[inline]
    pub fn fixed(places: u8, mark: u8) -> Self {
        if places > 7 {
            Self::NEVER
        } else {
            Self { scale: EXACT_TENS[usize::from(places)], style: u64::from(places) | u64::from(mark) << 16 }
        }
    }

    /// Leaves out the zeros at the end, beyond so many places.
    #[inline]
    pub fn padded_to(self, places: u8) -> Self {
        Self { style: self.style & !0xff00 | self.places().saturating_sub(places.into()) << 8, ..self }
    }

    /// Takes only numbers that need no rounding.
    #[inline]
    pub fn exact(self) -> Self {
        Self { style: self.style | 1 << 24, ..self }
    }

    /// For exact numbers with a few more places than their column, as a change of unit gives.
    #[inline]
    pub fn finer(self) -> Self {
        if !self.is_exact() || self.scale.is_nan() {
            return Self::NEVER;
        }
        let (places, padding) = (self.places() as u8, (self.places() - self.optional()) as u8);
        Self::fixed((places + 3).min(7), self.mark() as u8).padded_to(padding).exact()
    }

    /// Writes what [`write_float`](super::write_float) writes, for the numbers that it [holds](Short::holds).
    #[inline]
    pub fn shortest(self) -> Self {
        Self::fixed(if self.scale.is_nan() { 4 } else { self.places() as u8 }, b'.').padded_to(0)
    }

    /// Whether a number is short, and is the very float that its text reads as.
    #[inline(always)]
    pub fn holds(self, x: f64) -> bool {
        let nearest = x.abs() * self.scale + NO_FRACTION - NO_FRACTION;
        (nearest < 1e8) & (nearest / self.scale == x.abs())
    }

    /// What [`Digits::of`] takes.
    #[inline(always)]
    pub fn scaled(self, x: f64) -> f64 {
        let scaled = x.abs() * self.scale;
        // This near, the two have the same 15 digits.
        let is_whole = || (scaled - (scaled + NO_FRACTION - NO_FRACTION)).abs() <= scaled * 2.5e-16;
        if !self.is_exact() || is_whole() { scaled } else { f64::NAN }
    }

    /// Gives the length.
    #[inline(always)]
    pub fn write(self, Digits(text): Digits, negative: bool, out: &mut [u8; Self::ROOM]) -> usize {
        let (text, places) = (text.get(), self.places() as usize);
        let whole = 8 - places;
        // The digit before the mark stays, even if it is a zero.
        let zeros = ((text ^ ZEROS | 1 << (8 * (whole - 1))).trailing_zeros() / 8) as usize & 7;
        let start = usize::from(negative & (text != ZEROS));
        let mark = start + (whole.wrapping_sub(zeros + 1) & 7) + 1;
        out[0] = b'-';
        out[start..start + 8].copy_from_slice(&(text >> (8 * zeros)).to_le_bytes());
        out[mark] = self.mark() as u8;
        out[mark + 1..mark + 9].copy_from_slice(&text.wrapping_shr(8 * whole as u32).to_le_bytes());
        let kept = places - ((text ^ ZEROS).leading_zeros() as usize / 8).min(self.optional() as usize);
        mark + kept + usize::from(kept > 0)
    }

    /// The first eight bytes that it writes for a number that it [holds](Short::holds), and the length of the whole
    /// text. Any other number has a length above eight.
    ///
    /// It has no branch, so a loop over it becomes vector instructions.
    #[inline(always)]
    pub fn in_word(self, x: f64) -> (u64, u64) {
        let digits = spread((x.abs() * self.scale + NO_FRACTION).to_bits() as u32);
        let (places, text) = (self.places(), digits | ZEROS);
        // A bit for each digit that is no zero.
        let set = digits.wrapping_add(u64::from_le_bytes([0x7f; 8])) & HIGH_BITS;
        let count_bytes = |bits: u64| (bits >> 7 & (HIGH_BITS >> 7)).wrapping_mul(HIGH_BITS >> 7) >> 56;
        let leading = set | 0x80 << (8 * (7 - places));
        let zeros = count_bytes(!leading & leading.wrapping_sub(1));
        let smeared = [8, 16, 32].into_iter().fold(set, |set, by| set | set >> by);
        let (whole, kept) = (8 - places - zeros, places - (8 - count_bytes(smeared)).min(self.optional()));
        let (text, before_mark) = (text >> (8 * zeros), u64::MAX >> (64 - 8 * whole));
        let text = text & before_mark | (text & !before_mark) << 8 | self.mark() << 8 << (8 * (whole - 1));
        let (text, sign) = if x < 0.0 { (text << 8 | u64::from(b'-'), 1) } else { (text, 0) };
        let length = sign + whole + kept + u64::from(kept > 0);
        (text & u64::MAX >> (64 - 8 * length.min(8)), if self.holds(x) { length } else { u64::MAX })
    }

    /// Appends the number, if it is short.
    #[inline]
    pub fn append(self, x: f64, out: &mut Vec<u8>) -> Option<()> {
        let (digits, start) = (Digits::of(self.scaled(x))?, out.len());
        out.extend_from_slice(&[0; Self::ROOM]);
        let length = self.write(digits, x < 0.0, out.last_chunk_mut()?);
        out.truncate(start + length);
        Some(())
    }
}

/// A number with leading zeros as a little-endian word, if it has at most eight digits.
#[inline(always)]
pub fn eight_digits(number: u64) -> Option<u64> {
    (number < 100_000_000).then(|| spread(number as u32) | ZEROS)
}

/// Eight decimal digits, a byte each and the first lowest, by halving the number three times in parallel.
/// A longer number gives nonsense.
#[inline(always)]
fn spread(number: u32) -> u64 {
    let upper = (u64::from(number) * 109_951_163) >> 40;
    let fours = upper | u64::from(number).wrapping_sub(10_000 * upper) << 32;
    let upper = fours.wrapping_mul(10_486) >> 20 & 0x7f_0000_007f;
    let twos = upper | fours.wrapping_sub(100 * upper) << 16;
    let upper = twos.wrapping_mul(103) >> 10 & 0x000f_000f_000f_000f;
    upper | twos.wrapping_sub(10 * upper) << 8
}

/// The inverse of [`spread`].
#[inline(always)]
fn gather_digits(digits: u64) -> u64 {
    let twos = (digits.wrapping_mul(10 << 8 | 1) >> 8) & 0x00ff_00ff_00ff_00ff;
    let fours = (twos.wrapping_mul(100 << 16 | 1) >> 16) & 0xffff_0000_ffff;
    fours.wrapping_mul(10_000 << 32 | 1) >> 32
}

/// The first `length` bytes of a little-endian word, after any minus sign.
struct Aligned {
    /// Whether there are one to eight. If not, the rest means nothing.
    fits: bool,
    negative: bool,
    /// Each byte less `'0'`, with the last one highest.
    digits: u64,
    /// The lowest bit of each byte that is no digit.
    others: u64,
}

impl Aligned {
    #[inline(always)]
    fn new(word: u64, length: u64) -> Self {
        let negative = word & 0xff == u64::from(b'-');
        let unsigned_length = length.wrapping_sub(negative.into());
        let up_to_the_top = |bytes: u64| bytes.wrapping_neg() << 3 & 63;
        let digits = (word ^ ZEROS) << up_to_the_top(length) & u64::MAX << up_to_the_top(unsigned_length);
        let others = ((digits.wrapping_add(u64::from_le_bytes([0x76; 8])) | digits) & HIGH_BITS) >> 7;
        Self { fits: (length <= 8) & (unsigned_length.wrapping_sub(1) < 8), negative, digits, others }
    }
}

/// Reads the first `length` bytes of a little-endian word, if they are digits after an optional minus sign.
///
/// It has no branch, so a loop over it becomes vector instructions.
#[inline(always)]
pub fn int_in_word(word: u64, length: u64) -> Option<i64> {
    let Aligned { fits, negative, digits, others } = Aligned::new(word, length);
    let magnitude = gather_digits(digits) as i64;
    (fits & (others == 0)).then_some(if negative { -magnitude } else { magnitude })
}

/// Like [`int_in_word`], with at most one decimal `mark` among the digits.
#[inline(always)]
pub fn float_in_word(word: u64, length: u64, mark: u8) -> Option<f64> {
    let Aligned { fits, negative, digits, others } = Aligned::new(word, length);
    let (at_mark, before_mark) = (others.wrapping_mul(0xff), others.saturating_sub(1));
    let marks = u64::from_le_bytes([mark ^ b'0'; 8]);
    let is_one_mark = (others & before_mark == 0) & ((digits ^ marks) & at_mark == 0);
    let has_digit = length > u64::from(negative) + u64::from(others != 0);
    let joined = digits & !(before_mark | at_mark) | (digits & before_mark) << 8;
    // The count of bytes above the mark, bit by bit.
    let factor = |places: u64, factor: f64| select_unpredictable(others & places != 0, factor, 1.0);
    let scale = factor(0x0001_0001_0001_0001, 1e1) * factor(0x0101_0000_0101, 1e2) * factor(0x0101_0101, 1e4);
    let magnitude = f64::from(gather_digits(joined) as i32) / scale;
    (fits & is_one_mark & has_digit).then_some(f64::from_bits(magnitude.to_bits() | u64::from(negative) << 63))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn text(x: f64, places: u8, mark: u8) -> Option<String> {
        let mut out = Vec::new();
        Short::fixed(places, mark).append(x, &mut out).map(|()| String::from_utf8(out).unwrap())
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(1), cases: 20_000, ..ProptestConfig::default() })]

        #[test]
        fn words_read_as_the_standard_library_reads(cell in "-?[0-9]{0,5}[.]?[0-9]{0,4}|[-0-9./:é ]{0,4}", noise in any::<[u8; 8]>()) {
            let word = u64::from_le_bytes(*[cell.as_bytes(), &noise].concat().first_chunk().unwrap());
            let fits = cell.len() <= 8;
            prop_assert_eq!(int_in_word(word, cell.len() as u64), cell.parse().ok().filter(|_| fits));
            let expected = cell.parse().ok().filter(|_| fits).map(f64::to_bits);
            prop_assert_eq!(float_in_word(word, cell.len() as u64, b'.').map(f64::to_bits), expected);
        }

        #[test]
        fn a_word_holds_the_start_of_the_text(digits in -99_999_999..99_999_999_i64, shift in 0..28_u32, places in 0..8_u8, padding in 0..8_u8) {
            let (x, short) = ((digits >> shift) as f64 / 10_f64.powi(places.into()), Short::fixed(places, b',').padded_to(padding));
            let ((word, length), mut text) = (short.in_word(x), Vec::new());
            short.append(x, &mut text).unwrap();
            prop_assert_eq!(length, text.len() as u64);
            text.resize(8, 0);
            prop_assert_eq!(&word.to_le_bytes()[..], &text[..]);
            prop_assert!([f64::NAN, 1e300, 1.0 / 3.0].iter().all(|&long| short.in_word(long).1 > 8));
        }

        #[test]
        fn short_numbers_are_written_like_long_ones(digits in -99_999_999..99_999_999_i64, shift in 0..28_u32, decimals in 0..8_u8) {
            let digits = digits >> shift;
            let x = digits as f64 / 10_f64.powi(decimals.into());
            prop_assert_eq!(text(x, decimals, b'.'), Some(format!("{x:.*}", decimals.into())));
        }
    }

    #[test]
    fn vectors_read_what_single_words_read() {
        let cells = ["7", "-12.5", "", "-", ".", "1.2.3", "NA", "99999999", "123456789", ".5", "-0", "0.000001"];
        let word = |cell: &str| u64::from_le_bytes(*format!("{cell},12345678").as_bytes().first_chunk().unwrap());
        let cells: Vec<_> = cells.iter().cycle().take(500).map(|cell| (word(cell), cell.len() as u64)).collect();
        let mut found = vec![0.0; cells.len()];
        crate::data::number::widest(
            #[inline(always)]
            || {
                for (found, &(word, length)) in found.iter_mut().zip(&cells) {
                    *found = float_in_word(word, length, b'.').unwrap_or(f64::MAX);
                }
            },
        );
        for (found, &cell) in found.iter().zip(&cells) {
            let (word, length) = std::hint::black_box(cell);
            assert_eq!(found.to_bits(), float_in_word(word, length, b'.').unwrap_or(f64::MAX).to_bits());
        }
    }

    #[test]
    fn what_is_not_short_is_refused() {
        for (x, places) in
            [(1e8, 0), (1e6, 2), (999_999.996, 2), (1e300, 1), (f64::NAN, 1), (2.675, 2), (0.5, 0), (1.0, 8)]
        {
            assert_eq!(text(x, places, b'.'), None, "{x}");
        }
        assert_eq!(text(-0.004, 2, b',').as_deref(), Some("0,00"));
    }
}
