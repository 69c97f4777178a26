//! The reference: built-ins, libraries and diagnostics, each with an example that is really run or checked.
//!
//! A name comes in, and its page goes out, as text for a terminal or as Markdown.

pub mod builtin;
mod diagnostics;
mod example;
pub mod library;
mod page;
pub mod recipe;
#[cfg(test)]
mod tests;

pub use page::Page;

use self::library::Library;
use crate::compiler::builtins;
use crate::data::text::{nearest, quote};
use crate::error::Fault;

/// Every name that has a page.
pub fn index() -> Page {
    let mut page = Page::default();
    let group = |title: &str, names: Vec<&str>| format!("{title}: {}", names.join(", "));
    let families: Vec<String> = builtins::families()
        .map(|family| group(family.title, family.members.iter().map(|builtin| builtin.name).collect()))
        .collect();
    let libraries: Vec<String> = library::all()
        .map(|library| group(library.name, library.defs.iter().map(|def| def.name.as_str()).collect()))
        .collect();
    page.heading(2, "Built-ins");
    page.list(families);
    page.heading(2, "Preparations and experiments");
    let blocks = recipe::BLOCKS.map(|block| group(block.word, block.entries().collect()));
    let methods = recipe::GROUPS.map(|(title, sort)| group(title, sort.members().map(|method| method.name).collect()));
    page.list(blocks.into_iter().chain(methods));
    page.heading(2, "Libraries");
    page.list(libraries);
    page.heading(2, "Diagnostics");
    page.list(diagnostics::all().map(|code| format!("{} {}", code.id, code.title)));
    page.heading(2, "Examples");
    page.paragraph("`pol doc NAME` shows any of these, with an example.");
    example::introduce(&mut page);
    page
}

/// All that goes by this name: an error, a function, a repair and a def may share one.
pub fn look_up(name: &str) -> Result<Page, Fault> {
    let (mut page, libraries) = (Page::default(), library::all().collect::<Vec<Library>>());
    builtins::all().filter(|builtin| builtin.name == name).for_each(|builtin| builtin::describe(builtin, &mut page));
    recipe::look_up(name, &mut page);
    for library in &libraries {
        if library.name == name {
            library.describe(&mut page);
        }
        library.defs.iter().filter(|def| def.name == name).for_each(|def| library.describe_def(def, &mut page));
    }
    let codes = diagnostics::all().filter(|code| code.id.eq_ignore_ascii_case(name));
    codes.for_each(|code| diagnostics::describe(code, &mut page));
    if page.is_empty() { Err(unknown(name, &libraries)) } else { Ok(page) }
}

fn unknown(name: &str, libraries: &[Library]) -> Fault {
    let library_names = || libraries.iter().map(|library| library.name);
    let names = builtins::all()
        .map(|builtin| builtin.name)
        .chain(recipe::names().map(|name| -> &str { name }))
        .chain(library_names())
        .chain(libraries.iter().flat_map(|library| &library.defs).map(|def| def.name.as_str()))
        .chain(diagnostics::all().map(|code| code.id));
    let meant = library_names().find(|library| library.strip_prefix("std/") == Some(name)).or(nearest(name, names));
    let fault = Fault::new(format!("no built-in, library, def or diagnostic is called {}", quote(name)));
    fault.help(meant.map_or("`pol doc` lists them all".to_owned(), |meant| format!("did you mean `{meant}`?")))
}

/// The built-ins, the libraries and the diagnostics in full, as the files in `docs/reference/` hold them.
pub fn chapters() -> [(&'static str, Page); 3] {
    let chapter = |title: &str, subject: &str| {
        let mut page = Page::default();
        page.heading(1, title);
        page.paragraph(&format!(
            "{subject} `pol doc NAME` shows one of them. This page is generated; `POL_UPDATE=1 cargo test --lib manual` rewrites it."
        ));
        example::introduce(&mut page);
        page
    };
    let mut built_in = chapter("Built-ins", "Every built-in error, function, detector, repair and model.");
    for family in builtins::families() {
        built_in.heading(2, family.title);
        family.members.iter().for_each(|builtin| builtin::describe(builtin, &mut built_in));
    }
    recipe::chapter(&mut built_in);
    let mut libraries = chapter("Libraries", "The defs that `import \"std/…\"` brings.");
    library::all().for_each(|library| library.describe(&mut libraries));
    let mut codes = chapter("Diagnostics", "Every error (`E`) and warning (`W`) about a scenario.");
    diagnostics::all().for_each(|code| diagnostics::describe(code, &mut codes));
    [("builtins.md", built_in), ("library.md", libraries), ("diagnostics.md", codes)]
}
