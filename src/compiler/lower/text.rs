//! Values as text.

use super::Lower;
use crate::compiler::ir::Val;
use crate::compiler::program::{Expr, ExprKind};
use crate::data::table::{Column, NULL, Type, bits};
use crate::data::time::{SECOND, clock};
use crate::runtime::Texts;

impl<'a> Lower<'a> {
    /// Null if one of the parts is.
    pub fn concat(&mut self, parts: &[Val]) -> Val {
        self.native("concat", Type::Text, parts, |run, words| {
            if words.contains(&NULL) {
                return NULL;
            }
            if words.iter().map(|&word| run.texts.bytes(word).len()).sum::<usize>() > Texts::LONGEST {
                return run.texts.overflow();
            }
            let mut joined = Vec::new();
            words.iter().for_each(|&word| joined.extend_from_slice(&run.texts.bytes(word)));
            run.texts.add_bytes(&joined)
        })
    }

    /// What the output would show for the cell if no later rule touched it; null if its value is.
    pub fn as_written(&mut self, column: usize) -> Val {
        let (value, style) = (self.value(column), self.program.columns[column].clone());
        if style.ty == Type::Text {
            return value;
        }
        let words = [value, self.spelling(column), self.clean(column), self.clean_spelling(column)];
        self.native("as_written", Type::Text, &words, move |run, words| {
            let [value, spelling, clean, clean_spelling] = [words[0], words[1], words[2], words[3]];
            let is_clean = || match spelling {
                NULL => style.same(value, clean),
                _ => style.same_cells((value, &run.texts.bytes(spelling)), (clean, &run.texts.bytes(clean_spelling))),
            };
            match () {
                _ if style.ty.is_null(value) => NULL,
                _ if spelling & Texts::VERBATIM != 0 => spelling & !Texts::VERBATIM,
                _ if clean_spelling != NULL && is_clean() => clean_spelling,
                _ if spelling != NULL => spelling,
                _ => {
                    let mut text = Vec::new();
                    style.write(value, &run.texts.bytes(clean_spelling), &mut text);
                    run.texts.add_bytes(&text)
                }
            }
        })
    }

    pub fn text_of(&mut self, expr: &'a Expr) -> Val {
        if let ExprKind::Column(column) = expr.kind {
            return self.as_written(column);
        }
        let value = self.expr(expr);
        let ty = value.ty;
        if matches!(ty, Type::Text | Type::Unknown) {
            return value.typed(Type::Text);
        }
        let style = Column::typed("", if ty == Type::Duration { Type::Float } else { ty }, None, &self.program.zone);
        self.native("text", Type::Text, &[value], move |run, words| {
            let mut text = Vec::new();
            match ty {
                _ if ty.is_null(words[0]) => return NULL,
                Type::Clock => text = clock(words[0]).into_bytes(),
                Type::Duration => style.write(bits(words[0] as f64 / SECOND as f64), b"", &mut text),
                _ => style.write(words[0], b"", &mut text),
            }
            run.texts.add_bytes(&text)
        })
    }
}
