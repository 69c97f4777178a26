//! The order in which a search tries the catalogue: which faults go into which rows of each copy.
//!
//! A copy holds many faults at once, since one call then clears them all. One fault may hide another, so each comes
//! again among others. Small faults come before lasting ones, so that the first finding tends to be the smallest.

use crate::jobs::faults::{Fitted, Row, Table, Uses};
use crate::runtime::random::{Site, SplitMix};

/// How many faults a copy has at most, unless it would take more than so many copies to try them all.
const FAULTS_PER_COPY: usize = 24;
const COPIES_PER_ROUND: usize = 12;
/// A mix has up to this many faults, each in up to so many rows of one stretch.
const MIX: (usize, usize) = (16, 20);

/// Where a fault goes.
#[derive(Clone)]
enum Place {
    Listed(Vec<Row>),
    Stretch {
        first: usize,
        length: usize,
    },
    /// The first and the last row, and every third from this one.
    Spread(Row),
    /// This row and the later ones of its key.
    Key(Row),
}

/// Faults, by their index, and their places.
type Trial = Vec<(usize, Place)>;

/// The same with their rows. A fault may come twice.
pub type Changes = Vec<(usize, Vec<Row>)>;

pub struct Plan<'a> {
    table: &'a Table,
    faults: &'a [Fitted],
    draws: Site,
    /// After these, trials are drawn at random.
    trials: Vec<Trial>,
}

impl<'a> Plan<'a> {
    /// A score seldom moves for a few rows, and a crash would hide it, so there faults first come alone and widely.
    pub fn new(table: &'a Table, faults: &'a [Fitted], seed: u64, is_for_score: bool) -> Self {
        let mut plan = Self { table, faults, draws: Site::new(seed, "search"), trials: Vec::new() };
        let rng = &mut SplitMix::new(plan.draws.draw(0));
        let [all, basic, at_edges, lasting] =
            [Uses::empty(), Uses::BASIC, Uses::EDGES, Uses::LASTING].map(|uses| plan.having(uses));
        let whole = Place::Stretch { first: 1, length: table.rows() };
        let mut trials = Vec::new();
        if is_for_score {
            trials.extend(plan.bundles(&lasting).iter().map(|bundle| in_place(bundle, &whole)));
            trials.extend(plan.bundles(&all).iter().map(|bundle| spread(bundle)));
        }
        trials.extend(plan.runs(&singly(&all), 1, rng));
        trials.extend(plan.runs(&singly(&shuffled(&all, rng)), 3 * table.stride.min(16), rng));
        let per_mix = MIX.0.max(all.len() / COPIES_PER_ROUND);
        trials.extend(shuffled(&all, rng).chunks(per_mix).map(|faults| plan.mix(faults, 1, rng)));
        trials.extend(plan.bundles(&at_edges).iter().map(|bundle| spread(bundle)));
        trials.extend(plan.runs(&singly(&lasting), 16 * table.stride, rng));
        trials.extend((0..COPIES_PER_ROUND).map(|turn| plan.some_mix(&basic, [1, 1, 2, 4][turn % 4], rng)));
        trials.extend(plan.runs(&plan.bundles(&lasting), 100 * table.stride, rng));
        if table.keys.iter().any(|&key| key > 0) {
            trials.extend(plan.bundles(&lasting).iter().map(|bundle| in_place(bundle, &Place::Key(1))));
        }
        trials.extend(plan.bundles(&lasting).iter().map(|bundle| in_place(bundle, &whole)));
        // A table of one row.
        let lost = all.iter().filter(|&&fault| faults[fault].def == "lost");
        trials.extend(lost.map(|&fault| vec![(fault, Place::Stretch { first: 2, length: table.rows() })]));
        trials.extend(lasting.iter().map(|&fault| vec![(fault, whole.clone())]));
        plan.trials = trials;
        plan
    }

    pub fn trial(&self, index: usize) -> Changes {
        self.changes(self.trials.get(index).cloned().unwrap_or_else(|| self.random(index)))
    }

    /// These faults, close together.
    pub fn crowd(&self, faults: &[usize]) -> Changes {
        self.changes(self.mix(faults, 1, &mut SplitMix::new(self.draws.draw(0))))
    }

    fn changes(&self, mut trial: Trial) -> Changes {
        trial.sort_by_key(|(fault, _)| *fault);
        let last = self.table.rows() as Row;
        let parts = |(fault, place)| {
            let parts: Vec<Vec<Row>> = match place {
                Place::Listed(rows) => vec![rows],
                Place::Stretch { first, length } => vec![(first as Row..=last).take(length).collect()],
                Place::Spread(first) if last > 1 => vec![vec![1, last], (first..last).step_by(3).collect()],
                Place::Spread(_) => vec![vec![1]],
                Place::Key(first) => vec![self.table.following(first).collect()],
            };
            parts.into_iter().filter(|rows| !rows.is_empty()).map(move |rows| (fault, rows))
        };
        trial.into_iter().flat_map(parts).collect()
    }

