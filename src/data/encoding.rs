//! Text encodings. All text is UTF-8 inside, and encoding it gives back exactly the bytes that were decoded.

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{DecoderResult, EncoderResult, ISO_2022_JP, REPLACEMENT, UTF_8, UTF_16BE, UTF_16LE};

use crate::error::Fault;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Encoding(&'static encoding_rs::Encoding);

impl Default for Encoding {
    fn default() -> Self {
        Self(UTF_8)
    }
}

impl Encoding {
    /// Refuses the encodings that switch modes, as their text cannot be written back in pieces.
    pub fn new(encoding: &'static encoding_rs::Encoding) -> Option<Self> {
        (encoding != ISO_2022_JP && encoding != REPLACEMENT).then_some(Self(encoding))
    }

    /// The encoding that is declared for an input, or that its first bytes give away.
    pub fn known(
        name: &str,
        declared: Option<&'static encoding_rs::Encoding>,
        start: &[u8],
    ) -> Result<Option<Self>, Fault> {
        let declared = declared.map(|declared| {
            Self::new(declared).ok_or_else(|| {
                Fault::new(format!("{name}: text in {} cannot be written back unchanged", declared.name()))
                    .help("convert the file to UTF-8")
            })
        });
        let marked = encoding_rs::Encoding::for_bom(start).map(|(encoding, _)| Self(encoding));
        Ok(match (declared.transpose()?, marked) {
            // The label `utf-16` leaves the byte order to the mark.
            (Some(declared), Some(marked)) if declared.is_utf16() && marked.is_utf16() => Some(marked),
            (Some(declared), Some(marked)) if declared != marked => {
                let (declared, marked) = (declared.name(), marked.name());
                return Err(Fault::new(format!(
                    "{name}:1: the file is marked as {marked}, but declared as {declared}"
                ))
                .help("remove `encoding` from `input { }`"));
            }
            (declared, marked) => declared.or(marked).or_else(|| Self::guess_utf16(start)),
        })
    }

    /// Recognises UTF-16 without a mark: digits, delimiters and line ends put zeros in every other byte.
    fn guess_utf16(start: &[u8]) -> Option<Self> {
        let units = start.as_chunks::<2>().0;
        let zeros = |side: usize| units.iter().filter(|unit| unit[side] == 0).count();
        let fits = |high: usize| zeros(high) >= (units.len() / 8).max(2) && zeros(high) > 4 * zeros(1 - high);
        [(UTF_16LE, 1), (UTF_16BE, 0)].into_iter().find(|&(_, high)| fits(high)).map(|(encoding, _)| Self(encoding))
    }

    /// The encoding of a text that is not UTF-16, and has no mark.
    pub fn guess_narrow(text: &[u8]) -> Self {
        const ENOUGH_BYTES: usize = 16 << 10;
        let (mut valid, mut invalid) = (0, 0);
        for chunk in text.utf8_chunks() {
            valid += chunk.valid().len() - chunk.valid().chars().count();
            invalid += chunk.invalid().len();
        }
        // One damaged byte rules UTF-8 out for the detector, which would then misread all the others.
        if invalid <= valid {
            return Self(UTF_8);
        }
        let start = encoding_rs::Encoding::ascii_valid_up_to(text).saturating_sub(2);
        let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
        detector.feed(&text[start..text.len().min(start + ENOUGH_BYTES)], false);
        // Without a Western domain, a lone `£` or `µ` among numbers passes for a Polish or Chinese letter.
        Self(detector.guess(Some(b"de"), Utf8Detection::Deny))
    }

    pub fn is_utf8(self) -> bool {
        self.0 == UTF_8
    }

    pub fn is_utf16(self) -> bool {
        self.0 == UTF_16LE || self.0 == UTF_16BE
    }

    /// As `input { }` holds it.
    pub fn setting(self) -> &'static encoding_rs::Encoding {
        self.0
    }

    pub fn name(self) -> &'static str {
        self.0.name()
    }

    /// Appends whole characters in this encoding, with `?` for those it lacks. Gives the first that is lost.
    pub fn encode(self, utf8: &[u8], out: &mut Vec<u8>) -> Option<char> {
        if self.is_utf8() {
            out.extend_from_slice(utf8);
            return None;
        }
        let (text, mut lost) = match str::from_utf8(utf8) {
            Ok(text) => (text.into(), None),
            Err(_) => (String::from_utf8_lossy(utf8), Some(char::REPLACEMENT_CHARACTER)),
        };
        if self.is_utf16() {
            let big_endian = self.0 == UTF_16BE;
            out.reserve(2 * text.len());
            let bytes = |unit: u16| if big_endian { unit.to_be_bytes() } else { unit.to_le_bytes() };
            text.encode_utf16().for_each(|unit| out.extend_from_slice(&bytes(unit)));
            return lost;
        }
        let (mut encoder, mut rest) = (self.0.new_encoder(), &*text);
        while !rest.is_empty() {
            out.reserve(rest.len() + LONGEST_CHARACTER);
            let (result, read) = encoder.encode_from_utf8_to_vec_without_replacement(rest, out, false);
            if let EncoderResult::Unmappable(character) = result {
                out.push(b'?');
                lost = lost.or(Some(character));
            }
            rest = &rest[read..];
        }
        lost
    }

    /// Replaces the characters of `text[from..]` that this encoding lacks with `?`.
    pub fn replace_missing(self, text: &mut Vec<u8>, from: usize) {
        if self.is_utf8() || self.is_utf16() || text[from..].is_ascii() {
            return;
        }
        let (tail, mut encoded) = (text.split_off(from), Vec::new());
        for character in String::from_utf8_lossy(&tail).chars() {
            let mut utf8 = [0; LONGEST_CHARACTER];
            let character = &*character.encode_utf8(&mut utf8);
            encoded.clear();
            self.encode(character.as_bytes(), &mut encoded);
            // Some encoders put a look-alike in a missing character's place, which only reading it back shows.
            let kept = self.0.decode_without_bom_handling(&encoded).0 == character;
            text.extend_from_slice(if kept { character.as_bytes() } else { b"?" });
        }
    }
}

