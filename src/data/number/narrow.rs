//! A float of 16 or 32 bits stands for the shortest decimal that identifies it, which is what a text file would hold.

use half::f16;

use super::{parse, round};

pub fn of_single(x: f32) -> f64 {
    let shortest = x.is_finite().then(|| parse(ryu::Buffer::new().format_finite(x).as_bytes()));
    shortest.flatten().unwrap_or(x.into())
}

pub fn of_half(x: f16) -> f64 {
    // From tens of thousands, where its range ends, down to its smallest step.
    (-4..=8).map(|places| round(x.into(), places)).find(|&short| f16::from_f64(short) == x).unwrap_or(x.into())
}
