//! What a tree's cuts reduce: the squared error of numbers, or the Gini impurity of labels.
//!
//! Either is least where each side's sum of targets, squared and divided by the side's weight, adds up to the most.
//! A label counts as a vector with a single 1 for that.

/// A row's target, and how often the row was drawn.
#[derive(Clone, Copy)]
pub struct Sample {
    pub target: f64,
    pub weight: f64,
}

/// The sums of one node's targets.
pub trait Impurity {
    /// Starts on a node, and gives its weight.
    fn gather(&mut self, samples: impl Iterator<Item = Sample>) -> f64;

    /// Moves the samples of the node to the left one by one, and gives the squared sums of both sides after each.
    fn sweep(&mut self) -> impl FnMut(Sample) -> [f64; 2];

    /// Adds the node's mean, or the share of each label.
    fn vote(&self, weight: f64, votes: &mut [f64]);
}

#[derive(Clone, Copy, Default)]
pub struct SquaredError {
    /// One of the targets. The sum is of the distances from it, as a large offset would drown them.
    origin: f64,
    sum: f64,
}

impl Impurity for SquaredError {
    fn gather(&mut self, samples: impl Iterator<Item = Sample>) -> f64 {
        let mut samples = samples.peekable();
        *self = Self { origin: samples.peek().map_or(0.0, |first| first.target), sum: 0.0 };
        samples.fold(0.0, |total, Sample { target, weight }| {
            self.sum += weight * (target - self.origin);
            total + weight
        })
    }

    fn sweep(&mut self) -> impl FnMut(Sample) -> [f64; 2] {
        let (Self { origin, sum }, mut left) = (*self, 0.0);
        move |Sample { target, weight }| {
            left += weight * (target - origin);
            [left * left, (sum - left) * (sum - left)]
        }
    }

    fn vote(&self, weight: f64, votes: &mut [f64]) {
        votes[0] += self.origin + self.sum / weight;
    }
}

/// The weight of each label: in the node, and left of the cut.
pub struct Gini {
    all: Vec<f64>,
    left: Vec<f64>,
}

impl Gini {
    pub fn new(labels: usize) -> Self {
        Self { all: vec![0.0; labels], left: vec![0.0; labels] }
    }
}

impl Impurity for Gini {
    fn gather(&mut self, samples: impl Iterator<Item = Sample>) -> f64 {
        self.all.fill(0.0);
        samples.for_each(|Sample { target, weight }| self.all[target as usize] += weight);
        self.all.iter().sum()
    }

    fn sweep(&mut self) -> impl FnMut(Sample) -> [f64; 2] {
        self.left.fill(0.0);
        let mut squares = [0.0, self.all.iter().map(|weight| weight * weight).sum()];
        move |Sample { target, weight }| {
            let (all, left) = (self.all[target as usize], &mut self.left[target as usize]);
            squares[0] += weight * (2.0 * *left + weight);
            squares[1] -= weight * (2.0 * (all - *left) - weight);
            *left += weight;
            squares
        }
    }

    fn vote(&self, weight: f64, votes: &mut [f64]) {
        votes.iter_mut().zip(&self.all).for_each(|(votes, own)| *votes += own / weight);
    }
}
