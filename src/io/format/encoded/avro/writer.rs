//! Writes the records of an Avro file to another.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde_json::{Value, json};

use super::drift;
use super::schema::Avro;
use super::widen::{Widened, widen};
use crate::compiler::plan::Plan;
use crate::data::table::Type;
use crate::engine::pollute::Diff;
use crate::error::Fault;
use crate::io::format::binary::container::{BlockSink, Header};
use crate::io::format::binary::wire::{Cursor, put_counted, put_zigzag};
use crate::io::format::encoded::codec::{Codec, Leaf, View};
use crate::io::format::encoded::patch::Patcher;
use crate::io::format::encoded::rows::{Rows, Schema};
use crate::io::format::encoded::scalar::New;
use crate::io::format::encoded::types::Shape;
use crate::io::format::{ByteSink, Chunk, Ids, Outlet, Outline, Portion, SchemaChange, Writer, cannot_follow, json};

#[derive(Clone)]
pub struct FileWriter {
    schema: Schema,
    output: Arc<Output>,
    ids: Ids,
    lanes: Arc<[String]>,
    patcher: Patcher,
}

/// How the output's schema differs from the input's.
struct Output {
    header: Header,
    avro: Arc<Avro>,
    /// With the wider types.
    text: Value,
    widened: BTreeMap<usize, Widened>,
    id_fields: Vec<Value>,
    /// The types of new and retyped fields.
    plain: [Avro; drift::TYPES.len()],
}

impl FileWriter {
    pub fn new((header, avro, schema): (&Header, &Arc<Avro>, &Schema), plan: &Plan, ids: Ids) -> Result<Self, Fault> {
        let mut text: Value = serde_json::from_str(&header.schema()).expect("it has been read before");
        // The copy of `--clean` has no changes.
        let widened = widen(avro, &mut text, if ids == Ids::Id { &[] } else { &plan.columns });
        if ids != Ids::None && text.get("fields").is_none() {
            return Err(Fault::new(format!("{} is no record, so --ids and --clean have no place in it", schema.name)));
        }
        let types = [if plan.id.is_some() { "string" } else { "long" }, "string"];
        let id_fields = ids.names().iter().zip(types).map(|(name, ty)| json!({"name": name, "type": ty})).collect();
        let plain = drift::TYPES.map(|ty| Avro::parse(&drift::nullable(ty).to_string(), &[]).expect("it is a schema"));
        Ok(Self {
            schema: schema.clone(),
            output: Arc::new(Output { header: header.clone(), avro: avro.clone(), text, widened, id_fields, plain }),
            ids,
            lanes: plan.lanes.as_slice().into(),
            patcher: Patcher::new(plan),
        })
    }

    /// Whether even untouched records change.
    pub fn widens(&self) -> bool {
        !self.output.widened.is_empty()
    }

    fn put_ids(&self, diff: &Diff, out: &mut Vec<u8>) {
        match diff.id {
            _ if self.ids == Ids::None => {}
            Some(id) => put_counted(diff.get(id), true, out),
            None => put_zigzag(diff.position, out),
        }
        if self.ids == Ids::IdAndStream {
            put_counted(self.lanes[diff.lane as usize].as_bytes(), true, out);
        }
    }
}

impl Output {
    fn encode(&self, leaf: &Leaf, old: &[u8], new: Option<New<'_>>, out: &mut Vec<u8>) -> Option<()> {
        match (self.widened.get(&leaf.id), new) {
            (Some(Widened { retyped: Some(lone), .. }), _) => lone.encode_lone(new, out),
            (Some(&Widened { null_branch: Some(branch), .. }), None) => {
                put_zigzag(branch as i64, out);
                Some(())
            }
            (widened, _) => {
                out.extend(widened.filter(|widened| widened.is_wrapped).map(|_| 0));
                self.avro.encode(leaf, old, new, out)
            }
        }
    }

    /// Writes an untouched value in its new type.
    fn keep(&self, leaf: &Leaf, old: &[u8], view: &View, out: &mut Vec<u8>) -> Option<()> {
        let widened = &self.widened[&leaf.id];
        if widened.retyped.is_none() {
            out.extend(widened.is_wrapped.then_some(&0).into_iter().chain(old));
            return Some(());
        }
        let (types, mut from) = (&self.avro.types, Cursor { bytes: old, at: 0 });
        let node = match &types.nodes[leaf.id].shape {
            Shape::Union(branches) => branches[from.zigzag().ok()? as usize],
            _ => leaf.id,
        };
        let text = json::text_at(&view.text, leaf.at);
        let is_null = matches!(types.nodes[node].shape, Shape::Null);
        self.encode(leaf, old, (!is_null).then(|| New::spelled(text.as_deref().unwrap_or(b"NaN"))), out)
    }
}

