use crate::compiler::builtins::prelude::*;
use crate::compiler::plan::Edit;
use crate::compiler::program::{Call, Constant};
use crate::data::table::Column;
use crate::data::text::quote;
use crate::data::time::Format;

const TYPES: [Type; 4] = [Type::Text, Type::Int, Type::Float, Type::Bool];

pub static FAMILY: Family = Family {
    title: "Schema drift",
    members: &[
        Builtin::tuple_error("add", add)
            .takes(&[required("name", Takes::TEXT).constant(), required("value", Takes::ANY)])
            .with(Traits::DRIFTS.union(Traits::ON_NULL_ARGUMENT))
            .review(review_add)
            .doc("Gives the row a new last field, which later statements do not see. The log's `column` is its name.")
            .example("add(\"firmware\", \"2.1\") when count > 255"),
        Builtin::cell_error("omit", Accepts::Any, |_, _, cell| Change {
            edit: Edit::Omit,
            ..Change::to(Val::null(cell.value.ty))
        })
        .with(Traits::DRIFTS.union(Traits::ON_NULL_CELL))
        .doc("Removes the field. Later statements see null, and `set` brings it back.")
        .example("omit on temp when count > 255"),
        Builtin::cell_error("rename", Accepts::Any, |_, args, cell| Change {
            edit: Edit::Rename,
            ..Change::spelled(Val::null(cell.value.ty), args.all[0])
        })
        .takes(&[required("name", Takes::TEXT)])
        .with(Traits::DRIFTS.union(Traits::ON_NULL_CELL))
        .doc("Renames the field in place; the log's `after` is the new name. Later statements see null.")
        .example("rename(\"temperature\") on temp when count > 255"),
        Builtin::cell_error("retype", Accepts::Any, |_, args, cell| Change {
            edit: Edit::Retype(type_named(args.call).unwrap_or(Type::Text)),
            ..Change::to(cell.value)
        })
        .takes(&[required("type", Takes::TEXT).constant()])
        .with(Traits::DRIFTS.union(Traits::ON_NULL_CELL))
        .review(review_retype)
        .doc(
            "Writes the value as \"text\", \"int\", \"float\" or \"bool\", whatever other rules make of it; \
              the log's `after` is that type.",
        )
        .example("retype(\"text\") on count when count > 255"),
    ],
};

fn name(call: &Call) -> Option<&str> {
    if let Constant::Text(name) = call.constant(0)? { Some(name) } else { None }
}

fn type_named(call: &Call) -> Option<Type> {
    TYPES.into_iter().find(|ty| name(call) == Some(&ty.to_string()))
}

fn review_retype(call: &Call) -> Result<Traits, CallError> {
    let Some(unknown) = name(call).filter(|_| type_named(call).is_none()) else { return Ok(Traits::empty()) };
    Err(CallError::about(0, format!("{} is none of the types text, int, float and bool", quote(unknown))))
}

fn review_add(call: &Call) -> Result<Traits, CallError> {
    if name(call).is_some_and(|name| name.trim().is_empty()) {
        return Err(CallError::about(0, "a field needs a name"));
    }
    match call.argument(1).map(|value| value.ty) {
        Some(Type::Duration | Type::Clock) => {
            Err(CallError::about(1, "a field holds a number, a text, a bool or a time"))
        }
        _ => Ok(Traits::empty()),
    }
}

fn add<'a>(b: &mut Lower<'a>, args: &Args<'a>, rule: usize) {
    let (value, Some(name)) = (args.all[1], name(args.call)) else { return };
    let ty = if value.ty == Type::Unknown { Type::Text } else { value.ty };
    let mut column = Column::typed(name, ty, None, &Default::default());
    column.set_format(Format::iso_in_utc());
    b.add_field(column, value, rule);
}
