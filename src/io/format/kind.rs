//! Telling formats apart.

use std::fmt;
use std::path::Path;

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Kind {
    Csv,
    Jsonl,
    Parquet,
    Arrow,
    Avro,
    // Messages with the id of a schema in a registry. A comment for the manual would make `--help` list each value.
    #[value(name = "confluent", alias = "protobuf")]
    Framed,
    // Messages in any other format.
    Bytes,
}

impl Kind {
    /// By the extension, after that of a compression.
    pub fn of_path(path: &Path) -> Option<Kind> {
        let name = path.file_name()?.to_string_lossy().to_lowercase();
        let name = [".gz", ".zst"].iter().find_map(|compression| name.strip_suffix(compression)).unwrap_or(&name);
        match name.rsplit_once('.')?.1 {
            "csv" | "tsv" => Some(Kind::Csv),
            "jsonl" | "ndjson" | "json" => Some(Kind::Jsonl),
            "parquet" | "pq" => Some(Kind::Parquet),
            "arrow" | "arrows" | "feather" | "ipc" => Some(Kind::Arrow),
            "avro" => Some(Kind::Avro),
            _ => None,
        }
    }

    /// Whether the extension calls for a line for each row, where `.json` may also be an array.
    pub fn names_json_lines(name: &str) -> bool {
        let name = name.to_lowercase();
        let name = name.trim_end_matches(".gz").trim_end_matches(".zst");
        name.ends_with(".jsonl") || name.ends_with(".ndjson")
    }

    /// By the first bytes.
    pub fn of_content(start: &[u8]) -> Kind {
        match start {
            [b'P', b'A', b'R', b'1', 0x15 | 0x19, ..] => Kind::Parquet,
            [b'A', b'R', b'R', b'O', b'W', b'1', 0, ..] | [0xff, 0xff, 0xff, 0xff, ..] => Kind::Arrow,
            [b'O', b'b', b'j', 1, ..] => Kind::Avro,
            _ if opens_json(start) => Kind::Jsonl,
            _ => Kind::Csv,
        }
    }

    /// By what most of them are.
    pub fn of_messages(sample: &[&[u8]]) -> Kind {
        let count = |is: fn(&[u8]) -> bool| sample.iter().filter(|message| is(message)).count();
        let (framed, objects) = (count(|message| matches!(message, [0, _, _, _, _, ..])), count(opens_json));
        match sample.len() {
            all if 2 * framed >= all => Kind::Framed,
            all if 2 * objects >= all => Kind::Jsonl,
            all if 2 * count(is_no_line) > all => Kind::Bytes,
            _ => Kind::Csv,
        }
    }

    pub fn is_lines(self) -> bool {
        matches!(self, Kind::Csv | Kind::Jsonl)
    }

    /// Whether it is a file that is of no use before it is complete.
    pub fn is_blocks(self) -> bool {
        matches!(self, Kind::Parquet | Kind::Arrow | Kind::Avro)
    }

    /// Whether only a topic can have it.
    pub fn is_of_topics(self) -> bool {
        matches!(self, Kind::Framed | Kind::Bytes)
    }
}

/// Binary data and XML are none. The maps of MessagePack and CBOR start with a byte that no character starts with.
fn is_no_line(message: &[u8]) -> bool {
    let is_control = |byte: &u8| *byte < b' ' && !byte.is_ascii_whitespace();
    matches!(message.trim_ascii(), [0x80..0xc0, ..] | [b'<', .., b'>']) || message.iter().any(is_control)
}

/// Any array counts, as its commas would pass for CSV.
fn opens_json(start: &[u8]) -> bool {
    let mark = encoding_rs::Encoding::for_bom(start).map_or(0, |(_, length)| length);
    // Without its zeros, UTF-16 starts as ASCII does.
    let mut signs = start[mark..].iter().filter(|&&byte| byte != 0 && !byte.is_ascii_whitespace());
    matches!(
        (signs.next(), signs.next()),
        (Some(b'{'), None | Some(b'"' | b'}')) | (Some(b'['), None | Some(b'"' | b'{' | b'[' | b']'))
    )
}

impl fmt::Display for Kind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Kind::Csv => "CSV",
            Kind::Jsonl => "JSON Lines",
            Kind::Parquet => "Parquet",
            Kind::Arrow => "Arrow",
            Kind::Avro => "Avro",
            Kind::Framed => "Confluent's wire format",
            Kind::Bytes => "opaque bytes",
        })
    }
}

#[cfg(not(feature = "avro"))]
pub fn without_avro() -> crate::error::Fault {
    crate::error::Fault::new("this pol was built without Avro").help("build it without --no-default-features")
}
