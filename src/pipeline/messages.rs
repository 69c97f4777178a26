//! Which format a topic's messages have, and a reader for it.

use super::{Job, Topic};
use crate::compiler::check::Declarations;
use crate::error::Fault;
use crate::io::format::message::Opaque;
use crate::io::format::{self, Kind, Reader, split_ending};

pub fn open(topic: &mut Topic, job: &Job, declarations: &Declarations) -> Result<(Kind, Box<dyn Reader>), Fault> {
    let (name, has_registry) = (topic.name(), topic.job.settings.of_registry().any(|(name, _)| name == "url"));
    let messages: Vec<_> = topic.messages().collect();
    let kind = match (job.from, Kind::of_messages(&messages)) {
        (Some(Kind::Avro), _) => Kind::Framed,
        (Some(named), _) => named,
        (None, Kind::Bytes) if declarations.settings.delimiter.is_some() => Kind::Csv,
        (None, Kind::Framed) if !has_registry => {
            topic.job.settings.warn(&format!(
                "the messages of {name} have the ids of schemas, as Avro and Protobuf do, and pass as opaque bytes; to \
                 read their fields, give --registry URL"
            ));
            Kind::Bytes
        }
        (None, Kind::Bytes) => {
            topic.job.settings.warn(&format!(
                "the messages of {name} are neither JSON nor CSV, and pass as opaque bytes; --from bytes confirms that"
            ));
            Kind::Bytes
        }
        (None, found) => found,
    };
    let reader: Box<dyn Reader> = match kind {
        Kind::Framed => framed(topic, job, declarations)?,
        Kind::Bytes => Box::new(Opaque::new(&name, declarations)?),
        _ => {
            let rows: Vec<_> = messages.iter().map(|message| split_ending(message).0).collect();
            format::open_messages(&name, kind, &rows, declarations)?
        }
    };
    Ok((kind, reader))
}

#[cfg(feature = "registry")]
fn framed(topic: &mut Topic, job: &Job, declarations: &Declarations) -> Result<Box<dyn Reader>, Fault> {
    use crate::io::connector::registry::Client;
    use crate::io::format::encoded::framed::{Catalogue, Messages};

    let lacks =
        || Fault::new("the messages cannot be read without their schemas").help("give --registry URL").in_usage();
    let (client, saved) = (Client::new(&topic.job.settings)?.ok_or_else(lacks)?, topic.saved_schemas());
    let catalogue = Catalogue::new(Box::new(client), &topic.job.address.topic, saved);
    let is_bound = topic.job.is_relayed && matches!(job.to, None | Some(Kind::Avro | Kind::Framed));
    let sample: Vec<_> = topic.messages().collect();
    let reader =
        Messages::open((&topic.name(), catalogue), (&sample, &|index| topic.place(index)), declarations, is_bound)?;
    topic.save_schemas(&reader.save());
    Ok(Box::new(reader))
}

#[cfg(not(feature = "registry"))]
fn framed(_: &mut Topic, _: &Job, _: &Declarations) -> Result<Box<dyn Reader>, Fault> {
    Err(Fault::new("this pol was built without the feature `registry`").help("build it without --no-default-features"))
}
