//! The volumes under the ROC and PR surfaces (VUS) of Paparrizos et al. (2022), with the thresholds of TSB-AD.
//!
//! For a buffer of length w, a flag at a distance d ≤ w / 2 from an anomaly is a hit of weight √(1 − d / w). Weights
//! add up to at most 1, which any two reach. A row thus matters only by its distances to the two nearest anomalies,
//! and by the first threshold that flags it. Rows are counted by those once, and no curve goes over the series again.

use super::ranges::Ranges;

const THRESHOLDS: usize = 250;

/// A figure for each threshold, of the rows that it is the first to flag.
type ByThreshold = [f64; THRESHOLDS];

/// `counts` has the normal and the anomalous rows of each rank. There are rows of both kinds.
pub fn under_surfaces(ranks: &[u32], labels: &[bool], counts: &[[u32; 2]], longest: usize) -> (f64, f64) {
    let first_of_rank = first_thresholds(counts, ranks.len());
    let firsts: Vec<u8> = ranks.iter().map(|&rank| first_of_rank[rank as usize]).collect();
    let (mut flagged, mut inside) = ([0.0; THRESHOLDS], [0.0; THRESHOLDS]);
    for (&first, &[normal, anomalous]) in first_of_rank.iter().zip(counts).filter(|(_, counts)| **counts != [0; 2]) {
        flagged[usize::from(first)] += f64::from(normal + anomalous);
        inside[usize::from(first)] += f64::from(anomalous);
    }
    let anomalies = Ranges::of_labels(labels.iter().copied());
    let (mut buffers, mut segments) =
        (Buffers::new(&anomalies, &firsts, longest / 2), Segments::new(&anomalies, &firsts));
    let (mut roc, mut pr) = (0.0, 0.0);
    for length in 0..=longest {
        if length > 0 && length % 2 == 0 {
            buffers.widen();
            segments.widen();
        }
        let areas = under_curves(&flagged, &inside, &buffers.weights(length), &segments.found());
        (roc, pr) = (roc + areas.0, pr + areas.1);
    }
    (roc / (longest + 1) as f64, pr / (longest + 1) as f64)
}

/// For each rank. The thresholds are the scores at evenly spaced places of the sorted series.
fn first_thresholds(counts: &[[u32; 2]], rows: usize) -> Vec<u8> {
    // In floats, so that a place is cut off as NumPy's is.
    let step = (rows - 1) as f64 / (THRESHOLDS - 1) as f64;
    let (mut threshold, mut higher) = (0, 0);
    let first = |&[normal, anomalous]: &[u32; 2]| {
        while threshold + 1 < THRESHOLDS && ((threshold as f64 * step) as usize) < higher {
            threshold += 1;
        }
        higher += (normal + anomalous) as usize;
        threshold as u8
    };
    counts.iter().map(first).collect()
}

fn under_curves(flagged: &ByThreshold, inside: &ByThreshold, near: &ByThreshold, found: &ByThreshold) -> (f64, f64) {
    let [rows, anomalous, segments] = [flagged, inside, found].map(|counts| counts.iter().sum::<f64>());
    let (mut flags, mut hits, mut near_hits, mut segments_found) = (0.0, 0.0, 0.0, 0.0);
    let (mut last_tpr, mut last_fpr, mut roc, mut pr) = (0.0, 0.0, 0.0, 0.0);
    for at in 0..THRESHOLDS {
        flags += flagged[at];
        hits += inside[at] + near[at];
        near_hits += near[at];
        segments_found += found[at];
        let positives = anomalous + near_hits / 2.0;
        let tpr = (hits / positives).min(1.0) * segments_found / segments;
        let fpr = (flags - hits) / (rows - positives);
        roc += (fpr - last_fpr) * (tpr + last_tpr) / 2.0;
        pr += (tpr - last_tpr) * hits / flags;
        (last_tpr, last_fpr) = (tpr, fpr);
    }
    (roc + (1.0 - last_fpr) * (1.0 + last_tpr) / 2.0, pr)
}

