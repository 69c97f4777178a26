//! Paths and addresses come in. Opened inputs go out, and outputs that a crash or a later run cannot spoil.

mod address;
mod folder;
#[cfg(feature = "kafka")]
pub mod kafka;
mod origin;
mod resumed;
mod staged;

pub use address::Address;
pub use folder::Folder;
pub use origin::Origin;
pub use resumed::{Files, Layout};
pub use staged::{Staged, is_descriptor, is_same_file, resolved};
