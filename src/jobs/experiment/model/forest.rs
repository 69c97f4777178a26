//! Breiman's random forest, with the defaults of scikit-learn.
//!
//! No tree is kept. The test rows go down each one as it grows, and a branch that none of them takes is not grown.

use std::ops::Range;

use super::Problem;
use super::impurity::{Gini, Impurity, Sample, SquaredError};
use crate::compiler::program::recipe::Goal;
use crate::data::table::Word;
use crate::runtime::random::SplitMix;

/// The problem must have a feature.
pub fn predict(problem: &Problem, goal: Goal, trees: usize, draw: Word) -> Vec<f64> {
    let features = problem.features.len();
    if goal == Goal::Predict {
        let sums = Forest::new(problem, SquaredError::default(), features, 1).votes(trees, draw);
        return sums.iter().map(|sum| sum / trees as f64).collect();
    }
    let labels = 1 + problem.targets.iter().copied().fold(0.0, f64::max) as usize;
    let votes = Forest::new(problem, Gini::new(labels), features.isqrt(), labels).votes(trees, draw);
    let winner = |votes: &[f64]| (0..labels).fold(0, |best, at| if votes[at] > votes[best] { at } else { best });
    votes.chunks(labels).map(|votes| winner(votes) as f64).collect()
}

struct Forest<'a, I> {
    problem: &'a Problem,
    impurity: I,
    /// How many features a node chooses among.
    tries: usize,
    /// So many for each test row.
    votes: Vec<f64>,
    votes_per_row: usize,
    /// For each training row.
    samples: Vec<Sample>,
    goes_left: Vec<bool>,
    /// For each feature the rows that the tree has drawn: node after node, and in each by the feature's value.
    orders: Vec<Vec<u32>>,
    /// Node after node.
    test_rows: Vec<u32>,
    shuffled_features: Vec<usize>,
    spare: Vec<u32>,
}

struct Node {
    training: Range<usize>,
    test: Range<usize>,
    /// Its own, so that it does not matter which other nodes are grown.
    rng: SplitMix,
}

struct Cut {
    feature: usize,
    /// The greatest value that goes left.
    value: f64,
    rows_left: usize,
    merit: f64,
}

fn fresh(rng: &mut SplitMix) -> SplitMix {
    SplitMix::new(rng.below(usize::MAX) as Word)
}

impl<'a, I: Impurity> Forest<'a, I> {
    fn new(problem: &'a Problem, impurity: I, tries: usize, votes_per_row: usize) -> Self {
        let Problem { features, targets, test_rows } = problem;
        Self {
            problem,
            impurity,
            tries,
            votes: vec![0.0; test_rows * votes_per_row],
            votes_per_row,
            samples: targets.iter().map(|&target| Sample { target, weight: 0.0 }).collect(),
            goes_left: vec![false; targets.len()],
            orders: vec![Vec::new(); features.len()],
            test_rows: (0..*test_rows as u32).collect(),
            shuffled_features: Vec::new(),
            spare: vec![0; targets.len().max(*test_rows)],
        }
    }

    fn votes(mut self, trees: usize, draw: Word) -> Vec<f64> {
        let (rows, mut rng) = (self.samples.len(), SplitMix::new(draw));
        let by_value = |values: &[f64]| {
            let mut order: Vec<_> = (0..rows as u32).collect();
            order.sort_by(|&a, &b| values[a as usize].total_cmp(&values[b as usize]));
            order
        };
        let sorted: Vec<_> = self.problem.features.iter().map(|feature| by_value(&feature.training)).collect();
        for _ in 0..trees {
            let mut rng = fresh(&mut rng);
            self.samples.iter_mut().for_each(|sample| sample.weight = 0.0);
            (0..rows).for_each(|_| self.samples[rng.below(rows)].weight += 1.0);
            for (order, sorted) in self.orders.iter_mut().zip(&sorted) {
                order.clone_from(sorted);
                let drawn = part_in_order(order, &mut self.spare, |row| self.samples[row].weight > 0.0);
                order.truncate(drawn);
            }
            let mut open = vec![Node { training: 0..self.orders[0].len(), test: 0..self.test_rows.len(), rng }];
            while let Some(node) = open.pop() {
                open.extend(self.grow(node).into_iter().flatten().filter(|child| !child.test.is_empty()));
            }
        }
        self.votes
    }

