//! A preparation's cells in one window, against the clean ones.

use hashbrown::HashSet;

use super::stream::Member;
use crate::compiler::program::Program;
use crate::data::table::Type;
use crate::engine::repair::Row;
use crate::jobs::experiment::own::measures;
use crate::jobs::score::{RepairGrade, Value};
use crate::runtime::moments;

/// Of one preparation, in some windows.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Repaired {
    /// For each column.
    pub columns: Vec<RepairGrade>,
    /// The sum of all numbers' errors, in standard deviations of their column. A null counts as the column's mean.
    pub error: f64,
}

impl Repaired {
    pub fn merge(&mut self, other: &Self) {
        self.columns.resize(other.columns.len().max(self.columns.len()), RepairGrade::default());
        self.columns.iter_mut().zip(&other.columns).for_each(|(ours, theirs)| *ours = ours.merged(*theirs));
        self.error += other.error;
    }

    pub fn all(&self) -> RepairGrade {
        self.columns.iter().copied().fold(RepairGrade::default(), RepairGrade::merged)
    }
}

pub struct RepairGrader {
    /// For each column, its type and, if it has measurements that vary, their mean and deviation in the clean input.
    columns: Vec<(Type, Option<(f64, f64)>)>,
}

impl RepairGrader {
    pub fn new(program: &Program, clean: &[Row]) -> Self {
        let mut columns: Vec<_> = program.columns.iter().map(|column| (column.ty, None)).collect();
        for column in measures(program) {
            let (ty, scale) = &mut columns[column];
            let moments = moments(clean.iter().filter(|row| row.is_kept()).map(|row| row.number(column, *ty)));
            *scale = (moments.std() > 0.0).then(|| (moments.mean(), moments.std()));
        }
        Self { columns }
    }

    /// Takes the tuples from `first_new` on. Nothing is lost with a copy if another one is kept.
    pub fn grade(&self, members: &[Member<'_>], prepared: &[Row], first_new: usize) -> Repaired {
        let rows = || members.iter().zip(prepared).filter(|(member, _)| member.index >= first_new);
        let kept: HashSet<_> = rows().filter(|(_, row)| row.is_kept()).map(|(member, _)| member.index).collect();
        let mut repaired = Repaired { columns: vec![RepairGrade::default(); self.columns.len()], error: 0.0 };
        for (member, row) in rows().filter(|(member, row)| row.is_kept() || !kept.contains(&member.index)) {
            for (column, (&(ty, scale), grade)) in self.columns.iter().zip(&mut repaired.columns).enumerate() {
                let [clean, dirty, after] = [member.clean, member.row, row].map(|row| value(row, column, ty));
                grade.add(clean, dirty, after);
                if let (Value::Number(clean), Some((mean, std))) = (clean, scale) {
                    let after = if let Value::Number(after) = after { after } else { mean };
                    repaired.error += (after - clean).abs() / std;
                }
            }
        }
        repaired
    }
}

fn value(row: &Row, column: usize, ty: Type) -> Value<'_> {
    match ty {
        _ if !row.is_kept() || ty.is_null(row.word(column)) => Value::Null,
        Type::Text => Value::Text(row.spelling(row.cell(column))),
        _ if ty.is_number() => Value::Number(row.number(column, ty)),
        _ => Value::Word(row.word(column)),
    }
}
