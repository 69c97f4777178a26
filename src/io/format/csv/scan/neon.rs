//! The kernel for 64-bit Arm.

use std::arch::aarch64::*;
use std::arch::is_aarch64_feature_detected;

use super::blocks::{self, BLOCK, Masks};
use super::{Kernel, Scan};

pub fn kernel() -> Option<Kernel> {
    // SAFETY: The kernel is handed out only if the processor has NEON.
    let kernel: Kernel = |scan, text, delimiter| unsafe { run(scan, text, delimiter) };
    (cfg!(target_endian = "little") && is_aarch64_feature_detected!("neon")).then_some(kernel)
}

#[target_feature(enable = "neon")]
fn run(scan: &mut Scan, text: &[u8], delimiter: u8) {
    // NEON cannot gather a bit from each lane, so each lane keeps its own bit and neighbours are added up.
    let weights = vreinterpretq_u8_u64(vdupq_n_u64(0x8040_2010_0804_0201));
    let classify = |block: &[u8; BLOCK]| {
        // SAFETY: A block is four vectors long, and the load needs no alignment.
        let uint8x16x4_t(a, b, c, d) = unsafe { vld1q_u8_x4(block.as_ptr()) };
        Masks::new(delimiter, |byte| {
            let find = |quarter| vandq_u8(vceqq_u8(quarter, vdupq_n_u8(byte)), weights);
            let fours = vpaddq_u8(vpaddq_u8(find(a), find(b)), vpaddq_u8(find(c), find(d)));
            vgetq_lane_u64::<0>(vreinterpretq_u64_u8(vpaddq_u8(fours, fours)))
        })
    };
    // SAFETY: `flatten_by_table` fills a slot for each set bit.
    unsafe { blocks::run(scan, text, delimiter, classify, blocks::prefix_xor_by_shifts, blocks::flatten_by_table) }
}
