//! How the input is read: as declared or as `pol init` guesses, and with its sentinels as nulls.

use super::block::columns_source;
use super::sample::Sample;
use crate::compiler::check::Declarations;
use crate::compiler::scenario::Parsed;
use crate::compiler::syntax::ast::Item;
use crate::jobs::init::{self, Sentinel};
use crate::pipeline::{Failure, Job, Observer};

pub struct Reading {
    pub declarations: String,
    pub sentinels: Vec<Sentinel>,
    /// Whether the user has listed `nulls`, which is then left as it is.
    pub has_own_nulls: bool,
}

impl Reading {
    pub fn find(scenario: Option<&Parsed>, job: &Job, observer: &dyn Observer) -> Result<Self, Failure> {
        let Some(scenario) = scenario else {
            let guess = init::guess(&Parsed::new("".as_ref(), ""), job, observer)?;
            let declarations = format!("{}\n{}", guess.input, guess.rest);
            return Ok(Self { declarations, sentinels: guess.sentinels, has_own_nulls: false });
        };
        // Its rules need not fit this input.
        let modules = scenario.modules.with_conditions("", &[]);
        let guess = init::guess(&Parsed { declarations: Declarations::of(modules.main()), modules }, job, observer)?;
        let (mut declarations, modules) = (scenario.modules.declarations_source(), &scenario.modules);
        let has_own_nulls = scenario.declarations.settings.nulls.is_some();
        if !has_own_nulls && guess.sentinels.iter().any(|sentinel| sentinel.real_in.is_none()) {
            // The guessed block has all of the user's settings.
            for item in modules.main().items.iter().filter(|item| matches!(item.value, Item::Input(_))) {
                declarations = declarations.replacen(modules.sources.text(item.span), "", 1);
            }
            declarations = format!("{}\n{declarations}", guess.input);
        }
        Ok(Self { declarations, sentinels: guess.sentinels, has_own_nulls })
    }

    pub fn takes_for_null(&self, sentinel: &Sentinel) -> bool {
        !self.has_own_nulls && sentinel.real_in.is_none()
    }

    /// A null keeps its spelling, so without this step the next program would read the sentinels as numbers again.
    pub fn step(&self, sample: &Sample) -> Option<(String, &'static str)> {
        let sentinels = || self.sentinels.iter().filter(|sentinel| self.takes_for_null(sentinel));
        let (columns, declared) = (&sample.program.columns, sample.declared());
        let changeable = (0..columns.len()).filter(|at| sample.is_visible(*at) && !declared.contains(at));
        let names = changeable.map(|at| &columns[at].name);
        let columns = columns_source(names.filter(|name| sentinels().any(|it| it.columns.contains(name))));
        (!columns.is_empty())
            .then(|| (format!("fill set(null) on {columns}"), "empties the cells that hold a sentinel"))
    }
}
