//! The kernels for x86-64.

use std::arch::x86_64::*;

use super::blocks::{self, BLOCK, Masks, Slots};
use super::{Kernel, Scan};

macro_rules! detected {
    ($($feature:tt),+) => { $(is_x86_feature_detected!($feature))&&+ };
}

pub fn avx2() -> Option<Kernel> {
    // SAFETY: The kernel is handed out only if the processor has the features it needs.
    let kernel: Kernel = |scan, text, delimiter| unsafe { run_avx2(scan, text, delimiter) };
    detected!("avx2", "bmi1", "bmi2", "popcnt", "pclmulqdq").then_some(kernel)
}

pub fn avx512() -> Option<Kernel> {
    // SAFETY: The kernel is handed out only if the processor has the features it needs.
    let kernel: Kernel = |scan, text, delimiter| unsafe { run_avx512(scan, text, delimiter) };
    detected!("avx512f", "avx512bw", "avx512vbmi2", "bmi1", "bmi2", "popcnt", "pclmulqdq").then_some(kernel)
}

/// Multiplying by all ones without carries adds up, modulo two, the bits at or below each bit.
#[inline]
#[target_feature(enable = "pclmulqdq")]
fn prefix_xor(bits: u64) -> u64 {
    _mm_cvtsi128_si64(_mm_clmulepi64_si128::<0>(_mm_cvtsi64_si128(bits as i64), _mm_set1_epi8(-1))) as u64
}

#[target_feature(enable = "avx2,bmi1,bmi2,popcnt,pclmulqdq")]
fn run_avx2(scan: &mut Scan, text: &[u8], delimiter: u8) {
    let classify = |block: &[u8; BLOCK]| {
        // SAFETY: A block is two vectors long, and the load needs no alignment.
        let [low, high] = unsafe { block.as_ptr().cast::<[__m256i; 2]>().read_unaligned() };
        Masks::new(delimiter, |byte| {
            let find = |half| _mm256_movemask_epi8(_mm256_cmpeq_epi8(half, _mm256_set1_epi8(byte as i8))) as u32;
            u64::from(find(low)) | u64::from(find(high)) << 32
        })
    };
    // SAFETY: `flatten_by_table` fills a slot for each set bit.
    unsafe { blocks::run(scan, text, delimiter, classify, |bits| prefix_xor(bits), blocks::flatten_by_table) }
}

#[target_feature(enable = "avx512f,avx512bw,avx512vbmi2,bmi1,bmi2,popcnt,pclmulqdq")]
fn run_avx512(scan: &mut Scan, text: &[u8], delimiter: u8) {
    // SAFETY: A block is one vector long, and the load needs no alignment.
    let load = |block: &[u8; BLOCK]| unsafe { _mm512_loadu_si512(block.as_ptr().cast()) };
    let classify = |block: &[u8; BLOCK]| {
        let block = load(block);
        Masks::new(delimiter, |byte| _mm512_cmpeq_epi8_mask(block, _mm512_set1_epi8(byte as i8)))
    };
    let offsets = load(&std::array::from_fn(|offset| offset as u8));
    let flatten = |bits: u64, base: u32, slots: &mut Slots| {
        let packed = _mm512_maskz_compress_epi8(bits, offsets);
        let mut store = |quarter: usize, offsets| {
            let positions = _mm512_add_epi32(_mm512_cvtepu8_epi32(offsets), _mm512_set1_epi32(base as i32));
            // SAFETY: Sixteen slots are one vector long, and the store needs no alignment.
            unsafe { _mm512_storeu_si512(slots[16 * quarter..][..16].as_mut_ptr().cast(), positions) }
        };
        store(0, _mm512_castsi512_si128(packed));
        store(1, _mm512_extracti32x4_epi32::<1>(packed));
        if bits.count_ones() > 32 {
            store(2, _mm512_extracti32x4_epi32::<2>(packed));
            store(3, _mm512_extracti32x4_epi32::<3>(packed));
        }
    };
    // SAFETY: `flatten` fills 32 slots, or all 64 if more bits than that are set.
    unsafe { blocks::run(scan, text, delimiter, classify, |bits| prefix_xor(bits), flatten) }
}
