//! What a column is for, and how finely it is measured.
//!
//! Both are told from one key's values in their order, as they come. So they need no sample, and are the same for
//! files, topics and rows in memory. A name counts only where the values bear it out.

mod majority;
mod name;
mod resolution;
mod steps;
#[cfg(test)]
mod tests;

use serde::{Deserialize, Serialize};

pub use name::names_direction;
pub use resolution::{RecentValues, at_least_a_step, resolution};

use self::majority::Majority;
use self::name::Hint;
use self::steps::StepCounts;
use super::table::{Column, Type};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Role {
    /// A number or a category that was observed.
    Measurement,
    /// A measurement such as rainfall, whose every other value would pass for an outlier.
    MostlyOneValue,
    Counter,
    Id,
    /// A time, or a part of one.
    Calendar,
    Flag,
}

impl Role {
    /// `values` are one key's, in order, with NaN for a null. Only a column of numbers needs any.
    pub fn of(column: &Column, values: impl IntoIterator<Item = f64>) -> Self {
        let mut evidence = RoleEvidence::new(column);
        values.into_iter().for_each(|value| evidence.add(value));
        evidence.role()
    }

    /// Whether a value that lies far from the others is suspect.
    pub fn has_outliers(self) -> bool {
        self == Self::Measurement
    }

    /// Whether other rows tell what a missing value may have been.
    pub fn can_be_filled(self) -> bool {
        matches!(self, Self::Measurement | Self::MostlyOneValue)
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Measurement => "measurement",
            Self::MostlyOneValue => "mostly one value",
            Self::Counter => "counter",
            Self::Id => "id",
            Self::Calendar => "calendar",
            Self::Flag => "flag",
        }
    }
}

/// The evidence on the role of one key's column, in constant room.
#[derive(Clone, Serialize, Deserialize)]
pub struct RoleEvidence {
    /// That of a column which holds no numbers.
    by_type: Option<Role>,
    hint: Hint,
    values: u64,
    /// The values that are what the name leads one to expect.
    as_hinted: u64,
    steps: StepCounts,
    majority: Majority,
}

impl RoleEvidence {
    pub fn new(column: &Column) -> Self {
        let hint = Hint::of(&column.name);
        let by_type = match column.ty {
            Type::Int | Type::Float => None,
            Type::Bool => Some(Role::Flag),
            Type::Time => Some(Role::Calendar),
            _ if hint == Hint::Id => Some(Role::Id),
            _ => Some(Role::Measurement),
        };
        Self { by_type, hint, values: 0, as_hinted: 0, steps: StepCounts::default(), majority: Majority::default() }
    }

    /// Takes the next row's value, which is NaN for a null.
    #[inline]
    pub fn add(&mut self, value: f64) {
        self.majority.add(value);
        self.steps.add(value);
        self.values += u64::from(!value.is_nan());
        self.as_hinted += u64::from(self.hint.expects(value));
    }

    /// By the values so far. With little evidence, a column is a measurement.
    pub fn role(&self) -> Role {
        let by_values = || self.steps.role().or(self.majority.exists().then_some(Role::MostlyOneValue));
        self.by_type.or_else(|| self.by_name()).or_else(by_values).unwrap_or(Role::Measurement)
    }

    fn by_name(&self) -> Option<Role> {
        // A fifth may be dirt.
        let is_borne_out = 5 * self.as_hinted >= 4 * self.values;
        let role = match self.hint {
            Hint::Id | Hint::Owner => Role::Id,
            Hint::Flag => Role::Flag,
            Hint::Calendar { .. } => Role::Calendar,
            Hint::Counter | Hint::Total if self.steps.climbs() => Role::Counter,
            Hint::Counter | Hint::Total | Hint::None => return None,
        };
        is_borne_out.then_some(role)
    }
}

#[inline]
fn is_whole(value: f64) -> bool {
    value == value as i64 as f64
}
