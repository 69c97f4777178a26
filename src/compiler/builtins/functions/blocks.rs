//! `blocks`: stretches of one length that cover an exact share. The first pass counts each key's tuples, and the
//! blocks are placed before the run.

use std::collections::HashSet;
use std::ops::Range;

use crate::compiler::builtins::prelude::*;
use crate::compiler::plan::{Figure, Summary};
use crate::data::number;

pub const BLOCKS: Builtin = Builtin::function("blocks", Gives::Type(Type::Bool), |b, args| {
    let name = b.site_name(&args.call.site);
    b.ahead_once(format!("blocks {name}"), |b| blocks(b, args, name))
})
.takes(&[
    required("share", Takes::FLOAT).within(Limits::Share).constant(),
    required("length", Takes::Window).within(Limits::Positive).constant(),
    optional("among", Takes::BOOL, Fallback::Value("true")).ahead(Traits::DRAWS.union(Traits::HISTORY)),
])
.with(Traits::DRAWS.union(Traits::FIRST_PASS).union(Traits::HISTORY))
.review(|call| Ok(Traits::TIME.when(call.argument(1).is_some_and(|length| length.ty == Type::Duration))))
.doc("True for exactly that share, rounded, of the tuples whose clean values meet `among`, in blocks of `length` such tuples of one key. A duration counts as the tuples that it holds at the median step. One block is shorter if the count leaves a rest, and so are those of keys that are too short. Blocks touch only if there is no room between them. As a whole condition, it makes each block an episode. Under `shared` it counts values of `by`, in the order in which they come.")
.example("key sensor\nmissing on count when blocks(33%, length: 2)");

fn blocks<'a>(b: &mut Lower<'a>, args: &Args<'a>, name: String) -> Val {
    let (share, length) = (args.call.constant_word(0).map_or(0.0, float), length_in_rows(b, args));
    let mut rng = SplitMix::new(b.draw_in_advance(&args.call.site));
    let mut place = |counts: &[usize]| placed(counts, share, length, &mut rng);
    let is_candidate = |b: &mut Lower<'a>| {
        let among = b.argument(args.call, 2);
        b.is_true(among)
    };
    let observed = |b: &mut Lower<'a>, word: Val| {
        let counts = is_candidate(b);
        [b.select(counts, word, Val::null(Type::Int)), b.position()]
    };
    let counts = is_candidate(b);
    let is_covered = if b.is_sharing() {
        let by = b.draw_position();
        let figure = b.figure(name, Summary::FirstPositions, |b| observed(b, by));
        let Some(Figure::FirstPositions(firsts)) = figure else { return Val::FALSE };
        let mut values: Vec<_> = firsts.keys().copied().collect();
        values.sort_unstable_by_key(|value| firsts[value]);
        let chosen: HashSet<_> = place(&[values.len()]).concat().into_iter().flatten().map(|at| values[at]).collect();
        b.native("blocks", Type::Bool, &[by], move |_, words| chosen.contains(&words[0]).into())
    } else {
        let index = b.count_before(counts);
        let figure = b.figure_by_key(name, Summary::Count, |b| observed(b, Val::ZERO));
        let Some(Figure::ByKey(by_key)) = figure else { return Val::FALSE };
        let blocks = place(&by_key.1.iter().map(|&count| count as usize).collect::<Vec<_>>());
        let slot = b.slot_in(by_key);
        b.native("blocks", Type::Bool, &[slot, index], move |_, words| {
            let (own, index) = (&blocks[words[0] as usize], words[1] as usize);
            own.get(own.partition_point(|block| block.end <= index)).is_some_and(|block| block.start <= index).into()
        })
    };
    b.both(counts, is_covered.present())
}

fn length_in_rows(b: &mut Lower<'_>, args: &Args<'_>) -> usize {
    let length = args.call.constant_word(1).unwrap_or(1);
    if args.expr(1).ty != Type::Duration {
        return length.max(1) as usize;
    }
    match b.figure_by_key("the median step".to_owned(), Summary::MedianStep, |b| [b.time(), Val::ZERO]) {
        Some(&Figure::Word(step)) => (number::round(length as f64 / float(step), 0) as usize).max(1),
        _ => 1,
    }
}

