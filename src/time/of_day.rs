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
        CLOCKS.iter().find(|clock| clock.read(cell).is_some())
    }

    /// Microseconds since midnight.
    pub fn read(&self, cell: &[u8]) -> Option<i64> {
        let is_short = cell.len() <= 24;
        is_short.then(|| self.format.read(&[b"1970-01-01 ", cell].concat(), &Zone::default()))?
    }
}