/// In bytes, in any encoding.
const LONGEST_CHARACTER: usize = 4;

/// Decodes a stream in pieces, up to the first bytes that could not be written back. A byte order mark is kept.
pub struct Decoder {
    encoding: Encoding,
    inner: encoding_rs::Decoder,
    /// Input not yet compared with its text encoded again. East Asian encodings spell some characters in two ways.
    unverified: Option<Vec<u8>>,
    failed: bool,
}

impl Decoder {
    pub fn new(encoding: Encoding) -> Self {
        let exact = encoding.0.is_single_byte() || encoding.is_utf8() || encoding.is_utf16();
        let inner = encoding.0.new_decoder_without_bom_handling();
        Self { encoding, inner, unverified: (!exact).then(Vec::new), failed: false }
    }

    /// The encoding, once the input has broken its rules. Decoding is then over.
    pub fn failure(&self) -> Option<Encoding> {
        self.failed.then_some(self.encoding)
    }

    pub fn decode(&mut self, raw: &[u8], last: bool, out: &mut Vec<u8>) {
        let (start, mut rest) = (out.len(), raw);
        while !self.failed {
            let end = out.len();
            out.resize(end + rest.len() + rest.len() / 8 + 4 * LONGEST_CHARACTER, 0);
            let (result, read, written) = self.inner.decode_to_utf8_without_replacement(rest, &mut out[end..], last);
            out.truncate(end + written);
            match result {
                DecoderResult::InputEmpty => break,
                DecoderResult::OutputFull => rest = &rest[read..],
                DecoderResult::Malformed(..) => self.failed = true,
            }
        }
        if let Some(exact) = self.first_inexact(raw, &out[start..]) {
            out.truncate(start + exact);
            self.failed = true;
        }
    }

