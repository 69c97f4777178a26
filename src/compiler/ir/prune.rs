//! Removes the steps whose results nothing uses.

use super::{Kernel, Operand, Source, Step};

/// Keeps the steps with an effect that `wanted` accepts, and all that they depend on.
pub fn prune(kernel: &mut Kernel, wanted: impl Fn(&Step) -> bool) {
    let (temps, variables) = (vec![false; kernel.temps as usize], vec![false; kernel.variables.len()]);
    Live { temps, variables, wanted }.sweep(&mut kernel.steps);
}

struct Live<F> {
    temps: Vec<bool>,
    variables: Vec<bool>,
    wanted: F,
}

impl<F: Fn(&Step) -> bool> Live<F> {
    /// With no loops, every use of a value follows it, so one pass from the end finds them all.
    fn sweep(&mut self, steps: &mut Vec<Step>) {
        steps.reverse();
        steps.retain_mut(|step| self.keeps(step));
        steps.reverse();
    }

    fn keeps(&mut self, step: &mut Step) -> bool {
        let wanted = (self.wanted)(step);
        let kept = match step {
            Step::Let { temp, source, .. } => {
                let mutates = matches!(source, Source::Native(native, _) if native.mutates);
                let kept = self.temps[*temp as usize] || (mutates && wanted);
                if let Source::Variable(variable) = source {
                    self.variables[*variable as usize] |= kept;
                }
                kept
            }
            Step::Assign(variable, _) => self.variables[*variable as usize],
            Step::Store(..) | Step::Time(_) | Step::Emit { .. } | Step::Leave => wanted,
            Step::If(_, then, otherwise) => {
                self.sweep(otherwise);
                self.sweep(then);
                !then.is_empty() || !otherwise.is_empty()
            }
            Step::Tuple(body) => {
                self.sweep(body);
                !body.is_empty()
            }
        };
        for operand in step.operands().iter().filter(|_| kept) {
            if let Operand::Temp(temp) = operand {
                self.temps[*temp as usize] = true;
            }
        }
        kept
    }
}