fn misfit(rows: &Rows, row: usize) -> Fault {
    Fault::new(format!("{}: a value does not fit the new type of its field", rows.place(row)))
        .help("write JSON Lines, which hold any value")
}

impl Writer for FileWriter {
    fn fork(&self) -> Box<dyn Writer> {
        Box::new(self.clone())
    }

    fn sink(&self, outlet: Outlet) -> Result<Box<dyn ByteSink>, Fault> {
        self.sink_with(outlet, &[])
    }

    fn outline(&self) -> Outline {
        Outline::Records
    }

    fn sink_with(&self, outlet: Outlet, changes: &[SchemaChange]) -> Result<Box<dyn ByteSink>, Fault> {
        let Output { header, avro, text, widened, id_fields, .. } = &*self.output;
        if changes.is_empty() && widened.is_empty() && id_fields.is_empty() {
            return Ok(Box::new(BlockSink::new(outlet, header.clone())?));
        }
        let mut text = text.clone();
        drift::change(avro, &mut text, changes)?;
        if let Some(fields) = text.get_mut("fields").and_then(Value::as_array_mut) {
            fields.splice(..0, id_fields.iter().cloned());
        }
        Ok(Box::new(BlockSink::new(outlet, header.with_schema(text.to_string()))?))
    }

    fn row(&mut self, chunk: &dyn Chunk, row: usize, diff: &mut Diff, out: &mut Vec<u8>) {
        self.changed_row((chunk, row), diff, (&[], &[]), out);
    }

    fn changed_row(
        &mut self,
        (chunk, row): (&dyn Chunk, usize),
        diff: &mut Diff,
        (changes, values): (&[SchemaChange], &[Option<&[u8]>]),
        out: &mut Vec<u8>,
    ) {
        let (rows, start): (&Rows, _) = (chunk.expect(), out.len());
        if rows.schema(row).is_none_or(|schema| schema.name != self.schema.name) {
            let fault =
                cannot_follow(&rows.place(row), "the first", "it has another schema", "schema to become one Avro file");
            self.patcher.fault.get_or_insert(fault);
            return;
        }
        out.extend([0; 4]);
        self.put_ids(diff, out);
        let Self { output, patcher, .. } = self;
        let (mut values, mut added) = (values.iter(), Vec::new());
        for change in changes {
            let mut put = |ty: Type, out: &mut Vec<u8>| {
                let plain = &output.plain[drift::TYPES.iter().position(|&known| known == ty).unwrap_or(0)];
                plain.encode_lone(values.next()?.map(New::spelled), out)
            };
            let written = match change {
                SchemaChange::Omit(_, name) => patcher.replace_cell((rows, row), diff, name, |_| Some(())),
                SchemaChange::Retype(name, ty) => patcher.replace_cell((rows, row), diff, name, |out| put(*ty, out)),
                SchemaChange::Add(_, ty) => put(*ty, &mut added),
                SchemaChange::Rename(..) => Some(()),
            };
            if written.is_none() {
                patcher.fault.get_or_insert(misfit(rows, row));
            }
        }
        patcher.change_cells((rows, row), diff, |leaf, old, new, out| output.encode(leaf, old, new, out));
        for leaf in rows.leaves(row).iter().filter(|leaf| output.widened.contains_key(&leaf.id)) {
            let keep = |out: &mut _| output.keep(leaf, &rows.record(row)[leaf.bytes.clone()], &rows.view, out);
            if !patcher.replaces(&leaf.bytes) && patcher.replace(leaf.bytes.clone(), keep).is_none() {
                patcher.fault.get_or_insert(misfit(rows, row));
            }
        }
        patcher.write((rows, row), out);
        out.extend(added);
        let length = (out.len() - start - 4) as u32;
        out[start..start + 4].copy_from_slice(&length.to_le_bytes());
    }

    fn seal(&mut self, _: &dyn Chunk, _: &mut Portion) -> Result<(), Fault> {
        self.patcher.fault.take().map_or(Ok(()), Err)
    }
}
