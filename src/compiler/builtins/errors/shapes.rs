//! Anomalies that change the course of a series and keep its range. They take their values from the key's clean ones,
//! later ones too, which a first pass gathers.

use std::f64::consts::PI;

use crate::compiler::builtins::prelude::*;
use crate::compiler::plan::Summary;
use crate::compiler::program::Parameter;

const ROWS: Parameter = required("rows", Takes::WHOLE).within(Limits::Positive);
const RESAMPLES: Traits = Traits::FIRST_PASS.union(Traits::COMPUTES);

pub static FAMILY: Family = Family {
    title: "Errors in the shape of a series",
    members: &[
        Builtin::cell_error("amplitude", Accepts::NUMBERS, amplitude)
            .takes(&[required("factor", Takes::FLOAT), ROWS])
            .with(RESAMPLES)
            .doc("Multiplies the value's distance from the clean mean of its stretch, as far as the range of the key's clean values allows. The run is cut into stretches of `rows` of the key's tuples.")
            .example("key sensor\namplitude(0.5, rows: 3) on temp"),
        Builtin::cell_error("frequency", Accepts::NUMBERS, |b, args, cell| {
            from_series(b, cell, Type::Float, [args.all[0]; 2], |place, [factor, _]| {
                bits(place.at(place.start as f64 + float(factor) * (place.index - place.start) as f64))
            })
        })
        .takes(&[required("factor", Takes::FLOAT).within(Limits::Positive)])
        .with(RESAMPLES)
        .doc("Plays the key's clean values that many times as fast, from the start of the run and linear between them. At the key's last tuple it turns back.")
        .example("key sensor\nfrequency(0.5) on count"),
        Builtin::cell_error("phase", Accepts::NUMBERS, |b, args, cell| {
            from_series(b, cell, cell.value.ty, [args.all[0]; 2], |place, [rows, _]| {
                let index = (place.index as i128 - i128::from(rows)).rem_euclid(place.values.len() as i128);
                place.values[index as usize]
            })
        })
        .takes(&[required("rows", Takes::WHOLE)])
        .with(Traits::FIRST_PASS)
        .doc("The clean value that many of the key's tuples earlier, or later if it is negative. The key's first tuple follows its last. A shift that is longer than the run replays another stretch.")
        .example("key sensor\nphase(-1) on count"),
        Builtin::cell_error("reverse", Accepts::NUMBERS, |b, args, cell| {
            from_series(b, cell, cell.value.ty, [args.all[0]; 2], |place, [rows, _]| {
                let (first, last) = place.stretch(rows);
                place.values[last - (place.index - first)]
            })
        })
        .takes(&[ROWS])
        .with(Traits::FIRST_PASS)
        .doc("The clean values of each stretch, backwards. The run is cut into stretches of `rows` of the key's tuples.")
        .example("key sensor\nreverse(3) on count"),
        Builtin::cell_error("time_warp", Accepts::NUMBERS, |b, args, cell| {
            from_series(b, cell, Type::Float, args.values(), |place, [rows, ratio]| {
                let ((first, last), ratio) = (place.stretch(rows), float(ratio));
                if place.index == first || place.index == last {
                    return bits(place.number(place.index));
                }
                let (gone, whole) = ((place.index - first) as f64, (last - first) as f64);
                let lead = (ratio - 1.0) / (ratio + 1.0) * whole / PI * libm::sin(PI * gone / whole);
                bits(place.at(place.index as f64 + lead))
            })
        })
        .takes(&[ROWS, optional("ratio", Takes::FLOAT, Fallback::Value("3")).within(Limits::Positive)])
        .with(RESAMPLES)
        .doc("Plays the clean values of each stretch at a speed that changes smoothly, and is `ratio` times as high at its start as at its end. Both ends stay. The run is cut into stretches of `rows` of the key's tuples.")
        .example("key sensor\ntime_warp(3) on count"),
    ],
};

/// Where a tuple stands among the clean values of its key.
struct Place<'a> {
    values: &'a [Word],
    ty: Type,
    index: usize,
    /// The index of the run's first tuple.
    start: usize,
}

impl Place<'_> {
    /// NaN for a null.
    fn number(&self, index: usize) -> f64 {
        match self.values[index] {
            word if self.ty == Type::Float => float(word),
            NULL => f64::NAN,
            word => word as f64,
        }
    }

    /// Linear between the two nearest values, and mirrored at the ends.
    fn at(&self, position: f64) -> f64 {
        let last = (self.values.len() - 1) as f64;
        let folded = if position <= last { position } else { last - (position % (2.0 * last) - last).abs() };
        let (below, share) = (self.number(folded as usize), folded.fract());
        if share == 0.0 { below } else { (1.0 - share) * below + share * self.number(folded.ceil() as usize) }
    }

    /// The first and last index of the tuple's stretch, which ends with the key at the latest.
    fn stretch(&self, rows: Word) -> (usize, usize) {
        let first = self.index - (self.index - self.start) % rows as usize;
        (first, (first + rows as usize).min(self.values.len()) - 1)
    }
}

/// The tuple's index in its key, and that of the run's first tuple, whose cell may have been null.
fn indices(b: &mut Lower<'_>) -> [Val; 2] {
    let (index, run) = (b.index_in_key(), b.run().start);
    [index, b.on_firing(|b| b.first_since(run, Type::Int, |_| index)).present()]
}

type Compute = fn(&Place<'_>, [Word; 2]) -> Word;

fn computed(b: &mut Lower<'_>, column: usize, ty: Type, words: [Val; 4], compute: Compute) -> Val {
    let (series, own) = (b.series(column), b.program.columns[column].ty);
    let slot = b.slot_in(&series);
    b.native("series", ty, &[&words[..], &[slot]].concat(), move |_, words| {
        let (index, start) = (words[0] as usize, words[1] as usize);
        // A file can grow between the passes.
        let values = series.1.get(words[4] as usize).filter(|values| index < values.len());
        values.map_or(ty.null(), |values| compute(&Place { values, ty: own, index, start }, [words[2], words[3]]))
    })
}

/// Where the series has a null, the cell stays as it is.
fn from_series(b: &mut Lower<'_>, cell: Cell, ty: Type, [first, second]: [Val; 2], compute: Compute) -> Change {
    let [index, start] = indices(b);
    let value = computed(b, cell.column, ty, [index, start, first, second], compute);
    Change::to(value).only_if(b.is_present(value))
}

fn amplitude(b: &mut Lower<'_>, args: &Args<'_>, cell: Cell) -> Change {
    let ([factor, rows], [index, start]) = (args.values(), indices(b));
    let gone = b.raw(Primitive::Subtract, index, start);
    let within = b.modulo(gone, rows);
    let first = b.raw(Primitive::Subtract, index, within);
    let level = b.first_since(first, Type::Float, |b| {
        computed(b, cell.column, Type::Float, [index, start, rows, rows], |place, [rows, _]| {
            let (first, last) = place.stretch(rows);
            bits(crate::runtime::moments((first..=last).map(|index| place.number(index))).mean())
        })
    });
    let value = b.widen(cell.value);
    let scaled = b.between(level, value, factor);
    let [least, greatest] = [Summary::Least, Summary::Greatest].map(|summary| {
        let bound = b.of_key(cell.column, summary);
        b.widen(bound)
    });
    // What an earlier rule has put outside the range is not brought back.
    let (least, greatest) = (b.min(least, value), b.max(greatest, value));
    let clipped = b.clamp(scaled, least, greatest);
    Change::to(clipped).only_if(b.is_present(clipped))
}
