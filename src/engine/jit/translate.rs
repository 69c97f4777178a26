//! From steps to one cranelift function.

use std::mem::offset_of;

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::immediates::Ieee64;
use cranelift_codegen::ir::{
    AbiParam, Block, Function, InstBuilder, MemFlagsData, SigRef, Signature, StackSlot, StackSlotData, StackSlotKind,
    Type, Value, types,
};
use cranelift_codegen::isa::TargetFrontendConfig;
use cranelift_frontend::{FunctionBuilder, FunctionBuilderContext, Variable};

use super::abi::{Arguments, call_native};
use crate::compiler::ir::{Kernel, Native, Operand, Pure, Source, Step};
use crate::runtime::Event;

pub const TRUSTED: MemFlagsData = MemFlagsData::trusted();

/// Fills `function`, and returns the natives that it calls by index.
pub fn function(function: &mut Function, target: TargetFrontendConfig, kernel: &Kernel, stride: usize) -> Vec<Native> {
    function.signature = signature(target, 1);
    let mut context = FunctionBuilderContext::new();
    let mut translator = Translator::new(FunctionBuilder::new(function, &mut context), target, kernel, stride);
    translator.blank_tables(kernel);
    translator.rows(&kernel.steps);
    translator.code.finalize(target);
    translator.natives
}

fn signature(target: TargetFrontendConfig, words: usize) -> Signature {
    let word = AbiParam::new(types::I64);
    Signature { params: vec![word; words], returns: vec![word], call_conv: target.default_call_conv }
}

/// Whether the steps are few, cheap, and have no effect but their events.
fn only_emits(steps: &[Step]) -> bool {
    const FEW: usize = 6;
    let is_plain = |step: &Step| match step {
        Step::Let { source, .. } => matches!(source, Source::Input(_) | Source::Variable(_) | Source::Primitive(..)),
        Step::If(_, then, otherwise) => otherwise.is_empty() && then.len() == 1 && matches!(then[0], Step::Emit { .. }),
        step => matches!(step, Step::Emit { .. }),
    };
    steps.len() <= FEW && steps.iter().all(is_plain)
}

fn register(float: bool) -> Type {
    if float { types::F64 } else { types::I64 }
}

pub(super) struct Translator<'a> {
    pub code: FunctionBuilder<'a>,
    /// The pointer to [`Arguments`]. Its fields are loaded where they are used: a load costs no more than the
    /// spill that holding them all would cause.
    arguments: Value,
    row: Value,
    /// Where the state of the row's key lies.
    state: Value,
    next_event: Variable,
    temps: Vec<Option<Value>>,
    variables: Vec<(Variable, Type)>,
    /// Where each open tuple goes on when it is left.
    exits: Vec<Block>,
    natives: Vec<Native>,
    /// The tables of results that no step has claimed yet, the next one last.
    pub tables: Vec<StackSlot>,
    native_words: StackSlot,
    native_signature: SigRef,
    pure_signature: SigRef,
    stride: usize,
    state_size: usize,
}

impl<'a> Translator<'a> {
    fn new(mut code: FunctionBuilder<'a>, target: TargetFrontendConfig, kernel: &Kernel, stride: usize) -> Self {
        let entry = code.create_block();
        code.append_block_params_for_function_params(entry);
        code.switch_to_block(entry);
        code.seal_block(entry);
        let arguments = code.block_params(entry)[0];
        let mut most_words = 1;
        kernel.walk(|step| {
            if let Step::Let { source: Source::Native(_, operands), .. } = step {
                most_words = operands.len().max(most_words);
            }
        });
        let words = StackSlotData::new(StackSlotKind::ExplicitSlot, 8 * most_words as u32, 3);
        Self {
            arguments,
            row: arguments,
            state: arguments,
            next_event: code.declare_var(types::I64),
            temps: vec![None; kernel.temps as usize],
            variables: kernel.variables.iter().map(|&f| (code.declare_var(register(f)), register(f))).collect(),
            exits: Vec::new(),
            natives: Vec::new(),
            tables: Vec::new(),
            native_words: code.create_sized_stack_slot(words),
            native_signature: code.import_signature(signature(target, 4)),
            pure_signature: code.import_signature(signature(target, 2)),
            stride,
            state_size: kernel.blank_state.len(),
            code,
        }
    }

