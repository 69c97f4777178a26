//! Draws. Everything here decides the bytes that a seed gives, and so can never change.
//!
//! A draw is one 64-bit word: the one at its position in the ChaCha8 stream of its site. Samplers take a fixed number
//! of words and use `libm`, since both `rand`'s distributions and the platform's maths vary between versions.

use super::Texts;
use crate::data::table::{NULL, Type, Word, float};

/// The ChaCha8 key of one place that draws.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Site([u64; 4]);

impl Site {
    pub fn new(seed: u64, name: &str) -> Self {
        let lane = |start: u64| Hash(start).bytes(name.as_bytes()).0;
        Self([seed, lane(1), lane(2), lane(3)])
    }

    /// The same place under another seed.
    pub fn seeded(self, seed: u64) -> Self {
        Self([seed, self.0[1], self.0[2], self.0[3]])
    }

    pub fn draw(self, position: Word) -> Word {
        super::chacha::word(self.0, position as u64)
    }

    /// The draws at consecutive positions, which cost a small part of as many single ones.
    pub fn fill(self, first: Word, draws: &mut [Word]) {
        super::chacha::fill(self.0, first as u64, draws);
    }
}

/// Single draws that were asked for lately: `shared` asks for the same few again and again.
#[derive(Default)]
pub struct Recent(Vec<Option<(Site, Word, Word)>>);

impl Recent {
    pub fn draw(&mut self, site: Site, position: Word) -> Word {
        const ENTRIES: usize = 2048;
        self.0.resize(ENTRIES, None);
        match &mut self.0[(site.0[1] ^ position as u64) as usize % ENTRIES] {
            Some((known_site, known_position, draw)) if (*known_site, *known_position) == (site, position) => *draw,
            entry => entry.insert((site, position, site.draw(position))).2,
        }
    }
}

const GOLDEN: u64 = 0x9e37_79b9_7f4a_7c15;

/// The finaliser of SplitMix64.
fn mix(mut word: u64) -> u64 {
    word = (word ^ word >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    word = (word ^ word >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
    word ^ word >> 31
}

/// Our own, because no library promises its hashes for good.
#[derive(Clone, Copy)]
struct Hash(u64);

impl Hash {
    fn word(self, word: u64) -> Self {
        Self(mix(mix(self.0.wrapping_add(GOLDEN)) ^ word))
    }

    fn bytes(self, bytes: &[u8]) -> Self {
        bytes.chunks(8).fold(self.word(bytes.len() as u64), |hash, chunk| {
            hash.word(chunk.iter().rev().fold(0, |word, &byte| word << 8 | u64::from(byte)))
        })
    }
}

/// The position that stands for some values. A whole float counts as the int that it equals, so that a column
/// gives the same draws whether its type is declared or inferred.
pub fn position_of(values: impl Iterator<Item = (Type, Word)>, texts: &Texts) -> Word {
    let hash = values.fold(Hash(0), |hash, (ty, word)| match ty {
        _ if ty.is_null(word) => hash.word(NULL as u64),
        Type::Text => hash.bytes(&texts.bytes(word)),
        Type::Float if float(word) as Word as f64 == float(word) => hash.word(float(word) as Word as u64),
        _ => hash.word(word as u64),
    });
    hash.0 as Word
}

/// As many small choices as an error needs, all made from one draw by SplitMix64.
pub struct SplitMix(u64);

impl SplitMix {
    pub fn new(draw: Word) -> Self {
        Self(draw as u64)
    }

    /// One of `0..count`, or 0 if there are none.
    pub fn below(&mut self, count: usize) -> usize {
        self.0 = self.0.wrapping_add(GOLDEN);
        ((u128::from(mix(self.0)) * count as u128) >> 64) as usize
    }

    pub fn pick<'a, T>(&mut self, items: &'a [T]) -> Option<&'a T> {
        items.get(self.below(items.len()))
    }

    pub fn shuffle<T>(&mut self, items: &mut [T]) {
        for last in (1..items.len()).rev() {
            items.swap(last, self.below(last + 1));
        }
    }
}

/// Uniform in the open interval from 0 to 1.
pub fn open_unit(draw: Word) -> f64 {
    ((draw as u64 >> 12) as f64 + 0.5) / (1_u64 << 52) as f64
}

