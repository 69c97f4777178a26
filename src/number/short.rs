//! Numbers of up to eight digits, read and written a word at a time.
//!
//! Most cells are this short, and their lengths vary at random. A loop over their bytes would mispredict its end
//! about once a cell, which costs more than all the arithmetic here.

use super::round::rounded;

const ZEROS: u64 = u64::from_le_bytes([b'0'; 8]);
const HIGH_BITS: u64 = u64::from_le_bytes([0x80; 8]);

/// A text of up to 16 bytes that fits in registers.
#[derive(Clone, Copy, Debug, Default)]
pub struct Short {
    bytes: u128,
    length: usize,
}

impl Short {
    /// The text, and then any bytes.
    #[inline(always)]
    pub fn bytes(self) -> [u8; 16] {
        self.bytes.to_le_bytes()
    }

    #[inline(always)]
    pub fn length(self) -> usize {
        self.length
    }

    #[inline(always)]
    pub fn append_to(self, out: &mut Vec<u8>) {
        let end = out.len() + self.length;
        out.extend_from_slice(&self.bytes.to_le_bytes());
        out.truncate(end);
    }

    /// A whole number, if it is short.
    #[inline(always)]
    pub fn int(value: i64) -> Option<Self> {
        let digits = spread_digits(value.unsigned_abs())?;
        let zeros = ((digits | 1 << 56).trailing_zeros() / 8) as usize;
        Some(Self::signed(value < 0, ((digits | ZEROS) >> (8 * zeros)).into(), 8 - zeros))
    }

    /// What [`write_fixed`](super::write_fixed) writes, with another decimal mark, if it is short.
    #[inline(always)]
    pub fn fixed(x: f64, decimals: u8, mark: u8) -> Option<Self> {
        let (places, value) = (usize::from(decimals), rounded(x, decimals.into()));
        if places > 7 || value.exponent != -i32::from(decimals) {
            return None;
        }
        let (digits, whole) = (spread_digits(value.digits)?, 8 - places);
        // The digit before the mark stays, even if it is a zero.
        let zeros = ((digits | 1 << (8 * (whole - 1))).trailing_zeros() / 8) as usize;
        let (text, in_whole) = (digits | ZEROS, u64::MAX >> (8 * places));
        let marked = u128::from(text & in_whole) | u128::from(mark) << (8 * whole) | u128::from(text & !in_whole) << 8;
        Some(Self::signed(x < 0.0 && digits != 0, marked >> (8 * zeros), 8 - zeros + usize::from(places > 0)))
    }

    #[inline(always)]
    fn signed(negative: bool, bytes: u128, length: usize) -> Self {
        let bytes = std::hint::select_unpredictable(negative, bytes << 8 | u128::from(b'-'), bytes);
        Self { bytes, length: length + usize::from(negative) }
    }
}

/// A number with leading zeros as a little-endian word, if it has at most eight digits.
#[inline(always)]
pub fn eight_digits(number: u64) -> Option<u64> {
    Some(spread_digits(number)? | ZEROS)
}

/// Eight decimal digits, a byte each and the first lowest, by halving the number three times in parallel.
#[inline(always)]
fn spread_digits(number: u64) -> Option<u64> {
    let number = u32::try_from(number).ok().filter(|&number| number < 100_000_000)?;
    let fours = u64::from(number / 10_000) | u64::from(number % 10_000) << 32;
    let upper = (fours * 10_486) >> 20 & 0x7f_0000_007f;
    let twos = upper | (fours - 100 * upper) << 16;
    let upper = (twos * 103) >> 10 & 0x000f_000f_000f_000f;
    Some(upper | (twos - 10 * upper) << 8)
}

/// The inverse of [`spread_digits`].
#[inline(always)]
fn gather_digits(digits: u64) -> u64 {
    let twos = (digits.wrapping_mul(10 << 8 | 1) >> 8) & 0x00ff_00ff_00ff_00ff;
    let fours = (twos.wrapping_mul(100 << 16 | 1) >> 16) & 0xffff_0000_ffff;
    fours.wrapping_mul(10_000 << 32 | 1) >> 32
}