/// The blocks of each key, in order, for keys with so many tuples.
fn placed(counts: &[usize], share: f64, length: usize, rng: &mut SplitMix) -> Vec<Vec<Range<usize>>> {
    let wanted = number::round(share * counts.iter().sum::<usize>() as f64, 0) as usize;
    let length = length.min(wanted.max(1));
    let covered = apportioned(counts, wanted, length, rng);
    counts.iter().zip(covered).map(|(&count, covered)| spread(count, covered, length, rng)).collect()
}

/// How many tuples of each key are covered: whole blocks with room between them, then blocks that touch, then the rest.
fn apportioned(counts: &[usize], wanted: usize, length: usize, rng: &mut SplitMix) -> Vec<usize> {
    let (mut covered, mut rest) = (vec![0; counts.len()], wanted);
    for gap in [1, 0] {
        let room = |key: usize| (counts[key] + gap) / (length + gap) - covered[key] / length;
        let places: Vec<_> = (0..counts.len()).flat_map(|key| std::iter::repeat_n(key, room(key))).collect();
        for at in sample((rest / length).min(places.len()), places.len(), rng) {
            covered[places[at]] += length;
            rest -= length;
        }
    }
    let mut keys: Vec<_> = (0..counts.len()).collect();
    rng.shuffle(&mut keys);
    keys.sort_by_key(|&key| covered[key] + covered[key] / length + rest > counts[key]);
    for key in keys {
        let more = rest.min(counts[key] - covered[key]);
        covered[key] += more;
        rest -= more;
    }
    covered
}

/// Every arrangement of one key's blocks is as likely as any other.
fn spread(count: usize, covered: usize, length: usize, rng: &mut SplitMix) -> Vec<Range<usize>> {
    let blocks = covered.div_ceil(length);
    let (gaps, free) = (blocks.saturating_sub(1), count - covered);
    let (gap, short) = (usize::from(free >= gaps), rng.below(blocks));
    let mut taken = 0;
    let block = |(before, place): (usize, usize)| {
        let (start, rows) = (place - before + taken, if before == short { covered - gaps * length } else { length });
        taken += rows + gap;
        start..start + rows
    };
    sample(blocks, free - gap * gaps + blocks, rng).into_iter().enumerate().map(block).collect()
}

/// So many of `0..among`, in order.
fn sample(count: usize, among: usize, rng: &mut SplitMix) -> Vec<usize> {
    let mut chosen = Vec::with_capacity(count);
    for at in 0..among {
        if chosen.len() < count && rng.below(among - at) < count - chosen.len() {
            chosen.push(at);
        }
    }
    chosen
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_share_is_exact_whatever_the_keys() {
        let mut rng = SplitMix::new(1);
        for _ in 0..2000 {
            let counts: Vec<_> = (0..=rng.below(5)).map(|_| rng.below(40)).collect();
            let (percent, length) = (rng.below(101), 1 + rng.below(15));
            let keys = placed(&counts, percent as f64 / 100.0, length, &mut rng);
            let covered: usize = keys.iter().flatten().map(ExactSizeIterator::len).sum();
            assert_eq!(covered, (counts.iter().sum::<usize>() * percent + 50) / 100);
            for (blocks, &count) in keys.iter().zip(&counts) {
                assert!(blocks.is_sorted_by(|a, b| a.end <= b.start) && blocks.iter().all(|block| block.end <= count));
                assert!(blocks.iter().filter(|block| block.len() != length).count() <= 1);
            }
        }
    }

    #[test]
    fn with_room_no_blocks_touch_and_just_one_is_short() {
        for seed in 0..200 {
            let keys = placed(&[100, 48, 13, 250], 0.6, 12, &mut SplitMix::new(seed));
            assert!(keys.iter().all(|blocks| blocks.is_sorted_by(|a, b| a.end < b.start)));
            let short: Vec<_> = keys.iter().flatten().map(ExactSizeIterator::len).filter(|&rows| rows != 12).collect();
            assert_eq!(short, [247 % 12]);
        }
    }
}
