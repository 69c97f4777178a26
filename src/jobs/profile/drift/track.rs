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

#[derive(Clone, Debug, Default)]
pub struct Track {
    pub spans: [Span; 4],
    total: u64,
}

/// It compiles to vector instructions, so cells whose kinds alternate cost no more than others.
fn count(cells: &[u8], bits: u8) -> u64 {
    cells.chunks(255).map(|some| u64::from(some.iter().map(|cell| u8::from(cell & bits != 0)).sum::<u8>())).sum()
}

impl Track {
    /// That of one chunk, without places. Each cell is a bit or zero, and each kind is some of those bits.
    pub fn of(cells: &[u8], kinds: &[u8]) -> Self {
        let (any, occurring) =
            (kinds.iter().fold(0, |all, bits| all | bits), cells.iter().fold(0, |all, bit| all | bit));
        let mut track = Self { total: count(cells, any), ..Self::default() };
        for (span, &bits) in track.spans.iter_mut().zip(kinds).filter(|(_, bits)| *bits & occurring != 0) {
            let is_its = |cell: &u8| cell & bits != 0;
            let (first, last) = cells.iter().position(is_its).zip(cells.iter().rposition(is_its)).expect("it occurs");
            (span.first_row, span.before) = (first as u64 + 1, count(&cells[..first], any));
            (span.last_row, span.through) = (last as u64 + 1, track.total - count(&cells[last + 1..], any));
            span.count = count(cells, bits);
        }
        track
    }

    /// Adds that of the next chunk, which has so many rows before it.
    pub fn extend(&mut self, next: &Self, rows_before: u64, place: impl Fn(usize) -> String) {
        for (span, next) in self.spans.iter_mut().zip(&next.spans).filter(|(_, next)| next.count > 0) {
            if span.count == 0 {
                (span.first_row, span.before) = (rows_before + next.first_row, self.total + next.before);
                span.first_place = place(next.first_row as usize - 1);
            }
            (span.last_row, span.through) = (rows_before + next.last_row, self.total + next.through);
            span.count += next.count;
        }
        self.total += next.total;
    }

    /// For a track in which every row counts, and only those of the first kind are told: adds one of them.
    pub fn add_row(&mut self, row: u64, place: impl FnOnce() -> String) {
        let span = &mut self.spans[0];
        if span.count == 0 {
            (span.first_row, span.before, span.first_place) = (row, row - 1, place());
        }
        (span.count, span.last_row, span.through) = (span.count + 1, row, row);
    }

    pub fn pass_rows(&mut self, total: u64) {
        self.total = total;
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
