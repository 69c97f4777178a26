//! Where each of a few kinds of cell first and last occurs in a column, and whether that can be chance.

/// Odds of a million to one.
const LEAST_EVIDENCE: f64 = 13.8;
/// Fewer cells of a kind are strays.
const LEAST_CELLS: u64 = 3;

#[derive(Clone, Debug, Default)]
pub struct Span {
    pub count: u64,
    pub first_row: u64,
    pub first_place: String,
    pub last_row: u64,
    /// How many cells of any kind come before its first, and up to its last.
    before: u64,
    through: u64,
}

/// Consecutive cells of one kind. Cells of none may stand between them.
#[derive(Clone, Copy)]
pub struct Run {
    pub kind: usize,
    pub count: u64,
    /// In their chunk.
    pub first: usize,
    pub last: usize,
}

#[derive(Clone, Debug, Default)]
pub struct Track {
    pub spans: [Span; 4],
    total: u64,
}

impl Track {
    /// `rows_before` are those of earlier chunks.
    pub fn add(&mut self, run: Run, rows_before: u64, place: impl FnOnce(usize) -> String) {
        let span = &mut self.spans[run.kind];
        if span.count == 0 {
            (span.first_row, span.first_place, span.before) =
                (rows_before + run.first as u64 + 1, place(run.first), self.total);
        }
        self.total += run.count;
        (span.count, span.last_row, span.through) =
            (span.count + run.count, rows_before + run.last as u64 + 1, self.total);
    }

    /// Whether a kind would hardly miss so many cells at one end if the cells were shuffled.
    fn is_beyond_chance(&self, span: &Span, missed: u64) -> bool {
        let bound = |some: u64, times: u64| -(times as f64) * (1.0 - some as f64 / self.total as f64).ln();
        span.count >= LEAST_CELLS
            && missed >= LEAST_CELLS
            && bound(missed, span.count).max(bound(span.count, missed)) >= LEAST_EVIDENCE
    }

    /// Whether a kind has all cells but so many at one end.
    fn fills_the_rest(&self, span: &Span, missed: u64) -> bool {
        span.count >= LEAST_CELLS && missed >= LEAST_CELLS && span.count + missed == self.total
    }

    pub fn begins_late(&self, kind: usize, needs_evidence: bool) -> bool {
        let span = &self.spans[kind];
        self.is_beyond_chance(span, span.before) || (!needs_evidence && self.fills_the_rest(span, span.before))
    }

    pub fn ends_early(&self, kind: usize, needs_evidence: bool) -> bool {
        let span = &self.spans[kind];
        let missed = self.total - span.through;
        self.is_beyond_chance(span, missed) || (!needs_evidence && self.fills_the_rest(span, missed))
    }

    /// Whether no other kind comes after the first cell of this one, and that is no chance.
    pub fn takes_over(&self, kind: usize) -> bool {
        self.begins_late(kind, true) && self.fills_the_rest(&self.spans[kind], self.spans[kind].before)
    }

    /// Whether a kind has a tenth of the cells from its first to its last, as when one of several sources has changed.
    pub fn is_common(&self, kind: usize) -> bool {
        let Span { count, before, through, .. } = self.spans[kind];
        10 * count >= through - before
    }

    /// The most frequent of the other kinds that meet a condition.
    pub fn other(&self, kind: usize, condition: impl Fn(&Span) -> bool) -> Option<usize> {
        let others = (0..self.spans.len()).filter(|&other| other != kind && self.spans[other].count > 0);
        others.filter(|&other| condition(&self.spans[other])).max_by_key(|&other| self.spans[other].count)
    }
}
