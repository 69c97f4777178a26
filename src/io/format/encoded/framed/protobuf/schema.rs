//! Reads the messages of a `.proto` file. A registry has it as text, or as a descriptor in Base64.

use std::collections::HashMap;

use arrow_schema::{DataType, TimeUnit};
use base64::Engine;
use prost::Message as _;
use prost_types::field_descriptor_proto::{Label, Type};
use prost_types::{DescriptorProto, EnumDescriptorProto, FieldDescriptorProto, FileDescriptorProto};

use crate::data::time::{EARLIEST, LATEST};
use crate::io::format::binary::wire::Coding;
use crate::io::format::encoded::scalar::Scalar;
use crate::io::format::encoded::types::{self, Record, Shape, Types};

pub const COUNTED: Coding = Coding::Counted { is_zigzag: false };

/// Registries know these files without a reference. Their timestamps and wrappers are single values to us, and a
/// field of any other type that is not at hand is copied as bytes.
const WELL_KNOWN: [&str; 2] = [
    "syntax = 'proto3'; package google.protobuf;
     message Duration { int64 seconds = 1; int32 nanos = 2; }
     message FieldMask { repeated string paths = 1; }
     message Any { string type_url = 1; bytes value = 2; }",
    "syntax = 'proto3'; package google.type;
     message Date { int32 year = 1; int32 month = 2; int32 day = 3; }
     message TimeOfDay { int32 hours = 1; int32 minutes = 2; int32 seconds = 3; int32 nanos = 4; }
     message LatLng { double latitude = 1; double longitude = 2; }
     message Money { string currency_code = 1; int64 units = 2; int32 nanos = 3; }",
];

pub struct Protobuf {
    pub(super) types: Types,
    /// For each record of the types, the indices of its fields.
    pub(super) messages: Vec<std::ops::Range<usize>>,
    pub(super) fields: Vec<Field>,
    pub(super) root: usize,
}

pub struct Field {
    pub number: u64,
    /// Its `"name":`.
    pub key: Vec<u8>,
    pub node: usize,
    pub value: Value,
    pub presence: Presence,
}

#[derive(Clone)]
pub enum Value {
    Plain(Scalar, Coding),
    /// In a message of its own, which gives it a null.
    Wrapped(Scalar, Coding),
    Timestamp(Scalar),
    Message(usize),
    Unknown,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Presence {
    /// It is zero or empty if it is left out.
    Implicit,
    Optional,
    Required,
    OneOf(i32),
    Repeated,
    Map,
}

/// Also tells whether it was a descriptor.
fn read(text: &str) -> Result<(FileDescriptorProto, bool), String> {
    if let Ok(bytes) = base64::engine::general_purpose::STANDARD.decode(text.trim()) {
        return FileDescriptorProto::decode(&bytes[..]).map(|file| (file, true)).map_err(|cause| cause.to_string());
    }
    protox_parse::parse("schema", text).map(|file| (file, false)).map_err(|cause| {
        let before = cause.span().and_then(|span| text.get(..span.start)).unwrap_or_default();
        format!("in line {}, {cause}", before.matches('\n').count() + 1)
    })
}

fn is_map_entry(message: &DescriptorProto) -> bool {
    message.options.as_ref().is_some_and(|options| options.map_entry())
}

fn joined(scope: &str, name: &str) -> String {
    if scope.is_empty() { name.to_owned() } else { format!("{scope}.{name}") }
}

impl Protobuf {
    /// The message at `path` in the file, if there is one. Fails with a clause.
    pub fn parse(text: &str, references: &[&str], path: &[usize]) -> Result<Option<Self>, String> {
        let (own, is_descriptor) = read(text)?;
        let others = WELL_KNOWN.iter().chain(references).map(|text| Ok(read(text)?.0));
        let others = others.collect::<Result<Vec<_>, String>>()?;
        let mut pool = Pool::default();
        for file in others.iter().chain([&own]) {
            pool.add(file.package(), (&file.message_type, &file.enum_type), file.syntax() == "proto3");
        }
        let (mut name, mut among) = (own.package().to_owned(), &own.message_type);
        for &index in path {
            // Those who register a descriptor count the types of its maps too, which a text does not have.
            let mut counted = among.iter().filter(|message| is_descriptor || !is_map_entry(message));
            let Some(message) = counted.nth(index) else { return Ok(None) };
            (name, among) = (joined(&name, message.name()), &message.nested_type);
        }
        let Some(&Named::Message(root)) = pool.named.get(&name) else { return Ok(None) };
        let mut codec = Self { types: Types::default(), messages: Vec::new(), fields: Vec::new(), root };
        pool.messages.iter().for_each(|message| codec.add_message(message, &pool));
        codec.types.root = codec.types.add(&name, Shape::Record(root));
        Ok(Some(codec))
    }

