//! The declarations that are needed before the input is opened.

use std::collections::HashMap;

use super::codes;
use super::modules::{repeated, seen_before};
use crate::compiler::diagnostic::{Diagnostic, Span};
use crate::compiler::syntax::ast::{self, InputEntry, Item, Literal, SchemaEntry, TypeName};
use crate::compiler::syntax::text_source;
use crate::data::encoding::Encoding;
use crate::data::table::{Declared, Header, InputSettings, Reach, Type};
use crate::data::text::{listing, nearest, quote};
use crate::data::time::{self, Format, Zone};

#[derive(Clone, Default)]
pub struct Declarations {
    pub seed: u64,
    pub settings: InputSettings,
    /// `None` without a `schema`.
    pub schema: Option<Vec<Declared>>,
    pub zone: Zone,
    /// No declaration says this: it follows from the rules and from the job.
    pub reach: Reach,
    pub diagnostics: Vec<Diagnostic>,
}

/// What `input` may hold, and what each entry takes.
pub const SETTINGS: [(&str, &str); 8] = [
    ("delimiter", "one ASCII character in quotes, such as \";\" or \"\\t\""),
    ("decimal", "\".\" or \",\""),
    ("nulls", "texts in quotes, such as \"NA\", \"-200\""),
    ("header", "a line number from 1, or false"),
    ("data", "a line number from 1"),
    ("footer", "`false`, to read totals and footnotes at the end as rows"),
    ("encoding", "a name in quotes, such as \"utf-8\", \"utf-16le\" or \"latin1\""),
    ("items", "the most items that an array under `[*]` may have, from 1 to 100,000"),
];

impl Declarations {
    pub fn of(file: &ast::File) -> Self {
        let mut this = Self::default();
        let mut seen: HashMap<&str, Span> = HashMap::new();
        for item in &file.items {
            let Some(word) = declared_once(&item.value) else { continue };
            if let Some(first) = seen_before(&mut seen, word, item.span) {
                this.diagnostics.push(repeated(&format!("`{word}`"), item, first));
                continue;
            }
            match &item.value {
                Item::Seed(seed) => this.seed = *seed,
                Item::Input(entries) => this.input(entries),
                Item::Schema(entries) => this.declare_schema(entries),
                Item::Zone(name) => this.zone(name),
                _ => {}
            }
        }
        this
    }

    pub fn declared(&self) -> &[Declared] {
        self.schema.as_deref().unwrap_or_default()
    }

    /// For reading what was made of an input whose layout was `detected`.
    pub fn pinned(&self, detected: InputSettings) -> Self {
        let after_header = detected.header.map(|header| if let Header::Line(line) = header { line + 1 } else { 1 });
        let settings =
            self.settings.or_layout(InputSettings { data_line: detected.data_line.or(after_header), ..detected });
        Self { settings, schema: self.schema.clone(), zone: self.zone.clone(), ..Self::default() }
    }

    fn zone(&mut self, name: &ast::Name) {
        if let Some(zone) = Zone::named(&name.value) {
            self.zone = zone;
            return;
        }
        let names: Vec<String> = time::zone_names().collect();
        let fault =
            Diagnostic::new(&codes::UNKNOWN_ZONE, name.span, format!("{} is not a time zone", quote(&name.value)))
                .suggest(name.span, nearest(&name.value, names.iter().map(String::as_str)).map(text_source))
                .or_help(|| "zones have names like \"Europe/Berlin\"".to_owned());
        self.diagnostics.push(fault);
    }

    fn declare_schema(&mut self, entries: &[SchemaEntry]) {
        let (mut schema, mut seen) = (Vec::new(), HashMap::new());
        for SchemaEntry { column, kind } in entries {
            if let Some(first) = seen_before(&mut seen, &column.value, column.span) {
                self.diagnostics.push(repeated(&format!("the column {}", quote(&column.value)), column, first));
                continue;
            }
            let unknown = Declared::new("", Type::Unknown);
            let declared = column_type(kind, &[]).map_err(|fault| self.diagnostics.push(fault)).unwrap_or(unknown);
            schema.push(Declared { name: column.value.clone(), ..declared });
        }
        self.schema = Some(schema);
    }

    fn input(&mut self, entries: &[InputEntry]) {
        let mut seen = HashMap::new();
        for InputEntry { setting, values } in entries {
            let name = setting.value.as_str();
            let fault = |span, message| Diagnostic::new(&codes::BAD_SETTING, span, message);
            let Some((_, takes)) = SETTINGS.iter().find(|(known, _)| *known == name) else {
                let names = || SETTINGS.iter().map(|(name, _)| *name);
                let fault = fault(setting.span, format!("there is no input setting `{name}`"))
                    .suggest(setting.span, nearest(name, names()))
                    .or_help(|| format!("the settings are {}", listing(names(), "and")));
                self.diagnostics.push(fault);
                continue;
            };
            if let Some(first) = seen_before(&mut seen, name, setting.span) {
                self.diagnostics.push(repeated(&format!("`{name}`"), setting, first));
            } else if self.setting(name, values).is_none() {
                let span =
                    values.first().zip(values.last()).map_or(setting.span, |(first, last)| first.span.to(last.span));
                self.diagnostics.push(fault(span, format!("`{name}` takes {takes}")));
            }
        }
        if let (Some(Header::Line(header)), Some(data)) = (self.settings.header, self.settings.data_line)
            && data <= header
        {
            self.settings.data_line = None;
            let message = "the data must start after the header";
            self.diagnostics.push(Diagnostic::new(&codes::BAD_SETTING, seen["data"], message));
        }
    }

