//! The columns of a topic beyond those of its sample: late keys, and the parts of a message around its value.

use super::topic::{Start, Topic};
use super::{Job, messages};
use crate::compiler::check::{Declarations, Environment, codes, column_named};
use crate::compiler::scenario::Parsed;
use crate::data::table::{Column, MESSAGE_TIMESTAMP, MessagePart, Reach};
use crate::error::Fault;
use crate::io::format::json::Survey;
use crate::io::format::message::WithParts;
use crate::io::format::{Envelopes, Kind, Reader, SAMPLE_ROWS, split_ending};

/// How many messages a run that does not end by itself looks at before it starts.
const MOST_AHEAD: i64 = 1_000_000;

/// A reader of the topic with all columns that the job needs, and the declarations that gave it.
pub fn open(topic: &mut Topic, scenario: &Parsed, job: &Job) -> Result<(Kind, Box<dyn Reader>, Declarations), Fault> {
    let mut declarations = topic.declarations(scenario);
    let (kind, mut reader) = messages::open(topic, job, &declarations)?;
    if kind == Kind::Jsonl
        && let Some(reach) = topic.survey(&*reader, &declarations)?
    {
        declarations.reach = reach;
        (_, reader) = messages::open(topic, job, &declarations)?;
    }
    let parts = message_columns(scenario, job, reader.columns());
    Ok((kind, WithParts::around(reader, parts), declarations))
}

impl Topic {
    /// Those with which to read the messages' values.
    fn declarations(&self, scenario: &Parsed) -> Declarations {
        let (mut declarations, is_of_value) = (scenario.for_reader(), |name: &str| MessagePart::named(name).is_none());
        declarations.reach.names.retain(|name| is_of_value(name));
        declarations.schema.iter_mut().for_each(|schema| schema.retain(|entry| is_of_value(&entry.name)));
        // Saved state goes on with the columns that it has.
        declarations.reach.first_items &= self.saved_identity().is_none_or(|saved| saved.has_items());
        // A profile takes new keys as they come.
        declarations.reach.late_keys &= !self.job.is_observed;
        declarations
    }

    /// Looks for late keys among the messages that the topic holds, if the run needs them. Saved state keeps what was
    /// found. Gives what to read the sample with again, unless that changes nothing.
    fn survey(&mut self, reader: &dyn Reader, declarations: &Declarations) -> Result<Option<Reach>, Fault> {
        let new = || Survey::new(declarations, reader.columns()).filter(Survey::seeks_keys);
        let (Some(survey), Some(messages)) = (new(), reader.of_messages()) else { return Ok(None) };
        if let Start::Fresh(starts) = &self.start {
            let share = |count: i64| count / starts.len() as i64;
            let end = |(number, &start): (i32, &i64)| {
                let end = self.consumer.extent(number)?.end;
                Ok(match end - start {
                    // The sample has them all.
                    count if count <= share(SAMPLE_ROWS as i64) => start,
                    _ if self.job.until_end => end,
                    count => start + count.min(share(MOST_AHEAD)),
                })
            };
            let ends: Vec<_> = (0..).zip(starts).map(end).collect::<Result<_, Fault>>()?;
            // One for each partition, so that the order in which those arrive makes no difference.
            let mut surveys: Vec<_> = starts.iter().filter_map(|_| Some((new()?, Vec::new()))).collect();
            let mut chunk = [reader.chunk_to_fill()];
            let mut look = |survey: &mut Survey, text: &mut Vec<u8>| {
                messages.load(&mut *chunk[0], text, &mut Envelopes::default());
                survey.add(&mut chunk);
                text.clear();
            };
            self.consumer.look_ahead(starts, &ends, |partition, value| {
                let (survey, text) = &mut surveys[partition];
                if messages.frame(split_ending(value).0, text, &mut Vec::new()).is_ok() {
                    text.push(b'\n');
                }
                if text.len() >= 32 << 10 {
                    look(survey, text);
                }
            })?;
            let mut witnesses = Vec::new();
            for (mut survey, mut text) in surveys {
                look(&mut survey, &mut text);
                witnesses.extend_from_slice(&survey.finish(false).witnesses);
            }
            self.save_witnesses(&witnesses);
        }
        let witnesses = self.witnesses();
        Ok((!witnesses.is_empty()).then(|| Reach { witnesses: witnesses.into(), ..survey.finish(false) }))
    }
}

/// The parts that the scenario names and, if the job needs an event time that the value's `own` columns do not give,
/// the timestamp.
fn message_columns(scenario: &Parsed, job: &Job, own: &[Column]) -> Vec<Column> {
    let Declarations { reach, zone, .. } = scenario.for_reader();
    let column = |name: &str| {
        let part = MessagePart::named(name).filter(|_| column_named(name, own.iter().map(|it| &it.name)).is_none())?;
        Some(part.column(name, scenario.declarations.declared(), &zone))
    };
    let mut columns: Vec<_> = reach.names.iter().filter_map(|name| column(name)).collect();
    let lacks_time = || {
        let all = [own, &columns].concat();
        match scenario.check(Environment { columns: Some(&all), overrides: &job.overrides, ..Environment::default() }) {
            Ok((program, _)) => program.time.is_none() && (reach.event_time || job.pace.is_some()),
            Err(findings) => findings.diagnostics.iter().any(|fault| fault.code == &codes::NO_TIME),
        }
    };
    // One that a stray word has made text is a fault to mend.
    let has_spoilt_time = own.iter().any(Column::is_nearly_time);
    if columns.iter().all(|column| column.name != MESSAGE_TIMESTAMP) && !has_spoilt_time && lacks_time() {
        columns.extend(column(MESSAGE_TIMESTAMP));
    }
    columns
}
