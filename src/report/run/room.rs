//! How the page's size is shared out: the more columns, the less detail for each.

pub const MOST_COLUMNS: usize = 64;
const MOST_KEYS: usize = 12;
/// For all charts together. A bucket takes about 50 bytes of the page, and 150 at worst.
const BUCKETS: usize = 40_000;
const FEWEST_IN_SERIES: usize = 400;
const MOST_IN_SERIES: usize = 2_000;

/// What one column may take.
#[derive(Clone, Copy)]
pub struct Budget {
    /// Those with a series of their own, besides that of all keys.
    pub keys: usize,
    /// In each series.
    pub buckets: usize,
    pub close_ups: usize,
}

impl Budget {
    pub fn for_each_of(columns: usize, has_keys: bool) -> Self {
        let share = BUCKETS / columns.clamp(1, MOST_COLUMNS);
        let keys = if has_keys { (share / FEWEST_IN_SERIES - 1).min(MOST_KEYS) } else { 0 };
        Self { keys, buckets: (share / (keys + 1)).min(MOST_IN_SERIES), close_ups: if columns > 16 { 1 } else { 3 } }
    }
}
