//! What a built-in, and so an expression, needs beyond its arguments.

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct Traits: u32 {
        const DRAWS = 1;
        /// Needs the event time.
        const TIME = 1 << 1;
        /// Keeps state that advances with every input tuple.
        const HISTORY = 1 << 2;
        /// Depends on what statements have done, so it cannot be computed ahead of them.
        const FLOW = 1 << 3;
        const FIRST_PASS = 1 << 4;
        /// Reads the state of another key.
        const OTHER_KEY = 1 << 5;
        /// Can change the order of the output.
        const REORDERS = 1 << 6;
        /// An error that also acts on a null cell.
        const ON_NULL_CELL = 1 << 7;
        /// Sees null arguments itself.
        const ON_NULL_ARGUMENT = 1 << 8;
        /// Writes text whatever the column's type.
        const RESPELLS = 1 << 9;
        /// Changes which fields a row has, or their names or types.
        const DRIFTS = 1 << 10;
        /// Changes a line as it is written.
        const LINES_ONLY = 1 << 11;
        /// Needs `@start` or `@end`: the event time, and a first pass unless `span` is declared.
        const SPAN = 1 << 12;
        /// Like `SPAN`, but goes by position if there is no event time.
        const PROGRESS = 1 << 13;
        /// An error whose result has digits of its own even if its arguments are constants, and so is rounded.
        const COMPUTES = 1 << 14;
        /// A function that gives one of its arguments or a column's cell, but for the sign.
        const SELECTS = 1 << 15;
        /// A function whose result counts as a constant does, and so is not rounded.
        const EXACT = 1 << 16;
    }
}

impl Traits {
    /// Those of a value that does not follow from its tuple's cells alone.
    pub const BEYOND_TUPLE: Traits = Self::DRAWS
        .union(Self::TIME)
        .union(Self::HISTORY)
        .union(Self::FLOW)
        .union(Self::FIRST_PASS)
        .union(Self::OTHER_KEY)
        .union(Self::SPAN)
        .union(Self::PROGRESS);

    pub const fn when(self, condition: bool) -> Traits {
        if condition { self } else { Traits::empty() }
    }
}
