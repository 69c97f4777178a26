//! The schema of an Avro output: the input's, with wider types wherever the rules need them.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use super::schema::Avro;
use crate::data::table::{Column, Constraint, Content};
use crate::io::format::encoded::types::Shape;

/// What becomes of a node.
pub struct Widened {
    /// Its new type, as a schema of its own. A type that stays is a stand-in there.
    pub retyped: Option<Avro>,
    /// Whether it becomes the first branch of a union.
    pub is_wrapped: bool,
    /// Otherwise, the branch that it gains for null.
    pub null_branch: Option<usize>,
}

#[derive(Default)]
struct Needs {
    null: bool,
    text: bool,
    fraction: bool,
}

/// Changes `schema`, which `avro` was read from, and tells what became of its nodes.
pub fn widen(avro: &Avro, schema: &mut Value, columns: &[Column]) -> BTreeMap<usize, Widened> {
    let mut needs = BTreeMap::<usize, Needs>::new();
    for (column, &Constraint { needs_null, needs_text, needs_fraction, .. }) in
        columns.iter().filter_map(|column| Some((column, column.constraint.as_ref()?)))
    {
        for slot in avro.types.slots(&column.name) {
            let lacks = |is_needed: bool, content| is_needed && !avro.types.holds(slot, content);
            let Needs { null, text, fraction } = needs.entry(slot.node).or_default();
            *null |= lacks(needs_null, Content::Null);
            *text |= lacks(needs_text, Content::AnyText);
            *fraction |= lacks(needs_fraction, Content::Fraction);
        }
    }
    needs.retain(|_, needs| needs.null || needs.text || needs.fraction);
    needs.into_iter().map(|(node, needs)| (node, widen_node(avro, node, &needs, schema))).collect()
}

fn widen_node(avro: &Avro, node: usize, needs: &Needs, schema: &mut Value) -> Widened {
    let (place, branches) = (&avro.places[node], avro.types.branches(node));
    let has_null = branches.iter().any(|shape| matches!(shape, Shape::Null));
    let old = schema.pointer(place).expect("the node was read from there").clone();
    let set = |schema: &mut Value, new: Value| *schema.pointer_mut(place).expect("it is there") = new;
    if !needs.text && !needs.fraction {
        let mut union = old.as_array().cloned().unwrap_or_else(|| vec![old.clone()]);
        let null_branch = (!has_null).then_some(union.len());
        // As the last branch, it leaves the others their numbers and the field its default.
        union.extend(null_branch.map(|_| json!("null")));
        set(schema, union.into());
        return Widened { retyped: None, is_wrapped: !old.is_array(), null_branch };
    }
    let plain = json!(if needs.text { "string" } else { "double" });
    let mut union: Vec<_> = (has_null || needs.null).then_some(json!("null")).into_iter().chain([plain]).collect();
    let lone = |union: &[Value]| if let [only] = union { only.clone() } else { union.into() };
    let mut new = lone(&union);
    set(schema, new.clone());
    if Avro::parse(&schema.to_string(), &[]).is_err() {
        // Other fields use an enum or a fixed type that is defined here, so it stays as a branch that nothing takes.
        let definitions = old.as_array().cloned().unwrap_or_else(|| vec![old.clone()]);
        union.extend(definitions.into_iter().filter(|branch| branch.get("name").is_some()));
        new = lone(&union);
        set(schema, new.clone());
    }
    let field = place.strip_suffix("/type").and_then(|field| schema.pointer_mut(field)?.as_object_mut());
    field.filter(|field| field.get("default") != Some(&Value::Null)).map(|field| field.shift_remove("default"));
    Widened { retyped: Avro::parse(&new.to_string(), &[]).ok(), is_wrapped: false, null_branch: None }
}
