//! Makes each kind of plan from a typed program, by lowering it with the built-ins.

use super::builtins;
use super::ir::{Builder, Step};
use super::lower::Lower;
use super::plan::{Figure, Figures, Needs, Options, Plan, TimeOrder};
use super::program::{Expr, ExprKind, Program};

fn lowered<'a>(
    program: &'a Program,
    options: &'a Options,
    figures: &'a Figures,
    write: impl FnOnce(&mut Lower<'a>),
) -> Plan {
    let mut lower = Lower::new(program, options, figures, builtins::kind_of);
    write(&mut lower);
    lower.finish()
}

/// The plan of the run or, while `figures` lacks some that it needs, of a first pass that finds them.
pub fn rules(program: &Program, options: &Options, figures: &Figures) -> Plan {
    let plan = lowered(program, options, figures, Lower::row);
    let finds_time = program.needs_time && plan.kernel.count(|step| matches!(step, Step::Time(_))) > 0;
    Plan { time_parts: if finds_time { time_parts(program) } else { Vec::new() }, ..plan }
}

/// A plan that changes nothing. Its first inputs are all columns in order; it finds the event time, and probes the
/// condition of each top-level statement wherever that is not null.
pub fn conditions(program: &Program) -> Plan {
    lowered(program, &Options::default(), &Figures::new(), Lower::conditions)
}

/// A plan that only reads these columns, the key and the event time.
pub fn columns(program: &Program, columns: &[usize]) -> Plan {
    let read = |b: &mut Lower<'_>| {
        columns.iter().for_each(|&column| _ = b.clean(column));
        b.read_key();
        b.time();
    };
    let options = Options { is_unordered: true, ..Options::default() };
    let plan = lowered(program, &options, &Figures::new(), |lower| Builder::tuple(lower, read));
    Plan { time_order: TimeOrder::Free, sorts: false, ..plan }
}

/// A plan that only probes an expression, wherever that is not null.
pub fn requirement(program: &Program, condition: &Expr) -> Plan {
    let (options, figures) = (Options::default(), Figures::new());
    let plan = lowered(program, &options, &figures, |lower| Builder::tuple(lower, |b| b.probe_condition(0, condition)));
    Plan { time_order: TimeOrder::Free, ..plan }
}

/// Reads no input. No need depends on the value of a figure, since both arms of a branch are always lowered.
pub fn needs(program: &Program) -> Needs {
    let (mut figures, mut first_passes) = (Figures::new(), 0);
    loop {
        let mut plan = rules(program, &Options::default(), &figures);
        if plan.probes.is_empty() {
            plan.needs.first_passes = first_passes;
            return plan.needs;
        }
        figures.extend(plan.probes.into_iter().map(|probe| (probe.name, Figure::Word(0))));
        first_passes += 1;
    }
}

/// The columns of an event time that is declared as a plain `parse_time` or `datetime`.
fn time_parts(program: &Program) -> Vec<usize> {
    let is_joined = |time: &&Expr| matches!(&time.kind, ExprKind::Call(call) if matches!(call.builtin.name, "parse_time" | "datetime"));
    program.time.iter().filter(is_joined).flat_map(Expr::columns).collect()
}
