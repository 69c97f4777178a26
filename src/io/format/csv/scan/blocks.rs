//! Scans 64 bytes at a time, with a bit for each byte.

use std::mem::MaybeUninit;

use super::{Scan, State, is_break};

pub const BLOCK: usize = 64;
/// Output space is reserved for this many bytes at once, so that the inner loop never allocates.
const STRETCH: usize = 64 * BLOCK;

pub type Slots = [MaybeUninit<u32>; BLOCK];

/// Bit `i` of each mask tells whether the block's byte `i` is that character.
pub struct Masks {
    pub quotes: u64,
    pub delimiters: u64,
    pub returns: u64,
    pub feeds: u64,
}

impl Masks {
    #[inline(always)]
    pub fn new(delimiter: u8, find: impl Fn(u8) -> u64) -> Self {
        Self { quotes: find(b'"'), delimiters: find(delimiter), returns: find(b'\r'), feeds: find(b'\n') }
    }
}

/// What a block needs to know about the byte before it, in bit 0.
#[derive(Clone, Copy)]
struct Carry {
    /// All ones inside quotes.
    inside: u64,
    closed: u64,
    separated: u64,
    returned: u64,
}

/// Scans whole blocks up to the first in which quotes do not simply alternate between opening and closing a field.
///
/// # Safety
/// `flatten(bits, base, slots)` must fill a slot for each set bit, from the first slot on.
#[inline(always)]
pub unsafe fn run(
    scan: &mut Scan,
    text: &[u8],
    delimiter: u8,
    classify: impl Fn(&[u8; BLOCK]) -> Masks,
    prefix_xor: impl Fn(u64) -> u64,
    flatten: impl Fn(u64, u32, &mut Slots),
) {
    if scan.state == State::Padded {
        return;
    }
    let previous = text[..scan.scanned].last().copied().unwrap_or(b'\n');
    let mut carry = Carry {
        inside: if scan.in_quotes() { u64::MAX } else { 0 },
        closed: u64::from(scan.state == State::Closed),
        separated: u64::from(previous == delimiter || is_break(previous)),
        returned: u64::from(previous == b'\r'),
    };
    let (mut at, mut quoted_breaks, mut irregular) = (scan.scanned, 0, false);
    for stretch in text[at..].chunks(STRETCH) {
        scan.separators.reserve(STRETCH);
        scan.record_ends.reserve(STRETCH);
        let (mut fields, mut records) = (scan.separators.len(), scan.record_ends.len());
        let (field_slots, record_slots) = (scan.separators.as_mut_ptr(), scan.record_ends.as_mut_ptr());
        for block in stretch.as_chunks().0 {
            let Masks { quotes, delimiters, returns, feeds } = classify(block);
            let inside = prefix_xor(quotes) ^ carry.inside;
            let (opening, closing) = (quotes & inside, quotes & !inside);
            let outer = (delimiters | returns | feeds) & !inside;
            let after_closing = closing << 1 | carry.closed;
            let may_open = outer << 1 | carry.separated | after_closing;
            irregular = (opening & !may_open) | (after_closing & !(outer | opening)) != 0;
            if irregular {
                break;
            }
            let separators = outer & !(feeds & (returns << 1 | carry.returned));
            let ends = separators & (returns | feeds);
            // SAFETY: Each vector has a spare slot for every byte of the stretch, and each earlier block used at
            // most `BLOCK` of them.
            let (field_slots, record_slots) =
                unsafe { (&mut *field_slots.add(fields).cast(), &mut *record_slots.add(records).cast()) };
            flatten(separators, at as u32, field_slots);
            rank(ends, separators, fields as u32, record_slots);
            fields += separators.count_ones() as usize;
            records += ends.count_ones() as usize;
            quoted_breaks |= (returns | feeds) & inside;
            carry = Carry {
                inside: (inside as i64 >> 63) as u64,
                closed: closing >> 63,
                separated: outer >> 63,
                returned: returns >> 63,
            };
            at += BLOCK;
        }
        // SAFETY: `flatten` and `rank` filled a slot for each bit that was counted.
        unsafe {
            scan.separators.set_len(fields);
            scan.record_ends.set_len(records);
        }
        if irregular {
            break;
        }
    }
    scan.scanned = at;
    scan.multiline |= quoted_breaks != 0;
    scan.state = match carry {
        Carry { inside: 1.., .. } => State::Quoted,
        Carry { closed: 1, .. } => State::Closed,
        _ => State::Bare,
    };
}

/// Sets each bit that has an odd number of set bits at or below it.
#[inline(always)]
pub fn prefix_xor_by_shifts(bits: u64) -> u64 {
    [1, 2, 4, 8, 16, 32].into_iter().fold(bits, |bits, shift| bits ^ bits << shift)
}

/// For each bit of `ends`, writes `base` plus the number of `separators` below it.
#[inline(always)]
fn rank(mut ends: u64, separators: u64, base: u32, slots: &mut Slots) {
    let count = ends.count_ones() as usize;
    let mut write = |slot: &mut MaybeUninit<u32>| {
        let below = ends.wrapping_sub(1);
        slot.write(base + (separators & below & !ends).count_ones());
        ends &= below;
    };
    // Two are written whether or not they exist, which keeps the branch predictable for all but the shortest rows.
    slots[..2].iter_mut().for_each(&mut write);
    if count > 2 {
        slots[2..count].iter_mut().for_each(write);
    }
}

/// The positions of each byte's set bits.
static POSITIONS: [[u32; 8]; 256] = {
    let mut table = [[0; 8]; 256];
    let mut byte = 0;
    while byte < 256 {
        let (mut bits, mut slot) = (byte, 0);
        while bits != 0 {
            table[byte][slot] = usize::trailing_zeros(bits);
            (bits, slot) = (bits & (bits - 1), slot + 1);
        }
        byte += 1;
    }
    table
};

/// Writes `base` plus the position of each set bit, without a branch: eight slots for every eight bits, of which
/// the next eight overwrite the surplus.
#[inline(always)]
pub fn flatten_by_table(bits: u64, base: u32, slots: &mut Slots) {
    let mut filled = 0;
    for (byte, offset) in bits.to_le_bytes().into_iter().zip([0, 8, 16, 24, 32, 40, 48, 56]) {
        let positions = POSITIONS[usize::from(byte)].map(|position| MaybeUninit::new(base + offset + position));
        slots[filled..filled + 8].copy_from_slice(&positions);
        filled += byte.count_ones() as usize;
    }
}

/// The kernel for any processor: compares eight bytes at a time in an ordinary register.
pub fn portable(scan: &mut Scan, text: &[u8], delimiter: u8) {
    const LOW_BITS: u64 = u64::from_ne_bytes([0x7f; 8]);
    /// Moves the lowest bit of each byte into the top byte.
    const GATHER: u64 = 0x0102_0408_1020_4080;
    let classify = |block: &[u8; BLOCK]| {
        Masks::new(delimiter, |byte| {
            block.as_chunks().0.iter().rfold(0, |mask, &word| {
                let difference = u64::from_le_bytes(word) ^ u64::from_ne_bytes([byte; 8]);
                let equal = !(((difference & LOW_BITS) + LOW_BITS) | difference | LOW_BITS);
                mask << 8 | (equal >> 7).wrapping_mul(GATHER) >> 56
            })
        })
    };
    // SAFETY: `flatten_by_table` fills a slot for each set bit.
    unsafe { run(scan, text, delimiter, classify, prefix_xor_by_shifts, flatten_by_table) }
}