    fn setting(&mut self, name: &str, values: &[ast::Expr]) -> Option<()> {
        let settings = &mut self.settings;
        let literals: Vec<&Literal> = values.iter().map(ast::Expr::literal).collect::<Option<_>>()?;
        match (name, literals.as_slice()) {
            ("delimiter", [Literal::Text(text)]) => match *text.as_bytes() {
                [byte] if !b"\"\r\n\0".contains(&byte) => settings.delimiter = Some(byte),
                _ => return None,
            },
            ("decimal", [Literal::Text(mark)]) if mark == "." || mark == "," => settings.decimal = mark.bytes().next(),
            ("nulls", markers) => {
                let text = |marker: &&Literal| if let Literal::Text(text) = marker { Some(text.clone()) } else { None };
                settings.nulls = Some(markers.iter().map(text).collect::<Option<_>>()?);
            }
            ("header", [Literal::Bool(false)]) => settings.header = Some(Header::Absent),
            ("header", [Literal::Int(line @ 1..)]) => settings.header = Some(Header::Line(*line as u64)),
            ("data", [Literal::Int(line @ 1..)]) => settings.data_line = Some(*line as u64),
            ("items", [Literal::Int(most @ 1..=100_000)]) => settings.items = Some(*most as usize),
            ("footer", [Literal::Bool(false)]) => settings.footer = Some(false),
            ("encoding", [Literal::Text(label)]) => {
                let encoding =
                    encoding_rs::Encoding::for_label_no_replacement(label.replace("latin-1", "latin1").as_bytes());
                settings.encoding = Some(encoding.filter(|&encoding| Encoding::new(encoding).is_some())?);
            }
            _ => return None,
        }
        Some(())
    }
}

fn declared_once(item: &Item) -> Option<&'static str> {
    Some(match item {
        Item::Seed(_) => "seed",
        Item::Schema(_) => "schema",
        Item::Input(_) => "input",
        Item::Time(_) => "time",
        Item::Zone(_) => "zone",
        Item::Key(_) => "key",
        Item::Id(_) => "id",
        Item::Span { .. } => "span",
        Item::Order(_) => "order",
        Item::Split(_) => "split",
        Item::Param { .. } | Item::Import(_) | Item::Def(_) | Item::Test(_) | Item::Statement(_) => return None,
        Item::Prepare(_) | Item::Experiment(_) => return None,
    })
}

/// One of the schema's types, with no name yet. `others` are the further names that the caller has tried.
pub(super) fn column_type(kind: &TypeName, others: &[&'static str]) -> Result<Declared, Diagnostic> {
    const TYPES: [(&str, Type); 6] = [
        ("int", Type::Int),
        ("float", Type::Float),
        ("number", Type::Float),
        ("text", Type::Text),
        ("bool", Type::Bool),
        ("time", Type::Time),
    ];
    let name = kind.name.value.as_str();
    let Some((_, ty)) = TYPES.into_iter().find(|(known, _)| *known == name) else {
        let names: Vec<&str> = TYPES.iter().map(|(name, _)| name).chain(others).copied().collect();
        let meant = match name.to_lowercase().as_str() {
            "integer" | "long" | "bigint" | "i64" => Some("int"),
            "double" | "real" | "decimal" | "numeric" | "f64" => Some("float"),
            "string" | "str" | "varchar" => Some("text"),
            "boolean" => Some("bool"),
            "date" | "datetime" | "timestamp" => Some("time"),
            _ => nearest(name, names.iter().copied()),
        };
        return Err(Diagnostic::new(&codes::BAD_TYPE, kind.name.span, format!("there is no type `{name}`"))
            .suggest(kind.name.span, meant)
            .or_help(|| format!("the types are {}", listing(&names, "and"))));
    };
    let mut declared = Declared { follows_sample: name == "number", ..Declared::new("", ty) };
    let Some(argument) = &kind.argument else { return Ok(declared) };
    let fault = |message: String| Diagnostic::new(&codes::BAD_TYPE, argument.span, message);
    match (ty, argument.literal()) {
        _ if declared.follows_sample => {
            let fault = fault("`number` takes no argument".to_owned()).help("for fixed decimals, write `float(2)`");
            return Err(fault.offer(kind.name.span, ["float"]));
        }
        (Type::Float, Some(&Literal::Int(decimals @ 0..=30))) => declared.decimals = Some(decimals as u8),
        (Type::Float, _) => return Err(fault("`float` takes a number of decimals from 0 to 30".to_owned())),
        (Type::Time, Some(Literal::Text(format))) => {
            Format::for_reading(format).map_err(fault)?;
            declared.format = Some(format.clone());
        }
        (Type::Time, _) => {
            return Err(fault("`time` takes a format in quotes, such as \"%d/%m/%Y\" or \"unix\"".to_owned()));
        }
        _ => return Err(fault(format!("`{ty}` takes no argument"))),
    }
    Ok(declared)
}
