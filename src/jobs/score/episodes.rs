//! The episodes of a run, and the key that they go by.

use super::measures::Value;
use super::table::{Cells, Table};
use crate::data::text::quote;
use crate::error::Fault;
use crate::io::connector::Origin;
use crate::io::format::formula::unguard;
use crate::pipeline::Failure;

const FIELDS: [&str; 4] = ["rule", "key", "first_row", "last_row"];

pub struct Episode {
    pub rule: String,
    pub key: String,
    /// From 1.
    pub first_row: u64,
    pub last_row: u64,
}

/// Those that have a row in the output.
pub fn read(origin: &Origin) -> Result<Vec<Episode>, Failure> {
    let table = Table::read(origin, |name| FIELDS.contains(&name))?;
    let [Some(rules), Some(keys), Some(firsts), Some(lasts)] = FIELDS.map(|name| table.find(name)) else {
        return Err(Fault::new(format!("{} is not as `pol run --episodes` writes it", table.name)).into());
    };
    table.expect_well_formed()?;
    let episode = |line: usize| {
        let text = |cells: &Cells| unguard(&String::from_utf8_lossy(cells.text(line))).to_owned();
        let row = |cells: &Cells| match cells.value(line) {
            Value::Number(row) if row.fract() == 0.0 && (1.0..1e15).contains(&row) => Ok(row as u64),
            _ => Err(Fault::new(format!("{}: {} is no row of the output", table.name, cells.quoted(line)))),
        };
        Ok(Episode { rule: text(rules), key: text(keys), first_row: row(firsts)?, last_row: row(lasts)? })
    };
    let lines = (0..table.rows).filter(|&line| !firsts.text(line).is_empty());
    Ok(lines.map(episode).collect::<Result<_, Fault>>()?)
}

pub fn expect_within(episodes: &[Episode], length: usize) -> Result<(), Fault> {
    let last = episodes.iter().map(|episode| episode.first_row.max(episode.last_row)).max().unwrap_or(0);
    if last <= length as u64 {
        return Ok(());
    }
    let fault = Fault::new(format!("the episodes go on to row {last}, and the output has {length} rows"));
    Err(fault.help("--episodes are those of the run that wrote the log"))
}

/// The columns that hold each episode's key in its first and last row; none if the episodes have no keys.
pub fn key_in<'a>(data: &'a Table, episodes: &[Episode]) -> Result<Vec<&'a Cells>, Fault> {
    let Some(example) = episodes.iter().find(|episode| !episode.key.is_empty()) else { return Ok(Vec::new()) };
    let holding = |part: &dyn Fn(&str) -> String| {
        let holds = |cells: &&Cells| {
            episodes.iter().all(|Episode { key, first_row, last_row, .. }| {
                let part = part(key);
                [first_row, last_row]
                    .iter()
                    .all(|&&row| cells.value(row as usize - 1) == cells.value_of(part.as_bytes()))
            })
        };
        <[_; 1]>::try_from(data.columns.iter().filter(holds).collect::<Vec<_>>()).ok().map(|[only]| only)
    };
    let of_parts = || {
        let column = |at: usize| holding(&|key| parts(key).into_iter().nth(at).unwrap_or_default());
        (0..parts(&example.key).len()).map(column).collect()
    };
    holding(&str::to_owned).map(|whole| vec![whole]).or_else(of_parts).ok_or_else(|| {
        let message =
            format!("no one column of {} holds the episodes' keys, such as {}", data.name, quote(&example.key));
        Fault::new(message).help("name the key with --key").in_usage()
    })
}

/// A key's parts are joined with `/`, and a backslash goes before one within a part.
fn parts(key: &str) -> Vec<String> {
    let (mut parts, mut part, mut characters) = (Vec::new(), String::new(), key.chars());
    while let Some(character) = characters.next() {
        match character {
            '/' => parts.push(std::mem::take(&mut part)),
            '\\' => part.extend(characters.next()),
            other => part.push(other),
        }
    }
    parts.push(part);
    parts
}
