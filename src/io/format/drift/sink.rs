//! Starts a file with the schema of its first row, and another file where the schema changes.

use crate::data::text::{listing, quote};
use crate::error::Fault;
use crate::io::format::{ByteSink, Outlet, Portion, SchemaChange, Sequel, Writer};

pub struct DriftSink {
    writer: Box<dyn Writer>,
    name: String,
    sequel: Option<Sequel>,
    /// Until the first row comes, with what stands before that.
    unopened: Option<(Outlet, Portion)>,
    open: Option<(Vec<SchemaChange>, Box<dyn ByteSink>)>,
}

fn described(change: &SchemaChange) -> String {
    match change {
        SchemaChange::Omit(_, name) => format!("lacks {}", quote(name)),
        SchemaChange::Rename(_, old, new) => format!("has {} for {}", quote(new), quote(old)),
        SchemaChange::Retype(name, ty) => format!("has {} as {ty}", quote(name)),
        SchemaChange::Add(name, _) => format!("has {}", quote(name)),
    }
}

impl DriftSink {
    pub fn new(writer: Box<dyn Writer>, mut outlet: Outlet) -> Self {
        let (name, sequel) = (outlet.name.clone(), outlet.sequel.take());
        Self { writer, name, sequel, unopened: Some((outlet, Portion::default())), open: None }
    }

    fn start(&mut self, changes: Vec<SchemaChange>, position: i64) -> Result<(), Fault> {
        let (outlet, mut fillers) = match (self.open.take(), &self.sequel) {
            (None, _) => self.unopened.take().expect("the file is not open yet"),
            (Some((_, sink)), Some(sequel)) => (sink.finish(b"").and_then(|()| sequel())?, Portion::default()),
            (Some((before, _)), None) => return Err(self.second_schema(&before, &changes, position)),
        };
        let mut sink = self.writer.sink_with(outlet, &changes)?;
        sink.write(&mut fillers)?;
        self.open = Some((changes, sink));
        Ok(())
    }

    fn second_schema(&self, before: &[SchemaChange], now: &[SchemaChange], position: i64) -> Fault {
        let only_in = |one: &[SchemaChange], other: &[SchemaChange]| {
            Some(listing(one.iter().filter(|change| !other.contains(change)).map(described), "and"))
                .filter(|it| !it.is_empty())
        };
        let difference = match (only_in(now, before), only_in(before, now)) {
            (Some(new), _) => format!("row {position} of the input {new}, unlike the rows before it"),
            (None, Some(old)) => format!("the first row {old}, unlike row {position} of the input"),
            (None, None) => format!("row {position} of the input has its new columns in another order"),
        };
        Fault::new(format!("{} has one schema for all its rows, and {difference}", self.name))
            .help("have the rule fire on every row, write a folder with `-o NAME/`, or write JSON Lines")
    }
}

impl ByteSink for DriftSink {
    fn write(&mut self, portion: &mut Portion) -> Result<(), Fault> {
        for mut part in portion.parts.drain(..) {
            if let Some((changes, position)) = part.tag.split_last_chunk() {
                let changes: Vec<SchemaChange> = postcard::from_bytes(changes).expect("a part's tag is its changes");
                if self.open.as_ref().is_none_or(|(own, _)| *own != changes) {
                    self.start(changes, i64::from_le_bytes(*position))?;
                }
            }
            match (&mut self.open, &mut self.unopened) {
                (Some((_, sink)), _) => sink.write(&mut part)?,
                (_, unopened) => unopened.iter_mut().for_each(|(_, fillers)| fillers.bytes.append(&mut part.bytes)),
            }
        }
        Ok(())
    }

    fn settle(&mut self) -> Result<(), Fault> {
        self.open.iter_mut().try_for_each(|(_, sink)| sink.settle())
    }

    fn finish(mut self: Box<Self>, trailer: &[u8]) -> Result<(), Fault> {
        if self.open.is_none() {
            self.start(Vec::new(), 0)?;
        }
        self.open.into_iter().try_for_each(|(_, sink)| sink.finish(trailer))
    }
}
