//! Where the tuples that went the short way go, and their records.

use crate::io::format::Writer;
use crate::pipeline::sink::log::Log;
use crate::pipeline::sink::portions::Portions;

pub struct Destination<'a> {
    pub writer: &'a mut dyn Writer,
    pub portions: &'a mut Portions,
    pub log: Option<&'a Log>,
    /// Of records, for each rule.
    pub counts: &'a mut [u64],
}
