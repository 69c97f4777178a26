//! State as bytes: a mark, the format's number, the [`Identity`] and the body in postcard, and a CRC-32 of all that.
//!
//! Postcard names no fields, so the fields of every saved type, in their order, are the format. So is the meaning of
//! each word that a plan remembers. A release that changes either must raise [`FORMAT`] and convert the older ones.
//! `tests/stored/` keeps a state of each format, which must go on giving the same output.

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::Identity;

const MARK: &[u8] = b"pol state\n";
const MARK_OF_PART: &[u8] = b"pol\n";
const FORMAT: u32 = 1;

/// The body holds an operator's state for each stream, taken between batches, and whatever
/// the caller needs to find its place again.
pub fn save(identity: &Identity, body: &impl Serialize) -> Vec<u8> {
    seal(MARK, &(identity, body))
}

/// The body is of use only if the present identity has no [objection](Identity::objection) to the one given here.
/// An error is a clause.
pub fn restore<T: DeserializeOwned>(bytes: &[u8]) -> Result<(Identity, T), String> {
    unseal(MARK, bytes)
}

/// One of many bodies, whose identity the caller saves once for all of them.
pub fn save_part(body: &impl Serialize) -> Vec<u8> {
    seal(MARK_OF_PART, body)
}

/// An error is a clause.
pub fn restore_part<T: DeserializeOwned>(bytes: &[u8]) -> Result<T, String> {
    unseal(MARK_OF_PART, bytes)
}

fn seal(mark: &[u8], content: &impl Serialize) -> Vec<u8> {
    let head = [mark, &FORMAT.to_le_bytes()].concat();
    let mut bytes = postcard::to_extend(content, head).expect("writing to memory cannot fail");
    bytes.extend(checksum(&bytes));
    bytes
}

fn unseal<T: DeserializeOwned>(mark: &[u8], bytes: &[u8]) -> Result<T, String> {
    let damaged = || "it is damaged or cut off".to_owned();
    if !bytes.starts_with(mark) {
        return Err(if mark.starts_with(bytes) { damaged() } else { "it is no state of pol".to_owned() });
    }
    let (checked, _) = bytes.split_last_chunk().filter(|(rest, sum)| checksum(rest) == **sum).ok_or_else(damaged)?;
    let (format, content) = checked.get(mark.len()..).and_then(<[u8]>::split_first_chunk).ok_or_else(damaged)?;
    match u32::from_le_bytes(*format) {
        FORMAT => postcard::from_bytes(content).map_err(|_| damaged()),
        later => Err(format!("a later release wrote it in format {later}, and this one reads up to format {FORMAT}")),
    }
}

fn checksum(bytes: &[u8]) -> [u8; 4] {
    let mut sum = flate2::Crc::new();
    sum.update(bytes);
    sum.sum().to_le_bytes()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::compiler::check::{Environment, Override};
    use crate::compiler::plan::Figures;
    use crate::compiler::plan::Options;
    use crate::compiler::planner;
    use crate::compiler::scenario::Parsed;

    const SCENARIO: &str = "param $p = 10%; schema { a: float, b: int }; freeze on a when chance($p) for 3 rows";

    fn identity(text: &str, seed: u64, rate: &str) -> Identity {
        let scenario = Parsed::new("test.pol".as_ref(), text);
        let overrides = [Override::Typed { name: "p".to_owned(), value: rate.to_owned() }];
        let (program, _) = scenario.check(Environment { overrides: &overrides, ..Environment::default() }).unwrap();
        let options = Options { seed, ..Options::default() };
        Identity::new(&scenario.modules, &program, &options, &planner::rules(&program, &options, &Figures::new()))
    }

    #[test]
    fn any_damage_is_noticed() {
        let identity = identity(SCENARIO, 1, "10%");
        let bytes = save(&identity, &7_u64);
        assert_eq!(restore(&bytes), Ok((identity, 7_u64)));
        for at in 0..bytes.len() {
            let mut flipped = bytes.clone();
            flipped[at] ^= 4;
            assert!(restore::<u64>(&flipped).is_err());
            assert_eq!(restore::<u64>(&bytes[..at]).unwrap_err(), "it is damaged or cut off");
        }
    }

    #[test]
    fn a_later_format_is_named() {
        let mut bytes = [MARK, &2_u32.to_le_bytes(), b"anything"].concat();
        bytes.extend(checksum(&bytes));
        assert!(restore::<u64>(&bytes).unwrap_err().starts_with("a later release wrote it in format 2"));
    }

    #[test]
    fn each_difference_has_its_reason() {
        let saved = identity(SCENARIO, 1, "10%");
        let reason = |now: Identity| now.objection(&saved).unwrap_or_default();
        assert_eq!(reason(identity(&SCENARIO.replace("10%", "50%").replace("; ", " # why\n"), 1, "0.1")), "");
        assert_eq!(reason(identity(SCENARIO, 2, "10%")), "the seed was `1` and is now `2`");
        assert_eq!(reason(identity(SCENARIO, 1, "20%")), "the param `$p` had another value");
        assert_eq!(
            reason(identity(&format!("{SCENARIO}; key b"), 1, "10%")),
            "a line of the scenario, `key b`, is new"
        );
        assert_eq!(
            reason(identity(&SCENARIO.replace("3 rows", "4 rows"), 1, "10%")),
            "a line of the scenario was `freeze on a when chance ( $p ) for 3 rows` \
             and is now `freeze on a when chance ( $p ) for 4 rows`"
        );
        assert_eq!(reason(saved.clone().with("--log", "a.csv".to_owned())), "--log, `a.csv`, is new");
    }
}
