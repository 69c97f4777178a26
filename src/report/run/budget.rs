//! How the page's size and the recorder's memory are shared: the more charts and keys, the less detail for each.

pub const MOST_COLUMNS: usize = 64;

/// For the charts of all keys together, and again for those of single keys. One takes about 50 bytes of the page.
const BUCKETS: usize = 20_000;
/// For the keys that are followed while it is not yet known which of them are hit.
const BUCKETS_IN_MEMORY: usize = 120_000;
const FEWEST_IN_SERIES: usize = 100;
const MOST_IN_SERIES: usize = 2_000;
const CLOSE_UPS: usize = 160;

#[derive(Clone, Copy)]
pub struct Budget {
    charts: usize,
}

impl Budget {
    pub fn new(charts: usize) -> Self {
        Self { charts: charts.max(1) }
    }

    pub fn followed_keys(self) -> usize {
        (BUCKETS_IN_MEMORY / FEWEST_IN_SERIES / self.charts).min(1_000)
    }

    pub fn keys_in_menu(self) -> usize {
        (BUCKETS / FEWEST_IN_SERIES / self.charts).min(100)
    }

    /// For each series of so many keys, while they are followed.
    pub fn buckets_in_memory(self, keys: usize) -> usize {
        self.share(BUCKETS_IN_MEMORY, keys).clamp(FEWEST_IN_SERIES, MOST_IN_SERIES)
    }

    pub fn buckets(self, keys: usize) -> usize {
        self.share(BUCKETS, keys).clamp(FEWEST_IN_SERIES, MOST_IN_SERIES)
    }

    pub fn close_ups(self, keys: usize) -> usize {
        self.share(CLOSE_UPS, keys).clamp(1, if self.charts > 16 { 1 } else { 3 })
    }

    fn share(self, whole: usize, keys: usize) -> usize {
        whole / (self.charts * keys.max(1))
    }
}
