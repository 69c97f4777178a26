//! TODO

mod episodes;
mod lineage;
mod log;
mod outputs;
mod pace;
mod render;
mod shortcut;

pub use lineage::Lineage;
pub use log::SKIPPED;
pub use outputs::{Outputs, Writers};
pub use pace::{Pace, Pacer};
pub use render::{Parcel, Renderer};
