/// Counts by index, which take no room until one is above zero.
#[derive(Clone, Debug, Default)]
pub struct Counts(Vec<u64>);

impl Counts {
    #[inline]
    pub fn add(&mut self, index: usize, count: u64) {
        if self.0.len() <= index {
            self.0.resize(index + 1, 0);
        }
        self.0[index] += count;
    }

    pub fn get(&self, index: usize) -> u64 {
        self.0.get(index).copied().unwrap_or(0)
    }

    pub fn absorb(&mut self, other: Self) {
        other.0.into_iter().enumerate().for_each(|(index, count)| self.add(index, count));
    }
}
