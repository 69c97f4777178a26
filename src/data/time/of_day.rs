//! Cells that hold a time of day and no date. They are read as stamps on the first day of 1970.

use std::sync::LazyLock;

use super::{Format, Zone};

static CLOCKS: LazyLock<[Clock; 5]> = LazyLock::new(|| {
    ["%H:%M:%S", "%H:%M", "%H.%M.%S", "%I:%M:%S %p", "%I:%M %p"].map(|pattern| Clock {
        pattern,
        format: Format::new(&format!("%Y-%m-%d {pattern}")).expect("the pattern is valid"),
    })
});

#[derive(Debug)]
pub struct Clock {
    pub pattern: &'static str,
    format: Format,
}

impl Clock {
    /// The usual way of writing a time of day that fits this cell.
    pub fn of(cell: &[u8]) -> Option<&'static Self> {
        let stamp = on_first_day(cell)?;
        CLOCKS.iter().find(|clock| clock.format.has_clock_of(&stamp))
    }

    /// Microseconds since midnight.
    pub fn read(&self, cell: &[u8]) -> Option<i64> {
        self.format.read(&on_first_day(cell)?, &Zone::default())
    }
}

fn on_first_day(cell: &[u8]) -> Option<Vec<u8>> {
    (cell.len() <= 24).then(|| [b"1970-01-01 ", cell].concat())
}
