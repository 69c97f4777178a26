//! Writes steps, folding constants as it goes.

use std::collections::HashMap;
use std::sync::Arc;

use super::{Kernel, Native, Operand, Primitive, Pure, Source, Step};
use crate::data::table::{Type, Word, bits};
use crate::runtime::{Runtime, Texts};

/// A typed value while code is being written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Val {
    pub operand: Operand,
    pub ty: Type,
    /// False only if it is certain not to be null, which saves the tests for it.
    pub nullable: bool,
}

impl Val {
    pub const FALSE: Val = Val::constant(Type::Bool, 0);
    pub const TRUE: Val = Val::constant(Type::Bool, 1);
    pub const ZERO: Val = Val::int(0);

    pub const fn constant(ty: Type, word: Word) -> Val {
        Val { operand: Operand::Constant(word), ty, nullable: ty.is_null(word) }
    }

    pub const fn int(value: i64) -> Val {
        Val::constant(Type::Int, value)
    }

    pub const fn float(value: f64) -> Val {
        Val::constant(Type::Float, bits(value))
    }

    pub const fn null(ty: Type) -> Val {
        Val::constant(ty, ty.null())
    }

    pub fn known(self) -> Option<Word> {
        match self.operand {
            Operand::Constant(word) => Some(word),
            Operand::Temp(_) => None,
        }
    }

    /// The same word under another type.
    pub fn typed(self, ty: Type) -> Val {
        self.known().map_or(Val { ty, ..self }, |word| Val::constant(ty, word))
    }

    pub fn or_null(self, nullable: bool) -> Val {
        if self.known().is_some() { self } else { Val { nullable, ..self } }
    }

    /// For use where a test has shown that it is not null.
    pub fn present(self) -> Val {
        self.or_null(false)
    }
}

/// A value that steps may assign again, within one row.
#[derive(Clone, Copy, Debug)]
pub struct Variable {
    index: u32,
    ty: Type,
}

/// A list of steps that is still open, to which [`Builder::hoist`] can add.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Depth(usize);

impl Depth {
    /// Before everything that can drop a row.
    pub const ROW: Depth = Depth(1);
}

pub struct Builder {
    /// The innermost list is last.
    open: Vec<Vec<Step>>,
    pub(super) kernel: Kernel,
    /// The text constants, with which every batch's texts begin.
    pub texts: Texts,
    /// For each temp that [`Builder::finite`] has made, the value that it was made of.
    pub(super) unchecked: HashMap<u32, Val>,
}

impl Default for Builder {
    fn default() -> Self {
        Self { open: vec![Vec::new()], kernel: Kernel::default(), texts: Texts::default(), unchecked: HashMap::new() }
    }
}

impl AsMut<Builder> for Builder {
    fn as_mut(&mut self) -> &mut Builder {
        self
    }
}

impl Builder {
    pub fn finish(mut self) -> (Kernel, Texts) {
        self.kernel.steps = self.close();
        (self.kernel, self.texts)
    }

    pub fn push(&mut self, step: Step) {
        self.open.last_mut().expect("the outermost list stays open").push(step);
    }

    pub fn depth(&self) -> Depth {
        Depth(self.open.len())
    }

    fn close(&mut self) -> Vec<Step> {
        self.open.pop().expect("lists are opened and closed in pairs")
    }

    fn append(&mut self, steps: Vec<Step>) {
        steps.into_iter().for_each(|step| self.push(step));
    }

    /// Gives a source's word a name. It may be null unless the caller says otherwise.
    pub fn read(&mut self, ty: Type, source: Source) -> Val {
        let temp = self.kernel.temps;
        self.kernel.temps += 1;
        self.push(Step::Let { temp, float: ty == Type::Float, source });
        Val { operand: Operand::Temp(temp), ty, nullable: true }
    }

    /// A primitive as it is, with no care for nulls.
    pub fn raw(&mut self, primitive: Primitive, a: Val, b: Val) -> Val {
        let ty = match primitive {
            _ if primitive.gives_float() => Type::Float,
            _ if primitive.gives_bool() => Type::Bool,
            _ => Type::Int,
        };
        match (a.known(), b.known()) {
            (Some(a), Some(b)) => Val::constant(ty, primitive.apply(a, b)),
            _ => self.read(ty, Source::Primitive(primitive, [a.operand, b.operand])).present(),
        }
    }

    pub fn unary(&mut self, primitive: Primitive, a: Val) -> Val {
        self.raw(primitive, a, Val::ZERO)
    }

    /// Both values are computed; `condition` is not null.
    pub fn select(&mut self, condition: Val, then: Val, otherwise: Val) -> Val {
        match condition.known() {
            Some(0) => otherwise,
            Some(_) => then,
            None if then.operand == otherwise.operand => then,
            None => self
                .read(then.ty, Source::Select([condition.operand, then.operand, otherwise.operand]))
                .or_null(then.nullable || otherwise.nullable),
        }
    }

    pub fn pure(&mut self, ty: Type, function: Pure, a: Val, b: Val) -> Val {
        match (a.known(), b.known()) {
            (Some(a), Some(b)) => Val::constant(ty, function(a, b)),
            _ => self.read(ty, Source::Pure(function, [a.operand, b.operand])),
        }
    }

    pub fn recurring(&mut self, ty: Type, function: Pure, argument: Val) -> Val {
        match argument.known() {
            Some(word) => Val::constant(ty, function(word, 0)),
            None => self.read(ty, Source::Recurring(function, argument.operand)),
        }
    }

