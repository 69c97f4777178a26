//! The columns of an output file, and where each comes from.

use std::sync::Arc;

use arrow_schema::{Schema, SchemaRef};
use parquet::arrow::add_encoded_arrow_schema_to_metadata;
use parquet::basic::{Compression, Type as Physical};
use parquet::errors::Result;
use parquet::file::metadata::KeyValue;
use parquet::file::properties::{EnabledStatistics, WriterProperties};
use parquet::schema::types::{SchemaDescriptor, Type, TypePtr};

use super::fields::{self, hint, storable};
use super::footer::Annotation;
use super::nodes::{self, is_unknown};
use super::schema::{self, columns_by_field};
use crate::io::format::arrow::Style;

pub struct Layout {
    pub descriptor: SchemaDescriptor,
    /// For each column, that of the input which it is a copy of.
    pub copies: Vec<Option<usize>>,
    /// For each column, the input's logical type if the descriptor cannot hold it.
    pub annotations: Vec<Option<Annotation>>,
    /// The fields that are encoded, as the encoders take them.
    pub encoded: SchemaRef,
    pub encoded_descriptor: SchemaDescriptor,
    pub properties: WriterProperties,
}

impl Layout {
    /// `present` are the fields that are encoded.
    pub fn new(schema: &Schema, present: &[usize], style: &Style) -> Result<Self> {
        let input = style.stored.as_deref();
        let their_columns = input.map(|input| columns_by_field(&input.descriptor)).unwrap_or_default();
        let their_types = input.map_or(&[][..], |input| input.descriptor.root_schema().get_fields());
        // A group without columns is no field.
        let theirs: Vec<_> =
            their_types.iter().zip(&their_columns).filter(|(_, columns)| !columns.is_empty()).collect();
        let their_fields = style.origins_of(schema.fields().len());

        let mut fields = schema.fields().to_vec();
        let (mut types, mut origins) = (Vec::new(), Vec::new());
        for (at, field) in fields.iter_mut().enumerate() {
            let (their_type, their_columns) = their_fields[at].and_then(|at| theirs.get(at).copied()).unzip();
            let is_copied = present.binary_search(&at).is_err();
            types.push(match their_type {
                Some(their_type) if is_copied => nodes::copied(their_type)?,
                _ => {
                    *field = Arc::new(storable(field));
                    schema::encoded(field, their_type)?
                }
            });
            origins.push((their_columns, is_copied));
        }
        let name = input.map_or("arrow_schema", |input| input.descriptor.name());
        let root = |types: Vec<TypePtr>| {
            let root = Type::group_type_builder(name).with_fields(types).build();
            root.map(|root| SchemaDescriptor::new(Arc::new(root)))
        };
        let own = root(present.iter().map(|&at| types[at].clone()).collect())?;
        let descriptor = root(types)?;

        let (mut copies, mut annotations) = (Vec::new(), Vec::new());
        for (columns, (their_columns, is_copied)) in columns_by_field(&descriptor).iter().zip(origins) {
            for origin in (0..columns.len()).map(|at| their_columns?.get(at).copied()) {
                copies.push(origin.filter(|_| is_copied));
                annotations.push(origin.zip(input).and_then(|(origin, input)| {
                    let (ours, theirs) = (descriptor.column(annotations.len()), input.descriptor.column(origin));
                    let is_kept = is_unknown(theirs.self_type()) && ours.logical_type_ref().is_none();
                    input.annotations.get(origin).filter(|_| is_kept)?.clone()
                }));
            }
        }
        let schema = Schema::new_with_metadata(fields, schema.metadata().clone());
        Ok(Self {
            encoded: Arc::new(fields::for_codec(&schema.project(present)?, &own)),
            encoded_descriptor: nodes::for_codec(&own)?,
            properties: properties(&schema, &descriptor, style),
            descriptor,
            copies,
            annotations,
        })
    }
}

fn properties(schema: &Schema, descriptor: &SchemaDescriptor, style: &Style) -> WriterProperties {
    let pairs = schema.metadata().iter().map(|(key, value)| KeyValue::new(key.clone(), value.clone()));
    let mut builder = WriterProperties::builder()
        .set_compression(style.compression.unwrap_or(Compression::SNAPPY))
        .set_key_value_metadata(Some(pairs.collect()));
    if style.copies {
        // Copied columns come without an index of their pages, and some readers want one for all or none.
        builder = builder.set_statistics_enabled(EnabledStatistics::Chunk).set_offset_index_disabled(true);
    }
    let mut properties = builder.build();
    // Where Parquet's types said it all, readers get the same from them again. INT96 does not say its unit.
    let needs_hint = style.stored.as_ref().is_none_or(|input| input.is_hinted)
        || descriptor.columns().iter().any(|column| column.physical_type() == Physical::INT96);
    if needs_hint {
        add_encoded_arrow_schema_to_metadata(&hint(schema), &mut properties);
    }
    properties
}
