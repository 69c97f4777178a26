//! The schemas of a topic. Each is fetched once.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::json_schema::JsonSchema;
use crate::data::text::{harmless, quote};
use crate::error::Fault;
use crate::io::format::binary::wire::Cursor;
use crate::io::format::encoded::avro::Avro;
use crate::io::format::encoded::codec::Codec;
use crate::io::format::encoded::rows::Schema;

/// Garbage may name any number of ids.
const MOST_UNKNOWN_IDS: usize = 1 << 16;
/// The zero and the id.
const FRAME: usize = 5;

pub trait Registry: Send {
    /// Its address, without any login.
    fn name(&self) -> &str;

    /// Nothing if it has no such id.
    fn definition(&self, id: u32) -> Result<Option<Definition>, Fault>;

    /// The id of the newest schema for a topic's values, if it tells of one.
    fn newest(&self, topic: &str) -> Result<Option<u32>, Fault>;
}

/// Saved state has these, so the order of the fields is frozen.
#[derive(Clone, Serialize, Deserialize)]
pub struct Definition {
    /// `AVRO`, `PROTOBUF` or `JSON`.
    pub language: String,
    pub text: String,
    /// The name and the text of all that it refers to, each after those that it refers to itself.
    pub references: Vec<(String, String)>,
}

/// The bytes in front of a record, and the schema that they name.
#[derive(Clone)]
pub struct Framing {
    pub header: Vec<u8>,
    pub schema: Schema,
}

pub struct Catalogue {
    registry: Box<dyn Registry>,
    definitions: BTreeMap<u32, Definition>,
    unknown: HashSet<u32>,
    /// By their headers.
    schemas: HashMap<Vec<u8>, Schema>,
    /// That of the topic at the start of its first run.
    newest: Option<u32>,
    /// The topic, if this is that run.
    topic: Option<String>,
}

impl Catalogue {
    /// `saved` is what [`Catalogue::save`] gave an earlier run, whose columns this one must have too.
    pub fn new(registry: Box<dyn Registry>, topic: &str, saved: Option<&[u8]>) -> Self {
        let (definitions, newest) = saved.and_then(|saved| postcard::from_bytes(saved).ok()).unwrap_or_default();
        let topic = saved.is_none().then(|| topic.to_owned());
        Self { registry, definitions, unknown: HashSet::new(), schemas: HashMap::new(), newest, topic }
    }

    pub fn save(&self) -> Vec<u8> {
        postcard::to_stdvec(&(&self.definitions, self.newest)).expect("writing to memory cannot fail")
    }

    /// The topic's newest schema, which its first messages may not have yet, for messages such as `like` frames.
    pub(super) fn newest(&mut self, like: &Framing) -> Result<Option<Framing>, Fault> {
        if let Some(topic) = self.topic.take() {
            self.newest = self.registry.newest(&topic)?;
        }
        let Some(id) = self.newest else { return Ok(None) };
        let found = self.find(&[&[0][..], &id.to_be_bytes(), &like.header[FRAME..]].concat())?.ok();
        let root = |framing: &Framing| {
            let types = framing.schema.codec.types();
            types.nodes[types.root].name.clone()
        };
        // A file of Protobuf may have gained another message in that place.
        Ok(found.filter(|found| found.header.len() == FRAME || root(found) == root(like)))
    }

    /// Fails if no message of this schema can be read for now. Otherwise it may tell why this one is bad.
    pub(super) fn find(&mut self, message: &[u8]) -> Result<Result<Framing, String>, Fault> {
        let Some(&[0, a, b, c, d]) = message.first_chunk::<FRAME>() else {
            return Ok(Err("it does not start with a zero and the id of a schema".to_owned()));
        };
        let id = u32::from_be_bytes([a, b, c, d]);
        if !self.definitions.contains_key(&id) && !self.unknown.contains(&id) {
            if self.unknown.len() == MOST_UNKNOWN_IDS {
                self.unknown.clear();
            }
            match self.registry.definition(id)? {
                Some(definition) => _ = self.definitions.insert(id, definition),
                None => _ = self.unknown.insert(id),
            }
        }
        let Some(definition) = self.definitions.get(&id) else {
            return Ok(Err(format!("it has the schema id {id}, which the registry {} lacks", self.registry.name())));
        };
        let mut from = Cursor { bytes: message, at: FRAME };
        let Some(path) = (if definition.language == "PROTOBUF" { message_path(&mut from) } else { Some(Vec::new()) })
        else {
            return Ok(Err(format!("it does not say which message of schema {id} it is")));
        };
        let header = message[..from.at].to_vec();
        if !self.schemas.contains_key(&header) {
            let unreadable = |cause: String| {
                Fault::new(format!("cannot read schema {id} of {}: {}", self.registry.name(), harmless(&cause, 300)))
                    .help("with --from bytes, the messages can still be dropped, duplicated and delayed")
            };
            let Some(codec) = codec(definition, &path).map_err(unreadable)? else {
                return Ok(Err(format!("it is a message that schema {id} lacks")));
            };
            self.schemas.insert(header.clone(), Schema::new(&format!("schema {id}"), codec));
        }
        Ok(Ok(Framing { schema: self.schemas[&header].clone(), header }))
    }
}

/// The index of a message in its file, and then that of one within each.
fn message_path(from: &mut Cursor<'_>) -> Option<Vec<usize>> {
    let mut index = || usize::try_from(from.zigzag().ok()?).ok();
    match index()? {
        0 => Some(vec![0]),
        count => (0..count).map(|_| index()).collect(),
    }
}

#[cfg_attr(not(feature = "protobuf"), allow(unused_variables))]
fn codec(
    Definition { language, text, references }: &Definition,
    path: &[usize],
) -> Result<Option<Arc<dyn Codec>>, String> {
    let texts: Vec<_> = references.iter().map(|(_, text)| text.as_str()).collect();
    Ok(match language.as_str() {
        "AVRO" => Some(Arc::new(Avro::parse(text, &texts)?)),
        "JSON" => Some(Arc::new(JsonSchema::parse(text, references)?)),
        #[cfg(feature = "protobuf")]
        "PROTOBUF" => super::protobuf::Protobuf::parse(text, &texts, path)?.map(|codec| Arc::new(codec) as _),
        #[cfg(not(feature = "protobuf"))]
        "PROTOBUF" => return Err("this pol was built without the feature `protobuf`".to_owned()),
        other => return Err(format!("it has the type {}, and not AVRO, PROTOBUF or JSON", quote(other))),
    })
}