    /// Calls Rust code that may make texts but leaves the heap alone.
    pub fn native(
        &mut self,
        name: &'static str,
        ty: Type,
        arguments: &[Val],
        function: impl Fn(&mut Runtime<'_>, &[Word]) -> Word + Send + Sync + 'static,
    ) -> Val {
        self.call(ty, Native { name, mutates: false, function: Arc::new(function) }, arguments)
    }

    /// Calls Rust code that changes the heap.
    pub fn mutate(
        &mut self,
        name: &'static str,
        ty: Type,
        arguments: &[Val],
        function: impl Fn(&mut Runtime<'_>, &[Word]) -> Word + Send + Sync + 'static,
    ) -> Val {
        self.call(ty, Native { name, mutates: true, function: Arc::new(function) }, arguments)
    }

    /// Like [`Builder::native`], for a function that appends a result for each of `types`.
    pub fn native_many(
        &mut self,
        name: &'static str,
        types: &[Type],
        arguments: &[Val],
        function: impl Fn(&mut Texts, &[Word], &mut Vec<Word>) + Send + Sync + 'static,
    ) -> Vec<Val> {
        let done = self.native(name, Type::Int, arguments, move |run, words| {
            run.scratch.results.clear();
            function(run.texts, words, &mut run.scratch.results);
            0
        });
        let fetch = |(index, &ty)| self.native("result", ty, &[done], move |run, _| run.scratch.results[index]);
        types.iter().enumerate().map(fetch).collect()
    }

    fn call(&mut self, ty: Type, native: Native, arguments: &[Val]) -> Val {
        self.read(ty, Source::Native(native, arguments.iter().map(|argument| argument.operand).collect()))
    }

    pub fn text(&mut self, text: &str) -> Val {
        Val::constant(Type::Text, self.texts.add(text))
    }

    pub fn variable(&mut self, initial: Val) -> Variable {
        let variable = Variable { index: self.kernel.variables.len() as u32, ty: initial.ty };
        self.kernel.variables.push(initial.ty == Type::Float);
        self.assign(variable, initial);
        variable
    }

    pub fn assign(&mut self, variable: Variable, value: Val) {
        self.push(Step::Assign(variable.index, value.operand));
    }

    pub fn get(&mut self, variable: Variable) -> Val {
        self.read(variable.ty, Source::Variable(variable.index))
    }

    pub fn emit(&mut self, action: u32, value: Val, extra: Val) {
        self.push(Step::Emit { action, operands: [value.operand, extra.operand] });
    }
}

/// Control flow takes the builder's owner, so that its closures keep the use of all of that owner.
impl Builder {
    fn collect<B: AsMut<Builder>, T>(owner: &mut B, write: impl FnOnce(&mut B) -> T) -> (Vec<Step>, T) {
        owner.as_mut().open.push(Vec::new());
        let result = write(owner);
        (owner.as_mut().close(), result)
    }

    /// Writes steps in a list of their own, so that hoisting to the present depth puts steps before all of them.
    pub fn section<B: AsMut<Builder>, T>(owner: &mut B, write: impl FnOnce(&mut B) -> T) -> T {
        let (steps, result) = Self::collect(owner, write);
        owner.as_mut().append(steps);
        result
    }

    /// Writes steps that run before whatever is being written inside the list at `depth`.
    pub fn hoist<B: AsMut<Builder>, T>(owner: &mut B, depth: Depth, write: impl FnOnce(&mut B) -> T) -> T {
        let open = &mut owner.as_mut().open;
        let inner = open.split_off(depth.0.min(open.len()));
        let result = write(owner);
        owner.as_mut().open.extend(inner);
        result
    }

    pub fn tuple<B: AsMut<Builder>>(owner: &mut B, write: impl FnOnce(&mut B)) {
        let (steps, ()) = Self::collect(owner, write);
        owner.as_mut().push(Step::Tuple(steps));
    }

    /// `condition` is not null. Both arms are written even if it is constant: what a scenario reads, and so
    /// which rows are bad, must not depend on how much is folded.
    pub fn branch<B: AsMut<Builder>>(
        owner: &mut B,
        condition: Val,
        then: impl FnOnce(&mut B),
        otherwise: impl FnOnce(&mut B),
    ) {
        let (then, ()) = Self::collect(owner, then);
        let (otherwise, ()) = Self::collect(owner, otherwise);
        owner.as_mut().join(condition, then, otherwise);
    }

    fn join(&mut self, condition: Val, then: Vec<Step>, otherwise: Vec<Step>) {
        match condition.known() {
            Some(0) => self.append(otherwise),
            Some(_) => self.append(then),
            None => self.push(Step::If(condition.operand, then, otherwise)),
        }
    }

    /// Like [`Builder::select`], but computes only the value that it gives.
    pub fn choose<B: AsMut<Builder>>(
        owner: &mut B,
        condition: Val,
        then: impl FnOnce(&mut B) -> Val,
        otherwise: impl FnOnce(&mut B) -> Val,
    ) -> Val {
        let (mut then_steps, then) = Self::collect(owner, then);
        let (mut other_steps, otherwise) = Self::collect(owner, otherwise);
        let builder = owner.as_mut();
        if condition.known().is_some() || (then_steps.is_empty() && other_steps.is_empty()) {
            if condition.known().is_some() {
                builder.join(condition, then_steps, other_steps);
            }
            return builder.select(condition, then, otherwise);
        }
        let result = builder.variable(Val::null(then.ty));
        then_steps.push(Step::Assign(result.index, then.operand));
        other_steps.push(Step::Assign(result.index, otherwise.operand));
        builder.join(condition, then_steps, other_steps);
        builder.get(result).or_null(then.nullable || otherwise.nullable)
    }
}