    fn add_message(&mut self, message: &Message<'_>, pool: &Pool<'_>) {
        let (start, mut record) = (self.fields.len(), Record::default());
        for field in &message.descriptor.field {
            let (name, value) = pool.value(field, &message.name);
            let entry = if let Value::Message(index) = value { Some(&pool.messages[index]) } else { None };
            let entry = entry.filter(|entry| is_map_entry(entry.descriptor) && entry.descriptor.field.len() == 2);
            let is_plain = matches!(value, Value::Plain(..));
            let presence = match (field.label(), field.oneof_index) {
                (Label::Repeated, _) if entry.is_some() => Presence::Map,
                (Label::Repeated, _) => Presence::Repeated,
                (Label::Required, _) => Presence::Required,
                _ if field.proto3_optional() => Presence::Optional,
                (_, Some(index)) => Presence::OneOf(index),
                _ if is_plain && (message.is_proto3 || is_map_entry(message.descriptor)) => Presence::Implicit,
                _ => Presence::Optional,
            };
            let (name, own) =
                entry.map_or((name, value.clone()), |entry| pool.value(&entry.descriptor.field[1], &entry.name));
            let node = self.types.add(&name, own.shape());
            let node = match presence {
                Presence::Implicit | Presence::Required => node,
                Presence::Repeated => self.types.add(&format!("repeated {name}"), Shape::Array(node)),
                Presence::Map => self.types.add("map", Shape::Map(node)),
                Presence::Optional | Presence::OneOf(_) => {
                    let null = self.types.add("null", Shape::Null);
                    self.types.add(&name, Shape::Union(vec![null, node]))
                }
            };
            let named = types::Field::new(field.name(), node);
            self.fields.push(Field { number: field.number() as u64, key: named.key.clone(), node, value, presence });
            record.fields.push(named);
        }
        self.types.records.push(record);
        self.messages.push(start..self.fields.len());
    }
}

impl Value {
    fn shape(self) -> Shape {
        match self {
            Self::Plain(scalar, coding) | Self::Wrapped(scalar, coding) => Shape::Scalar(scalar, coding),
            Self::Timestamp(scalar) => Shape::Scalar(scalar, COUNTED),
            Self::Message(index) => Shape::Record(index),
            Self::Unknown => Shape::Scalar(Scalar::Bytes, COUNTED),
        }
    }
}

/// The types of all files.
#[derive(Default)]
struct Pool<'a> {
    messages: Vec<Message<'a>>,
    /// By their full names.
    named: HashMap<String, Named>,
}

struct Message<'a> {
    name: String,
    descriptor: &'a DescriptorProto,
    is_proto3: bool,
}

enum Named {
    Message(usize),
    Enum(Scalar),
}

