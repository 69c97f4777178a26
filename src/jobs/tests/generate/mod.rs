//! Seeded scenarios and synthetic inputs. Calls follow the catalogue's signatures, so a new built-in needs no code here.

mod call;
mod expression;
mod input;
mod statement;

pub use input::{COLUMNS, Format, Input};

use crate::compiler::builtins::Builtin;
use crate::compiler::program::Traits;
use crate::data::table::Type;
use crate::runtime::random::SplitMix;

pub struct Case {
    pub scenario: String,
    pub input: Input,
    pub builtins: Vec<&'static Builtin>,
}

impl Case {
    pub fn new(seed: u64) -> Self {
        let mut rng = SplitMix::new(seed as i64);
        let input = Input::new(&mut rng);
        // Scenarios without state take a way of their own through the threads, and chance alone would make few.
        let stateless = (Traits::HISTORY.union(Traits::FLOW).union(Traits::REORDERS)).when(rng.below(4) == 0);
        let banned = input.format.lacks().union(stateless).union(Traits::OTHER_KEY.when(!input.in_time_order));
        let scope = Scope { banned, ..Scope::default() };
        let mut generator = Generator { rng, scope, key: &[], names: 0, builtins: Vec::new() };
        Self { scenario: generator.scenario(), input, builtins: generator.builtins }
    }
}

struct Generator {
    rng: SplitMix,
    scope: Scope,
    key: &'static [&'static str],
    /// How many names have been given out.
    names: usize,
    builtins: Vec<&'static Builtin>,
}

/// What may be written at a point of the scenario.
#[derive(Clone, Default)]
struct Scope {
    banned: Traits,
    locals: Vec<(String, Type)>,
    statements: Vec<String>,
    /// The name of a def, and the types of its parameter and of its columns.
    def: Option<(String, Type, Type)>,
    /// Within a def, the type of `$columns`.
    columns: Option<Type>,
    value: Option<Type>,
    has_elapsed: bool,
}

impl Generator {
    fn one_in(&mut self, count: usize) -> bool {
        self.rng.below(count) == 0
    }

    fn pick<T: Clone>(&mut self, among: &[T]) -> T {
        self.rng.pick(among).expect("there is a choice").clone()
    }

    fn word(&mut self, among: &str) -> String {
        self.pick(&among.split('|').collect::<Vec<_>>()).to_owned()
    }

    fn name(&mut self, stem: &str) -> String {
        self.names += 1;
        format!("{stem}{}", self.names)
    }

    /// Forgets afterwards what `write` did to the scope.
    fn nested<T>(&mut self, write: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.scope.clone();
        let result = write(self);
        self.scope = outer;
        result
    }

    fn allows(&self, traits: Traits) -> bool {
        !self.scope.banned.intersects(traits)
    }
}