    fn rows(&mut self, steps: &[Step]) {
        let (each_row, done) = (self.code.create_block(), self.code.create_block());
        let first_event = self.argument(offset_of!(Arguments, events));
        self.code.def_var(self.next_event, first_event);
        let start = self.argument(offset_of!(Arguments, start));
        self.row = self.code.append_block_param(each_row, types::I64);
        self.code.ins().jump(each_row, &[start.into()]);

        self.code.switch_to_block(each_row);
        if self.state_size > 0 {
            let slots = self.argument(offset_of!(Arguments, slots));
            let place = self.element(slots, self.row, size_of::<u32>());
            let slot = self.code.ins().uload32(TRUSTED, place, 0);
            self.state = self.state_of(slot);
        }
        self.steps(steps);
        let next = self.code.ins().iadd_imm_s(self.row, 1);
        let end = self.argument(offset_of!(Arguments, end));
        let more = self.code.ins().icmp(IntCC::UnsignedLessThan, next, end);
        self.code.ins().brif(more, each_row, &[next.into()], done, &[]);
        self.code.seal_block(each_row);

        self.enter(done);
        let (first_event, last_event) =
            (self.argument(offset_of!(Arguments, events)), self.code.use_var(self.next_event));
        let bytes = self.code.ins().isub(last_event, first_event);
        let size = self.constant(size_of::<Event>());
        let count = self.code.ins().udiv(bytes, size);
        self.code.ins().return_(&[count]);
    }

    /// Starts a block whose predecessors are all known.
    pub fn enter(&mut self, block: Block) {
        self.code.switch_to_block(block);
        self.code.seal_block(block);
    }

    fn steps(&mut self, steps: &[Step]) {
        for step in steps {
            match step {
                Step::Let { temp, float, source } => {
                    self.temps[*temp as usize] = Some(self.source(source, register(*float)));
                }
                Step::Assign(variable, value) => {
                    let (variable, ty) = self.variables[*variable as usize];
                    let value = self.value(*value, ty);
                    self.code.def_var(variable, value);
                }
                Step::Store(offset, value) => self.store(*value, self.state, 8 * *offset as usize),
                Step::Emit { action, operands } => self.emit(*action, *operands, None),
                Step::Time(time) => {
                    let place = self.in_row(offset_of!(Arguments, times));
                    self.store(*time, place, 0);
                }
                Step::If(condition, then, otherwise) if otherwise.is_empty() && only_emits(then) => {
                    self.guarded(*condition, then, None);
                }
                Step::If(condition, then, otherwise) => self.branch(*condition, then, otherwise),
                Step::Tuple(body) => {
                    let exit = self.code.create_block();
                    self.exits.push(exit);
                    self.steps(body);
                    self.exits.pop();
                    self.code.ins().jump(exit, &[]);
                    self.enter(exit);
                }
                Step::Leave => {
                    // The steps after it stay in the graph, on an edge that is never taken, so that every value
                    // still dominates its uses. Cranelift folds the branch.
                    let (exit, rest) = (*self.exits.last().expect("a tuple is open"), self.code.create_block());
                    let always = self.constant(1);
                    self.code.ins().brif(always, exit, &[], rest, &[]);
                    self.enter(rest);
                }
            }
        }
    }

    fn branch(&mut self, condition: Operand, then: &[Step], otherwise: &[Step]) {
        let condition = self.condition(condition);
        let join = self.code.create_block();
        let arms = [then, otherwise].map(|arm| (arm, if arm.is_empty() { join } else { self.code.create_block() }));
        self.code.ins().brif(condition, arms[0].1, &[], arms[1].1, &[]);
        for (arm, block) in arms.into_iter().filter(|(arm, _)| !arm.is_empty()) {
            self.enter(block);
            self.steps(arm);
            self.code.ins().jump(join, &[]);
        }
        self.enter(join);
    }

    /// Runs steps that [`only_emits`] allows whatever the condition is, and counts their events only if it holds.
    /// A drawn condition cannot be predicted, and a wrong guess costs more than these steps.
    fn guarded(&mut self, condition: Operand, steps: &[Step], outer: Option<Value>) {
        let (condition, zero) = (self.condition(condition), self.constant(0));
        let inner = outer.unwrap_or_else(|| self.constant(size_of::<Event>()));
        let advance = self.code.ins().select(condition, inner, zero);
        for step in steps {
            match step {
                Step::Emit { action, operands } => self.emit(*action, *operands, Some(advance)),
                Step::If(condition, then, _) => self.guarded(*condition, then, Some(advance)),
                _ => self.steps(std::slice::from_ref(step)),
            }
        }
    }

    /// `advance` is by how many bytes the next event lies further, if that may be none.
    fn emit(&mut self, action: u32, [value, extra]: [Operand; 2], advance: Option<Value>) {
        const { assert!(offset_of!(Event, row) == 0 && offset_of!(Event, action) == 4) };
        let event = self.code.use_var(self.next_event);
        let action = self.constant((action as usize) << 32);
        let head = self.code.ins().bor(self.row, action);
        self.code.ins().store(TRUSTED, head, event, 0);
        self.store(value, event, offset_of!(Event, value));
        self.store(extra, event, offset_of!(Event, extra));
        let advance = advance.unwrap_or_else(|| self.constant(size_of::<Event>()));
        let next = self.code.ins().iadd(event, advance);
        self.code.def_var(self.next_event, next);
    }

