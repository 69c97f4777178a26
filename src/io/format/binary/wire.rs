//! The ways in which Avro and Protobuf store one value.

use std::borrow::Cow;

use arrow_buffer::i256;

/// Why some bytes are no record, as a clause.
pub type Damage = Cow<'static, str>;

const CUT_OFF: Damage = Cow::Borrowed("it ends in the middle of a value");

/// A value as it is stored, whatever it means.
#[derive(Clone, Debug, PartialEq)]
pub enum Stored<'a> {
    Int(i128),
    Float(f64),
    Bytes(Cow<'a, [u8]>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(not(feature = "protobuf"), allow(dead_code))]
pub enum Coding {
    Byte,
    Zigzag,
    Varint {
        is_signed: bool,
    },
    Fixed32 {
        is_signed: bool,
    },
    Fixed64 {
        is_signed: bool,
    },
    Float,
    Double,
    /// After their count, which Avro writes as a zigzag and Protobuf as a plain varint.
    Counted {
        is_zigzag: bool,
    },
    Fixed(usize),
}

pub struct Cursor<'a> {
    pub bytes: &'a [u8],
    pub at: usize,
}

impl<'a> Cursor<'a> {
    #[inline]
    pub fn take(&mut self, count: usize) -> Result<&'a [u8], Damage> {
        let Some(taken) = self.bytes[self.at..].get(..count) else { return Err(CUT_OFF) };
        self.at += count;
        Ok(taken)
    }

    #[inline]
    fn array<const N: usize>(&mut self) -> Result<[u8; N], Damage> {
        Ok(self.take(N)?.try_into().expect("it has that length"))
    }

    #[inline]
    pub fn varint(&mut self) -> Result<u64, Damage> {
        let (mut value, mut shift) = (0, 0);
        while let Some(&byte) = self.bytes.get(self.at) {
            self.at += 1;
            if shift == 63 && byte > 1 {
                return Err("it has a number of more than 64 bits".into());
            }
            value |= u64::from(byte & 0x7f) << shift;
            if byte < 0x80 {
                return Ok(value);
            }
            shift += 7;
        }
        Err(CUT_OFF)
    }

    #[inline]
    pub fn zigzag(&mut self) -> Result<i64, Damage> {
        self.varint().map(|raw| (raw >> 1).cast_signed() ^ -(raw & 1).cast_signed())
    }

    #[inline]
    pub fn counted(&mut self, is_zigzag: bool) -> Result<&'a [u8], Damage> {
        let count = if is_zigzag { self.zigzag()?.cast_unsigned() } else { self.varint()? };
        self.take(usize::try_from(count).unwrap_or(usize::MAX))
    }
}

pub fn put_varint(mut value: u64, out: &mut Vec<u8>) {
    while value >= 0x80 {
        out.push(value as u8 | 0x80);
        value >>= 7;
    }
    out.push(value as u8);
}

pub fn put_zigzag(value: i64, out: &mut Vec<u8>) {
    put_varint(((value << 1) ^ (value >> 63)).cast_unsigned(), out);
}

pub fn put_count(count: usize, is_zigzag: bool, out: &mut Vec<u8>) {
    if is_zigzag { put_zigzag(count as i64, out) } else { put_varint(count as u64, out) }
}

pub fn put_counted(bytes: &[u8], is_zigzag: bool, out: &mut Vec<u8>) {
    put_count(bytes.len(), is_zigzag, out);
    out.extend_from_slice(bytes);
}

/// A number in the fewest bytes of two's complement, the highest first.
pub fn shortest(number: i256) -> Vec<u8> {
    let (bytes, sign) = (number.to_be_bytes(), if number.is_negative() { 0xff } else { 0 });
    bytes[bytes.windows(2).take_while(|pair| pair[0] == sign && (pair[1] ^ sign) < 0x80).count()..].to_vec()
}

impl Coding {
    #[inline(always)]
    pub fn read<'a>(self, from: &mut Cursor<'a>) -> Result<Stored<'a>, Damage> {
        Ok(match self {
            Self::Byte => Stored::Int(from.take(1)?[0].into()),
            Self::Zigzag => Stored::Int(from.zigzag()?.into()),
            Self::Varint { is_signed: true } => Stored::Int(from.varint()?.cast_signed().into()),
            Self::Varint { is_signed: false } => Stored::Int(from.varint()?.into()),
            Self::Fixed32 { is_signed: true } => Stored::Int(i32::from_le_bytes(from.array()?).into()),
            Self::Fixed32 { is_signed: false } => Stored::Int(u32::from_le_bytes(from.array()?).into()),
            Self::Fixed64 { is_signed: true } => Stored::Int(i64::from_le_bytes(from.array()?).into()),
            Self::Fixed64 { is_signed: false } => Stored::Int(u64::from_le_bytes(from.array()?).into()),
            Self::Float => Stored::Float(f32::from_le_bytes(from.array()?).into()),
            Self::Double => Stored::Float(f64::from_le_bytes(from.array()?)),
            Self::Counted { is_zigzag } => Stored::Bytes(from.counted(is_zigzag)?.into()),
            Self::Fixed(size) => Stored::Bytes(from.take(size)?.into()),
        })
    }

    /// The value must be one that it reads.
    pub fn write(self, value: &Stored<'_>, out: &mut Vec<u8>) {
        match (self, value) {
            (Self::Byte, &Stored::Int(n)) => out.push(n as u8),
            (Self::Zigzag, &Stored::Int(n)) => put_zigzag(n as i64, out),
            (Self::Varint { .. }, &Stored::Int(n)) => put_varint(n as u64, out),
            (Self::Fixed32 { .. }, &Stored::Int(n)) => out.extend((n as u32).to_le_bytes()),
            (_, &Stored::Int(n)) => out.extend((n as u64).to_le_bytes()),
            (Self::Float, &Stored::Float(x)) => out.extend((x as f32).to_le_bytes()),
            (_, &Stored::Float(x)) => out.extend(x.to_le_bytes()),
            (Self::Counted { is_zigzag }, Stored::Bytes(bytes)) => put_counted(bytes, is_zigzag, out),
            (_, Stored::Bytes(bytes)) => out.extend_from_slice(bytes),
        }
    }
}
