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
            _ if opens_json(start) => Kind::Jsonl,
            _ => Kind::Csv,
        }
    }

    pub fn is_lines(self) -> bool {
        matches!(self, Kind::Csv | Kind::Jsonl)
    }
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
        })
    }
}
