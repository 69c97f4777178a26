//! Each row's nearest rows, exactly. The rows of one leaf of a k-d tree search it together, each in a vector's lane.

use std::ops::Range;

use crate::data::number::widest;

/// The most rows in a leaf.
const LANES: usize = 16;

type Lanes = [f64; LANES];

/// Of two at the same distance the earlier row is the nearer, so the tree's shape has no bearing on the result.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub struct Neighbour {
    pub squared: f64,
    pub row: usize,
}

struct Tree {
    width: usize,
    /// The rows, leaf by leaf.
    order: Vec<usize>,
    /// Their values, row by row in that order.
    points: Vec<f64>,
    /// A node's first child follows it.
    nodes: Vec<Node>,
    /// For each node, the least and greatest value of each column.
    boxes: Vec<(f64, f64)>,
}

struct Node {
    places: Range<usize>,
    earliest: usize,
    second_child: Option<usize>,
}

/// The search for the rows of one leaf.
struct Search<'a> {
    tree: &'a Tree,
    rows: &'a [usize],
    /// Whether they are the tree's own, and so must not find themselves.
    is_own: bool,
    /// By column.
    values: Vec<Lanes>,
    /// The furthest of each lane's neighbours so far. No distance is below that of a lane without a row.
    bounds: Lanes,
    bound_rows: [usize; LANES],
    count: usize,
    nearest: &'a mut [Neighbour],
}

/// `count` for each row, the nearest first. There must be more rows than that.
pub fn of_each_row(columns: &[Vec<f64>], count: usize) -> Vec<Neighbour> {
    let tree = Tree::new(columns);
    search(&tree, &tree, columns, count)
}

/// The same for the rows of `others`, whose neighbours are rows of `columns`.
pub fn of_other_rows(columns: &[Vec<f64>], others: &[Vec<f64>], count: usize) -> Vec<Neighbour> {
    if others[0].is_empty() { Vec::new() } else { search(&Tree::new(columns), &Tree::new(others), others, count) }
}

/// Searches `tree` for the rows of `asking`, which was made of `columns`.
fn search(tree: &Tree, asking: &Tree, columns: &[Vec<f64>], count: usize) -> Vec<Neighbour> {
    let is_own = std::ptr::eq(tree, asking);
    let mut nearest = vec![Neighbour { squared: f64::INFINITY, row: usize::MAX }; asking.order.len() * count];
    for leaf in asking.nodes.iter().filter(|node| node.second_child.is_none()) {
        let rows = &asking.order[leaf.places.clone()];
        let lanes = |column: &Vec<f64>| std::array::from_fn(|lane| column[rows[lane % rows.len()]]);
        let bounds = std::array::from_fn(|lane| if lane < rows.len() { f64::INFINITY } else { -1.0 });
        let (values, bound_rows) = (columns.iter().map(lanes).collect(), [usize::MAX; LANES]);
        let mut search = Search { tree, rows, is_own, values, bounds, bound_rows, count, nearest: &mut nearest };
        widest(
            #[inline(always)]
            || search.run(),
        );
    }
    nearest
}

impl Tree {
    fn new(columns: &[Vec<f64>]) -> Self {
        let (width, rows) = (columns.len(), columns[0].len());
        let order = (0..rows).collect();
        let mut tree = Self { width, order, points: Vec::new(), nodes: Vec::new(), boxes: Vec::new() };
        tree.grow(columns, 0..rows);
        tree.points = tree.order.iter().flat_map(|&row| columns.iter().map(move |column| column[row])).collect();
        tree
    }

    fn grow(&mut self, columns: &[Vec<f64>], places: Range<usize>) {
        let (node, rows) = (self.nodes.len(), &mut self.order[places.clone()]);
        let earliest = rows.iter().copied().fold(usize::MAX, usize::min);
        self.nodes.push(Node { places: places.clone(), earliest, second_child: None });
        // The spread, unlike the range, is not led astray by the very outliers that are sought.
        let mut split = (f64::MIN, &columns[0]);
        for column in columns {
            let (mut low, mut high, mut sum, mut squares) = (f64::MAX, f64::MIN, 0.0, 0.0);
            for value in rows.iter().map(|&row| column[row]) {
                let offset = value - column[earliest];
                (low, high) = (if value < low { value } else { low }, if value > high { value } else { high });
                (sum, squares) = (sum + offset, squares + offset * offset);
            }
            self.boxes.push((low, high));
            let spread = squares - sum * sum / rows.len() as f64;
            if spread > split.0 {
                split = (spread, column);
            }
        }
        if rows.len() > LANES {
            let half = rows.len().div_ceil(2 * LANES) * LANES;
            rows.select_nth_unstable_by(half, |&a, &b| split.1[a].total_cmp(&split.1[b]).then(a.cmp(&b)));
            self.grow(columns, places.start..places.start + half);
            self.nodes[node].second_child = Some(self.nodes.len());
            self.grow(columns, places.start + half..places.end);
        }
    }
}