/// For the first `length` bytes of a little-endian word, after any minus sign: whether there is one, each byte less
/// `'0'` with the last one highest, and the lowest bit of each byte that is no digit.
#[inline(always)]
fn aligned(word: u64, length: usize) -> Option<(bool, u64, u64)> {
    let negative = word as u8 == b'-';
    let unsigned_length = length.wrapping_sub(negative.into());
    if length > 8 || unsigned_length.wrapping_sub(1) >= 8 {
        return None;
    }
    let digits = (word ^ ZEROS) << (64 - 8 * length) & u64::MAX << (64 - 8 * unsigned_length);
    Some((negative, digits, ((digits.wrapping_add(u64::from_le_bytes([0x76; 8])) | digits) & HIGH_BITS) >> 7))
}

/// Reads the first `length` bytes of a little-endian word, if they are digits after an optional minus sign.
#[inline(always)]
pub fn int_in_word(word: u64, length: usize) -> Option<i64> {
    let (negative, digits, others) = aligned(word, length)?;
    let magnitude = gather_digits(digits) as i64;
    (others == 0).then_some(if negative { -magnitude } else { magnitude })
}

/// Like [`int_in_word`], with at most one decimal `mark` among the digits.
#[inline(always)]
pub fn float_in_word(word: u64, length: usize, mark: u8) -> Option<f64> {
    // By the count of bytes above the mark, which is eight if there is none.
    const SCALES: [f64; 9] = [1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e0];
    let (negative, digits, other) = aligned(word, length)?;
    let (at_mark, before_mark) = (other.wrapping_mul(0xff), other.saturating_sub(1));
    let is_one_mark =
        (other & other.wrapping_sub(1) == 0) & (digits & at_mark == other.wrapping_mul((mark ^ b'0').into()));
    if !(is_one_mark & (length > usize::from(negative) + usize::from(other != 0))) {
        return None;
    }
    let joined = digits & !(before_mark | at_mark) | (digits & before_mark) << 8;
    let magnitude = gather_digits(joined) as i64 as f64 / SCALES[other.leading_zeros() as usize / 8];
    Some(f64::from_bits(magnitude.to_bits() | u64::from(negative) << 63))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn text(short: Short) -> String {
        let mut out = Vec::new();
        short.append_to(&mut out);
        String::from_utf8(out).unwrap()
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(1), cases: 20_000, ..ProptestConfig::default() })]

        #[test]
        fn words_read_as_the_standard_library_reads(cell in "-?[0-9]{0,5}[.]?[0-9]{0,4}|[-0-9./:é ]{0,4}", noise in any::<[u8; 8]>()) {
            let word = u64::from_le_bytes(*[cell.as_bytes(), &noise].concat().first_chunk().unwrap());
            let fits = cell.len() <= 8;
            prop_assert_eq!(int_in_word(word, cell.len()), cell.parse().ok().filter(|_| fits));
            let expected = cell.parse().ok().filter(|_| fits).map(f64::to_bits);
            prop_assert_eq!(float_in_word(word, cell.len(), b'.').map(f64::to_bits), expected);
        }

        #[test]
        fn short_numbers_are_written_like_long_ones(digits in -99_999_999..99_999_999_i64, shift in 0..28_u32, decimals in 0..8_u8) {
            let digits = digits >> shift;
            prop_assert_eq!(Short::int(digits).map(text), Some(digits.to_string()));
            let x = digits as f64 / 10_f64.powi(decimals.into());
            prop_assert_eq!(Short::fixed(x, decimals, b'.').map(text), Some(format!("{x:.*}", decimals.into())));
        }
    }

    #[test]
    fn what_is_not_short_is_refused() {
        assert!(Short::int(100_000_000).is_none() && Short::fixed(1e6, 2, b'.').is_none());
        assert_eq!(Short::fixed(-0.004, 2, b',').map(text).as_deref(), Some("0,00"));
    }
}
