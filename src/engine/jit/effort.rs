//! Whether a kernel compiles quickly.
//!
//! Cranelift's time grows with the steps times the values that are alive across them. A rule that holds every column
//! of a wide table has many of both.

use crate::compiler::ir::{Kernel, Operand, Source, Step};

/// Beyond this many steps, compiling takes longer than it saves on all but huge inputs.
const MOST_STEPS: usize = 60_000;
/// For the lifetimes of all values, in steps. So many cost about as much as [`MOST_STEPS`] that share few values.
const MOST_LIFETIME: usize = 10_000_000;

/// Fails with the reason if the interpreter is the better choice.
pub fn check(kernel: &Kernel) -> Result<(), String> {
    let steps = kernel.count(|_| true);
    if steps > MOST_STEPS {
        return Err(format!("the scenario has {steps} steps, and the compiler takes {MOST_STEPS}"));
    }
    if lifetime(kernel) > MOST_LIFETIME {
        return Err(format!("the scenario's {steps} steps hold too many values at once to compile quickly"));
    }
    Ok(())
}

/// The steps from the first to the last mention of each temp and variable, added up.
fn lifetime(kernel: &Kernel) -> usize {
    let first_variable = kernel.temps as usize;
    let mut last_mentions = vec![None; first_variable + kernel.variables.len()];
    let (mut now, mut total) = (0, 0_usize);
    kernel.walk(|step| {
        now += 1;
        let mut mention = |value: usize| {
            let before = last_mentions[value].replace(now);
            total = total.saturating_add(now - before.unwrap_or(now));
        };
        if let Step::Let { temp, .. } = step {
            mention(*temp as usize);
        }
        if let Step::Assign(variable, _) | Step::Let { source: Source::Variable(variable), .. } = step {
            mention(first_variable + *variable as usize);
        }
        for operand in step.operands() {
            if let Operand::Temp(temp) = operand {
                mention(*temp as usize);
            }
        }
    });
    total
}