    /// Gives the node's children. A leaf has none, and votes.
    fn grow(&mut self, mut node: Node) -> Option<[Node; 2]> {
        let mut samples = self.orders[0][node.training.clone()].iter().map(|&row| self.samples[row as usize]);
        let (weight, first) = (self.impurity.gather(samples.clone()), samples.next()?);
        if samples.any(|sample| sample.target != first.target)
            && let Some(cut) = self.choose_cut(&mut node, weight)
        {
            return Some(self.split(node, &cut));
        }
        for &row in &self.test_rows[node.test] {
            self.impurity.vote(weight, &mut self.votes[row as usize * self.votes_per_row..][..self.votes_per_row]);
        }
        None
    }

    /// Tries further features only while none has varied.
    fn choose_cut(&mut self, node: &mut Node, weight: f64) -> Option<Cut> {
        self.shuffled_features.clear();
        self.shuffled_features.extend(0..self.orders.len());
        node.rng.shuffle(&mut self.shuffled_features);
        let mut best: Option<Cut> = None;
        for (tried, &feature) in self.shuffled_features.iter().enumerate() {
            if tried >= self.tries && best.is_some() {
                break;
            }
            let (rows, values) =
                (&self.orders[feature][node.training.clone()], &self.problem.features[feature].training);
            let (mut shift, mut left) = (self.impurity.sweep(), 0.0);
            let mut bar = best.as_ref().map_or(-1.0, |best| best.merit);
            for (at, pair) in rows.windows(2).enumerate() {
                let (sample, low, high) =
                    (self.samples[pair[0] as usize], values[pair[0] as usize], values[pair[1] as usize]);
                left += sample.weight;
                let ([left_square, right_square], right) = (shift(sample), weight - left);
                let merit = (left_square * right + right_square * left) / (left * right);
                if merit > bar && low < high {
                    let value = Some(low.midpoint(high)).filter(|&middle| middle < high).unwrap_or(low);
                    (bar, best) = (merit, Some(Cut { feature, value, rows_left: at + 1, merit }));
                }
            }
        }
        best
    }

    fn split(&mut self, Node { training, test, mut rng }: Node, cut: &Cut) -> [Node; 2] {
        for (at, &row) in self.orders[cut.feature][training.clone()].iter().enumerate() {
            self.goes_left[row as usize] = at < cut.rows_left;
        }
        for order in &mut self.orders {
            part_in_order(&mut order[training.clone()], &mut self.spare, |row| self.goes_left[row]);
        }
        let values = &self.problem.features[cut.feature].test;
        let tests_left =
            part_in_order(&mut self.test_rows[test.clone()], &mut self.spare, |row| values[row] <= cut.value);
        let (middle, test_middle) = (training.start + cut.rows_left, test.start + tests_left);
        [
            Node { training: training.start..middle, test: test.start..test_middle, rng: fresh(&mut rng) },
            Node { training: middle..training.end, test: test_middle..test.end, rng: fresh(&mut rng) },
        ]
    }
}

/// Moves the rows that go left to the front, and counts them. Both sides keep their order.
fn part_in_order(rows: &mut [u32], spare: &mut [u32], goes_left: impl Fn(usize) -> bool) -> usize {
    let mut left = 0;
    for at in 0..rows.len() {
        // Writing to both sides spares a branch that cannot be foreseen.
        let row = rows[at];
        (rows[left], spare[at - left]) = (row, row);
        left += usize::from(goes_left(row as usize));
    }
    let right = rows.len() - left;
    rows[left..].copy_from_slice(&spare[..right]);
    left
}
