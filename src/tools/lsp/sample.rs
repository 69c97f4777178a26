//! The data from which a scenario's columns are learnt: the file that a comment names, or else the first test's.

use std::fs::Metadata;
use std::ops::Range;
use std::path::Path;
use std::rc::Rc;

use super::text::bytes;
use crate::compiler::check::Declarations;
use crate::compiler::diagnostic::FileId;
use crate::compiler::scenario::Parsed;
use crate::compiler::syntax::ast::{Item, Spanned, TestStep};
use crate::compiler::syntax::{TokenKind, tokens};
use crate::data::table::{Column, ItemPath, MessagePart};
use crate::error::Fault;
use crate::io::connector::Origin;
use crate::pipeline::{Failure, Job, Source};

const DIRECTIVE: &str = "pol-input:";
/// An editor cannot wait for a larger file to be read to its end, so `[*]` then reaches a fixed count of items.
const MOST_SURVEYED: u64 = 64 << 20;
const SOME_ITEMS: usize = 16;

pub struct Sample {
    /// All that the columns depend on.
    fingerprint: String,
    pub columns: Result<Vec<Column>, Fault>,
}

/// Where a scenario names its sample.
pub struct SampleSource {
    pub place: Range<usize>,
    pub origin: Origin,
}

impl SampleSource {
    pub fn find(scenario: &Parsed, folder: &Path) -> Option<Self> {
        let source = &scenario.modules.sources.get(FileId(0)).text;
        let file = |place, name: &str| Self { place, origin: Origin::Path(folder.join(name)) };
        let mut comments = tokens(source).into_iter().filter(|token| token.kind == TokenKind::Comment);
        let in_comment = comments.find_map(|comment| {
            let rest = source[comment.span.clone()][1..].trim_start().strip_prefix(DIRECTIVE)?.trim_start();
            let (start, name) = (comment.span.end - rest.len(), rest.trim_end());
            (!name.is_empty()).then(|| file(start..start + name.len(), name))
        });
        in_comment.or_else(|| {
            scenario.modules.tests().flat_map(|test| &test.steps).find_map(|step| match &step.value {
                TestStep::DataFile(name) => Some(file(bytes(name.span), &name.value)),
                TestStep::DataInline(rows) => {
                    let origin = Origin::Memory { name: "inline data".to_owned(), bytes: rows.value.as_bytes().into() };
                    Some(Self { place: bytes(rows.span), origin })
                }
                _ => None,
            })
        })
    }

    /// Reads the first rows, unless `earlier` was made from the same data and declarations.
    pub fn load(&self, scenario: &Parsed, earlier: Option<Rc<Sample>>) -> Rc<Sample> {
        let file = if let Origin::Path(path) = &self.origin { plain_file(path).map(Some) } else { Ok(None) };
        let version = |file: &std::fs::Metadata| (file.len(), file.modified().ok());
        let stamp = file.as_ref().map(|file| file.as_ref().map(version));
        let shapes_columns =
            |item: &&Spanned<Item>| matches!(item.value, Item::Schema(_) | Item::Input(_) | Item::Zone(_));
        let items = scenario.modules.main().items.iter().filter(shapes_columns);
        let declarations = items.map(|item| scenario.modules.sources.text(item.span));
        let mut names = scenario.modules.mentions().names;
        names.retain(|name| ItemPath::parse(name).is_some() || MessagePart::named(name).is_some());
        let declarations = Vec::from_iter(declarations);
        let fingerprint = format!("{:?}", (&self.origin, stamp, declarations, &names, scenario.is_malformed()));
        earlier.filter(|earlier| earlier.fingerprint == fingerprint).unwrap_or_else(|| {
            Rc::new(Sample { fingerprint, columns: file.and_then(|_| columns(scenario, &self.origin, &names)) })
        })
    }
}

/// `names` are those that are columns only when they are asked for.
fn columns(scenario: &Parsed, origin: &Origin, names: &[String]) -> Result<Vec<Column>, Fault> {
    let (job, mut declarations) = (Job::on(vec![origin.clone()]), scenario.declarations.clone());
    let (parts, items): (Vec<_>, Vec<_>) = names.iter().cloned().partition(|name| MessagePart::named(name).is_some());
    let is_small = origin.size().is_some_and(|size| size <= MOST_SURVEYED);
    (declarations.reach.names, declarations.reach.late_keys) = (items, is_small);
    declarations.settings.items = declarations.settings.items.or((!is_small).then_some(SOME_ITEMS));
    let reading = Parsed { modules: scenario.modules.only(|_| false), declarations };
    // The sample may be a copy of the topic that the scenario is for.
    let with_parts = |source: Source<'_>| {
        let (own, Declarations { zone, .. }) = (source.reader.columns(), &scenario.declarations);
        let lacking = parts.iter().filter(|&name| own.iter().all(|column| column.name != *name));
        let part = |name: &String| Some(MessagePart::named(name)?.column(name, scenario.declarations.declared(), zone));
        own.iter().cloned().chain(lacking.filter_map(part)).collect()
    };
    Source::open(&reading, &job).map(with_parts).map_err(|failure| match failure {
        Failure::Fault(fault) => fault,
        Failure::Scenario(_) => Fault::new(format!("cannot read {} as the scenario stands", origin.name())),
    })
}

/// Refuses pipes and devices: reading one might never end, or take the editor's own messages.
pub fn plain_file(path: &Path) -> Result<Metadata, Fault> {
    let name = path.display().to_string();
    let metadata = path.metadata().map_err(|cause| Fault::io("read", &name, &cause))?;
    if metadata.is_file() { Ok(metadata) } else { Err(Fault::new(format!("cannot read {name}: it is no plain file"))) }
}