/// The normal rows that lie within some reach of an anomaly.
struct Buffers {
    reach: usize,
    /// For each distance to the nearest anomaly: the rows that no second one reaches yet.
    alone: Vec<[u32; THRESHOLDS]>,
    /// For each distance too, the thresholds that have any such rows. A short series has few.
    thresholds: Vec<Vec<u8>>,
    /// For each distance to the second nearest anomaly: each row's distance to the nearest, and its threshold.
    between: Vec<Vec<(u32, u8)>>,
    /// The rows that two anomalies reach.
    full: ByThreshold,
}

impl Buffers {
    fn new(anomalies: &Ranges, firsts: &[u8], most: usize) -> Self {
        let (mut alone, mut between) = (vec![[0; THRESHOLDS]; most + 1], vec![Vec::new(); most + 1]);
        let mut thresholds = vec![Vec::new(); most + 1];
        // Each gap lies before the anomaly `next`, if there is one.
        for next in 0..=anomalies.len() {
            let last = |back: usize| next.checked_sub(back).map(|at| anomalies[at].end as usize - 1);
            let first = |ahead: usize| anomalies.get(next + ahead).map(|anomaly| anomaly.start as usize);
            let (lasts, starts) = ([last(1), last(2)], [first(0), first(1)]);
            let gap = lasts[0].map_or(0, |last| last + 1)..starts[0].unwrap_or(firsts.len());
            for (row, &threshold) in gap.clone().zip(&firsts[gap]) {
                let distance = |edge: Option<usize>| edge.map_or(usize::MAX, |edge| edge.abs_diff(row));
                let (left, right) = (distance(lasts[0]), distance(starts[0]));
                let nearest = left.min(right);
                if nearest > most {
                    continue;
                }
                let count = &mut alone[nearest][usize::from(threshold)];
                thresholds[nearest].extend((*count == 0).then_some(threshold));
                *count += 1;
                let second = left.max(right).min(distance(lasts[1])).min(distance(starts[1]));
                between.get_mut(second).into_iter().for_each(|rows| rows.push((nearest as u32, threshold)));
            }
        }
        Self { reach: 0, alone, thresholds, between, full: [0.0; THRESHOLDS] }
    }

    fn widen(&mut self) {
        self.reach += 1;
        for &(nearest, threshold) in &self.between[self.reach] {
            self.alone[nearest as usize][usize::from(threshold)] -= 1;
            self.full[usize::from(threshold)] += 1.0;
        }
    }

    fn weights(&self, length: usize) -> ByThreshold {
        let mut weights = self.full;
        for distance in 1..=self.reach {
            let (weight, counts) = ((1.0 - distance as f64 / length as f64).sqrt(), &self.alone[distance]);
            for threshold in self.thresholds[distance].iter().copied().map(usize::from) {
                weights[threshold] += weight * f64::from(counts[threshold]);
            }
        }
        weights
    }
}

/// The anomalies with their buffers. Those that overlap are one.
struct Segments<'a> {
    firsts: &'a [u8],
    all: Vec<Segment>,
}

struct Segment {
    start: usize,
    end: usize,
    /// The first threshold that flags any of its rows.
    found_at: u8,
}

impl<'a> Segments<'a> {
    fn new(anomalies: &Ranges, firsts: &'a [u8]) -> Self {
        let spans = anomalies.iter().map(|anomaly| (anomaly.start as usize, anomaly.end as usize));
        let least = |rows: &[u8]| rows.iter().copied().fold(u8::MAX, u8::min);
        let all = spans.map(|(start, end)| Segment { start, end, found_at: least(&firsts[start..end]) }).collect();
        Self { firsts, all }
    }

    fn widen(&mut self) {
        for Segment { start, end, found_at } in &mut self.all {
            (*start, *end) = (start.saturating_sub(1), self.firsts.len().min(*end + 1));
            *found_at = self.firsts[*start].min(self.firsts[*end - 1]).min(*found_at);
        }
        self.all.dedup_by(|next, last| {
            let overlaps = next.start < last.end;
            if overlaps {
                (last.end, last.found_at) = (next.end, last.found_at.min(next.found_at));
            }
            overlaps
        });
    }

    fn found(&self) -> ByThreshold {
        let mut found = [0.0; THRESHOLDS];
        self.all.iter().for_each(|segment| found[usize::from(segment.found_at)] += 1.0);
        found
    }
}
