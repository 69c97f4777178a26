//! Lets the compiler turn a plain loop over words into vector instructions that not every processor has.

#[inline]
pub fn has_avx512() -> bool {
    #[cfg(target_arch = "x86_64")]
    return is_x86_feature_detected!("avx512dq") && is_x86_feature_detected!("avx512vl");
    #[cfg(not(target_arch = "x86_64"))]
    false
}

/// Runs `work`, compiled for the widest vectors that this processor has. It must be marked `#[inline(always)]`.
#[inline(always)]
#[allow(unsafe_code)]
pub fn widest(work: impl FnOnce()) {
    #[cfg(target_arch = "x86_64")]
    {
        #[target_feature(enable = "avx512f,avx512dq,avx512vl")]
        fn avx512(work: impl FnOnce()) {
            work();
        }

        #[target_feature(enable = "avx2")]
        fn avx2(work: impl FnOnce()) {
            work();
        }

        // SAFETY: Each is called only if the processor has its features.
        if has_avx512() {
            return unsafe { avx512(work) };
        } else if is_x86_feature_detected!("avx2") {
            return unsafe { avx2(work) };
        }
    }
    work();
}
