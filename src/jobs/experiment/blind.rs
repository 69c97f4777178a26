//! Keeps the target from the steps, as a model in use would not know it.

use crate::compiler::plan::Form;
use crate::compiler::planner;
use crate::compiler::program::Program;
use crate::compiler::program::recipe::{Preparation, Repair, StepKind};

/// The steps lose that column, and those that cannot do without it are left out.
pub fn without_target(program: &Program, preparation: &Preparation, target: usize) -> Preparation {
    let mut blind = preparation.clone();
    blind.steps.retain_mut(|step| match &mut step.kind {
        StepKind::Dedupe { columns, .. } => remove(target, columns, None),
        StepKind::Detect { columns, repair, .. } => remove(target, columns, repair.as_mut()),
        StepKind::Fill { columns, repair, .. } => remove(target, columns, Some(repair)),
        StepKind::Reorder { .. } | StepKind::Upsample(_) => true,
        StepKind::Require(condition) => {
            let inputs = planner::requirement(program, condition).inputs;
            inputs.iter().all(|input| input.column != target || input.form == Form::Unused)
        }
    });
    blind
}

/// Says whether any column is left.
fn remove(target: usize, columns: &mut Vec<usize>, repair: Option<&mut Repair>) -> bool {
    if let Some(at) = columns.iter().position(|&column| column == target) {
        columns.remove(at);
        if let Some(Repair::Set(values)) = repair {
            values.remove(at);
        }
    }
    !columns.is_empty()
}
