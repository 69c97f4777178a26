//! The columns of all files together, each typed by its first cells in whichever files have it.

use std::collections::HashMap;

use arrow_schema::DataType;

use super::files::DataFile;
use crate::compiler::check::{Declarations, match_schema};
use crate::compiler::plan::{Form, Input, Plan};
use crate::data::table::{self, Column, Declared, InputSettings, Location, Stray, Type};
use crate::engine::Batch;
use crate::error::Fault;
use crate::io::format::{Demand, Kind, Reader, SAMPLE_BYTES, SAMPLE_ROWS, arrow};

/// Finds a file's columns among those of the stream.
#[derive(Default)]
pub struct ColumnNames {
    pub all: Vec<String>,
    by_lowercase: HashMap<String, Vec<usize>>,
}

impl ColumnNames {
    fn push(&mut self, name: &str) -> usize {
        self.by_lowercase.entry(name.to_lowercase()).or_default().push(self.all.len());
        self.all.push(name.to_owned());
        self.all.len() - 1
    }

    /// No two names find the same column. Keys of JSON differ by their case, and other names only where they must.
    pub fn find(&self, names: &[&str], kind: Kind) -> Vec<Option<usize>> {
        let (mut found, mut is_taken) = (vec![None; names.len()], vec![false; self.all.len()]);
        for is_exact in [true, false].into_iter().filter(|&is_exact| is_exact || kind != Kind::Jsonl) {
            for (name, found) in names.iter().zip(&mut found).filter(|(_, found)| found.is_none()) {
                let mut alike = self.by_lowercase.get(&name.to_lowercase()).into_iter().flatten().copied();
                *found = alike.find(|&column| !is_taken[column] && (!is_exact || self.all[column] == *name));
                found.iter().for_each(|&column| is_taken[column] = true);
            }
        }
        found
    }

    pub fn of_partition(&self, name: &str) -> Option<usize> {
        self.by_lowercase.get(&name.to_lowercase()).map(|columns| columns[0])
    }
}

struct Draft {
    /// As the first file that has it sees it, or in Avro the first with its widest type.
    first: Column,
    /// In a typed format.
    data_type: Option<DataType>,
    cells: Vec<Vec<u8>>,
    rows: usize,
    has_values: bool,
    stray: Option<Stray>,
}

#[derive(Default)]
pub struct Drafts {
    pub names: ColumnNames,
    drafts: Vec<Draft>,
}

impl Drafts {
    /// Takes in a file's columns, and gives the place of each in the stream.
    pub fn add(&mut self, reader: &mut dyn Reader, kind: Kind) -> Result<Vec<usize>, Fault> {
        let own = reader.columns();
        let found = self.names.find(&Vec::from_iter(own.iter().map(|column| column.name.as_str())), kind);
        let mut types = reader.downcast::<arrow::Table>().map(arrow::Table::column_types).into_iter().flatten();
        let mut places = Vec::new();
        for (column, found) in own.iter().zip(found) {
            // An item comes after its array.
            let location =
                column.location.within().map_or(column.location, |own| Location::Item { within: places[own] });
            let place = found.unwrap_or_else(|| {
                let (first, cells) = (column.clone().at(location), Vec::new());
                self.drafts.push(Draft { first, data_type: None, cells, rows: 0, has_values: false, stray: None });
                self.names.push(&column.name)
            });
            let draft = &mut self.drafts[place];
            if kind == Kind::Avro && is_wider(column, &draft.first) {
                draft.first = column.clone().at(location);
            }
            draft.stray = draft.stray.take().or_else(|| column.stray.clone());
            draft.data_type = match (draft.data_type.take(), types.next()) {
                (Some(earlier), Some(later)) => Some(arrow::type_for_rules(&earlier, &later)),
                (earlier, later) => earlier.or(later),
            };
            places.push(place);
        }
        // Files of JSON share the keys of one sample of whole rows, and Avro's reader settles its own types.
        if !matches!(kind, Kind::Jsonl | Kind::Avro) {
            self.sample(reader, &places)?;
        }
        Ok(places)
    }

