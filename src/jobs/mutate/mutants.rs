//! The mutants: each is one fault in one input, in a few rows or in many.

use super::references::{self, Reference};
use crate::compiler::syntax::ast::{Item, StatementKind};
use crate::data::table::Type;
use crate::io::connector::Origin;
use crate::jobs::faults::{Filter, Fitted, Kind, Polluted, Polluter, Row, Scenario, Table, Uses};
use crate::jobs::pollute;
use crate::pipeline::{Failure, Job};
use crate::runtime::random::{Site, SplitMix};

/// A fault may happen to change nothing in the rows or under the seed that it gets, and then gets others.
const ATTEMPTS: u64 = 8;
const FEW_ROWS: usize = 3;
const RUN_ROWS: usize = 24;

#[derive(Clone)]
pub struct Mutant {
    /// An index into the inputs.
    pub input: usize,
    pub column: Option<String>,
    pub kind: Kind,
    /// The name of the def, or of the user's statement.
    pub fault: String,
    pub rule: String,
    /// Gives the mutant under `pol run`.
    pub scenario: String,
    /// How many records its log has.
    pub changes: u64,
}

/// Makes a mutant and its copy; nothing if the fault changes nothing, or the input cannot hold it.
pub type Maker<'a> = Box<dyn Fn() -> Option<(Mutant, Polluted)> + Send + Sync + 'a>;

/// One fault of the catalogue, its extent, and the rows among which a few are chosen.
struct Recipe {
    fault: Fitted,
    extent: Uses,
    among: Vec<Row>,
}

pub fn of_catalogue<'a>(tables: &'a [Table], filter: &Filter, seed: u64) -> Vec<Maker<'a>> {
    let references = references::find(tables);
    let mut makers = Vec::<Maker<'a>>::new();
    for (input, table) in tables.iter().enumerate() {
        let recipes = recipes(input, tables, &references).into_iter();
        for recipe in recipes.filter(|recipe| filter.takes(&recipe.fault, table)) {
            makers.push(Box::new(move || recipe.make(input, table, seed)));
        }
    }
    makers
}

fn recipes(input: usize, tables: &[Table], references: &[Reference]) -> Vec<Recipe> {
    let (table, mut recipes) = (&tables[input], Vec::new());
    let mut faults = table.faults();
    let lost = faults.iter().find(|fault| fault.def == "lost").cloned().expect("every table can lose rows");
    for Reference { child, parent, used } in references {
        // The child gets an id that no parent has, and the parent one that leaves its children behind.
        let greatest = [child, parent].map(|(table, column)| tables[*table].columns[*column].greatest);
        for (&(_, column), among) in [(child, None), (parent, Some(used))].into_iter().filter(|it| it.0.0 == input) {
            let facts = &table.columns[column];
            let greatest = (facts.ty != Type::Text).then_some(greatest[0].max(greatest[1]));
            let fault = Fitted::unknown(table, column, greatest);
            faults.retain(|other| (other.def, other.column) != (fault.def, fault.column));
            recipes.push(Recipe { fault, extent: Uses::FEW, among: among.unwrap_or(&facts.filled).clone() });
        }
        if parent.0 == input {
            let mut fault = lost.clone();
            (fault.kind, fault.column) = (Kind::Key, Some(parent.1));
            recipes.push(Recipe { fault, extent: Uses::FEW, among: used.clone() });
        }
    }
    for fault in faults {
        for extent in (fault.uses & (Uses::FEW | Uses::RUN | Uses::HALF | Uses::ALL)).iter() {
            let filled = fault.column.filter(|_| extent == Uses::FEW).map(|at| table.columns[at].filled.clone());
            recipes.push(Recipe { fault: fault.clone(), extent, among: filled.unwrap_or_default() });
        }
    }
    recipes.sort_by_key(|recipe| recipe.fault.column);
    recipes
}

impl Recipe {
    fn make(&self, input: usize, table: &Table, seed: u64) -> Option<(Mutant, Polluted)> {
        let Fitted { def, kind, column, rule, .. } = &self.fault;
        // By the rule, so that a mutant is the same whichever others are chosen.
        let rng = &mut SplitMix::new(Site::new(seed, rule).draw(kind.name().len() as i64));
        for _ in 0..if self.extent.intersects(Uses::FEW | Uses::RUN) { ATTEMPTS } else { 1 } {
            let rows = self.rows(table, rng);
            let rule = format!("{rule}{}", table.guard(&rows));
            let copy = table.polluter.copy(table.scenario(seed, &[(&self.fault, rows)])).ok()?;
            if copy.digest != table.polluter.clean {
                let (column, fault) = (column.map(|at| table.columns[at].name.clone()), (*def).to_owned());
                let (scenario, changes) = (copy.scenario.clone(), copy.changes);
                return Some((Mutant { input, column, kind: *kind, fault, rule, scenario, changes }, copy));
            }
        }
        None
    }

