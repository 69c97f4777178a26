//! The names that `count` takes in a test.

use std::collections::{BTreeSet, HashMap};
use std::ops::Range;

use crate::compiler::program::recipe::Preparation;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Countable {
    /// Indices into the program's rules.
    Rules(Range<usize>),
    /// Indices into the program's preparations, and into the steps of that one.
    Steps { preparation: usize, steps: Range<usize> },
}

pub struct Countables {
    /// What each name may mean, with the full name of each meaning.
    named: HashMap<String, Vec<(String, Countable)>>,
    /// The same for `count()`.
    whole: Vec<(String, Countable)>,
}

impl Countables {
    pub fn new(rules: usize, rules_within: &HashMap<String, Range<usize>>, preparations: &[Preparation]) -> Self {
        let (mut named, mut whole) = (HashMap::<_, Vec<_>>::new(), Vec::new());
        for (index, preparation) in preparations.iter().enumerate() {
            let mut add = |short: &str, full: String, steps| {
                let meaning = (full.clone(), Countable::Steps { preparation: index, steps });
                for name in BTreeSet::from([short.to_owned(), full]) {
                    named.entry(name).or_default().push(meaning.clone());
                }
                meaning
            };
            whole.push(add(&preparation.block, preparation.name.clone(), 0..preparation.steps.len()));
            for (at, step) in preparation.steps.iter().enumerate() {
                add(&step.name, format!("{}.{}", preparation.name, step.name), at..at + 1);
            }
        }
        // A block has no longer name to go by, so it comes before a step of the same name.
        for (name, meanings) in &mut named {
            if meanings.iter().any(|(full, _)| full == name) {
                meanings.retain(|(full, _)| full == name);
            }
        }
        // So does a statement.
        for (name, rules) in rules_within {
            named.insert(name.clone(), vec![(name.clone(), Countable::Rules(rules.clone()))]);
        }
        if rules > 0 || whole.is_empty() {
            whole = vec![(String::new(), Countable::Rules(0..rules))];
        }
        Self { named, whole }
    }

    /// Empty for an unknown name.
    pub fn meanings(&self, name: Option<&str>) -> &[(String, Countable)] {
        name.map_or(&self.whole, |name| self.named.get(name).map_or(&[], Vec::as_slice))
    }

    pub fn names(&self) -> impl Iterator<Item = &String> {
        self.named.keys()
    }
}
