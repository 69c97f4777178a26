//! The parser that pest makes from `grammar/pol.pest`.

use pest::Parser;
use pest::error::{ErrorVariant, InputLocation};

#[derive(pest_derive::Parser)]
#[grammar = "grammar/pol.pest"]
struct Grammar;

pub type Pair<'a> = pest::iterators::Pair<'a, Rule>;

/// Where an entry stands, which decides what it may be.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Place {
    File,
    Block,
    Choice,
    Split,
    Schema,
    Input,
    Test,
    Prepare,
    Experiment,
    /// Steps that stand among declarations, with no `prepare` around them.
    Loose,
    /// An expression that stands alone.
    Value,
}

/// The furthest byte that pest reached, and what would have let it go on.
pub struct ParseError {
    pub offset: usize,
    /// Empty if pest gave up for want of stack.
    pub expected: Vec<Rule>,
}

pub fn parse_file(text: &str) -> Result<Pair<'_>, ParseError> {
    parse(Rule::file, text)
}

pub fn parse_entry(place: Place, text: &str) -> Result<Pair<'_>, ParseError> {
    let rule = match place {
        Place::File => Rule::lone_item,
        Place::Block => Rule::lone_statement,
        Place::Choice => Rule::lone_branch,
        Place::Split => Rule::lone_stream,
        Place::Schema => Rule::lone_schema_entry,
        Place::Input => Rule::lone_input_entry,
        Place::Test => Rule::lone_test_step,
        Place::Prepare => Rule::lone_step,
        Place::Experiment => Rule::lone_design,
        Place::Loose => Rule::lone_loose_entry,
        Place::Value => Rule::lone_expr,
    };
    parse(rule, text)
}

/// Whether an entry in `place` can start with `text`, which ends after a whole token.
pub fn can_begin(place: Place, text: &str) -> bool {
    parse_entry(place, text).err().is_none_or(|error| error.offset >= text.len())
}

fn parse(rule: Rule, text: &str) -> Result<Pair<'_>, ParseError> {
    match Grammar::parse(rule, text) {
        Ok(mut pairs) => Ok(pairs.next().expect("each starting rule gives a pair")),
        Err(error) => {
            let (InputLocation::Pos(offset) | InputLocation::Span((offset, _))) = error.location;
            let expected = match error.variant {
                ErrorVariant::ParsingError { positives, negatives } => [positives, negatives].concat(),
                ErrorVariant::CustomError { .. } => Vec::new(),
            };
            Err(ParseError { offset, expected })
        }
    }
}
