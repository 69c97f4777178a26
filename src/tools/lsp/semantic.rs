//! Colours for names and unreserved keywords, which an editor's own grammar can only guess at.

use lsp_types::{SemanticToken, SemanticTokenModifier, SemanticTokenType, SemanticTokens, SemanticTokensLegend};

use super::analysis::{Analysis, OWN};
use super::reading::{Reading, Role};
use crate::compiler::builtins;
use crate::compiler::syntax::TokenKind;

const TYPES: [(&str, &[Role]); 8] = [
    ("keyword", &[Role::Keyword, Role::Setting]),
    ("label", &[Role::Label, Role::Statement, Role::Recipe, Role::Compared]),
    ("macro", &[Role::Error, Role::Def]),
    ("function", &[Role::Function]),
    ("parameter", &[Role::Argument]),
    ("property", &[Role::Column]),
    ("type", &[Role::Type]),
    ("variable", &[Role::Variable, Role::Context]),
];

pub fn legend() -> SemanticTokensLegend {
    SemanticTokensLegend {
        token_types: TYPES.iter().map(|(name, _)| SemanticTokenType::new(name)).collect(),
        token_modifiers: vec![SemanticTokenModifier::DECLARATION, SemanticTokenModifier::DEFAULT_LIBRARY],
    }
}

pub fn tokens(analysis: &Analysis) -> SemanticTokens {
    let reading = Reading::new(&analysis.text.source);
    let (mut data, mut last) = (Vec::new(), lsp_types::Position::default());
    for (at, mark) in reading.marks.iter().enumerate() {
        let role = reading.roles[at];
        let shown_as = if matches!(role, Role::Method(_)) { Role::Function } else { role };
        let Some(token_type) = TYPES.iter().position(|(_, roles)| roles.contains(&shown_as)) else { continue };
        let range = analysis.text.range(mark.start..mark.end());
        // Not every editor takes a token of several lines.
        if range.start.line != range.end.line || (role == Role::Keyword && mark.kind == TokenKind::Reserved) {
            continue;
        }
        let declares = matches!(role, Role::Label | Role::Def | Role::Recipe) || reading.declaration(at).is_some();
        let is_built_in = match role {
            Role::Context => true,
            Role::Function => builtins::functions().any(|function| function.name == mark.text),
            Role::Method(sort) => sort.members().any(|method| method.name == mark.text),
            Role::Error => {
                builtins::errors().any(|error| error.name == mark.text)
                    && analysis.scenario.modules.defs_named(OWN, mark.text).is_empty()
            }
            _ => false,
        };
        data.push(SemanticToken {
            delta_line: range.start.line - last.line,
            delta_start: range.start.character - if range.start.line == last.line { last.character } else { 0 },
            length: range.end.character - range.start.character,
            token_type: token_type as u32,
            token_modifiers_bitset: u32::from(declares) | u32::from(is_built_in) << 1,
        });
        last = range.start;
    }
    SemanticTokens { result_id: None, data }
}
