//! The outputs of a run: how threads render them, and where the results go in order.

use super::episodes::Episodes;
use super::log::Log;
use super::mask::Mask;
use super::portions::Portions;
use crate::compiler::plan::Plan;
use crate::data::table::Location;
use crate::data::text::quote;
use crate::data::time::Zone;
use crate::error::Fault;
use crate::io::dataset::FolderReader;
use crate::io::format::drift::{Framing, with_drift};
use crate::io::format::message::Packer;
use crate::io::format::{self, ByteSink, Demand, Ids, Kind, LineSink, NewChunk, Outlet, SENT, Stamper, Target, Writer};
use crate::pipeline::spill::Sorter;
use crate::pipeline::{Job, Source};

pub struct Outlets {
    pub data: Outlet,
    pub log: Option<Outlet>,
    pub mask: Option<Outlet>,
    pub episodes: Option<Outlet>,
    pub clean: Option<Outlet>,
    /// Takes a [`Lineage`] for each row of the output.
    pub lineage: Option<Outlet>,
}

impl Outlets {
    /// With none of the optional ones.
    pub fn of(data: Outlet) -> Self {
        Self { data, log: None, mask: None, episodes: None, clean: None, lineage: None }
    }

    /// That of the output, for an input in the format `from`.
    pub fn format(&self, job: &Job, from: Kind) -> Kind {
        let is_topic = self.data.producer().is_some();
        match job.to.or(self.data.kind()) {
            Some(Kind::Avro) if is_topic => Kind::Framed,
            Some(named) => named,
            None if (is_topic && from.is_blocks()) || (!is_topic && from.is_of_topics()) => Kind::Jsonl,
            None => from,
        }
    }
}

type Adapt = dyn Fn(&mut Vec<u8>, usize) + Send + Sync;

/// What every thread's renderer starts from.
pub struct Writers {
    pub format: Kind,
    pub new_chunk: NewChunk,
    pub data: Box<dyn Writer>,
    pub clean: Option<Box<dyn Writer>>,
    pub log: Option<Log>,
    pub adapt: Option<Box<Adapt>>,
    pub mask: Option<Mask>,
    pub has_lineage: bool,
    pub stamper: Option<Stamper>,
}

impl Writers {
    /// Also tells the reader what will be asked of it. Unless the output `has_same_rows` as the input, that is all.
    pub fn new(source: &mut Source<'_>, plan: &Plan, outlets: &Outlets, has_same_rows: bool) -> Result<Self, Fault> {
        let to = outlets.format(source.job, source.kind);
        check_messages(source, to)?;
        check_parts(plan, outlets)?;
        let is_alike = has_same_rows && to == source.kind && outlets.clean.is_none() && !plan.drifts();
        source.reader.prepare(plan, if is_alike { Demand::SameRows } else { Demand::Everything }, source.job.threads);
        let threads = source.job.threads;
        let target = |kind: Kind, ids: Ids| {
            if let Some(taken) = plan.columns.iter().find(|column| ids.names().contains(&column.name.as_str())) {
                let message =
                    format!("the input already has a column {}, which --ids and --clean would add", quote(&taken.name));
                return Err(Fault::new(message).help("rename that column, or go without them"));
            }
            Ok(Target { kind, threads })
        };
        let ids = if source.job.ids { Ids::IdAndStream } else { Ids::None };
        let is_topic = outlets.data.producer().is_some();
        let uses_lines = source.job.to.is_some() || is_topic || Kind::names_json_lines(&outlets.data.name);
        let mut data = match source.reader.downcast_mut::<FolderReader>().filter(|_| outlets.data.folder.is_some()) {
            Some(folder) => folder.tree_writer(plan, (ids, target(to, ids)?), uses_lines)?,
            None => {
                let mut data = format::writer(&*source.reader, plan, ids, target(to, ids)?)?;
                if uses_lines {
                    data.use_lines();
                }
                with_drift(data, plan, ids, if is_topic { Framing::Messages } else { Framing::File })?
            }
        };
        let writer = |kind: Kind, ids: Ids| format::writer(&*source.reader, plan, ids, target(kind, ids)?);
        let mut stamper = source.job.stamp.then(|| stamper(&mut *data, plan, to)).transpose()?;
        if let Some(producer) = outlets.data.producer() {
            data = Box::new(Packer::new((data, to), producer, plan, source.job.key.as_deref(), stamper.take())?);
        }
        let mut clean = outlets
            .clean
            .as_ref()
            .map(|clean| writer(clean.kind().unwrap_or(if to.is_of_topics() { Kind::Jsonl } else { to }), Ids::Id))
            .transpose()?;
        if outlets.clean.as_ref().is_some_and(|clean| Kind::names_json_lines(&clean.name)) {
            clean.iter_mut().for_each(|clean| clean.use_lines());
        }
        let log = outlets.log.as_ref().map(|log| Log::new(plan, log, !data.separates_by_commas(), threads));
        let encoding = data.encoding();
        let adapt = (!encoding.is_utf8())
            .then(|| Box::new(move |text: &mut Vec<u8>, from| encoding.replace_missing(text, from)) as _);
        let (mask, has_lineage) = (outlets.mask.as_ref().map(|_| Mask::new(plan)), outlets.lineage.is_some());
        Ok(Self {
            format: to,
            new_chunk: source.reader.new_chunk(),
            data,
            clean,
            log,
            adapt,
            mask,
            has_lineage,
            stamper,
        })
    }
}

