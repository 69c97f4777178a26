//! An Arrow file has one dictionary for each field, which is known only after the last batch. Until then the batches
//! wait in a temporary file, with keys into that dictionary.

use std::collections::HashMap;
use std::fs::File;
use std::io::{BufWriter, Seek};
use std::sync::Arc;

use arrow_array::cast::AsArray;
use arrow_array::{Array, ArrayRef, RecordBatch, UInt64Array, make_array};
use arrow_ipc::reader::StreamReader;
use arrow_ipc::writer::StreamWriter;
use arrow_row::{RowConverter, Rows, SortField};
use arrow_schema::{ArrowError, DataType, Field, Schema, SchemaRef};
use arrow_select::take::take;

use super::guard::{build_fault, temporary_fault};
use super::values::cast;
use crate::error::Fault;

pub struct Spool {
    schema: SchemaRef,
    keyed: SchemaRef,
    /// One for each field that has one.
    dictionaries: Vec<Option<Dictionary>>,
    file: StreamWriter<BufWriter<File>>,
}

struct Dictionary {
    converter: RowConverter,
    values: Rows,
    keys: HashMap<Box<[u8]>, u64>,
    /// The latest batch's values, and the key of each. Slices of one batch share them.
    latest: Option<(ArrayRef, UInt64Array)>,
}

impl Dictionary {
    fn for_field(field: &Field) -> Option<Self> {
        let DataType::Dictionary(_, values) = field.data_type() else { return None };
        let converter = RowConverter::new(vec![SortField::new(values.as_ref().clone())]).ok()?;
        Some(Self { values: converter.empty_rows(0, 0), converter, keys: HashMap::new(), latest: None })
    }

    fn keys_of(&mut self, array: &ArrayRef) -> Result<ArrayRef, ArrowError> {
        let (array, mut keys) = (array.as_any_dictionary(), Vec::new());
        if let Some((_, keys)) =
            self.latest.as_ref().filter(|(values, _)| values.to_data().ptr_eq(&array.values().to_data()))
        {
            return take(keys, array.keys(), None);
        }
        for (index, value) in self.converter.convert_columns(std::slice::from_ref(array.values()))?.iter().enumerate() {
            keys.push(array.values().is_valid(index).then(|| {
                *self.keys.entry(value.data().into()).or_insert_with(|| {
                    self.values.push(value);
                    self.values.num_rows() as u64 - 1
                })
            }));
        }
        take(&self.latest.insert((array.values().clone(), keys.into())).1, array.keys(), None)
    }
}

impl Spool {
    /// Nothing if no field is a dictionary.
    pub fn for_schema(schema: &SchemaRef) -> Result<Option<Self>, Fault> {
        let dictionaries: Vec<_> = schema.fields().iter().map(|field| Dictionary::for_field(field)).collect();
        if dictionaries.iter().all(Option::is_none) {
            return Ok(None);
        }
        let fields = schema.fields().iter().zip(&dictionaries).map(|(field, dictionary)| match dictionary {
            Some(_) => Arc::new(Field::new(field.name(), DataType::UInt64, true)),
            None => field.clone(),
        });
        let keyed = Arc::new(Schema::new(fields.collect::<Vec<_>>()));
        let file = tempfile::tempfile().map_err(|cause| temporary_fault(&cause))?;
        let file = StreamWriter::try_new_buffered(file, &keyed).map_err(build_fault)?;
        Ok(Some(Self { schema: schema.clone(), keyed, dictionaries, file }))
    }

    pub fn add(&mut self, batch: &RecordBatch) -> Result<(), ArrowError> {
        let arrays = batch.columns().iter().zip(&mut self.dictionaries).map(|(array, dictionary)| match dictionary {
            Some(dictionary) => dictionary.keys_of(array),
            None => Ok(array.clone()),
        });
        self.file.write(&RecordBatch::try_new(self.keyed.clone(), arrays.collect::<Result<_, _>>()?)?)
    }

    pub fn drain(self, mut write: impl FnMut(&RecordBatch) -> Result<(), ArrowError>) -> Result<(), ArrowError> {
        let mut file = self.file.into_inner()?.into_inner().map_err(|failure| failure.into_error())?;
        file.rewind()?;
        let values = |dictionary: Dictionary| Ok(dictionary.converter.convert_rows(&dictionary.values)?.remove(0));
        let values: Vec<Option<ArrayRef>> = self
            .dictionaries
            .into_iter()
            .map(|dictionary| dictionary.map(values).transpose())
            .collect::<Result<_, ArrowError>>()?;
        for batch in StreamReader::try_new_buffered(file, None)? {
            let mut arrays = batch?.columns().to_vec();
            for ((array, values), field) in arrays.iter_mut().zip(&values).zip(self.schema.fields()) {
                if let (Some(values), DataType::Dictionary(key_type, _)) = (values, field.data_type()) {
                    let keys = cast(array, key_type)?.to_data().into_builder();
                    *array = make_array(
                        keys.data_type(field.data_type().clone()).child_data(vec![values.to_data()]).build()?,
                    );
                }
            }
            write(&RecordBatch::try_new(self.schema.clone(), arrays)?)?;
        }
        Ok(())
    }
}
