//! The Arrow and Parquet crates panic on some damaged files, which is no bug of ours.

use std::fmt::Display;
use std::fs::File;
use std::io::{self, ErrorKind, Read, Seek};

use crate::error::Fault;
use crate::io::bytes::{WaitingReader, unless_panicking};
use crate::io::format::Kind;

/// Runs a step of decoding the input `name`.
pub fn decoding<T, E: Display>(name: &str, kind: Kind, step: impl FnOnce() -> Result<T, E>) -> Result<T, Fault> {
    let cause = match unless_panicking(step) {
        Some(Ok(value)) => return Ok(value),
        Some(Err(cause)) => plain(&cause),
        None => "its parts contradict each other".to_owned(),
    };
    Err(Fault::new(format!("cannot read {name}: it is cut off, damaged or not {kind} ({cause})"))
        .help("copy or download the file again, or name its format with --from"))
}

/// A library's message without the labels of its layers, and harmless to a terminal.
pub fn plain(cause: &dyn Display) -> String {
    let message = cause.to_string();
    let cause = message.rsplit("rror: ").next().unwrap_or_default();
    cause.chars().take_while(|character| !character.is_control()).take(160).collect()
}

pub fn temporary_fault(cause: &io::Error) -> Fault {
    Fault::io("write in", &std::env::temp_dir().display().to_string(), cause)
        .help("set TMPDIR to a folder with more room")
}

/// The input as a file, since these formats have their index at the end. A temporary one has no name to clean up.
pub fn seekable(name: &str, file: Option<File>, bytes: Box<dyn Read + Send>) -> Result<File, Fault> {
    if let Some(file) = file {
        return Ok(file);
    }
    let mut file = tempfile::tempfile().map_err(|cause| temporary_fault(&cause))?;
    match io::copy(&mut WaitingReader::new(bytes), &mut file).and_then(|_| file.rewind()) {
        Ok(()) => Ok(file),
        Err(cause) if cause.kind() == ErrorKind::StorageFull => Err(temporary_fault(&cause)),
        Err(cause) => Err(Fault::io("read", name, &cause)),
    }
}

/// An error of the system stays one, so that a closed pipe still ends a run quietly.
pub fn write_fault(name: &str, error: &(dyn std::error::Error + 'static)) -> Fault {
    let mut causes = std::iter::successors(Some(error), |error| error.source());
    match causes.find_map(|cause| cause.downcast_ref()) {
        Some(cause) => Fault::io("write", name, cause),
        None => Fault::new(format!("cannot write {name}: {}", plain(&error))),
    }
}

pub fn build_fault(cause: impl std::fmt::Display) -> Fault {
    Fault::new(format!("the rows do not fit the output's types: {}", plain(&cause)))
        .help("write CSV or JSON Lines, which hold any value")
}
