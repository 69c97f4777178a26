//! Paths and addresses come in. Opened inputs go out, and outputs that a crash or a later run cannot spoil.

mod address;
pub mod copies;
mod folder;
#[cfg(feature = "kafka")]
pub mod kafka;
mod listing;
mod origin;
#[cfg(feature = "registry")]
pub mod registry;
mod resumed;
mod staged;
mod staged_folder;

pub use address::Address;
pub use folder::Folder;
pub use listing::{InputFolder, Listing, PathOrder, SUCCESS, is_hidden, split_extension};
pub use origin::Origin;
pub use resumed::{Files, Layout};
pub use staged::{Staged, is_descriptor, is_same_file, resolved};