fn check_parts(plan: &Plan, outlets: &Outlets) -> Result<(), Fault> {
    let mut edited = plan.edited().into_iter().map(|column| &plan.columns[column]);
    let part = edited.find(|column| column.location == Location::Message && outlets.data.producer().is_none());
    part.map_or(Ok(()), |part| {
        let fault = Fault::new(format!("the scenario changes {}, and the output is no topic", quote(&part.name)));
        Err(fault.help("only a message has a place for it, so write to kafka://HOST:PORT/TOPIC"))
    })
}

/// Binary messages are only ever changed, and have no place for further columns.
fn check_messages(Source { job, kind, .. }: &Source<'_>, to: Kind) -> Result<(), Fault> {
    let fault = match to {
        _ if !to.is_of_topics() => return Ok(()),
        _ if to != *kind => {
            Fault::new(format!("only messages that come in {to} are written so, and the input is {kind}"))
                .help("leave out --to, or write JSON with --to jsonl")
        }
        _ if job.ids || job.stamp => Fault::new(format!("--ids and --stamp add columns, which {to} cannot take"))
            .help("with --log, the header `pol.row` numbers the messages; or write JSON with --to jsonl"),
        _ => return Ok(()),
    };
    Err(fault.in_usage())
}

fn stamper(writer: &mut dyn Writer, plan: &Plan, to: Kind) -> Result<Stamper, Fault> {
    if plan.columns.iter().any(|column| column.name == SENT) {
        let fault = Fault::new(format!("the input already has a column {}, which --stamp would add", quote(SENT)));
        return Err(fault.help("rename that column, or go without it"));
    }
    if plan.drifts() && to == Kind::Csv {
        return Err(Fault::new("--stamp cannot add to CSV whose columns change").help("write JSON Lines").in_usage());
    }
    let fault = || Fault::new(format!("--stamp needs rows that leave one by one, and {to} is written in batches"));
    writer.stamper().ok_or_else(|| fault().help("write CSV or JSON Lines").in_usage())
}

fn mask_sink((mask, outlet): (&Mask, Outlet)) -> Result<Box<dyn ByteSink>, Fault> {
    Ok(Box::new(LineSink::plain(outlet, &mask.header)?))
}

pub struct Outputs {
    data: Box<dyn ByteSink>,
    log: Option<Box<dyn ByteSink>>,
    mask: Option<Box<dyn ByteSink>>,
    clean: Option<Box<dyn ByteSink>>,
    lineage: Option<Outlet>,
    episodes: Option<Episodes>,
    sorter: Sorter,
    fillers: Vec<u8>,
}

impl Outputs {
    pub fn new(writers: &Writers, plan: &Plan, zone: &Zone, outlets: Outlets) -> Result<Self, Fault> {
        Ok(Self {
            data: writers.data.sink(outlets.data)?,
            log: writers.log.as_ref().zip(outlets.log).map(|(log, outlet)| log.sink(outlet)).transpose()?,
            mask: writers.mask.as_ref().zip(outlets.mask).map(mask_sink).transpose()?,
            clean: writers.clean.as_ref().zip(outlets.clean).map(|(clean, outlet)| clean.sink(outlet)).transpose()?,
            lineage: outlets.lineage,
            episodes: outlets.episodes.map(|outlet| Episodes::new(plan, zone, outlet)).transpose()?,
            sorter: Sorter::default(),
            fillers: Vec::new(),
        })
    }

    /// Writes the portions, and leaves them empty.
    pub fn write(&mut self, portions: &mut Portions) -> Result<(), Fault> {
        let Portions { data, log, mask, clean, lineage, spans, unsorted, sort_keys, fillers } = portions;
        for (sink, portion) in [
            (Some(&mut self.data), data),
            (self.log.as_mut(), log),
            (self.mask.as_mut(), mask),
            (self.clean.as_mut(), clean),
        ] {
            sink.into_iter().try_for_each(|sink| sink.write(portion))?;
            portion.bytes.clear();
            portion.records.clear();
        }
        self.lineage.iter_mut().try_for_each(|outlet| outlet.put(lineage))?;
        lineage.clear();
        if let Some(episodes) = &mut self.episodes {
            spans.drain(..).try_for_each(|span| episodes.add(span))?;
        }
        spans.clear();
        let mut start = 0;
        for (key, end) in sort_keys.drain(..) {
            self.sorter.push(key, &unsorted[std::mem::replace(&mut start, end)..end])?;
        }
        unsorted.clear();
        self.fillers.append(fillers);
        Ok(())
    }

    /// Waits until all that was written has arrived.
    pub fn settle(&mut self) -> Result<(), Fault> {
        let others = [&mut self.log, &mut self.mask, &mut self.clean].into_iter().flatten();
        others.chain([&mut self.data]).try_for_each(|sink| sink.settle())
    }

    /// The rows that wait to be sorted, and what stood between them.
    pub fn take_unsorted(&mut self) -> (Sorter, Vec<u8>) {
        (std::mem::take(&mut self.sorter), std::mem::take(&mut self.fillers))
    }

    pub fn finish(self, trailer: &[u8]) -> Result<(), Fault> {
        self.data.finish(trailer)?;
        [self.log, self.mask, self.clean].into_iter().flatten().try_for_each(|sink| sink.finish(b""))?;
        self.episodes.into_iter().try_for_each(Episodes::finish)
    }
}
