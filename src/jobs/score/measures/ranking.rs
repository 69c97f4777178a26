//! How well scores rank the anomalous rows first, at every threshold.

use super::ranges::Ranges;
use super::volume;

/// A series' scores, reduced to their order.
pub struct Ranking {
    /// For each row: 0 for the highest score, and the same for equal ones.
    ranks: Vec<u32>,
    distinct: usize,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Areas {
    pub auc_roc: f64,
    pub auc_pr: f64,
    pub vus_roc: f64,
    pub vus_pr: f64,
}

impl Areas {
    pub const NAMES: [&str; 4] = ["auc_roc", "auc_pr", "vus_roc", "vus_pr"];
    pub const HEADINGS: [&str; 4] = ["AUC-ROC", "AUC-PR", "VUS-ROC", "VUS-PR"];
    /// The work of VUS grows with the square of the buffer.
    pub const LONGEST_BUFFER: usize = 10_000;

    /// TSB-AD's, unless buffers that long would cover over a tenth of the normal rows. Where they cover most, any flag
    /// is a hit, and random scores get a VUS near 1.
    pub fn usual_buffer(anomalies: &Ranges, rows: usize) -> usize {
        let normal = rows - anomalies.iter().map(|range| (range.end - range.start) as usize).sum::<usize>();
        (normal / (10 * anomalies.len()).max(1)).min(100)
    }

    /// In the order of their names.
    pub fn figures(areas: Option<Self>) -> [Option<f64>; 4] {
        areas.map_or([None; 4], |areas| [areas.auc_roc, areas.auc_pr, areas.vus_roc, areas.vus_pr].map(Some))
    }

    pub fn mean(all: &[Self]) -> Option<Self> {
        let mean = |figure: fn(&Self) -> f64| all.iter().map(figure).sum::<f64>() / all.len() as f64;
        (!all.is_empty()).then(|| Self {
            auc_roc: mean(|areas| areas.auc_roc),
            auc_pr: mean(|areas| areas.auc_pr),
            vus_roc: mean(|areas| areas.vus_roc),
            vus_pr: mean(|areas| areas.vus_pr),
        })
    }
}

impl Ranking {
    /// No score may be NaN.
    pub fn new(scores: impl Iterator<Item = f64>) -> Self {
        let mut sorted: Vec<(f64, u32)> = scores.zip(0..).collect();
        sorted.sort_unstable_by(|a, b| b.0.total_cmp(&a.0));
        let (mut ranks, mut distinct) = (vec![0; sorted.len()], 0);
        for tied in sorted.chunk_by(|a, b| a.0 == b.0) {
            tied.iter().for_each(|&(_, row)| ranks[row as usize] = distinct as u32);
            distinct += 1;
        }
        Self { ranks, distinct }
    }

    /// `labels` says of each row whether it is anomalous, or nothing to leave it out. It takes rows of both kinds.
    pub fn areas(&self, labels: impl Iterator<Item = Option<bool>>, buffer: usize) -> Option<Areas> {
        let rows = self.ranks.iter().zip(labels).filter_map(|(&rank, label)| Some((rank, label?)));
        let (ranks, labels): (Vec<u32>, Vec<bool>) = rows.unzip();
        let mut counts = vec![[0_u32; 2]; self.distinct];
        ranks.iter().zip(&labels).for_each(|(&rank, &label)| counts[rank as usize][usize::from(label)] += 1);
        let (auc_roc, auc_pr) = areas_under_curves(&counts)?;
        let (vus_roc, vus_pr) = volume::under_surfaces(&ranks, &labels, &counts, buffer);
        Some(Areas { auc_roc, auc_pr, vus_roc, vus_pr })
    }
}

/// Takes the normal and the anomalous rows of each rank. The second area is the average precision.
fn areas_under_curves(counts: &[[u32; 2]]) -> Option<(f64, f64)> {
    let (mut false_alarms, mut hits, mut roc, mut pr) = (0.0, 0.0, 0.0, 0.0);
    for [normal, anomalous] in counts.iter().filter(|counts| **counts != [0; 2]).map(|counts| counts.map(f64::from)) {
        roc += normal * (hits + anomalous / 2.0);
        (false_alarms, hits) = (false_alarms + normal, hits + anomalous);
        pr += anomalous * hits / (hits + false_alarms);
    }
    (false_alarms > 0.0 && hits > 0.0).then(|| (roc / (false_alarms * hits), pr / hits))
}
