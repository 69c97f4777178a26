//! The score that each detector gave each row that it judged.

use crate::compiler::program::Rule;
use crate::data::number::write_shortest;
use crate::engine::repair::{Note, Operation, Row};
use crate::error::Fault;
use crate::io::format::formula::write_guarded_line;
use crate::io::format::{ByteSink, LineSink, Outlet, Portion};

pub struct Scores<'a> {
    steps: &'a [Rule],
    portion: Portion,
    pub sink: Box<dyn ByteSink>,
}

impl<'a> Scores<'a> {
    pub fn new(steps: &'a [Rule], outlet: Outlet) -> Result<Self, Fault> {
        let sink = Box::new(LineSink::plain(outlet, b"row,step,score\n")?);
        Ok(Self { steps, portion: Portion::default(), sink })
    }

    pub fn write(&mut self, rows: &[Row]) -> Result<(), Fault> {
        let (out, mut digits, mut position) = (&mut self.portion.bytes, Vec::new(), itoa::Buffer::new());
        out.clear();
        for row in rows.iter().filter(|row| !row.is_added()) {
            for &Note { step, operation } in &row.notes {
                let Operation::Scored(score) = operation else { continue };
                digits.clear();
                write_shortest(score, &mut digits);
                let score = if score.is_finite() { &digits[..] } else { b"inf" };
                write_guarded_line(
                    [position.format(row.position).as_bytes(), self.steps[step].name.as_bytes(), score],
                    out,
                );
            }
        }
        self.sink.write(&mut self.portion)
    }
}
