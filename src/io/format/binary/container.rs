//! Avro's object container files: a header, and blocks of records.

use std::io::{self, BufRead, BufReader, ErrorKind, Read, Write};

use flate2::read::DeflateDecoder;
use flate2::write::DeflateEncoder;

use super::wire::{Cursor, put_counted, put_zigzag};
use crate::data::text::excerpt;
use crate::error::Fault;
use crate::io::bytes::WaitingReader;
use crate::io::format::{ByteSink, Outlet, Portion};

const MAGIC: &[u8; 4] = b"Obj\x01";
const SCHEMA: &[u8] = b"avro.schema";
const CODEC: &[u8] = b"avro.codec";
const LARGEST_BLOCK: u64 = 2 << 30;
/// That of the blocks that are written, before compression.
const BLOCK_BYTES: usize = 64 << 10;

#[derive(Clone)]
pub struct Header {
    metadata: Vec<(Vec<u8>, Vec<u8>)>,
    compression: Compression,
    /// It follows each block.
    marker: [u8; 16],
}

#[derive(Clone, Copy)]
enum Compression {
    None,
    Deflate,
    Snappy,
    Zstandard,
}

impl Header {
    /// For a file that is not made of another Avro file. Its marker is the same on every run.
    pub fn new(schema: String) -> Self {
        let marker = *hmac_sha256::Hash::hash(schema.as_bytes()).first_chunk().expect("the hash is longer");
        let metadata = vec![(SCHEMA.into(), schema.into_bytes()), (CODEC.into(), b"deflate".into())];
        Self { metadata, compression: Compression::Deflate, marker }
    }

    fn get(&self, wanted: &[u8]) -> Option<&[u8]> {
        self.metadata.iter().find(|(key, _)| key == wanted).map(|(_, value)| &value[..])
    }

    pub fn schema(&self) -> String {
        String::from_utf8_lossy(self.get(SCHEMA).unwrap_or_default()).into_owned()
    }

    /// Other programs' descriptions of the old schema go with it.
    pub fn with_schema(&self, schema: String) -> Self {
        let others = self.metadata.iter().filter(|(key, _)| !key.ends_with(b"schema")).cloned();
        Self { metadata: [(SCHEMA.into(), schema.into_bytes())].into_iter().chain(others).collect(), ..*self }
    }
}

pub struct Block {
    pub count: u64,
    pub bytes: Vec<u8>,
}

pub struct BlockReader {
    name: String,
    bytes: BufReader<WaitingReader>,
    pub header: Header,
    /// The count of records in the blocks so far.
    records: u64,
}

fn invalid(cause: &str) -> io::Error {
    io::Error::new(ErrorKind::InvalidData, cause)
}

impl BlockReader {
    pub fn open(name: &str, bytes: Box<dyn Read + Send>) -> Result<Self, Fault> {
        let header = Header { metadata: Vec::new(), compression: Compression::None, marker: [0; 16] };
        let mut reader =
            Self { name: name.to_owned(), bytes: BufReader::new(WaitingReader::new(bytes)), header, records: 0 };
        reader.read_header().map_err(|cause| reader.fault("in its header", &cause))?;
        reader.header.compression = match reader.header.get(CODEC).unwrap_or(b"null") {
            b"null" => Compression::None,
            b"deflate" => Compression::Deflate,
            b"snappy" => Compression::Snappy,
            b"zstandard" => Compression::Zstandard,
            other => {
                let fault =
                    Fault::new(format!("cannot read {name}: its blocks are compressed with {}", excerpt(other)));
                return Err(fault.help("write it with the codec null, deflate, snappy or zstandard"));
            }
        };
        Ok(reader)
    }

    fn fault(&self, place: &str, cause: &io::Error) -> Fault {
        let problem = match cause.kind() {
            ErrorKind::UnexpectedEof => "it is cut off".to_owned(),
            ErrorKind::InvalidData => format!("it is damaged or not Avro ({cause})"),
            _ => return Fault::io("read", &self.name, cause),
        };
        Fault::new(format!("cannot read {}: {place}, {problem}", self.name))
            .help("copy or download the file again, or name its format with --from")
    }

    fn number(&mut self) -> io::Result<i64> {
        let mut bytes = Vec::new();
        while bytes.len() < 10 && bytes.last().is_none_or(|last| *last >= 0x80) {
            bytes.extend(self.array::<1>()?);
        }
        Cursor { bytes: &bytes, at: 0 }.zigzag().map_err(|cause| invalid(&cause))
    }

    fn array<const N: usize>(&mut self) -> io::Result<[u8; N]> {
        let mut bytes = [0; N];
        self.bytes.read_exact(&mut bytes).map(|()| bytes)
    }

    fn counted(&mut self) -> io::Result<Vec<u8>> {
        let size = self.number()?.cast_unsigned();
        if size > LARGEST_BLOCK {
            return Err(invalid("a size is over the limit of 2 GiB"));
        }
        let mut bytes = Vec::new();
        self.bytes.by_ref().take(size).read_to_end(&mut bytes)?;
        if bytes.len() as u64 == size { Ok(bytes) } else { Err(ErrorKind::UnexpectedEof.into()) }
    }

