//! Telling formats apart.

use std::fmt;
use std::path::Path;

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Kind {
    Csv,
    Jsonl,
    Parquet,
    Arrow,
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
            _ => None,
        }
    }

    /// By the first bytes.
    pub fn of_content(start: &[u8]) -> Kind {
        let text = start.strip_prefix("\u{feff}".as_bytes()).unwrap_or(start).trim_ascii_start();
        let opens_object = text
            .strip_prefix(b"{")
            .is_some_and(|rest| matches!(rest.trim_ascii_start().first(), None | Some(b'"' | b'}')));
        match start {
            [b'P', b'A', b'R', b'1', 0x15 | 0x19, ..] => Kind::Parquet,
            [b'A', b'R', b'R', b'O', b'W', b'1', 0, ..] | [0xff, 0xff, 0xff, 0xff, ..] => Kind::Arrow,
            _ if opens_object => Kind::Jsonl,
            _ => Kind::Csv,
        }
    }

    pub fn is_lines(self) -> bool {
        matches!(self, Kind::Csv | Kind::Jsonl)
    }
}

impl fmt::Display for Kind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Kind::Csv => "CSV",
            Kind::Jsonl => "JSON Lines",
            Kind::Parquet => "Parquet",
            Kind::Arrow => "Arrow",
        })
    }
}
