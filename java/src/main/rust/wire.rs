//! The values in requests and answers. Numbers are little-endian, and bytes and lists follow their count.
//!
//! Both sides come in one jar, so a request that cannot be read is a bug, and panics.

use polc::embed::keyed::Cell;

const NULL: u8 = 0;
const WORD: u8 = 1;
const BYTES: u8 = 2;

pub struct Reader<'a>(pub &'a [u8]);

pub struct Writer(pub Vec<u8>);

impl<'a> Reader<'a> {
    #[inline]
    fn array<const N: usize>(&mut self) -> [u8; N] {
        let (array, rest) = self.0.split_first_chunk().expect("a request is whole");
        self.0 = rest;
        *array
    }

    #[inline]
    pub fn byte(&mut self) -> u8 {
        self.array::<1>()[0]
    }

    pub fn flag(&mut self) -> bool {
        self.byte() != 0
    }

    #[inline]
    pub fn index(&mut self) -> usize {
        u32::from_le_bytes(self.array()) as usize
    }

    #[inline]
    pub fn word(&mut self) -> i64 {
        i64::from_le_bytes(self.array())
    }

    #[inline]
    pub fn bytes(&mut self) -> &'a [u8] {
        let length = self.index();
        self.0.split_off(..length).expect("a request is whole")
    }

    pub fn text(&mut self) -> String {
        String::from_utf8_lossy(self.bytes()).into_owned()
    }

    pub fn list<T>(&mut self, mut item: impl FnMut(&mut Self) -> T) -> Vec<T> {
        (0..self.index()).map(|_| item(self)).collect()
    }

    #[inline]
    pub fn cell(&mut self) -> Cell<'a> {
        match self.byte() {
            NULL => Cell::Null,
            WORD => Cell::Word(self.word()),
            _ => Cell::Bytes(self.bytes()),
        }
    }
}

impl Writer {
    #[inline]
    pub fn byte(&mut self, byte: impl Into<u8>) -> &mut Self {
        self.0.push(byte.into());
        self
    }

    #[inline]
    pub fn index(&mut self, index: usize) -> &mut Self {
        self.0.extend_from_slice(&(index as u32).to_le_bytes());
        self
    }

    #[inline]
    pub fn word(&mut self, word: u64) -> &mut Self {
        self.0.extend_from_slice(&word.to_le_bytes());
        self
    }

    #[inline]
    pub fn bytes(&mut self, bytes: impl AsRef<[u8]>) -> &mut Self {
        self.index(bytes.as_ref().len()).0.extend_from_slice(bytes.as_ref());
        self
    }

    pub fn list<T>(
        &mut self,
        items: impl IntoIterator<Item = T, IntoIter: ExactSizeIterator>,
        mut item: impl FnMut(&mut Self, T) -> &mut Self,
    ) -> &mut Self {
        let items = items.into_iter();
        let start = self.index(items.len());
        items.fold(start, &mut item)
    }

    #[inline]
    pub fn cell(&mut self, cell: Cell<'_>) -> &mut Self {
        match cell {
            Cell::Null => self.byte(NULL),
            Cell::Word(word) => self.byte(WORD).word(word.cast_unsigned()),
            Cell::Bytes(bytes) => self.byte(BYTES).bytes(bytes),
        }
    }
}
