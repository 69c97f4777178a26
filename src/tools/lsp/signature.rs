//! The parameters of the call that is being written.

use lsp_types::{ParameterInformation, ParameterLabel, SignatureHelp, SignatureInformation};

use super::analysis::Analysis;
use super::callable::Callable;
use super::cursor::{Call, Cursor};
use super::markdown::documentation;
use super::reading::Reading;

pub fn at(analysis: &Analysis, offset: usize) -> Option<SignatureHelp> {
    let cursor = Cursor::new(&analysis.text.source, offset);
    // A word that is there already may be an argument's name, which the stand-in would hide.
    let reading = Reading::new(if cursor.typed.is_empty() { &cursor.text } else { &analysis.text.source });
    let call = reading.call_around(cursor.mark(&reading)?)?;
    let callables = Callable::named(analysis, &reading, call.callee);
    let fit = |&index: &usize| callables[index].parameters.len().abs_diff(call.arguments.len());
    let chosen = (0..callables.len()).min_by_key(fit)?;
    Some(SignatureHelp {
        signatures: callables.iter().map(|callable| describe(callable, &call)).collect(),
        active_signature: Some(chosen as u32),
        active_parameter: Some(active(&callables[chosen], &call)),
    })
}

/// One past the last parameter marks none.
fn active(callable: &Callable, call: &Call<'_>) -> u32 {
    let parameters = || callable.parameters.iter().enumerate();
    let index = match call.arguments[call.current] {
        Some(name) => parameters().position(|(_, parameter)| parameter.name == name),
        // After a named argument, only named ones can come.
        None if call.arguments[..call.current].iter().any(Option::is_some) => {
            parameters().position(|(index, parameter)| !call.gives(index, &parameter.name))
        }
        None if callable.repeats => Some(call.current.min(callable.parameters.len() - 1)),
        None => Some(call.current),
    };
    index.unwrap_or(callable.parameters.len()) as u32
}

fn describe(callable: &Callable, call: &Call<'_>) -> SignatureInformation {
    let width = |text: &str| text.encode_utf16().count() as u32;
    let mut start = width(&callable.name) + width("(");
    let parameters = callable.parameters.iter().map(|parameter| {
        let label = [start, start + width(&parameter.label)];
        start = label[1] + width(", ");
        let documentation = Some(documentation(parameter.doc.clone()));
        ParameterInformation { label: ParameterLabel::LabelOffsets(label), documentation }
    });
    SignatureInformation {
        label: callable.signature.clone(),
        documentation: Some(documentation(callable.doc.clone())),
        parameters: Some(parameters.collect()),
        active_parameter: Some(active(callable, call)),
    }
}
