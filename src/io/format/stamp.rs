//! `--stamp`: the time at which a row is sent, as its first column.

use std::time::SystemTime;

use crate::data::table::Word;

pub const SENT: &str = "_sent";

/// How a format takes one more field at the start of a finished line.
#[derive(Clone, Copy, Debug)]
pub enum Stamper {
    /// With this delimiter.
    Cell(u8),
    Member,
}

impl Stamper {
    /// Stamps the line that `out` has from `start` on.
    pub fn stamp(self, out: &mut Vec<u8>, start: usize) {
        let since_1970 = SystemTime::now().duration_since(SystemTime::UNIX_EPOCH).unwrap_or_default();
        self.insert(&crate::data::time::utc_text(since_1970.as_micros() as Word), out, start);
    }

    fn insert(self, time: &str, out: &mut Vec<u8>, start: usize) {
        let (at, field) = match (self, out[start..].trim_ascii_start()) {
            (Stamper::Cell(delimiter), _) => {
                let mut field = Vec::new();
                super::write_cell(time.as_bytes(), false, delimiter, &mut field);
                field.push(delimiter);
                (start, field)
            }
            (Stamper::Member, [b'{', members @ ..]) => {
                let comma = if members.trim_ascii_start().starts_with(b"}") { "" } else { "," };
                (out.len() - members.len(), format!("\"{SENT}\":\"{time}\"{comma}").into_bytes())
            }
            // A bad row that is no object has no place for it.
            (Stamper::Member, _) => return,
        };
        out.splice(at..at, field);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_stamp_goes_first_and_leaves_the_line_valid() {
        let stamped = |stamper: Stamper, line: &str| {
            let mut out = format!("before\n{line}").into_bytes();
            stamper.insert("08:00", &mut out, 7);
            String::from_utf8(out.split_off(7)).unwrap()
        };
        assert_eq!(stamped(Stamper::Cell(b';'), "a;1\n"), "08:00;a;1\n");
        assert_eq!(stamped(Stamper::Cell(b':'), "a:1\n"), "\"08:00\":a:1\n");
        assert_eq!(stamped(Stamper::Member, " { \"a\": 1 }\n"), " {\"_sent\":\"08:00\", \"a\": 1 }\n");
        assert_eq!(stamped(Stamper::Member, "{ }\n"), "{\"_sent\":\"08:00\" }\n");
        assert_eq!(stamped(Stamper::Member, "oops\n"), "oops\n");
    }
}