impl Search<'_> {
    #[inline(always)]
    fn run(&mut self) {
        let tree = self.tree;
        let (mut ahead, mut distances) = (vec![(0, [0.0; LANES])], [[0.0; LANES]; LANES]);
        while let Some((index, gaps)) = ahead.pop() {
            let node = &tree.nodes[index];
            if !self.within(&gaps).any(|lane| self.would_take(lane, &gaps, node.earliest)) {
                continue;
            }
            let Some(second) = node.second_child else {
                self.meet(node.places.clone(), &mut distances);
                continue;
            };
            let children = [(index + 1, self.gaps(index + 1)), (second, self.gaps(second))];
            let [first, second] = children.each_ref().map(|(child, gaps)| (total(gaps), tree.nodes[*child].earliest));
            let nearer = usize::from(second < first);
            ahead.extend([children[1 - nearer], children[nearer]]);
        }
    }

    /// The squared distances to a node's box. They are summed as those to its rows are, so rounding keeps them below.
    #[inline(always)]
    fn gaps(&self, node: usize) -> Lanes {
        let mut squared = [0.0; LANES];
        for (values, &(low, high)) in self.values.iter().zip(&self.tree.boxes[node * self.tree.width..]) {
            for lane in 0..LANES {
                let inside = if values[lane] < low { low } else { values[lane] };
                let gap = values[lane] - if inside > high { high } else { inside };
                squared[lane] += gap * gap;
            }
        }
        squared
    }

    /// The lanes whose bound these distances do not pass.
    #[inline(always)]
    fn within(&self, squared: &Lanes) -> impl Iterator<Item = usize> + use<> {
        let mut lanes = 0_u32;
        for (lane, (squared, bound)) in squared.iter().zip(&self.bounds).enumerate() {
            lanes |= u32::from(squared <= bound) << lane;
        }
        std::iter::from_fn(move || {
            let lane = lanes.trailing_zeros() as usize;
            lanes &= lanes.wrapping_sub(1);
            (lane < LANES).then_some(lane)
        })
    }

    #[inline(always)]
    fn would_take(&self, lane: usize, squared: &Lanes, row: usize) -> bool {
        squared[lane] < self.bounds[lane] || row < self.bound_rows[lane]
    }

    /// Measuring is kept apart from choosing, or the compiler would not keep the lanes in whole vectors.
    #[inline(always)]
    fn meet(&mut self, places: Range<usize>, distances: &mut [Lanes; LANES]) {
        let tree = self.tree;
        for (place, distances) in places.clone().zip(&mut *distances) {
            let mut squared = [0.0; LANES];
            for (values, other) in self.values.iter().zip(&tree.points[place * tree.width..]) {
                for lane in 0..LANES {
                    let gap = values[lane] - other;
                    squared[lane] += gap * gap;
                }
            }
            *distances = squared;
        }
        for (&row, squared) in tree.order[places].iter().zip(&*distances) {
            for lane in self.within(squared) {
                if self.would_take(lane, squared, row) && !(self.is_own && self.rows[lane] == row) {
                    self.admit(lane, Neighbour { squared: squared[lane], row });
                }
            }
        }
    }

    #[inline(always)]
    fn admit(&mut self, lane: usize, new: Neighbour) {
        let nearest = &mut self.nearest[self.rows[lane] * self.count..][..self.count];
        let mut place = self.count - 1;
        while place > 0 && new < nearest[place - 1] {
            nearest[place] = nearest[place - 1];
            place -= 1;
        }
        nearest[place] = new;
        let furthest = nearest[self.count - 1];
        (self.bounds[lane], self.bound_rows[lane]) = (furthest.squared, furthest.row);
    }
}

#[inline(always)]
fn total(lanes: &Lanes) -> f64 {
    lanes.iter().sum()
}
