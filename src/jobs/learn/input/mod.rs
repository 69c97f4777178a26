//! The dirty input and its clean copy come in. Samples of them go out, with their rows matched and in series.

mod align;
mod head;
mod layout;
mod sample;

pub use self::align::{Matched, matched};
pub use self::head::{Head, Side};
pub use self::layout::{Factor, Layout, Levels};
pub use self::sample::{Cells, Keys, Sample};
