//! The declarations: those that were given, and the guesses of `pol init` for the rest.

use std::path::Path;

use crate::compiler::check::Declarations;
use crate::compiler::scenario::Parsed;
use crate::compiler::syntax::ast::Item;
use crate::compiler::syntax::{column_source, text_source};
use crate::data::table::Type;
use crate::data::text::quote;
use crate::error::Fault;
use crate::jobs::init::{self, Parts};
use crate::jobs::learn::literal::INTENSITY;
use crate::pipeline::{Failure, Job, Observer};

/// An input, and how it is read.
pub struct Side<'a> {
    pub job: &'a Job,
    pub declared: Parsed,
    pub guessed: Parts,
}

pub struct Head {
    /// For the learned scenario. It has a guessed schema only if the first rows would be read otherwise without one.
    pub source: String,
    pub notes: Vec<String>,
}

impl Head {
    /// The learned scenario will run on clean data, so a clean copy decides the types, the time and the key.
    pub fn find<'a>(
        given: Option<&Parsed>,
        (dirty, clean): (&'a Job, Option<&'a Job>),
        arrival: Option<&str>,
        observer: &dyn Observer,
    ) -> Result<(Self, Side<'a>, Option<Side<'a>>), Failure> {
        let empty = Parsed::new(Path::new(""), "");
        let (is_given, given) = (given.is_some(), given.unwrap_or(&empty));
        // Its rules need not fit this input.
        let modules = given.modules.with_conditions("", &[]);
        let lent = Parsed { declarations: Declarations::of(modules.main()), modules };
        let of_clean = clean.map(|clean| init::parts(&lent, clean, arrival, observer)).transpose()?;
        // Dirt may hide the types that the declarations rely on.
        let bare = Parsed::new(Path::new("the declarations"), &source_of(given, |item| matches!(item, Item::Input(_))));
        let of_dirty = init::parts(if clean.is_some() { &bare } else { &lent }, dirty, arrival, observer)?;
        let (guessed, mut notes) = (of_clean.as_ref().unwrap_or(&of_dirty), Vec::new());
        if let Some(clean) = clean {
            notes.extend(compare_columns((dirty, &of_dirty), (clean, guessed), arrival)?);
        }

        let has = |wanted: fn(&Item) -> bool| given.modules.main().items.iter().any(|item| wanted(&item.value));
        let has_schema = has(|item| matches!(item, Item::Schema(_)));
        let mut rest = source_of(given, is_lent);
        if !has(|item| matches!(item, Item::Time(_))) {
            let schema = given.declarations.schema.iter().flatten();
            let declared: Vec<_> = schema.filter(|it| it.ty == Type::Time && Some(&*it.name) != arrival).collect();
            let time = match declared[..] {
                [only] if guessed.time.is_none() => Some(column_source(&only.name)),
                _ => guessed.time.clone().filter(|time| !has_schema || fits_schema(given, "time", time)),
            };
            // Otherwise a column of times that was passed over would be the event time all the same.
            let has_times = guessed.columns.iter().any(|column| column.types[0].starts_with("time"));
            rest.extend(time.or(has_times.then(|| "null".to_owned())).map(|time| format!("time {time}\n")));
        }
        let key = guessed.key.join(", ");
        let is_likely = !key.is_empty() && (guessed.key_tells_rows_apart || !is_given);
        if is_likely && !has(|item| matches!(item, Item::Key(_))) && (!has_schema || fits_schema(given, "key", &key)) {
            rest += &format!("key {key}\n");
        }
        let schema = if has_schema { String::new() } else { schema(guessed, &mut notes) };
        let has_input = has(|item| matches!(item, Item::Input(_)));
        let input = |own: &Parts| if has_input { String::new() } else { input(own.decimal, &guessed.markers) };
        let needs_schema = guessed.columns.iter().any(|column| !column.is_inferred);
        let source = format!("{}{}{rest}", input(guessed), if needs_schema { &schema } else { "" });

        let declared = |own: &Parts, extra: &str| {
            let schema = schema.replacen('\n', &format!("\n{extra}"), 1);
            Parsed::new(Path::new("the declarations"), &format!("{}{schema}{rest}", input(own)))
        };
        // The clean copy need not tell when a row arrived.
        let is_extra = |name: &str| Some(name) == arrival && guessed.columns.iter().all(|column| column.name != name);
        let extra = of_dirty.columns.iter().find(|column| is_extra(&column.name));
        let extra = extra.map(|column| format!("{}: {}\n", column_source(&column.name), column.types[0]));
        let (for_dirty, for_clean) = (declared(&of_dirty, &extra.unwrap_or_default()), declared(guessed, ""));
        let clean = clean.zip(of_clean).map(|(job, guessed)| Side { job, declared: for_clean, guessed });
        Ok((Self { source, notes }, Side { job: dirty, declared: for_dirty, guessed: of_dirty }, clean))
    }
}

