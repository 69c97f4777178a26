//! The pages of `prepare` and `experiment` blocks, and of their detectors, repairs and models.

use super::{Page, builtin};
use crate::compiler::check::methods::{Method, Sort};
use crate::compiler::syntax::Place;
use crate::compiler::syntax::keywords::{self, KEYWORDS};

pub const GROUPS: [(&str, Sort); 3] =
    [("Detectors", Sort::Detector), ("Repairs", Sort::Repair), ("Models", Sort::Model)];

pub struct Block {
    pub word: &'static str,
    body: Place,
    pub example: &'static str,
}

pub const BLOCKS: [Block; 2] = [
    Block {
        word: "prepare",
        body: Place::Prepare,
        example: "prepare tidy {\n  dedupe\n  require temp between -60 and 60\n  \
                  detect hampel on temp repair interpolate\n  fill locf\n}",
    },
    Block {
        word: "experiment",
        body: Place::Experiment,
        example: "param $rate = 10%\nmissing on count when chance($rate)\n\n\
                  prepare gaps {\n  fill [locf, mean] on count\n}\n\n\
                  experiment trial {\n  vary $rate in [10%, 30%]\n  repeat 4\n  predict temp from all with forest\n}",
    },
];

impl Block {
    /// The words that its entries start with.
    pub fn entries(&self) -> impl Iterator<Item = &'static str> {
        KEYWORDS.iter().filter(|keyword| keyword.opens.contains(&self.body)).map(|keyword| keyword.word)
    }

    pub fn describe(&self, page: &mut Page) {
        let doc = |word| keywords::find(word).map_or("", |keyword| keyword.doc);
        page.heading(3, format!("`{}`", self.word));
        page.paragraph(doc(self.word));
        page.list(self.entries().map(|word| doc(word).to_owned()));
        page.code("pol", self.example);
    }
}

/// Every name that has a page here.
pub fn names() -> impl Iterator<Item = &'static str> {
    let words = BLOCKS.iter().flat_map(|block| block.entries().chain([block.word]));
    words.chain(GROUPS.iter().flat_map(|(_, sort)| sort.members()).map(|method| method.name))
}

/// An entry that has no page of its own is shown on that of its block.
pub fn look_up(name: &str, page: &mut Page) {
    if let Some(method) = Method::named(name) {
        return describe(method, page);
    }
    let holding = BLOCKS.iter().filter(|block| block.word == name || block.entries().any(|word| word == name));
    holding.for_each(|block| block.describe(page));
}

pub fn chapter(page: &mut Page) {
    page.heading(2, "Preparations and experiments");
    BLOCKS.iter().for_each(|block| block.describe(page));
    Sort::Step.members().for_each(|step| describe(step, page));
    for (title, sort) in GROUPS {
        page.heading(2, title);
        sort.members().for_each(|method| describe(method, page));
    }
}

fn describe(method: &Method, page: &mut Page) {
    page.heading(3, format!("`{}`", method.signature()));
    summarise(method, page);
}

pub fn summarise(method: &Method, page: &mut Page) {
    page.paragraph(method.doc);
    page.paragraph(match method.sort() {
        Sort::Detector => "A detector, which follows `detect` in a `prepare` block. It needs numbers.",
        Sort::Repair => "A repair, which follows `repair` or `fill` in a `prepare` block.",
        Sort::Model => "A model, which follows `with` in an `experiment` block.",
        Sort::Step => "A step of a `prepare` block. It needs the event time.",
    });
    page.list(method.parameters.iter().map(builtin::parameter));
    page.code("pol", &example(method));
}

pub fn example(method: &Method) -> String {
    let call = match method.name {
        "set" => "set(0)",
        "reorder" => "reorder(lateness: 2h)",
        "upsample" => "upsample(every: 30min)",
        name => name,
    };
    let (block, entry) = match method.sort() {
        Sort::Detector => ("prepare tidy", format!("detect {call} on temp, count repair locf")),
        Sort::Repair => ("prepare tidy", format!("fill {call} on temp")),
        Sort::Model => ("experiment trial", format!("predict temp from count, place with {call}")),
        Sort::Step => ("prepare tidy", call.to_owned()),
    };
    format!("{block} {{\n  {entry}\n}}")
}
