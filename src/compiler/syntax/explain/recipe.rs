//! Faults of `prepare` and `experiment` blocks.

use super::Failure;
use crate::compiler::diagnostic::Diagnostic;
use crate::compiler::syntax::grammar::{self, Rule};
use crate::compiler::syntax::tokens::cite;
use crate::compiler::syntax::{Place, TokenKind as Kind, codes, keywords};

/// The words that join the parts of an entry, and cannot start a line since a def may be called so.
pub(super) const JOINING: [&str; 4] = ["repair", "slide", "from", "with"];

const DETECTOR: &str = "a detector";
const REPAIR: &str = "a repair";

impl Failure<'_> {
    pub(super) fn is_in_recipe(&self) -> bool {
        matches!(self.place, Place::Prepare | Place::Experiment | Place::Loose)
    }

    pub(super) fn reads_as(&self, place: Place) -> bool {
        grammar::parse_entry(place, &self.piece.text).is_ok()
    }

    pub(super) fn misplaced_step(&self) -> Option<Diagnostic> {
        let homes = [(Place::Prepare, "a `prepare`", "prepare"), (Place::Experiment, "an `experiment`", "experiment")];
        let (_, block, word) = homes.into_iter().find(|&(place, ..)| self.reads_as(place))?;
        let message = format!("this belongs in {block} block");
        let fault = Diagnostic::new(&codes::MISPLACED, self.outline.span_of(self.entry.start), message);
        let may_be_one = !matches!(self.place, Place::Schema | Place::Input | Place::Test | Place::Value);
        may_be_one.then(|| fault.help(format!("put it in `{word} name {{ … }}`, at the top level of a scenario")))
    }

    /// Unlike a test, such a block is named by a word, since other entries and flags refer to it.
    pub(super) fn quoted_block_name(&self) -> Option<Diagnostic> {
        let found = self.found().filter(|mark| mark.kind == Kind::Text && self.at == self.entry.start + 1)?;
        self.before(1).filter(|mark| matches!(mark.text, "prepare" | "experiment"))?;
        let name = found.text.trim_matches('"').replace(|c: char| !c.is_alphanumeric(), "_");
        self.propose(&codes::QUOTES, found.start..found.end(), &name, "a block's name is one word, without quotes")
    }

    /// What a name would be at the place where pest stopped.
    pub(super) fn wanted_method(&self) -> Option<&'static str> {
        let earlier = self.is_in_recipe().then(|| &self.outline.marks[self.entry.start..self.at])?;
        earlier.iter().rev().find_map(|mark| match mark.text {
            "detect" => Some(DETECTOR),
            "repair" | "fill" => Some(REPAIR),
            "with" => Some("a model"),
            _ => None,
        })
    }

    /// Advice to go with "expected …, but found …".
    pub(super) fn recipe_help(&self) -> Option<String> {
        let found = self.found().filter(|_| self.is_in_recipe())?;
        let Some(before) = self.before(1) else { return self.opening_help(found.text).map(str::to_owned) };
        let is_value = matches!(found.kind, Kind::Number | Kind::Text | Kind::Variable) || found.text == "null";
        let help = match (before.text, found.text) {
            ("fill" | "repair", value) if is_value => return Some(format!("write {}", cite(&format!("set({value})")))),
            ("fill", "on") => "name the repair first, as in `fill locf on temp`",
            ("detect", "on") => "name the detector first, as in `detect zscore on temp`",
            ("reorder", _) => "it is called as `reorder(lateness: 2h)`",
            ("upsample", _) => "it is called as `upsample(every: 15min)`",
            ("with", "[") => "an experiment has one model; write an experiment for each",
            ("compare", "[") => "the names need no brackets, as in `compare a, b`",
            ("on" | "from", "[") => "the columns need no brackets, as in `a, b`",
            ("on" | "from", "each" | "any") => "`each` and `any` are for rules; list the columns, or write `all`",
            (_, "with") if self.expects(Rule::kw_from) => "`from all` lets the model learn from every other column",
            (_, "with") if self.wanted_method() == Some(DETECTOR) => "a repair follows `repair`",
            (_, "with") if self.wanted_method() == Some(REPAIR) => "the repair comes first, as in `fill mean on temp`",
            (_, "on") if self.wanted_method() == Some(REPAIR) => "`on` comes once, and before `repair`",
            (_, ",") if self.expects(Rule::kw_on) && self.wanted_method().is_some() => {
                "to try several, list them in `[ ]`"
            }
            (_, "repair") => "only `detect` takes `repair`, and only once",
            (_, "when") if self.place != Place::Experiment => {
                "a step has no condition; `require` drops the rows that fail one"
            }
            _ if self.expects(Rule::kw_on) && matches!(found.kind, Kind::Word | Kind::Quoted) => {
                "the columns follow `on`"
            }
            _ => return None,
        };
        Some(help.to_owned())
    }

    /// For an entry that fails at its first word.
    fn opening_help(&self, word: &str) -> Option<&'static str> {
        let is_rule = || self.mark(self.at + 1).is_some() && self.reads_as(Place::Block);
        match word {
            "let" => Some("only params are seen here; declare one with `param`, at the top level"),
            "repair" => Some("`repair` ends a `detect` step; to repair the null cells, use `fill`"),
            "drop" if self.place != Place::Experiment => Some("`require` drops the rows that fail a condition"),
            _ if self.place == Place::Loose
                && keywords::find(word).is_some_and(|found| found.opens == [Place::File]) =>
            {
                Some("this declaration has no place among steps; put it in a scenario, with a `prepare` block")
            }
            _ if is_rule() => Some(
                "a detector follows `detect`, a repair follows `fill`, and rules that pollute stand at the top level",
            ),
            _ => None,
        }
    }
}