    fn read_header(&mut self) -> io::Result<()> {
        if self.array()? != *MAGIC {
            return Err(invalid("it does not start with `Obj`"));
        }
        while let count @ (..=-1 | 1..) = self.number()? {
            if count < 0 {
                self.number()?;
            }
            for _ in 0..count.unsigned_abs() {
                let entry = (self.counted()?, self.counted()?);
                self.header.metadata.push(entry);
            }
        }
        self.array().map(|marker| self.header.marker = marker)
    }

    pub fn next(&mut self) -> Result<Option<Block>, Fault> {
        let block =
            self.read_block().map_err(|cause| self.fault(&format!("after {} records", self.records), &cause))?;
        self.records = self.records.saturating_add(block.as_ref().map_or(0, |block| block.count));
        Ok(block)
    }

    fn read_block(&mut self) -> io::Result<Option<Block>> {
        if self.bytes.fill_buf()?.is_empty() {
            return Ok(None);
        }
        let (count, stored) = (self.number()?, self.counted()?);
        if self.array()? != self.header.marker || !(0..=i32::MAX.into()).contains(&count) {
            return Err(invalid("a block lacks its count or its marker"));
        }
        let bytes = self.header.compression.unpack(stored).ok_or_else(|| invalid("a block cannot be decompressed"))?;
        Ok(Some(Block { count: count.cast_unsigned(), bytes }))
    }
}

impl Compression {
    fn unpack(self, stored: Vec<u8>) -> Option<Vec<u8>> {
        let whole = |decoder: &mut dyn Read| {
            let mut bytes = Vec::new();
            decoder.take(LARGEST_BLOCK).read_to_end(&mut bytes).ok().map(|_| bytes)
        };
        match self {
            Self::None => Some(stored),
            Self::Deflate => whole(&mut DeflateDecoder::new(&stored[..])),
            Self::Zstandard => whole(&mut zstd::Decoder::new(&stored[..]).ok()?),
            Self::Snappy => {
                let (packed, sum) = stored.split_last_chunk()?;
                // Snappy packs by a factor of 22 at most, and a damaged length must not be allocated.
                (snap::raw::decompress_len(packed).ok()? <= 32 * packed.len()).then_some(())?;
                let bytes = snap::raw::Decoder::new().decompress_vec(packed).ok()?;
                (crc32fast::hash(&bytes).to_be_bytes() == *sum).then_some(bytes)
            }
        }
    }

    fn pack(self, bytes: &[u8]) -> io::Result<Vec<u8>> {
        match self {
            Self::None => Ok(bytes.to_vec()),
            Self::Deflate => {
                let mut encoder = DeflateEncoder::new(Vec::new(), flate2::Compression::new(3));
                encoder.write_all(bytes).and_then(|()| encoder.finish())
            }
            Self::Zstandard => zstd::bulk::compress(bytes, 0),
            Self::Snappy => {
                let packed = snap::raw::Encoder::new().compress_vec(bytes)?;
                Ok([&packed[..], &crc32fast::hash(bytes).to_be_bytes()].concat())
            }
        }
    }
}

/// Its blocks end by their size alone, so a file has the same bytes however its records were cut into portions.
pub struct BlockSink {
    outlet: Outlet,
    header: Header,
    block: Block,
}

impl BlockSink {
    pub fn new(mut outlet: Outlet, header: Header) -> Result<Self, Fault> {
        let mut head = MAGIC.to_vec();
        put_zigzag(header.metadata.len() as i64, &mut head);
        header
            .metadata
            .iter()
            .flat_map(|(key, value)| [key, value])
            .for_each(|part| put_counted(part, true, &mut head));
        head.extend([0].iter().chain(&header.marker));
        outlet.put(&head)?;
        Ok(Self { outlet, header, block: Block { count: 0, bytes: Vec::new() } })
    }

    pub fn add(&mut self, record: &[u8]) -> Result<(), Fault> {
        self.block.bytes.extend_from_slice(record);
        self.block.count += 1;
        if self.block.bytes.len() >= BLOCK_BYTES { self.end_block() } else { Ok(()) }
    }

    fn end_block(&mut self) -> Result<(), Fault> {
        if self.block.count == 0 {
            return Ok(());
        }
        let packed = self.header.compression.pack(&self.block.bytes);
        let (packed, mut out) = (packed.map_err(|cause| Fault::io("write", &self.outlet.name, &cause))?, Vec::new());
        put_zigzag(std::mem::take(&mut self.block.count).cast_signed(), &mut out);
        put_counted(&packed, true, &mut out);
        out.extend(self.header.marker);
        self.block.bytes.clear();
        self.outlet.put(&out)
    }
}

/// Takes portions of records, each after its length as four bytes.
impl ByteSink for BlockSink {
    fn write(&mut self, portion: &mut Portion) -> Result<(), Fault> {
        let mut rest = &portion.bytes[..];
        while let Some((length, after)) = rest.split_first_chunk() {
            let record;
            (record, rest) = after.split_at(u32::from_le_bytes(*length) as usize);
            self.add(record)?;
        }
        Ok(())
    }

    fn finish(mut self: Box<Self>, _: &[u8]) -> Result<(), Fault> {
        self.end_block()?;
        self.outlet.finish()
    }
}
