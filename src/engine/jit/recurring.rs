//! Remembers the results of pure functions that get the same few arguments again and again, as calendar functions
//! and daily patterns do. Each such call has a small direct-mapped table on the stack, blank at the start of a frame.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::{InstBuilder, MemFlagsData, StackSlotData, StackSlotKind, Type, Value, types};

use super::translate::{TRUSTED, Translator};
use crate::compiler::ir::{Kernel, Operand, Pure, Source, Step};

const INDEX_BITS: u32 = 7;
/// An argument and its result.
const ENTRY_SIZE: usize = 16;
const TABLE_SIZE: usize = ENTRY_SIZE << INDEX_BITS;
/// More would crowd the processor's first cache; further calls go without.
const MOST_TABLES: usize = 8;

impl Translator<'_> {
    /// Fills every entry with the result for zero, so that no entry needs a mark for being empty.
    pub(super) fn blank_tables(&mut self, kernel: &Kernel) {
        let mut functions = Vec::new();
        kernel.walk(|step| {
            if let Step::Let { source: Source::Recurring(function, _), .. } = step {
                functions.push(*function);
            }
        });
        for function in functions.into_iter().take(MOST_TABLES) {
            let table = StackSlotData::new(StackSlotKind::ExplicitSlot, TABLE_SIZE as u32, 3);
            let table = self.code.create_sized_stack_slot(table);
            let (fill, done, zero) = (self.code.create_block(), self.code.create_block(), self.constant(0));
            let offset = self.code.append_block_param(fill, types::I64);
            self.code.ins().jump(fill, &[zero.into()]);
            self.code.switch_to_block(fill);
            let (start, result) =
                (self.code.ins().stack_addr(types::I64, table, 0), self.constant(function(0, 0) as usize));
            let entry = self.code.ins().iadd(start, offset);
            self.code.ins().store(TRUSTED, zero, entry, 0);
            self.code.ins().store(TRUSTED, result, entry, 8);
            let next = self.code.ins().iadd_imm_s(offset, ENTRY_SIZE as i64);
            let more = self.code.ins().icmp_imm_s(IntCC::UnsignedLessThan, next, TABLE_SIZE as i64);
            self.code.ins().brif(more, fill, &[next.into()], done, &[]);
            self.code.seal_block(fill);
            self.enter(done);
            self.tables.insert(0, table);
        }
    }

    pub(super) fn recurring(&mut self, function: Pure, argument: Operand, ty: Type) -> Value {
        let (argument, zero) = (self.value(argument, types::I64), self.constant(0));
        let Some(table) = self.tables.pop() else { return self.pure(function, [argument, zero]) };
        let scattered = self.code.ins().imul_imm_s(argument, 0x9e37_79b9_7f4a_7c15_u64 as i64);
        let index = self.code.ins().ushr_imm_u(scattered, i64::from(64 - INDEX_BITS));
        let start = self.code.ins().stack_addr(types::I64, table, 0);
        let entry = self.element(start, index, ENTRY_SIZE);
        let remembered = self.code.ins().load(types::I64, TRUSTED, entry, 0);
        let hit = self.code.ins().icmp(IntCC::Equal, remembered, argument);
        let (miss, done) = (self.code.create_block(), self.code.create_block());
        self.code.set_cold_block(miss);
        self.code.ins().brif(hit, done, &[], miss, &[]);

        self.enter(miss);
        let result = self.pure(function, [argument, zero]);
        self.code.ins().store(TRUSTED, argument, entry, 0);
        self.code.ins().store(TRUSTED, result, entry, 8);
        self.code.ins().jump(done, &[]);

        self.enter(done);
        self.code.ins().load(ty, MemFlagsData::trusted(), entry, 8)
    }
}
