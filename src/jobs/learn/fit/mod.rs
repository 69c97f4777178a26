//! Findings come in, and rules go out: which faults strike together, how often, for how long and depending on what.

mod dependence;
mod distribution;
mod occurrence;
mod rules;
mod together;

pub use self::distribution::Distribution;
pub use self::rules::{Rule, Sharing, rules};

/// How much a scenario may say. It gets less until it is short enough.
#[derive(Clone, Copy)]
pub struct Detail {
    /// Columns share a rule if their rates differ by less than this factor.
    pub tolerance: f64,
    /// How many different chances a rule may have.
    pub classes: usize,
    /// What fails together must do so in this share of its cases.
    pub least_together: f64,
}

impl Detail {
    pub const LEVELS: [Self; 4] = [
        Self { tolerance: 1.1, classes: 6, least_together: 0.02 },
        Self { tolerance: 1.4, classes: 4, least_together: 0.05 },
        Self { tolerance: 2.5, classes: 2, least_together: 0.1 },
        Self { tolerance: f64::INFINITY, classes: 1, least_together: 0.25 },
    ];
}
