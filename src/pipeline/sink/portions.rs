//! What a renderer has made since it last wrote.

use super::episodes::EpisodeSpan;
use crate::data::table::Word;
use crate::io::format::Portion;

#[derive(Default)]
pub struct Portions {
    pub data: Portion,
    pub log: Portion,
    pub mask: Portion,
    pub clean: Portion,
    pub lineage: Vec<u8>,
    pub spans: Vec<EpisodeSpan>,
    /// With `order by time`: the records to sort, the key and the end of each, and what stood between the rows.
    pub unsorted: Vec<u8>,
    pub sort_keys: Vec<(Word, usize)>,
    pub fillers: Vec<u8>,
}
