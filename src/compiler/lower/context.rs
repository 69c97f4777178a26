//! The state of one lowering. Its methods, spread over this folder by topic, are what built-ins are written with.

use std::collections::{HashMap, HashSet};
use std::ops::{Deref, DerefMut};

use super::scope::{Cells, Firing, Local, Place};
use super::{Args, Cell, Change};
use crate::compiler::ir::{self, Builder, Depth, Memo, Source, Step, Val, Variable};
use crate::compiler::plan::{Action, Effect, Figures, Form, Need, Options, Part, Plan, TimeOrder};
use crate::compiler::program::{Accepts, Gives, Program, Signature, Traits};
use crate::compiler::syntax::ast::Order;
use crate::data::table::{Type, Word};

pub struct Lower<'a> {
    code: Builder,
    pub program: &'a Program,
    pub(super) options: &'a Options,
    pub(super) figures: &'a Figures,
    pub(super) catalogue: Catalogue,
    /// Counts the requests for figures that are not known yet.
    pub(super) missing_figures: usize,
    pub(super) plan: Plan,
    pub(super) cells: Cells,
    pub(super) locals: HashMap<usize, Local<'a>>,
    /// Whether code is being written ahead of all statements.
    pub(super) is_ahead: bool,
    pub(super) place: Place<'a>,
    /// The statements around this point, the innermost last.
    pub(super) firings: Vec<Firing>,
    /// What has been computed at the start of the row, by what it is.
    computed: HashMap<String, Val>,
    /// Those of them that asked for a figure that is not known yet.
    missing_in: HashSet<String>,
    pub(super) memos: HashMap<String, Memo>,
    /// Whether a statement has fired on this tuple, by its name and lane.
    pub(super) fired: HashMap<(String, usize), Variable>,
    pub(super) draw_indices: HashMap<String, u32>,
}

/// How a built-in is lowered. Unless its traits say otherwise, neither its cell nor any of its values is null there.
#[derive(Clone, Copy)]
pub enum Kind {
    Function(Gives, LowerFunction),
    /// An error that computes a cell's new value.
    Value(Accepts, LowerValue),
    /// An error that also decides how the cell is spelled, or whether it changes.
    Cell(Accepts, LowerCell),
    /// An error that takes all its cells at once, nulls too, each with whether it is picked.
    Joint(Accepts, LowerJoint),
    Tuple(LowerTuple),
}

/// Finds a built-in. The planner supplies it, as the built-ins are written in terms of this folder.
pub type Catalogue = fn(&Signature) -> Kind;

pub type LowerFunction = for<'a> fn(&mut Lower<'a>, &Args<'a>) -> Val;
pub type LowerValue = for<'a> fn(&mut Lower<'a>, &Args<'a>, Cell) -> Val;
pub type LowerCell = for<'a> fn(&mut Lower<'a>, &Args<'a>, Cell) -> Change;
pub type LowerJoint = for<'a> fn(&mut Lower<'a>, &Args<'a>, &[(Cell, Val)]) -> Vec<Change>;
pub type LowerTuple = for<'a> fn(&mut Lower<'a>, &Args<'a>, usize);

impl Deref for Lower<'_> {
    type Target = Builder;

    fn deref(&self) -> &Builder {
        &self.code
    }
}

impl DerefMut for Lower<'_> {
    fn deref_mut(&mut self) -> &mut Builder {
        &mut self.code
    }
}

impl AsMut<Builder> for Lower<'_> {
    fn as_mut(&mut self) -> &mut Builder {
        &mut self.code
    }
}

impl<'a> Lower<'a> {
    pub fn new(program: &'a Program, options: &'a Options, figures: &'a Figures, catalogue: Catalogue) -> Self {
        let streams = program.streams.iter().map(|stream| stream.name.clone());
        let mut columns = program.columns.clone();
        if !options.continues_older_state {
            program.key.iter().for_each(|&column| columns[column].use_as_key());
        }
        let plan = Plan {
            columns,
            value_input: vec![None; program.columns.len()],
            rules: program.rules.clone(),
            // The last lane is that of the tuples that no stream takes.
            lanes: [String::new()].into_iter().chain(streams).chain([String::new()]).collect(),
            key: program.key.clone(),
            id: program.id,
            logs_keys: program.id.is_some() && !program.key.is_empty() && !options.continues_older_state,
            sorts: program.order == Order::Time,
            paced: options.paced,
            ..Plan::default()
        };
        Self {
            code: Builder::default(),
            program,
            options,
            figures,
            catalogue,
            missing_figures: 0,
            plan,
            cells: Cells::default(),
            locals: HashMap::new(),
            is_ahead: false,
            place: Place {
                lane: 0,
                lane_depth: Depth::ROW,
                top_depth: Depth::ROW,
                statement: "",
                part: Part::Episode,
                sharing: Vec::new(),
            },
            firings: Vec::new(),
            computed: HashMap::new(),
            missing_in: HashSet::new(),
            memos: HashMap::new(),
            fired: HashMap::new(),
            draw_indices: HashMap::new(),
        }
    }

