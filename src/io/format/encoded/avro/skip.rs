//! The quick way past a plain field that is not shown. Any doubt sends a value the long way.

use crate::io::format::binary::wire::Coding;
use crate::io::format::encoded::scalar::Scalar;
use crate::io::format::encoded::types::{Shape, Types};

#[derive(Clone, Copy)]
enum Step {
    Bytes(u8),
    /// Up to four bytes, which fit any integer.
    Number,
    ShortAscii,
    Unknown,
}

#[derive(Clone, Copy)]
pub struct Skip {
    is_union: bool,
    /// For the first two branches, or else for the type itself.
    steps: [Step; 2],
}

impl Step {
    fn of(shape: &Shape) -> Self {
        match shape {
            Shape::Null => Self::Bytes(0),
            Shape::Scalar(_, Coding::Float) => Self::Bytes(4),
            Shape::Scalar(_, Coding::Double) => Self::Bytes(8),
            Shape::Scalar(Scalar::Int(_), _) => Self::Number,
            Shape::Scalar(Scalar::Text, _) => Self::ShortAscii,
            _ => Self::Unknown,
        }
    }
}

impl Skip {
    pub fn of(types: &Types, node: usize) -> Self {
        match &types.nodes[node].shape {
            Shape::Union(branches) => {
                let step = |at: usize| branches.get(at).map_or(Step::Unknown, |&one| Step::of(&types.nodes[one].shape));
                Self { is_union: true, steps: [step(0), step(1)] }
            }
            shape => Self { is_union: false, steps: [Step::of(shape); 2] },
        }
    }

    /// The length of the value that `bytes` start with.
    #[inline(always)]
    pub fn length(self, bytes: &[u8]) -> Option<usize> {
        let (step, rest) = match bytes {
            _ if !self.is_union => (self.steps[0], bytes),
            [0, rest @ ..] => (self.steps[0], rest),
            [2, rest @ ..] => (self.steps[1], rest),
            _ => return None,
        };
        let length = match (step, rest) {
            (Step::Bytes(count), _) => Some(count.into()).filter(|&count| count <= rest.len())?,
            (Step::Number, _) => 1 + rest.iter().take(4).position(|byte| *byte < 0x80)?,
            (Step::ShortAscii, [twice, text @ ..]) if twice & 0x81 == 0 => {
                1 + text.get(..usize::from(twice / 2)).filter(|text| text.is_ascii())?.len()
            }
            _ => return None,
        };
        Some(usize::from(self.is_union) + length)
    }
}
