//! What a built-in's lowering gets and gives.

use crate::compiler::ir::Val;
use crate::compiler::plan::Edit;
use crate::compiler::program::{Call, Expr, ExprKind};
use crate::data::table::Type;

pub struct Args<'a> {
    pub call: &'a Call,
    /// One for each argument, within its limits. Those that are absent, lazy, names or lists are null.
    pub all: Vec<Val>,
}

impl<'a> Args<'a> {
    /// The first `N` values.
    pub fn values<const N: usize>(&self) -> [Val; N] {
        std::array::from_fn(|index| self.all[index])
    }

    pub fn given(&self, index: usize) -> Option<Val> {
        self.call.argument(index).map(|_| self.all[index])
    }

    pub fn expr(&self, index: usize) -> &'a Expr {
        self.call.argument(index).expect("the checker fills in every argument that is not optional")
    }

    pub fn column(&self, index: usize) -> usize {
        match self.expr(index).kind {
            ExprKind::Column(column) => column,
            _ => unreachable!("the checker allows only a column here"),
        }
    }

    pub fn list(&self, index: usize) -> Option<&'a [Expr]> {
        self.call.argument(index)?.items()
    }
}

/// A cell as it is when its rule starts.
#[derive(Clone, Copy, Debug)]
pub struct Cell {
    pub column: usize,
    pub value: Val,
}

/// What an error does to a cell.
#[derive(Clone, Copy, Debug)]
pub struct Change {
    pub value: Val,
    /// How to write the value; null for the column's own style.
    pub spelling: Val,
    /// A plain bool: whether the cell changes at all.
    pub applies: Val,
    pub edit: Edit,
    /// The amount, if the value is the cell plus one. A long number takes it exactly.
    pub shift: Option<Val>,
}

impl Change {
    pub fn to(value: Val) -> Self {
        Self::spelled(value, Val::null(Type::Text))
    }

    pub fn spelled(value: Val, spelling: Val) -> Self {
        Self { value, spelling, applies: Val::TRUE, edit: Edit::Value, shift: None }
    }

    pub fn shifted(sum: Val, amount: Val) -> Self {
        Self { shift: Some(amount), ..Self::to(sum) }
    }

    pub fn only_if(self, applies: Val) -> Self {
        Self { applies, ..self }
    }
}
