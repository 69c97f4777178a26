//! The half-space trees of Tan, Ting and Liu, as River has them behind its min-max scaler.
//!
//! A walk ends at the first node that had under a tenth of the last period's rows, so at most ten nodes of a level are
//! ever walked through. Only those are made, when a period ends. A node's cut follows from the seed and its path, which
//! makes it the same in every period and for every key.

use serde::{Deserialize, Serialize};

use super::band::quantile;
use super::cuts::{fraction, part};
use super::scaler::Scaler;
use crate::data::table::Word;
use crate::runtime::random::SplitMix;

/// The share of a range, at each end, in which no cut falls.
const PADDING: f64 = 0.15;

/// The share of a period's rows that a node needs for a walk to go on.
const CROWD: f64 = 0.1;

/// A scaled range, and its width on either side.
const SURROUNDINGS: std::ops::RangeInclusive<f64> = -1.0..=2.0;

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct Shape {
    pub trees: usize,
    pub height: usize,
    pub period: usize,
    /// Without one, the scores of the last period set it.
    pub threshold: Option<f64>,
    pub draw: Word,
}

#[derive(Default, Serialize, Deserialize)]
pub struct HalfSpaceTrees {
    shape: Shape,
    scalers: Vec<Scaler>,
    /// The row at hand, scaled as the rows before it have it.
    point: Vec<f64>,
    /// The scaled rows of this period, by column.
    learnt: Vec<Vec<f64>>,
    /// Those of the last period. The roots come first.
    nodes: Vec<Node>,
    /// For each node, the masses on the way to it, each doubled for every level.
    masses: Vec<f64>,
    /// Those of this period.
    scores: Vec<f64>,
    threshold: f64,
}

/// The right child follows the left one. A leaf is its own left child, and no value reaches its cut.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
struct Node {
    cut: f64,
    column: u32,
    left: u32,
}

/// How a walk comes to a node.
#[derive(Clone, Copy)]
struct Path {
    draw: Word,
    depth: usize,
    weight: f64,
    mass: f64,
}

/// A score is one less a mass, and masses differ by factors. So this is Tukey's fence on their logarithms, kept between
/// a tenth and a half of the median mass.
fn fence(scores: &mut [f64]) -> f64 {
    const REACH: f64 = 2.5;
    let [high, median, low] = [0.25, 0.5, 0.75].map(|share| 1.0 - quantile(scores, share));
    1.0 - (low * libm::pow(low / high, REACH)).max(median / 10.0).min(median / 2.0)
}

/// A draw for a tree or a child, so that it is the same whichever others are made.
fn next_draw(rng: &mut SplitMix) -> Word {
    (0..3).fold(0, |draw, _| draw << 21 | rng.below(1 << 21) as Word)
}

impl HalfSpaceTrees {
    pub fn new(shape: Shape, columns: usize) -> Self {
        let scalers = vec![Scaler::default(); columns];
        let (point, learnt) = (vec![0.0; columns], vec![Vec::new(); columns]);
        Self { shape, scalers, point, learnt, threshold: 1.0, ..Self::default() }
    }

    /// The score above which the next row is flagged.
    pub fn threshold(&self) -> f64 {
        self.shape.threshold.unwrap_or(self.threshold)
    }

    /// From 0 to 1, and the higher the fewer rows of the last period lay near this one.
    pub fn score_and_learn(&mut self, row: impl Iterator<Item = f64>) -> Option<f64> {
        for (column, value) in row.enumerate() {
            let scaler = &mut self.scalers[column];
            self.point[column] = scaler.scaled(value);
            scaler.learn(value);
            self.learnt[column].push(scaler.scaled(value));
        }
        // No cut lies beyond the range, so the trees alone would take such a row for one at its edge.
        let is_beyond = self.shape.threshold.is_none() && self.point.iter().any(|value| !SURROUNDINGS.contains(value));
        let score = (!self.nodes.is_empty()).then(|| if is_beyond { 1.0 } else { self.score() });
        self.scores.extend(score);
        if self.learnt.first()?.len() == self.shape.period {
            self.end_period();
        }
        score
    }

