//! Which features show dirt, and of what kind. The others are spared.

use std::collections::BTreeMap;

use serde::Serialize;

use super::sample::Sample;
use super::spikes::{Scale, Verdict};
use crate::data::role::Role;

/// Clean readings have spikes too: up to half of this share, in the air-quality data.
const LEAST_SHARE: f64 = 0.0025;
const FEWEST_SPIKES: usize = 3;

/// Of one feature, in the sample.
#[derive(Serialize)]
pub struct Dirt {
    pub name: String,
    #[serde(skip)]
    pub column: usize,
    #[serde(serialize_with = "by_name")]
    pub role: Role,
    pub nulls: usize,
    /// 0 if it has no more than clean data does.
    pub spikes: usize,
    /// For each row of the sample, if the column has spikes.
    #[serde(skip)]
    pub cells: Vec<Option<Judged>>,
}

#[derive(Clone, Copy)]
pub struct Judged {
    pub verdict: Verdict,
    /// That of its key's values.
    pub iqr: f64,
}

fn by_name<S: serde::Serializer>(role: &Role, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_str(role.name())
}

impl Judged {
    pub fn is_spike(self) -> bool {
        matches!(self.verdict, Verdict::Spike | Verdict::Absurd)
    }
}

impl Dirt {
    pub fn of_features(sample: &Sample, features: &[usize]) -> Vec<Self> {
        let mut by_key = BTreeMap::<u32, Vec<usize>>::new();
        sample.rows.iter().enumerate().for_each(|(at, row)| by_key.entry(row.key).or_default().push(at));
        let series: Vec<_> = by_key.into_values().collect();
        features.iter().map(|&column| Self::of(sample, &series, column)).collect()
    }

    /// `series` has each key's places in the sample.
    fn of(sample: &Sample, series: &[Vec<usize>], index: usize) -> Self {
        let column = &sample.program.columns[index];
        let number =
            |at: usize| if column.ty.is_number() { sample.rows[at].number(index, column.ty) } else { f64::NAN };
        let (mut rows_by_role, mut cells) = (BTreeMap::<Role, usize>::new(), vec![None; sample.rows.len()]);
        for places in series {
            *rows_by_role.entry(Role::of(column, places.iter().map(|&at| number(at)))).or_default() += places.len();
            let (places, values): (Vec<usize>, Vec<f64>) =
                places.iter().map(|&at| (at, number(at))).filter(|(_, value)| !value.is_nan()).unzip();
            let Some(scale) = Scale::of(&values) else { continue };
            for (nth, at) in places.into_iter().enumerate() {
                cells[at] = Some(Judged { verdict: scale.judge(&values, nth), iqr: scale.iqr() });
            }
        }
        let role = rows_by_role.into_iter().max_by_key(|&(_, rows)| rows).map_or(Role::Measurement, |(role, _)| role);

        let judged = || cells.iter().flatten();
        let spikes = judged().filter(|cell| cell.is_spike()).count();
        let are_many = spikes >= FEWEST_SPIKES && spikes as f64 >= LEAST_SHARE * judged().count() as f64;
        let is_spiky = role.has_outliers() && (are_many || judged().any(|cell| cell.verdict == Verdict::Absurd));
        let (spikes, cells) = if is_spiky { (spikes, cells) } else { (0, Vec::new()) };
        let nulls = sample.rows.iter().filter(|row| column.ty.is_null(row.word(index))).count();
        Self { name: column.name.clone(), column: index, role, nulls, spikes, cells }
    }

    pub fn has_spikes(&self) -> bool {
        self.spikes > 0
    }

    pub fn has_gaps(&self) -> bool {
        self.nulls > 0 && self.role.can_be_filled()
    }
}