    /// How many trials are not random.
    pub fn len(&self) -> usize {
        self.trials.len()
    }

    fn having(&self, uses: Uses) -> Vec<usize> {
        (0..self.faults.len()).filter(|&fault| self.faults[fault].uses.contains(uses)).collect()
    }

    /// Groups of faults that can share rows: the same one on several columns. A program that passes over a row with a
    /// wrong time or key would see no other fault in it, so those stay alone.
    fn bundles(&self, faults: &[usize]) -> Vec<Vec<usize>> {
        let column = |fault: usize| self.faults[fault].column.filter(|&at| !self.table.columns[at].identifies);
        let mut bundles: Vec<Vec<usize>> = Vec::new();
        for &fault in faults {
            let takes = |bundle: &&mut Vec<usize>| {
                let is_alike = self.faults[bundle[0]].def == self.faults[fault].def;
                // Faults come in the order of their columns.
                is_alike && column(bundle[bundle.len() - 1]).zip(column(fault)).is_some_and(|(last, own)| last != own)
            };
            match bundles.iter_mut().find(takes) {
                Some(bundle) => bundle.push(fault),
                None => bundles.push(vec![fault]),
            }
        }
        bundles
    }

    /// Gives each bundle a run of its own, with clean rows around it if there is room.
    fn runs(&self, bundles: &[Vec<usize>], length: usize, rng: &mut SplitMix) -> Vec<Trial> {
        let rows = self.table.rows();
        let (length, margin) = (length.min(rows.div_ceil(2)), self.table.stride.min(16));
        let per_copy = FAULTS_PER_COPY.max(bundles.len() / COPIES_PER_ROUND).min(rows / (length + margin)).max(1);
        let trial = |bundles: &[Vec<usize>]| {
            let (room, slots) = (rows / bundles.len(), shuffled(&(0..bundles.len()).collect::<Vec<_>>(), rng));
            let (margin, mut trial) = (margin.min(room - length), Trial::new());
            for (bundle, slot) in bundles.iter().zip(slots) {
                let first = 1 + slot * room + margin + rng.below(room - length - margin + 1);
                trial.extend(in_place(bundle, &Place::Stretch { first, length }));
            }
            trial
        };
        bundles.chunks(per_copy).map(trial).collect()
    }

    /// Crowds faults into one stretch, in runs of a key's rows, so that they meet in a row and in neighbouring rows.
    fn mix(&self, faults: &[usize], run: usize, rng: &mut SplitMix) -> Trial {
        let length = self.table.rows().min(faults.len() * MIX.1 * 3 / 2);
        let first = 1 + rng.below(self.table.rows() - length + 1);
        let runs = (2 * length / 3).div_ceil(faults.len().max(1) * run).max(1);
        let place = |&fault: &usize| {
            let starts = (0..runs).map(|_| (first + rng.below(length)) as Row);
            let mut rows: Vec<Row> = starts.flat_map(|start| self.table.following(start).take(run)).collect();
            rows.sort_unstable();
            rows.dedup();
            (fault, Place::Listed(rows))
        };
        faults.iter().map(place).collect()
    }

    fn some_mix(&self, faults: &[usize], run: usize, rng: &mut SplitMix) -> Trial {
        let faults = shuffled(faults, rng);
        self.mix(&faults[..faults.len().min(MIX.0)], run, rng)
    }

    fn random(&self, index: usize) -> Trial {
        let rng = &mut SplitMix::new(self.draws.draw(index as i64 + 1));
        let faults = Some(self.having([Uses::empty(), Uses::EDGES, Uses::BASIC][rng.below(3)]));
        let faults = faults.filter(|faults| !faults.is_empty()).unwrap_or_else(|| self.having(Uses::empty()));
        if rng.below(3) > 0 {
            return self.some_mix(&faults, [1, 1, 2, 4][rng.below(4)], rng);
        }
        let rows = self.table.rows();
        let change = |_| {
            let (first, length) = (1 + rng.below(rows), 1 << rng.below(rows.ilog2() as usize + 2));
            let place = match rng.below(5) {
                0 => Place::Spread(2 + rng.below(3) as Row),
                1 => Place::Key(first as Row),
                2 => Place::Stretch { first: 1, length },
                _ => Place::Stretch { first, length },
            };
            (faults[rng.below(faults.len())], place)
        };
        (0..1 + index % 3).map(change).collect()
    }
}

fn shuffled(items: &[usize], rng: &mut SplitMix) -> Vec<usize> {
    let mut items = items.to_vec();
    rng.shuffle(&mut items);
    items
}

fn singly(faults: &[usize]) -> Vec<Vec<usize>> {
    faults.iter().map(|&fault| vec![fault]).collect()
}

fn in_place(faults: &[usize], place: &Place) -> Trial {
    faults.iter().map(|&fault| (fault, place.clone())).collect()
}

fn spread(faults: &[usize]) -> Trial {
    faults.iter().zip((2..5).cycle()).map(|(&fault, first)| (fault, Place::Spread(first))).collect()
}