    /// Several trees are walked abreast, so that no walk waits for its own last step.
    fn score(&self) -> f64 {
        const ABREAST: usize = 10;
        let Shape { trees, height, period, .. } = self.shape;
        let mut mass = 0.0;
        for first in (0..trees).step_by(ABREAST) {
            let mut walks: [_; ABREAST] = std::array::from_fn(|lane| (first + lane).min(trees - 1));
            for _ in 0..height {
                for walk in &mut walks {
                    let node = self.nodes[*walk];
                    *walk = node.left as usize + usize::from(self.point[node.column as usize] >= node.cut);
                }
            }
            mass += walks.iter().take(trees - first).map(|&walk| self.masses[walk]).sum::<f64>();
        }
        1.0 - mass / (trees as f64 * period as f64 * (libm::scalbn(2.0, height as i32) - 1.0))
    }

    fn end_period(&mut self) {
        let mut rng = SplitMix::new(self.shape.draw);
        let mut rows: Vec<_> = (0..self.shape.period).collect();
        // A cut in a column without values would part nothing.
        let range = |scaler: &Scaler| (0.0, if scaler.has_recent_values() { 1.0 } else { 0.0 });
        let mut ranges: Vec<_> = self.scalers.iter().map(range).collect();
        for (scaler, learnt) in self.scalers.iter_mut().zip(&mut self.learnt) {
            if scaler.end_period(learnt) {
                self.scores.clear();
            }
        }
        self.resize(self.shape.trees);
        for root in 0..self.shape.trees {
            self.grow(
                root,
                Path { draw: next_draw(&mut rng), depth: 0, weight: 1.0, mass: 0.0 },
                &mut rows,
                &mut ranges,
            );
        }
        // With no scores from trees like these, the period's own rows show what is ordinary.
        for row in self.scores.len()..self.shape.period {
            self.point.iter_mut().zip(&self.learnt).for_each(|(value, column)| *value = column[row]);
            self.scores.push(self.score());
        }
        self.threshold = fence(&mut self.scores);
        self.scores.clear();
        self.learnt.iter_mut().for_each(Vec::clear);
    }

    fn resize(&mut self, nodes: usize) {
        self.nodes.resize(nodes, Node::default());
        self.masses.resize(nodes, 0.0);
    }

    fn grow(&mut self, node: usize, path: Path, rows: &mut [usize], ranges: &mut [(f64, f64)]) {
        let mass = path.mass + path.weight * rows.len() as f64;
        if path.depth == self.shape.height || (rows.len() as f64) < CROWD * self.shape.period as f64 {
            (self.nodes[node], self.masses[node]) = (Node { cut: f64::NAN, column: 0, left: node as u32 }, mass);
            return;
        }
        let mut rng = SplitMix::new(path.draw);
        let (column, cut) = choose_cut(ranges, &mut rng);
        let (left, (low, high)) = (self.nodes.len(), ranges[column]);
        self.nodes[node] = Node { cut, column: column as u32, left: left as u32 };
        self.resize(left + 2);
        let values = &self.learnt[column];
        let (below, above) = part(rows, |row| values[row] < cut);
        for (child, rows, range) in [(left, below, (low, cut)), (left + 1, above, (cut, high))] {
            ranges[column] = range;
            let path = Path { draw: next_draw(&mut rng), depth: path.depth + 1, weight: 2.0 * path.weight, mass };
            self.grow(child, path, rows, ranges);
        }
        ranges[column] = (low, high);
    }
}

/// A column is as likely as what is left of its range is wide.
fn choose_cut(ranges: &[(f64, f64)], rng: &mut SplitMix) -> (usize, f64) {
    let widths = || ranges.iter().map(|(low, high)| high - low);
    let mut rest = fraction(rng) * widths().sum::<f64>();
    let passed = widths().take(ranges.len() - 1).map(|width| {
        rest -= width;
        usize::from(rest >= 0.0)
    });
    let column = passed.sum();
    let (low, high): (f64, f64) = ranges[column];
    (column, low + (high - low) * (PADDING + (1.0 - 2.0 * PADDING) * fraction(rng)))
}
