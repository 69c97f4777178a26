use crate::compiler::builtins::prelude::*;
use crate::compiler::plan::Edit;

pub static FAMILY: Family = Family {
    title: "Errors on JSON keys",
    members: &[
        Builtin::cell_error("omit", Accepts::Any, |_, _, cell| Change {
            edit: Edit::Omit,
            ..Change::to(Val::null(cell.value.ty))
        })
        .with(Traits::JSON_ONLY.union(Traits::ON_NULL_CELL))
        .doc("Removes the key from its object. Later statements see null, and `set` adds the key again.")
        .example("omit on temp when count > 255"),
        Builtin::cell_error("rename", Accepts::Any, |_, args, cell| Change {
            edit: Edit::Rename,
            ..Change::spelled(Val::null(cell.value.ty), args.all[0])
        })
        .takes(&[required("name", Takes::TEXT)])
        .with(Traits::JSON_ONLY.union(Traits::ON_NULL_CELL))
        .doc("Renames the key in place; the log's `after` is the new name. Later statements see null.")
        .example("rename(\"temperature\") on temp when count > 255"),
    ],
};
