//! The messages that a topic has at the start of a run.

pub struct Backlog {
    /// For each partition.
    pub ends: Vec<i64>,
    are_read: Vec<bool>,
    left: usize,
}

impl Backlog {
    pub fn until(ends: Vec<i64>) -> Self {
        Self { left: ends.len(), are_read: vec![false; ends.len()], ends }
    }

    pub fn is_read(&self) -> bool {
        self.left == 0
    }

    pub fn awaits(&self, partition: usize) -> bool {
        self.are_read.get(partition) == Some(&false)
    }

    /// Notes that nothing before `next` is still to come, and tells whether the offset before it is in the backlog.
    pub fn reach(&mut self, partition: i32, next: i64) -> bool {
        let partition = partition as usize;
        if !self.awaits(partition) {
            return false;
        }
        if next >= self.ends[partition] {
            (self.are_read[partition], self.left) = (true, self.left - 1);
        }
        next <= self.ends[partition]
    }
}
