//! The isolation forest of Liu, Ting and Zhou, as scikit-learn grows it. Each tree is used and then forgotten.

use super::band::quantile;
use super::cuts::{fraction, part};
use super::running;
use crate::data::table::Word;
use crate::runtime::random::SplitMix;

#[derive(Clone, Copy)]
pub struct IsolationForest {
    pub trees: usize,
    pub sample: usize,
    /// Each window starts from it, so its scores depend on nothing but its rows.
    pub draw: Word,
}

/// Node `n` has the children `2n` and `2n + 1`, and the root is 1. Every walk is of full height, which spares it all
/// branches: from a leaf it goes on to the left.
struct Tree<'a> {
    /// The window, column after column.
    values: &'a [f64],
    rows: usize,
    height: u32,
    /// Where the column starts in `values`, and the greatest value that goes left.
    cuts: Vec<(usize, f64)>,
    /// By the node that a walk ends in.
    depths: Vec<f64>,
    /// `mean_depth` of each number of rows.
    remainders: Vec<f64>,
    /// Where each column starts, in any order.
    starts: Vec<usize>,
}

/// How deep a row lies on average in a tree that parts so many.
fn mean_depth(rows: usize) -> f64 {
    match rows as f64 {
        ..=1.0 => 0.0,
        2.0 => 1.0,
        rows => 2.0 * (libm::log(rows - 1.0) + std::f64::consts::EULER_GAMMA) - 2.0 * (rows - 1.0) / rows,
    }
}

/// Rows that score above this are parted from the rest so soon that they are outliers, however many they are.
const CLEAR: f64 = 0.65;

/// Where scores trail off evenly, Tukey's fence would flag more than this share of clean rows.
const MOST_DOUBTFUL: f64 = 0.03;

/// The score above which a row is flagged. How high ordinary rows score depends on the count of columns.
pub fn threshold(scores: &[f64], contamination: Option<f64>) -> f64 {
    let mut scores = scores.to_vec();
    if let Some(share) = contamination {
        return quantile(&mut scores, 1.0 - share);
    }
    let [low, high, top] = [0.25, 0.75, 1.0 - MOST_DOUBTFUL].map(|share| quantile(&mut scores, share));
    (high + 1.5 * (high - low)).max(top).min(CLEAR)
}

impl IsolationForest {
    /// From 0 to 1, and the higher the fewer cuts part a row from the rest. The trees grow on the first `known` rows.
    pub fn scores(&self, window: &[&[f64]], known: usize) -> Option<Vec<f64>> {
        let columns = running::varying(window, known, |running, column| {
            column.iter().map(|&x| running.filled(x)).collect::<Vec<_>>()
        });
        let rows = columns.first()?.len();
        let sample = Some(self.sample.min(known)).filter(|&sample| sample > 2)?;
        let leaves = sample.next_power_of_two();
        let mut tree = Tree {
            values: &columns.concat(),
            rows,
            height: leaves.ilog2(),
            cuts: vec![(0, 0.0); leaves],
            depths: vec![0.0; 2 * leaves],
            remainders: (0..=sample).map(mean_depth).collect(),
            starts: (0..columns.len()).map(|column| column * rows).collect(),
        };
        let mut rng = SplitMix::new(self.draw);
        let (mut order, mut totals): (Vec<_>, _) = ((0..known).collect(), vec![0.0; rows]);
        for _ in 0..self.trees {
            (0..sample).for_each(|place| order.swap(place, place + rng.below(known - place)));
            tree.grow(1, &mut order[..sample], &mut rng);
            tree.add_depths(&mut totals);
        }
        let usual = self.trees as f64 * mean_depth(sample);
        Some(totals.iter().map(|total| libm::exp2(-total / usual)).collect())
    }
}

impl Tree<'_> {
    fn grow(&mut self, mut node: usize, rows: &mut [usize], rng: &mut SplitMix) {
        let depth = node.ilog2();
        if depth < self.height
            && rows.len() > 1
            && let Some((start, cut)) = self.choose_cut(rows, rng)
        {
            self.cuts[node] = (start, cut);
            let (left, right) = part(rows, |row| self.values[start + row] <= cut);
            self.grow(2 * node, left, rng);
            return self.grow(2 * node + 1, right, rng);
        }
        for _ in depth..self.height {
            self.cuts[node] = (0, f64::INFINITY);
            node *= 2;
        }
        self.depths[node] = f64::from(depth) + self.remainders[rows.len()];
    }

    /// Anywhere in the range of any column in which the rows differ.
    fn choose_cut(&mut self, rows: &[usize], rng: &mut SplitMix) -> Option<(usize, f64)> {
        for untried in (1..=self.starts.len()).rev() {
            self.starts.swap(rng.below(untried), untried - 1);
            let start = self.starts[untried - 1];
            let (mut low, mut high) = (f64::MAX, f64::MIN);
            for value in rows.iter().map(|row| self.values[start + row]) {
                (low, high) = (if value < low { value } else { low }, if value > high { value } else { high });
            }
            if low < high {
                let share = fraction(rng);
                let cut = (1.0 - share) * low + share * high;
                return Some((start, if (low..high).contains(&cut) { cut } else { low }));
            }
        }
        None
    }

    /// Several rows walk abreast, so that none waits for its own last step.
    fn add_depths(&self, totals: &mut [f64]) {
        const ABREAST: usize = 8;
        for (first, totals) in (0..).step_by(ABREAST).zip(totals.chunks_mut(ABREAST)) {
            let rows: [_; ABREAST] = std::array::from_fn(|lane| (first + lane).min(self.rows - 1));
            let mut nodes = [1; ABREAST];
            for _ in 0..self.height {
                for (node, row) in nodes.iter_mut().zip(rows) {
                    let (start, cut) = self.cuts[*node];
                    *node = 2 * *node + usize::from(self.values[start + row] > cut);
                }
            }
            totals.iter_mut().zip(nodes).for_each(|(total, node)| *total += self.depths[node]);
        }
    }
}