    fn rows(&self, table: &Table, rng: &mut SplitMix) -> Vec<Row> {
        let count = table.rows();
        let mut rows: Vec<Row> = match self.extent {
            Uses::FEW => {
                let pick = |_| rng.pick(&self.among).copied().unwrap_or_else(|| 1 + rng.below(count) as Row);
                // One wrong value in several rows would be caught as a repeat.
                let is_unique = self.fault.column.is_some_and(|at| table.columns[at].is_unique);
                (0..if is_unique { 1 } else { FEW_ROWS.min(count.div_ceil(10)) }).map(pick).collect()
            }
            Uses::RUN => table.following(1 + rng.below(count.div_ceil(2)) as Row).take(RUN_ROWS).collect(),
            Uses::HALF => (count as Row / 2 + 1..=count as Row).collect(),
            _ => (1..=count as Row).collect(),
        };
        rows.sort_unstable();
        rows.dedup();
        rows
    }
}

/// Nothing for an input that the scenario's declarations do not fit, unless that goes for all.
pub fn polluters(inputs: &[Origin], scenario: Scenario<'_>) -> Result<Vec<Option<Polluter>>, Failure> {
    let polluter = |input| match Polluter::new(input, &scenario.declarations()) {
        Err(Failure::Scenario(_)) => Ok(None),
        other => other.map(Some),
    };
    inputs.iter().map(polluter).collect()
}

/// A mutant for each top-level statement and each input that it fits.
pub fn of_scenario<'a>(
    inputs: &[Origin],
    polluters: &'a [Option<Polluter>],
    scenario: Scenario<'a>,
    seed: u64,
) -> Result<Vec<Maker<'a>>, Failure> {
    let mut makers = Vec::<Maker<'a>>::new();
    for (index, item) in scenario.faults().enumerate() {
        let fault = match &item.value {
            Item::Statement(statement) => match (&statement.name, &statement.kind) {
                (Some(name), _) => name.value.as_str(),
                (None, StatementKind::Rule(rule)) => &rule.error.value,
                (None, _) => "block",
            },
            _ => "split",
        };
        let (before, mut failure) = (makers.len(), None);
        for (input, polluter) in polluters.iter().enumerate().filter_map(|(at, it)| Some((at, it.as_ref()?))) {
            let copy = move |seed, chosen: &[usize]| polluter.copy(scenario.part(seed, |at| chosen.contains(&at)));
            let chosen = match with_triggers(index, |chosen| copy(seed, chosen).map(drop)) {
                Ok(chosen) => chosen,
                Err(cause) => {
                    failure.get_or_insert(cause);
                    continue;
                }
            };
            makers.push(Box::new(move || {
                let acting = |seed| {
                    let without = copy(seed, &chosen[..chosen.len() - 1]).ok()?.digest;
                    copy(seed, &chosen).ok().filter(|copy| copy.digest != without)
                };
                let copy = (0..ATTEMPTS).find_map(|attempt| acting(seed.wrapping_add(attempt)))?;
                let log = polluter.log(&copy.scenario).ok()?;
                let column = log.first().map(|record| record.column.clone());
                let column = column.filter(|name| !name.is_empty() && log.iter().all(|other| other.column == *name));
                let (fault, rule) = (fault.to_owned(), scenario.text(item.span).to_owned());
                let (scenario, changes) = (copy.scenario.clone(), copy.changes);
                Some((Mutant { input, column, kind: Kind::Own, fault, rule, scenario, changes }, copy))
            }));
        }
        if makers.len() == before {
            let input = polluters.iter().position(Option::is_some).unwrap_or(0);
            // These diagnostics point into the user's own file.
            pollute::check(scenario.0, &Job::on(vec![inputs[input].clone()]))?;
            failure.map_or(Ok(()), Err)?;
        }
    }
    Ok(makers)
}

/// A statement's index, after those of the earlier ones without which it does not `run`, as it asks if they fired.
fn with_triggers(index: usize, run: impl Fn(&[usize]) -> Result<(), Failure>) -> Result<Vec<usize>, Failure> {
    let Err(failure) = run(&[index]) else { return Ok(vec![index]) };
    let mut chosen: Vec<usize> = (0..=index).collect();
    run(&chosen).map_err(|_| failure)?;
    for other in (0..index).rev() {
        chosen.remove(other);
        if run(&chosen).is_err() {
            chosen.insert(other, other);
        }
    }
    Ok(chosen)
}
