//! The small steps of reading and writing a stamp.

/// The unread part of a stamp.
#[derive(Clone, Copy)]
pub(super) struct Cursor<'a> {
    pub rest: &'a [u8],
}

impl<'a> Cursor<'a> {
    #[inline]
    pub fn new(text: &'a [u8]) -> Self {
        Self { rest: text }
    }

    #[inline]
    pub fn is_done(self) -> bool {
        self.rest.is_empty()
    }

    #[inline]
    pub fn at_digit(self) -> bool {
        self.rest.first().is_some_and(u8::is_ascii_digit)
    }

    #[inline]
    pub fn eat(&mut self, byte: u8) -> bool {
        self.one_of(&[byte]).is_some()
    }

    #[inline]
    pub fn one_of<const N: usize>(&mut self, bytes: &[u8; N]) -> Option<u8> {
        let (&first, rest) = self.rest.split_first().filter(|(first, _)| bytes.iter().any(|byte| byte == *first))?;
        self.rest = rest;
        Some(first)
    }

    /// Takes a word in any letter case, and gives it as it stood.
    #[inline]
    pub fn word(&mut self, word: &str) -> Option<&'a [u8]> {
        let (found, rest) = self.rest.split_at_checked(word.len())?;
        found.eq_ignore_ascii_case(word.as_bytes()).then(|| {
            self.rest = rest;
            found
        })
    }

    #[inline]
    pub fn take_while(&mut self, wanted: impl Fn(&u8) -> bool) -> &'a [u8] {
        let (taken, rest) = self.rest.split_at(self.rest.iter().take_while(|byte| wanted(byte)).count());
        self.rest = rest;
        taken
    }

    /// Takes a number of exactly `N` digits.
    #[inline]
    pub fn digits<const N: usize>(&mut self) -> Option<u32> {
        let (digits, rest) = self.rest.split_first_chunk::<N>()?;
        digits.iter().all(u8::is_ascii_digit).then(|| {
            self.rest = rest;
            value(digits)
        })
    }
}

/// The value of at most nine digits.
#[inline]
pub(super) fn value(digits: &[u8]) -> u32 {
    digits.iter().fold(0, |n, digit| n * 10 + u32::from(digit - b'0'))
}

/// The last `N` digits of a number.
#[inline]
pub(super) fn padded<const N: usize>(mut n: u32) -> [u8; N] {
    let mut digits = [0; N];
    for digit in digits.iter_mut().rev() {
        *digit = b'0' + (n % 10) as u8;
        n /= 10;
    }
    digits
}

pub(super) const MONTHS: [&str; 12] = [
    "january",
    "february",
    "march",
    "april",
    "may",
    "june",
    "july",
    "august",
    "september",
    "october",
    "november",
    "december",
];

pub(super) const WEEKDAYS: [&str; 7] = ["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"];

/// Takes one of `names`, whole, its first three letters or `Sept`, and gives its index and how it stood.
pub(super) fn name<'a>(text: &mut Cursor<'a>, names: &[&str]) -> Option<(usize, &'a [u8])> {
    let start = text.rest.first_chunk::<3>()?.map(|letter| letter.to_ascii_lowercase());
    let index = names.iter().position(|name| name.as_bytes().starts_with(&start))?;
    let spellings = [names[index], "sept", &names[index][..3]];
    Some((index, spellings.into_iter().find_map(|spelling| text.word(spelling))?))
}

/// Takes the letters of `1st` or `15th`.
#[inline]
pub(super) fn ordinal<'a>(text: &mut Cursor<'a>) -> Option<&'a [u8]> {
    let mut after = *text;
    let word = after.take_while(u8::is_ascii_alphabetic);
    [b"st", b"nd", b"rd", b"th"].iter().any(|letters| word.eq_ignore_ascii_case(*letters)).then(|| {
        *text = after;
        word
    })
}
