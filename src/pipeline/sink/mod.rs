//! Tuples come in as they leave an operator. The bytes of the output, the log, the mask and the episodes go out.

mod episodes;
mod lineage;
mod log;
mod mask;
mod outputs;
mod portions;
mod render;
mod shortcut;

pub use lineage::Lineage;
pub use log::SKIPPED;
pub use outputs::{Outlets, Outputs, Writers};
pub use render::{PackedTuple, Renderer};
