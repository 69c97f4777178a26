//! Lining up the weights, names and comments of neighbouring lines.

use unicode_width::UnicodeWidthStr;

use super::WIDTH;
use super::page::Line;

/// Beyond this, the eye loses the line on its way across the gap.
const MOST_PADDING: usize = 16;

pub fn align(lines: &mut [Line]) {
    let is_remark = |line: &Line| line.comment.is_some() && line.code.len() == line.indent;
    // A comment on a line of its own does not part two rules.
    let mut code: Vec<&mut Line> = lines.iter_mut().filter(|line| !is_remark(line)).collect();
    line_up(&mut code, |line| line.weight_end, |_, _| true);
    line_up(&mut code, |line| line.name_end, |a, b| a.weight_end.is_some() == b.weight_end.is_some());
    line_up(&mut code, |line| line.comment.map(|_| line.code.len()), |_, _| true);
    code.iter_mut().filter(|line| line.comment.is_some()).for_each(|line| line.code.push_str("  "));
}

/// Pads each run of lines that have a `mark`, until their marks are in one column.
fn line_up(lines: &mut [&mut Line], mark: fn(&Line) -> Option<usize>, are_alike: fn(&Line, &Line) -> bool) {
    let belong_together =
        |a: &&mut Line, b: &&mut Line| mark(a).and(mark(b)).is_some() && a.indent == b.indent && are_alike(a, b);
    for run in lines.chunk_by_mut(belong_together).filter(|run| run.len() > 1) {
        let marks: Vec<(usize, usize)> =
            run.iter().filter_map(|line| mark(line).map(|at| (at, line.code[..at].width()))).collect();
        let goal = marks.iter().map(|&(_, column)| column).max().unwrap_or(0);
        let has_room = |(line, &(_, column)): (&&mut Line, &(usize, usize))| {
            goal - column <= MOST_PADDING && line.code.width() + goal - column <= WIDTH
        };
        if !run.iter().zip(&marks).all(has_room) {
            continue;
        }
        for (line, (at, column)) in run.iter_mut().zip(marks) {
            line.code.insert_str(at, &" ".repeat(goal - column));
            line.name_end = line.name_end.map(|end| if end > at { end + goal - column } else { end });
        }
    }
}