/// A standard normal value from one draw, by the inverse of the distribution function (Wichura's algorithm AS 241).
pub fn gaussian(draw: Word) -> f64 {
    let p = open_unit(draw);
    let q = p - 0.5;
    if q.abs() <= 0.425 {
        return q * ratio(&CENTRE, 0.180625 - q * q);
    }
    let r = (-libm::log(p.min(1.0 - p))).sqrt();
    let size = if r <= 5.0 { ratio(&TAIL, r - 1.6) } else { ratio(&FAR_TAIL, r - 5.0) };
    size.copysign(q)
}

fn ratio([above, below]: &[[f64; 8]; 2], x: f64) -> f64 {
    let polynomial = |terms: &[f64; 8]| terms[1..].iter().fold(terms[0], |sum, term| sum * x + term);
    polynomial(above) / polynomial(below)
}

const CENTRE: [[f64; 8]; 2] = [
    [
        2509.0809287301227,
        33430.57558358813,
        67265.7709270087,
        45921.95393154987,
        13731.69376550946,
        1971.5909503065513,
        133.14166789178438,
        3.3871328727963665,
    ],
    [
        5226.495278852854,
        28729.085735721943,
        39307.89580009271,
        21213.794301586597,
        5394.196021424751,
        687.1870074920579,
        42.31333070160091,
        1.0,
    ],
];
const TAIL: [[f64; 8]; 2] = [
    [
        0.0007745450142783414,
        0.022723844989269184,
        0.2417807251774506,
        1.2704582524523684,
        3.6478483247632045,
        5.769497221460691,
        4.630337846156546,
        1.4234371107496835,
    ],
    [
        1.0507500716444169e-09,
        0.0005475938084995345,
        0.015198666563616457,
        0.14810397642748008,
        0.6897673349851,
        1.6763848301838038,
        2.053191626637759,
        1.0,
    ],
];
const FAR_TAIL: [[f64; 8]; 2] = [
    [
        2.0103343992922881e-07,
        2.7115555687434876e-05,
        0.0012426609473880784,
        0.026532189526576124,
        0.29656057182850487,
        1.7848265399172913,
        5.463784911164114,
        6.657904643501103,
    ],
    [
        2.0442631033899397e-15,
        1.421511758316446e-07,
        1.8463183175100548e-05,
        0.0007868691311456133,
        0.014875361290850615,
        0.1369298809227358,
        0.599832206555888,
        1.0,
    ],
];

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn bulk_draws_are_the_single_draws() {
        let site = Site::new(7, "a");
        let mut draws = vec![0; 700];
        site.fill(29, &mut draws);
        assert!(draws.iter().zip(29..).all(|(&draw, position)| draw == site.draw(position)));
    }

    #[test]
    fn gaussian_inverts_the_normal_distribution() {
        for draw in (0..64).flat_map(|shift| [(u64::MAX >> shift) as Word, (u64::MAX << shift) as Word]) {
            let (p, x) = (open_unit(draw), gaussian(draw));
            let tail = libm::erfc(x.abs() / std::f64::consts::SQRT_2) / 2.0;
            assert!((tail / p.min(1.0 - p) - 1.0).abs() < 1e-12, "{p} gave {x}");
            assert_eq!(x < 0.0, p < 0.5);
        }
    }

    #[test]
    fn a_whole_float_has_the_position_of_its_int() {
        let position = |ty, word| position_of([(ty, word)].into_iter(), &Texts::default());
        assert_eq!(position(Type::Float, crate::data::table::bits(-5.0)), position(Type::Int, -5));
        assert_ne!(position(Type::Float, crate::data::table::bits(5.5)), position(Type::Int, 5));
    }

    /// A change to this snapshot changes what users' seeds give. It must never be accepted.
    #[test]
    fn the_vectors_are_frozen() {
        let mut texts = Texts::default();
        let words = [texts.add("a station"), 12];
        let site = Site::new(42, "gaps");
        let mut rng = SplitMix::new(site.draw(1));
        insta::assert_debug_snapshot!((
            site,
            [1, 2, 1 << 40, -1].map(|position| site.draw(position)),
            [1, 2, 3, 4].map(|position| gaussian(site.draw(position))),
            position_of([Type::Text, Type::Int].into_iter().zip(words), &texts),
            [(); 4].map(|()| rng.below(1000)),
        ));
    }
}
