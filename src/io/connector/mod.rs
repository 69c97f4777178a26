//! TODO

mod address;
mod folder;
pub mod kafka;
mod origin;
mod resumed;
mod staged;

pub use address::Address;
pub use folder::Folder;
pub use origin::{Input, Origin};
pub use resumed::{Files, Layout};
pub use staged::{Staged, is_descriptor, is_same_file, resolved};
