//! What one Java object has on this side, and its requests.

use polc::embed::OnBadRow;
use polc::embed::keyed::{Bundle, Field, Mode, Part, Parts, Task, Worker};
use polc::{Diagnostic, Error, Options, Scenario};

use crate::arrays::Arrays;
use crate::steps::{Detail, Steps};
use crate::wire::{Reader, Writer};

/// A request starts with one of these.
const LOAD: u8 = 0;
const PARSE: u8 = 1;
const OPEN: u8 = 2;
const COMPILE: u8 = 3;
const KEY: u8 = 4;
const PUSH: u8 = 5;
const FINISH: u8 = 6;
const START: u8 = 7;
const RESUME: u8 = 8;
const CONVERT: u8 = 9;
const SAVE: u8 = 10;
const ACCEPT: u8 = 11;

/// An answer starts with one of these. A message and diagnostics follow all but the first.
const DONE: u8 = 0;
const FAULT_IN_SCENARIO: u8 = 1;
const FAULT_IN_DATA: u8 = 2;
const FAILURE: u8 = 3;

#[derive(Default)]
pub struct Session(Option<Open>);

struct Open {
    worker: Worker,
    width: usize,
    detail: Detail,
    /// Java chooses the place of each.
    parts: Vec<Part>,
}

pub fn failure(message: &str) -> Vec<u8> {
    refusal(FAILURE, message, &[])
}

fn refusal(status: u8, message: &str, diagnostics: &[Diagnostic]) -> Vec<u8> {
    let mut answer = Writer(vec![status]);
    answer.bytes(message).list(diagnostics, |answer, found| {
        answer.bytes(&found.code).bytes(&found.file).index(found.line).index(found.column);
        answer.bytes(&found.message).bytes(found.help.as_deref().unwrap_or_default())
    });
    answer.0
}

impl Session {
    pub fn answer(&mut self, request: &[u8]) -> Vec<u8> {
        let (mut answer, mut request) = (Writer(Vec::with_capacity(request.len())), Reader(request));
        let kind = request.byte();
        match self.serve(kind, &mut request, answer.byte(DONE)) {
            Ok(()) => answer.0,
            Err(error) if kind == PUSH => refusal(FAULT_IN_DATA, &error.to_string(), &[]),
            Err(error) => refusal(FAULT_IN_SCENARIO, &error.to_string(), error.diagnostics()),
        }
    }

    fn serve(&mut self, kind: u8, request: &mut Reader<'_>, answer: &mut Writer) -> Result<(), Error> {
        match kind {
            LOAD => _ = answer.bytes(Bundle::of(&Scenario::load(request.text())?)?.to_bytes()?),
            PARSE => _ = answer.bytes(Bundle::of(&Scenario::new(&request.text(), &request.text())?)?.to_bytes()?),
            OPEN => self.0.insert(Open::new(request)?).describe(answer),
            _ => self.0.as_mut().expect("a worker is opened first").serve(kind, request, answer)?,
        }
        Ok(())
    }
}

impl Open {
    fn new(request: &mut Reader<'_>) -> Result<Self, Error> {
        let scenario = Bundle::from_bytes(request.bytes())?;
        let fields = request.list(|request| {
            let (name, type_name, arrow) = (request.text(), request.text(), request.text());
            let data_type = (!arrow.is_empty()).then(|| arrow.parse().expect("Java names a type of Arrow"));
            Field { name, type_name, data_type }
        });
        let seed = request.flag().then_some(request.word().cast_unsigned());
        let params = request.list(|request| (request.text(), request.text()));
        let options = seed.into_iter().fold(Options::default(), Options::seed);
        let options = params.iter().fold(options, |options, (name, value)| options.param(name, value));
        let on_bad_row = [OnBadRow::Stop, OnBadRow::Pass, OnBadRow::Skip][usize::from(request.byte())];
        let mode = match (request.byte(), request.text()) {
            (0, help) => Mode::Divided(help),
            (1, _) => Mode::Undivided,
            _ => Mode::Local,
        };
        let (ids, logs, width) = (request.flag(), request.flag(), fields.len());
        let detail = Detail { ids, keys: matches!(mode, Mode::Local) };
        let worker = Worker::new(Task { scenario, options, mode, on_bad_row, ids, logs }, fields)?;
        Ok(Self { worker, width, detail, parts: Vec::new() })
    }

    fn describe(&self, answer: &mut Writer) {
        let worker = &self.worker;
        answer
            .byte(match worker.parts {
                Parts::Tuples => 0,
                Parts::Keys => 1,
                Parts::Whole => 2,
            })
            .byte(worker.is_ordered)
            .byte(worker.holds)
            .byte(worker.multiplies)
            .list(&worker.used, |answer, &field| answer.index(field))
            .list(&worker.key_columns, |answer, &field| answer.index(field))
            .list(worker.retyped(), |answer, (field, is_text)| answer.index(field).byte(is_text))
            .list(&worker.warnings, Writer::bytes)
            .list(worker.streams(), Writer::bytes)
            .list(worker.labels(), |answer, labels| answer.list(labels, Writer::bytes))
            .bytes(worker.identity());
    }

    fn serve(&mut self, kind: u8, request: &mut Reader<'_>, answer: &mut Writer) -> Result<(), Error> {
        let Self { worker, width, detail, parts } = self;
        match kind {
            COMPILE => worker.compile(),
            KEY => {
                let mut arrays = Arrays::new(worker, &worker.key_columns, 1);
                arrays.add_row(request);
                answer.bytes(worker.key(arrays.finish(worker, *width)));
            }
            PUSH => {
                let rows = request.index();
                let mut arrays = Arrays::new(worker, &worker.used, rows);
                let owner = |_| {
                    let owner = request.index() as u32;
                    arrays.add_row(request);
                    owner
                };
                let (owners, mut steps): (Vec<_>, _) =
                    ((0..rows).map(owner).collect(), Steps { answer, detail: *detail });
                let bad_rows = worker.push(arrays.finish(worker, *width), (parts, &owners), &mut steps)?;
                steps.end(bad_rows);
            }
            FINISH => {
                let mut steps = Steps { answer, detail: *detail };
                worker.finish(&mut parts[request.index()], &mut steps);
                steps.end(0);
            }
            START => put(parts, request.index(), Part::default()),
            RESUME => put(parts, request.index(), Part::resume(request.bytes())?),
            CONVERT => {
                let (place, (part, waiting)) = (request.index(), worker.convert_released(request.bytes())?);
                put(parts, place, part);
                answer.list(&waiting, |answer, tuple| {
                    let answer = answer.word(tuple.ticket()).bytes(tuple.pickle());
                    answer.list(tuple.changes(), |answer, (field, cell)| answer.index(field).cell(cell))
                });
            }
            SAVE => _ = answer.bytes(parts[request.index()].save()),
            ACCEPT => worker.accept(request.bytes())?,
            _ => unreachable!("Java makes no other request"),
        }
        Ok(())
    }
}

fn put(parts: &mut Vec<Part>, place: usize, part: Part) {
    parts.resize_with(parts.len().max(place + 1), Part::default);
    parts[place] = part;
}