    fn source(&mut self, source: &Source, ty: Type) -> Value {
        let (place, offset) = match source {
            Source::Primitive(primitive, operands) => return self.primitive(*primitive, *operands),
            Source::Select([condition, then, otherwise]) => {
                let (condition, then, otherwise) =
                    (self.condition(*condition), self.value(*then, ty), self.value(*otherwise, ty));
                return self.code.ins().select(condition, then, otherwise);
            }
            Source::Variable(variable) => return self.code.use_var(self.variables[*variable as usize].0),
            Source::Pure(function, operands) => {
                let words = operands.map(|operand| self.value(operand, types::I64));
                return self.pure(*function, words);
            }
            Source::Recurring(function, argument) => return self.recurring(*function, *argument, ty),
            Source::Native(native, operands) => return self.native(native, operands),
            Source::Input(input) => {
                let inputs = self.argument(offset_of!(Arguments, inputs));
                let words = self.code.ins().load(types::I64, TRUSTED, inputs, 8 * *input as i32);
                (self.element(words, self.row, 8), 0)
            }
            Source::Draw(site) => (self.in_row(offset_of!(Arguments, draws)), *site as usize * self.stride),
            Source::Position => (self.in_row(offset_of!(Arguments, positions)), 0),
            Source::State(offset) => (self.state, *offset as usize),
            Source::StateOf(offset, slot) => {
                let (slot, last) = (self.value(*slot, types::I64), self.argument(offset_of!(Arguments, last_slot)));
                let slot = self.code.ins().umin(slot, last);
                (self.state_of(slot), *offset as usize)
            }
        };
        self.code.ins().load(ty, TRUSTED, place, 8 * offset as i32)
    }

    fn native(&mut self, native: &Native, operands: &[Operand]) -> Value {
        let words = self.code.ins().stack_addr(types::I64, self.native_words, 0);
        for (index, operand) in operands.iter().enumerate() {
            self.store(*operand, words, 8 * index);
        }
        let calls = self.argument(offset_of!(Arguments, calls));
        let (index, count) = (self.constant(self.natives.len()), self.constant(operands.len()));
        self.natives.push(native.clone());
        self.call(self.native_signature, call_native as *const (), &[calls, index, words, count])
    }

    pub fn pure(&mut self, function: Pure, words: [Value; 2]) -> Value {
        self.call(self.pure_signature, function as *const (), &words)
    }

    fn call(&mut self, signature: SigRef, function: *const (), words: &[Value]) -> Value {
        let address = self.constant(function as usize);
        let call = self.code.ins().call_indirect(signature, address, words);
        self.code.inst_results(call)[0]
    }

    pub fn constant(&mut self, word: usize) -> Value {
        self.code.ins().iconst(types::I64, word as i64)
    }

    fn argument(&mut self, offset: usize) -> Value {
        self.code.ins().load(types::I64, TRUSTED, self.arguments, offset as i32)
    }

    pub fn element(&mut self, array: Value, index: Value, size: usize) -> Value {
        let distance = self.code.ins().imul_imm_s(index, size as i64);
        self.code.ins().iadd(array, distance)
    }

    /// The place of this row's word in one of the arguments' arrays.
    fn in_row(&mut self, array: usize) -> Value {
        let array = self.argument(array);
        self.element(array, self.row, 8)
    }

    fn state_of(&mut self, slot: Value) -> Value {
        let state = self.argument(offset_of!(Arguments, state));
        self.element(state, slot, 8 * self.state_size)
    }

    fn store(&mut self, value: Operand, place: Value, offset: usize) {
        let value = self.value(value, register(self.type_of(value) == types::F64));
        self.code.ins().store(TRUSTED, value, place, offset as i32);
    }

    fn condition(&mut self, operand: Operand) -> Value {
        self.value(operand, if self.is_byte(operand) { types::I8 } else { types::I64 })
    }

    pub fn is_byte(&self, operand: Operand) -> bool {
        self.type_of(operand) == types::I8
    }

    fn type_of(&self, operand: Operand) -> Type {
        match operand {
            Operand::Constant(_) => types::I64,
            Operand::Temp(temp) => self.code.func.dfg.value_type(self.temp(temp)),
        }
    }

    fn temp(&self, temp: u32) -> Value {
        self.temps[temp as usize].expect("a temp is assigned before it is used")
    }

    /// An operand's word in the kind of register that is asked for.
    pub fn value(&mut self, operand: Operand, ty: Type) -> Value {
        let mut value = match operand {
            Operand::Constant(word) if ty == types::F64 => self.code.ins().f64const(Ieee64::with_bits(word as u64)),
            Operand::Constant(word) => self.code.ins().iconst(ty, word),
            Operand::Temp(temp) => self.temp(temp),
        };
        if self.is_byte(operand) && ty != types::I8 {
            value = self.code.ins().uextend(types::I64, value);
        }
        if self.code.func.dfg.value_type(value) != ty {
            value = self.code.ins().bitcast(ty, MemFlagsData::new(), value);
        }
        value
    }
}
