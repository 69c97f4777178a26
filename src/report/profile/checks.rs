//! The user's rules and the mined dependencies, summed over the windows.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use serde_json::{Map, Value, json};

use crate::jobs::profile::{Dependency, Mined, Window};
use crate::report::json::shortened;

const MOST_SHOWN: usize = 8;
const MOST_RULES: usize = 100;
/// When twice as many have been violated, the less violated half is forgotten.
const KEPT_DEPENDENCIES: usize = 500;

#[derive(Clone, Default)]
pub struct Checks {
    rules: Vec<(String, Tested)>,
    /// By their two sides, as JSON.
    violated: BTreeMap<String, Tested>,
    mined: Vec<Mined>,
    more_mined: usize,
}

#[derive(Clone, Copy, Default)]
struct Tested {
    checks: u64,
    violations: u64,
}

impl Tested {
    fn add(&mut self, checks: u64, violations: u64) {
        self.checks += checks;
        self.violations += violations;
    }
}

impl Checks {
    pub fn add(&mut self, window: &Window) {
        let new = window.rules.iter().take(MOST_RULES).skip(self.rules.len());
        self.rules.extend(new.map(|rule| (rule.rule.clone(), Tested::default())));
        for ((_, tested), rule) in self.rules.iter_mut().zip(&window.rules) {
            tested.add(rule.checks, rule.violations);
        }
        for broken in &window.violated {
            let sides = sides(&broken.dependency).to_string();
            self.violated.entry(sides).or_default().add(broken.checks, broken.violations);
        }
        if self.violated.len() > 2 * KEPT_DEPENDENCIES {
            let kept = self.most_violated().take(KEPT_DEPENDENCIES);
            self.violated = kept.map(|(sides, tested)| (sides.clone(), *tested)).collect();
        }
        self.mined = window.dependencies.iter().take(MOST_SHOWN).cloned().collect();
        self.more_mined = window.dependencies.len() - self.mined.len();
    }

    fn most_violated(&self) -> impl Iterator<Item = (&String, &Tested)> {
        let mut all: Vec<_> = self.violated.iter().collect();
        all.sort_by_key(|(_, tested)| Reverse(tested.violations));
        all.into_iter()
    }

    pub fn json(&self) -> Value {
        let rules = self.rules.iter().map(
            |(rule, Tested { checks, violations })| json!({ "rule": rule, "checks": checks, "violations": violations }),
        );
        let violated = self.most_violated().take(MOST_SHOWN).map(|(sides, Tested { checks, violations })| {
            let sides: Value = serde_json::from_str(sides).unwrap_or_default();
            json!({ "sides": sides, "checks": checks, "violations": violations })
        });
        let mined = self.mined.iter().map(|found| {
            let sides = sides(&found.dependency);
            json!({ "sides": sides, "support": found.support, "confidence": found.confidence })
        });
        shortened(json!({
            "rules": rules.collect::<Value>(),
            "violated": violated.collect::<Value>(),
            "mined": mined.collect::<Value>(),
            "moreMined": self.more_mined,
        }))
    }
}

/// Each as pairs of a column and a value.
fn sides(Dependency { given, then }: &Dependency) -> Value {
    let pairs = |side: &Map<String, Value>| side.iter().map(|pair| json!(pair)).collect::<Value>();
    shortened(json!([pairs(given), pairs(then)]))
}