impl<'a> Pool<'a> {
    fn add(
        &mut self,
        scope: &str,
        (messages, enums): (&'a [DescriptorProto], &[EnumDescriptorProto]),
        is_proto3: bool,
    ) {
        for one in enums {
            let symbols = one.value.iter().map(|value| (value.name().escape_default().to_string(), value.number()));
            let scalar = Scalar::Enum { symbols: symbols.collect(), is_open: true };
            self.named.insert(joined(scope, one.name()), Named::Enum(scalar));
        }
        for descriptor in messages {
            let name = joined(scope, descriptor.name());
            self.named.insert(name.clone(), Named::Message(self.messages.len()));
            self.messages.push(Message { name: name.clone(), descriptor, is_proto3 });
            self.add(&name, (&descriptor.nested_type, &descriptor.enum_type), is_proto3);
        }
    }

    /// A field's type, and the name of that. `scope` is the full name of its message.
    fn value(&self, field: &FieldDescriptorProto, scope: &str) -> (String, Value) {
        let name = field.type_name().trim_start_matches('.');
        if let Some((scalar, coding)) = plain(field.r#type()).filter(|_| name.is_empty()) {
            let name = field.r#type().as_str_name().trim_start_matches("TYPE_").to_lowercase();
            return (name, Value::Plain(scalar, coding));
        }
        let outer = std::iter::successors(Some(scope), |scope| Some(scope.rsplit_once('.')?.0));
        let scopes = outer.filter(|_| name == field.type_name()).chain([""]);
        let named = scopes.into_iter().find_map(|scope| self.named.get(&joined(scope, name)));
        let value = name.strip_prefix("google.protobuf.").and_then(well_known).unwrap_or(match named {
            Some(&Named::Message(index)) => Value::Message(index),
            Some(Named::Enum(scalar)) => Value::Plain(scalar.clone(), Coding::Varint { is_signed: true }),
            None => Value::Unknown,
        });
        (name.to_owned(), value)
    }
}

fn well_known(name: &str) -> Option<Value> {
    if name == "Timestamp" {
        let nanos = 1000 * i128::from(EARLIEST)..=1000 * i128::from(LATEST) + 999;
        return Some(Value::Timestamp(Scalar::time(
            DataType::Timestamp(TimeUnit::Nanosecond, Some("UTC".into())),
            nanos,
        )));
    }
    let (scalar, coding) =
        plain(Type::from_str_name(&format!("TYPE_{}", name.strip_suffix("Value")?.to_uppercase()))?)?;
    Some(Value::Wrapped(scalar, coding))
}

fn plain(ty: Type) -> Option<(Scalar, Coding)> {
    let (unsigned, long_unsigned) = (Scalar::Int(0..=u32::MAX.into()), Scalar::Int(0..=u64::MAX.into()));
    Some(match ty {
        Type::Double => (Scalar::Double, Coding::Double),
        Type::Float => (Scalar::Single, Coding::Float),
        Type::Int32 => (Scalar::INT, Coding::Varint { is_signed: true }),
        Type::Int64 => (Scalar::LONG, Coding::Varint { is_signed: true }),
        Type::Uint32 => (unsigned, Coding::Varint { is_signed: false }),
        Type::Uint64 => (long_unsigned, Coding::Varint { is_signed: false }),
        Type::Sint32 => (Scalar::INT, Coding::Zigzag),
        Type::Sint64 => (Scalar::LONG, Coding::Zigzag),
        Type::Fixed32 => (unsigned, Coding::Fixed32 { is_signed: false }),
        Type::Fixed64 => (long_unsigned, Coding::Fixed64 { is_signed: false }),
        Type::Sfixed32 => (Scalar::INT, Coding::Fixed32 { is_signed: true }),
        Type::Sfixed64 => (Scalar::LONG, Coding::Fixed64 { is_signed: true }),
        Type::Bool => (Scalar::Bool, Coding::Varint { is_signed: false }),
        Type::String => (Scalar::Text, COUNTED),
        Type::Bytes => (Scalar::Bytes, COUNTED),
        Type::Group | Type::Message | Type::Enum => return None,
    })
}