    fn sample(&mut self, reader: &mut dyn Reader, places: &[usize]) -> Result<(), Fault> {
        // Nulls alone tell no type, so a later file gets its say.
        for &place in places {
            if let Some(draft) = Some(&mut self.drafts[place]).filter(|draft| draft.tells_nothing()) {
                (draft.rows, draft.cells) = (0, Vec::new());
            }
        }
        let mut wanted = Vec::from_iter((0..places.len()).filter(|&own| self.drafts[places[own]].rows < SAMPLE_ROWS));
        let inputs = wanted.iter().map(|&column| Input { column, form: Form::Unused }).collect();
        let plan = Plan { columns: reader.columns().to_vec(), inputs, ..Plan::default() };
        reader.prepare(&plan, Demand::UsedColumns, 1);
        let (mut chunk, mut batch, mut size) = (reader.new_chunk()(), Batch::default(), 0);
        while !wanted.is_empty() && size < SAMPLE_BYTES && reader.read(&mut *chunk, 64 << 10)? {
            batch.begin(&plan, 1, chunk.rows());
            chunk.decode(&plan, &mut batch);
            batch.settle(&plan);
            let rows = batch.good_rows();
            size += if rows.is_empty() { 64 << 10 } else { 0 };
            for &own in &wanted {
                let draft = &mut self.drafts[places[own]];
                for row in rows.iter().cloned().flatten().take(SAMPLE_ROWS - draft.rows) {
                    let mut cell = Vec::new();
                    chunk.cell(row, own, &mut cell);
                    draft.rows += 1;
                    draft.has_values |= !chunk.is_null(row, own, &plan.columns[own], &cell);
                    size += cell.len() + 1;
                    draft.cells.push(cell);
                }
            }
            wanted.retain(|&own| self.drafts[places[own]].rows < SAMPLE_ROWS);
        }
        Ok(())
    }

    pub fn infer(&self, kind: Kind, delimiter: Option<u8>, declarations: &Declarations) -> Vec<Column> {
        let (names, Declarations { settings, zone, .. }) = (&self.names.all, declarations);
        let declared = match_schema(names, declarations.declared());
        let sample: Vec<Vec<&[u8]>> =
            self.drafts.iter().map(|draft| draft.cells.iter().map(Vec::as_slice).collect()).collect();
        let mut columns = Vec::new();
        if kind == Kind::Csv {
            columns = table::infer(names, &sample, delimiter, settings, &declared, zone);
            Column::learn_nulls(&mut columns, &sample);
        }
        for (index, draft) in self.drafts.iter().enumerate().skip(columns.len()) {
            columns.push(match &draft.data_type {
                Some(data_type) => arrow::column_of(&names[index], data_type, &draft.cells, declarations),
                None => draft.first.clone(),
            });
        }
        for (column, draft) in columns.iter_mut().zip(&self.drafts) {
            if let Some((stray, seen)) = column.stray.as_mut().zip(draft.stray.as_ref()) {
                stray.place = seen.place.clone().filter(|_| seen.word == stray.word);
            }
        }
        columns
    }
}

fn is_wider(later: &Column, earlier: &Column) -> bool {
    match (earlier.ty, later.ty) {
        (Type::Int, Type::Float) => true,
        (old, new) if old == new && new.is_number() => earlier.narrow.is_some() && later.narrow.is_none(),
        _ => earlier.empty && !later.empty,
    }
}

impl Draft {
    fn tells_nothing(&self) -> bool {
        self.rows == SAMPLE_ROWS && !self.has_values && (self.data_type.is_none() || self.first.empty)
    }
}

/// The columns of the files, and then those that only the names of folders have.
pub fn with_partitions(
    mut columns: Vec<Column>,
    files: &[DataFile],
    declarations: &Declarations,
) -> (Vec<Column>, ColumnNames) {
    let (mut names, mut values) = (ColumnNames::default(), vec![Vec::new(); columns.len()]);
    columns.iter().for_each(|column| _ = names.push(&column.name));
    for (name, value) in files.iter().flat_map(|file| &file.parts) {
        let column = names.of_partition(name).unwrap_or_else(|| names.push(name));
        values.resize(names.all.len(), Vec::new());
        values[column].push(value.as_deref().unwrap_or_default().as_bytes());
    }
    let declared = match_schema(&names.all, declarations.declared());
    for (index, mut values) in values.into_iter().enumerate().filter(|(_, values)| !values.is_empty()) {
        values.dedup();
        if index == columns.len() {
            columns.push(partition(&names.all[index], values, declared[index], declarations));
        }
        columns[index].is_partition = true;
    }
    (columns, names)
}

/// All its values are known, so whole numbers are ints, as they are to Spark and Arrow.
fn partition(name: &str, values: Vec<&[u8]>, declared: Option<&Declared>, declarations: &Declarations) -> Column {
    let settings = InputSettings { decimal: Some(b'.'), ..declarations.settings.clone() };
    let (names, sample) = ([name.to_owned()], [values]);
    let infer = |entry| table::infer(&names, &sample, None, &settings, &[entry], &declarations.zone).remove(0);
    let (mut column, int) = (infer(declared), Declared::new(name, Type::Int));
    let is_whole = |cell: &&[u8]| column.is_null(cell) || str::from_utf8(cell).is_ok_and(|n| n.parse::<i64>().is_ok());
    if declared.is_none() && column.ty == Type::Float && sample[0].iter().all(is_whole) {
        column = infer(Some(&int));
        column.declared = false;
    }
    column.with_own_null()
}