    /// The position of the first character of `text` that is encoded differently from its origin in `raw`.
    fn first_inexact(&mut self, raw: &[u8], text: &[u8]) -> Option<usize> {
        let unverified = self.unverified.as_mut()?;
        unverified.extend_from_slice(raw);
        let (mut verified, mut encoded) = (0, Vec::new());
        for (at, character) in String::from_utf8_lossy(text).char_indices() {
            encoded.clear();
            self.encoding.encode(&text[at..at + character.len_utf8()], &mut encoded);
            if !unverified[verified..].starts_with(&encoded) {
                return Some(at);
            }
            verified += encoded.len();
        }
        unverified.drain(..verified);
        None
    }
}

#[cfg(test)]
mod tests {
    use encoding_rs::{SHIFT_JIS, WINDOWS_1251, WINDOWS_1252};

    use super::*;

    /// Decodes a byte at a time; the flag tells whether all went well.
    fn decode(encoding: Encoding, raw: &[u8]) -> (String, bool) {
        let (mut decoder, mut text) = (Decoder::new(encoding), Vec::new());
        raw.chunks(1).for_each(|byte| decoder.decode(byte, false, &mut text));
        decoder.decode(&[], true, &mut text);
        (String::from_utf8(text).unwrap(), decoder.failure().is_none())
    }

    fn encode(encoding: Encoding, text: &str) -> Vec<u8> {
        let mut raw = Vec::new();
        encoding.encode(text.as_bytes(), &mut raw);
        raw
    }

    #[test]
    fn few_western_signs_stay_western_and_other_scripts_are_recognised() {
        let western = ["price\n£5\n£7\n", "n\nMálaga\n", "t,°C,µg/m³\n", "µS/cm\n"].map(|text| (WINDOWS_1252, text));
        let others = [(WINDOWS_1251, "город,t\nМосква,1\n"), (SHIFT_JIS, "日時,気温\n東京,3\n"), (UTF_8, "é\n")];
        for (encoding, text) in western.into_iter().chain(others) {
            assert_eq!(Encoding::guess_narrow(&encode(Encoding(encoding), text)), Encoding(encoding), "{text}");
        }
    }

    #[test]
    fn every_byte_of_windows_1252_comes_back() {
        let raw: Vec<u8> = (0..=255).collect();
        assert_eq!(encode(Encoding(WINDOWS_1252), &decode(Encoding(WINDOWS_1252), &raw).0), raw);
    }

    #[test]
    fn wide_characters_and_marks_come_back() {
        let cases: [(_, &str, &[u8]); 3] = [
            (UTF_16LE, "\u{feff}a😎", b"\xff\xfea\0\x3d\xd8\x0e\xde"),
            (UTF_16BE, "\u{feff}a😎", b"\xfe\xff\0a\xd8\x3d\xde\x0e"),
            (SHIFT_JIS, "a表b", b"a\x95\x5cb"),
        ];
        for (encoding, text, raw) in cases {
            assert_eq!(decode(Encoding(encoding), raw), (text.to_owned(), true));
            assert_eq!(encode(Encoding(encoding), text), raw);
        }
    }

    #[test]
    fn decoding_stops_before_what_could_not_come_back() {
        // Half a pair, half a unit, and the second spelling of `≒`.
        for (encoding, raw) in [(UTF_16LE, &b"a\0\x3d\xd8b\0"[..]), (UTF_16LE, b"a\0b"), (SHIFT_JIS, b"a\x87\x90b")] {
            assert_eq!(decode(Encoding(encoding), raw), ("a".to_owned(), false));
        }
    }

    #[test]
    fn missing_characters_become_question_marks() {
        for (encoding, expected) in [(WINDOWS_1252, "Ω é€?¥"), (SHIFT_JIS, "Ω ??Ω?"), (UTF_16LE, "Ω é€Ω¥")]
        {
            let mut text = "Ω é€Ω¥".as_bytes().to_vec();
            Encoding(encoding).replace_missing(&mut text, "Ω".len());
            assert_eq!(String::from_utf8(text).unwrap(), expected);
        }
        assert_eq!(encode(Encoding(WINDOWS_1252), "éΩ€"), b"\xe9?\x80");
    }
}