    pub fn finish(mut self) -> Plan {
        let program = self.program;
        if self.has_state() {
            self.read_key();
        }
        program.id.iter().for_each(|&column| _ = self.clean(column));
        if program.time.is_some() && self.has_state() {
            if program.traits.intersects(Traits::OTHER_KEY) {
                self.plan.time_order = TimeOrder::Required;
            } else if program.key.is_empty() {
                self.plan.time_order = TimeOrder::Expected;
            }
        }
        if self.plan.time_order != TimeOrder::Free
            || !self.plan.episodes.is_empty()
            || program.needs_time
            || self.plan.paced
        {
            self.time();
        }
        if self.options.locate_tuples {
            self.time();
            // Which rows are bad must not depend on who is looking.
            self.cells.lenient = true;
            self.read_key();
        }

        let mut plan = self.plan;
        (plan.kernel, plan.constants) = self.code.finish();
        if plan.probes.is_empty() {
            ir::prune(&mut plan.kernel, |_| true);
        } else {
            let feeds_probe = |action: u32| plan.actions[action as usize].effect == Effect::Probe;
            ir::prune(&mut plan.kernel, |step| matches!(step, Step::Emit { action, .. } if feeds_probe(*action)));
            plan.kernel.blank_state.clear();
            plan.time_order = TimeOrder::Free;
        }
        forget_unused(&mut plan);
        plan
    }

    /// Steps that run if `condition`, a plain bool, is true.
    pub fn when(&mut self, condition: Val, then: impl FnOnce(&mut Self)) {
        Builder::branch(self, condition, then, |_| {});
    }

    /// Writes steps that run for every input tuple, ahead of all statements and so on its clean values.
    pub fn ahead<T>(&mut self, write: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.is_ahead, true);
        let result = Builder::hoist(self, Depth::ROW, write);
        self.is_ahead = outer;
        result
    }

    /// Like [`Lower::ahead`], and only once for everything that asks for `what`.
    pub fn ahead_once(&mut self, what: impl Into<String>, write: impl FnOnce(&mut Self) -> Val) -> Val {
        let what = what.into();
        if let Some(&value) = self.computed.get(&what) {
            self.missing_figures += usize::from(self.missing_in.contains(&what));
            return value;
        }
        let missing_figures = self.missing_figures;
        let value = self.ahead(write);
        self.missing_in.extend((self.missing_figures > missing_figures).then(|| what.clone()));
        self.computed.insert(what, value);
        value
    }

    pub(super) fn is_computed(&self, what: &str) -> bool {
        self.computed.contains_key(what)
    }

    /// Tells the engine what a rule, or whatever else `subject` indexes, did.
    pub fn report(&mut self, effect: Effect, subject: usize, [value, extra]: [Val; 2]) {
        if matches!(effect, Effect::Delay | Effect::Hold) || effect == Effect::Duplicate && extra.known() != Some(0) {
            self.need(Need::Holding);
        }
        let action = self.plan.actions.len() as u32;
        self.plan.actions.push(Action { effect, subject, lane: self.place.lane });
        self.emit(action, value, extra);
    }

    pub fn position(&mut self) -> Val {
        self.read(crate::data::table::Type::Int, Source::Position).present()
    }

    /// What `write` needs is put down to `part`.
    pub(super) fn as_part<T>(&mut self, part: Part, write: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.place.part, part);
        let result = write(self);
        self.place.part = outer;
        result
    }

    /// Needs are noted as statements are lowered, so that the account cannot be out of date.
    pub(super) fn need(&mut self, need: Need) {
        self.plan.needs.note(need, self.place.statement, self.place.part);
    }

    /// A memo that starts as null.
    pub fn memo(&mut self, ty: Type) -> Memo {
        self.memo_from(ty, ty.null())
    }

    pub fn memo_from(&mut self, ty: Type, initial: Word) -> Memo {
        self.need(Need::State);
        Builder::memo_from(self, ty, initial)
    }
}

/// Spares the engine the spellings and draws that no step reads. Values are read all the same: which rows are bad
/// must not depend on how much was pruned.
fn forget_unused(plan: &mut Plan) {
    let (mut inputs, mut draws) = (vec![false; plan.inputs.len()], vec![false; plan.draws.len()]);
    plan.kernel.walk(|step| match step {
        Step::Let { source: Source::Input(input), .. } => inputs[*input as usize] = true,
        Step::Let { source: Source::Draw(site), .. } => draws[*site as usize] = true,
        _ => {}
    });
    plan.key_spellings.iter().flatten().for_each(|&input| inputs[input] = true);
    for (input, used) in plan.inputs.iter_mut().zip(inputs) {
        if input.form == Form::Spelling && !used {
            input.form = Form::Unused;
        }
    }
    for (site, used) in plan.draws.iter_mut().zip(draws) {
        *site = site.filter(|_| used);
    }
}