fn is_lent(item: &Item) -> bool {
    use Item::{Id, Input, Key, Param, Schema, Seed, Span, Time, Zone};
    let is_other_param = matches!(item, Param { name, .. } if name.value != INTENSITY);
    is_other_param || matches!(item, Seed(_) | Schema(_) | Input(_) | Time(_) | Zone(_) | Key(_) | Id(_) | Span { .. })
}

fn source_of(given: &Parsed, is_wanted: fn(&Item) -> bool) -> String {
    let items = given.modules.main().items.iter().filter(|item| is_wanted(&item.value));
    items.map(|item| format!("{}\n", given.modules.sources.text(item.span))).collect()
}

/// Whether a guess goes with the given schema, which hides the columns that it lacks and may give others new types.
fn fits_schema(given: &Parsed, word: &str, guess: &str) -> bool {
    let schema = source_of(given, |item| matches!(item, Item::Schema(_) | Item::Zone(_)));
    Parsed::new(Path::new(""), &format!("{schema}{word} {guess}")).check(Default::default()).is_ok()
}

fn input(decimal: Option<u8>, markers: &[String]) -> String {
    let decimal = decimal.map(|mark| format!("decimal \"{}\"", char::from(mark)));
    let markers: Vec<String> = markers.iter().map(|marker| text_source(marker)).collect();
    let nulls = (!markers.is_empty()).then(|| format!("nulls {}", markers.join(", ")));
    let settings: Vec<String> = decimal.into_iter().chain(nulls).collect();
    if settings.is_empty() { String::new() } else { format!("input {{ {} }}\n", settings.join("; ")) }
}

fn schema(guessed: &Parts, notes: &mut Vec<String>) -> String {
    let mut lines = String::new();
    for column in &guessed.columns {
        let ty = match &column.types[..] {
            // A fault may have other digits than the readings.
            _ if column.is_reading => "number",
            [ty] => ty,
            choices => {
                let (name, choices) = (quote(&column.name), choices.join(" or "));
                notes.push(format!("The dates in {name} are taken for text. To use them, declare it as {choices}."));
                "text"
            }
        };
        if let Some((cell, place)) = &column.misfit {
            let (name, cell) = (quote(&column.name), quote(cell));
            notes.push(format!(
                "{name} is taken for text because of {cell} at {place}. If it is not, declare its type."
            ));
        }
        lines += &format!("{}: {ty}\n", column_source(&column.name));
    }
    format!("schema {{\n{lines}}}\n")
}

/// Fails if the dirty input lacks a column, and gives a note on each that it has to spare.
fn compare_columns(dirty: (&Job, &Parts), clean: (&Job, &Parts), arrival: Option<&str>) -> Result<Vec<String>, Fault> {
    let only_in = |own: &Parts, other: &Parts| -> Vec<String> {
        let known: hashbrown::HashSet<_> = other.columns.iter().map(|column| &column.name).collect();
        own.columns.iter().map(|column| &column.name).filter(|name| !known.contains(name)).cloned().collect()
    };
    let (lacking, spare) = (only_in(clean.1, dirty.1), only_in(dirty.1, clean.1));
    if let Some(name) = lacking.first() {
        let (dirty, clean) = (dirty.0.inputs[0].name(), clean.0.inputs[0].name());
        let fault = Fault::new(format!("the clean copy, {clean}, has the column {}, and {dirty} has not", quote(name)));
        return Err(fault.help(match spare.first() {
            Some(other) => format!("columns are matched by name; if {} is the same, rename it", quote(other)),
            None => "columns are matched by name".to_owned(),
        }));
    }
    let spare = spare.iter().filter(|name| Some(name.as_str()) != arrival);
    Ok(spare.map(|name| format!("The clean copy lacks {}, so it was not examined.", quote(name))).collect())
}
