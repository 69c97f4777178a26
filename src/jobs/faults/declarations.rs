//! How an input is read: as `pol init` guesses, but for what the user has declared.

use std::path::Path;

use crate::compiler::check::column_named;
use crate::compiler::scenario::Parsed;
use crate::compiler::syntax::ast::Item;
use crate::compiler::syntax::column_source;
use crate::data::table::Type;
use crate::error::Fault;
use crate::jobs::init;
use crate::pipeline::{Failure, Job, Source};

/// Picks one of the declarations.
type Part = fn(&mut Declarations) -> &mut String;

#[derive(Default)]
pub struct Declarations {
    /// The source of `input`, `zone`, `time` and `key`.
    pub input: String,
    zone: String,
    time: String,
    key: String,
    /// Each column's name and type.
    pub schema: Vec<(String, String)>,
}

impl Declarations {
    /// If `given` is meant for several inputs, what does not suit this one is left out.
    pub fn find(job: &Job, given: &Parsed, is_shared: bool) -> Result<Self, Failure> {
        given.expect_well_formed(&[])?;
        let mut own = Self::default();
        if let Some(other) = own.take(given) {
            let fault = Fault::new(format!("-e takes only `input`, `schema`, `zone`, `time` and `key`, not `{other}`"));
            return Err(fault.help("put rules into a file for --faults").in_usage().into());
        }
        let layout = Parsed::new(Path::new("-e"), &format!("{}{}", own.input, own.zone));
        let guess = init::guess(&layout, job, &())?;
        let mut found = Self::default();
        found.take(&Parsed::new(Path::new(""), &format!("{}\n{}", guess.input, guess.rest)));
        found.zone = own.zone;
        if !own.input.is_empty() {
            found.input = own.input;
        }

        let layout = Parsed::new(Path::new("-e"), &format!("{}{}", found.input, found.zone));
        let source = Source::open(&layout, job)?;
        let guessed = std::mem::take(&mut found.schema);
        let guessed: foldhash::HashMap<_, _> = guessed.into_iter().collect();
        for column in source.reader.columns().iter().filter(|column| !column.name.is_empty()) {
            let ty = match guessed.get(&column.name).map(String::as_str) {
                // What reads in several ways is left as it is written.
                None => "text",
                Some("number") if column.doubt.is_some() => "text",
                // These would round a fault to the digits that the column has.
                Some(ty) if source.kind.is_lines() && ty.starts_with("float(") => "number",
                Some("int") if source.kind.is_lines() && column.ty == Type::Float => "number",
                Some(ty) => ty,
            };
            found.schema.push((column.name.clone(), ty.to_owned()));
        }
        for (name, ty) in own.schema {
            match column_named(&name, found.schema.iter().map(|(name, _)| name.as_str())) {
                Some(at) => found.schema[at].1 = ty,
                None if is_shared => {}
                None => found.schema.push((name, ty)),
            }
        }
        let parts: [(Part, String); 2] = [(|all| &mut all.time, own.time), (|all| &mut all.key, own.key)];
        // A guess may rest on a type that the user has changed.
        let guesses = parts.each_ref().map(|(part, _)| std::mem::take(part(&mut found)));
        for ((part, own), guess) in parts.into_iter().zip(guesses) {
            let is_binding = !own.is_empty() && !is_shared;
            for choice in [own, guess].into_iter().filter(|choice| !choice.is_empty()) {
                *part(&mut found) = choice;
                if is_binding || crate::jobs::pollute::check(&found.parsed(), job).is_ok() {
                    break;
                }
                part(&mut found).clear();
            }
        }
        Ok(found)
    }

    /// Gives the first line of an item that is no such declaration.
    fn take(&mut self, scenario: &Parsed) -> Option<String> {
        let sources = &scenario.modules.sources;
        for item in &scenario.modules.main().items {
            let line = format!("{}\n", sources.text(item.span));
            match &item.value {
                Item::Input(_) => self.input = line,
                Item::Zone(_) => self.zone = line,
                Item::Time(_) => self.time = line,
                Item::Key(_) => self.key = line,
                Item::Schema(entries) => {
                    let types = entries.iter().map(|entry| (&entry.column.value, sources.text(entry.kind.span)));
                    self.schema = types.map(|(name, ty)| (name.clone(), ty.to_owned())).collect();
                }
                _ => return line.lines().next().map(str::to_owned),
            }
        }
        None
    }

    pub fn parsed(&self) -> Parsed {
        Parsed::new(Path::new("-e"), &self.source(|_| true))
    }

    /// With only those columns in the schema that are `named`.
    pub fn source(&self, named: impl Fn(&str) -> bool) -> String {
        let entries = self.schema.iter().filter(|(name, _)| named(name));
        let entries: Vec<_> = entries.map(|(name, ty)| format!("{}: {ty}", column_source(name))).collect();
        let schema = if entries.is_empty() { String::new() } else { format!("schema {{ {} }}\n", entries.join(", ")) };
        format!("{}{schema}{}{}{}", self.input, self.zone, self.time, self.key)
    }
}
