//! The plain executor: the reference for the compiled one, and its stand-in where code cannot be generated.

use std::ops::ControlFlow;

use crate::compiler::ir::{Kernel, Operand, Source, Step};
use crate::data::table::Word;
use crate::runtime::{Event, Frame};

pub fn run(kernel: &Kernel, frame: &mut Frame<'_>) {
    let mut machine = Machine {
        temps: vec![0; kernel.temps as usize],
        variables: vec![0; kernel.variables.len()],
        arguments: Vec::new(),
        state_size: kernel.blank_state.len(),
        row: 0,
        frame,
    };
    for row in machine.frame.rows.clone() {
        machine.row = row;
        let _ = machine.steps(&kernel.steps);
    }
}

struct Machine<'a, 'b> {
    temps: Vec<Word>,
    variables: Vec<Word>,
    arguments: Vec<Word>,
    state_size: usize,
    row: usize,
    frame: &'a mut Frame<'b>,
}

impl Machine<'_, '_> {
    fn steps(&mut self, steps: &[Step]) -> ControlFlow<()> {
        for step in steps {
            match step {
                Step::Let { temp, source, .. } => self.temps[*temp as usize] = self.source(source),
                Step::Assign(variable, value) => self.variables[*variable as usize] = self.word(*value),
                Step::Store(offset, value) => self.frame.state[self.own_state(*offset)] = self.word(*value),
                Step::Emit { action, operands } => {
                    let [value, extra] = operands.map(|operand| self.word(operand));
                    self.frame.events.push(Event { row: self.row as u32, action: *action, value, extra });
                }
                Step::Time(time) => self.frame.times[self.row] = self.word(*time),
                Step::If(condition, then, otherwise) => {
                    self.steps(if self.word(*condition) != 0 { then } else { otherwise })?;
                }
                Step::Tuple(body) => _ = self.steps(body),
                Step::Leave => return ControlFlow::Break(()),
            }
        }
        ControlFlow::Continue(())
    }

    fn source(&mut self, source: &Source) -> Word {
        let frame = &*self.frame;
        match source {
            Source::Primitive(primitive, [a, b]) => primitive.apply(self.word(*a), self.word(*b)),
            Source::Select([condition, a, b]) => self.word(if self.word(*condition) != 0 { *a } else { *b }),
            Source::Variable(variable) => self.variables[*variable as usize],
            Source::Input(input) => frame.inputs[*input as usize][self.row],
            Source::Draw(site) => frame.draws[*site as usize * frame.stride + self.row - frame.rows.start],
            Source::Position => frame.positions[self.row],
            Source::State(offset) => frame.state[self.own_state(*offset)],
            Source::StateOf(offset, slot) => {
                frame.state[self.word(*slot) as usize * self.state_size + *offset as usize]
            }
            Source::Pure(function, [a, b]) => function(self.word(*a), self.word(*b)),
            Source::Recurring(function, argument) => function(self.word(*argument), 0),
            Source::Native(native, operands) => {
                self.arguments.clear();
                for operand in operands {
                    self.arguments.push(self.word(*operand));
                }
                (native.function)(&mut self.frame.runtime, &self.arguments)
            }
        }
    }

    fn own_state(&self, offset: u32) -> usize {
        self.frame.slots[self.row] as usize * self.state_size + offset as usize
    }

    fn word(&self, operand: Operand) -> Word {
        match operand {
            Operand::Constant(word) => word,
            Operand::Temp(temp) => self.temps[temp as usize],
        }
    }
}
