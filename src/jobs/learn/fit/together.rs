//! The columns, or the keys, that fail together.
//!
//! Long independent faults overlap often, but seldom start on one row. So the items are clustered by their common
//! starts, and each cluster, the largest first, is tested for more of those than chance would give. What a cluster
//! explains is taken out of its members before the smaller ones are tried.

use std::ops::Range;

use crate::jobs::learn::finding::{Cases, is_enough};
use crate::jobs::learn::mask::Mask;

/// Clustering takes cubic time. Of more items, only all together are tried.
const MOST_CLUSTERED: usize = 300;
/// A tree cannot hold clusters that overlap, but the tree of what is left over can.
const PASSES: usize = 3;
const NEARLY_ALL: f64 = 0.9;
/// From so many members on, a fault may strike a random part of them.
const FEWEST_FOR_A_PART: usize = 8;

pub struct Group {
    pub members: Vec<usize>,
    pub cases: Cases,
    /// The share of the members that is hit when the group is.
    pub reach: f64,
}

impl Group {
    /// Whether the members that are spared are too many to pass over.
    pub fn is_partial(&self) -> bool {
        self.reach < NEARLY_ALL
    }
}

pub struct Search<'a> {
    pub firsts: &'a Mask,
    /// The least share of the members' hits that a group must explain.
    pub least_share: f64,
    /// Whether a group of only some items counts only if the others are spared.
    pub is_exclusive: bool,
    /// Splits the rows by a cause that the members may have in common, such as the night.
    pub strata: &'a dyn Fn(&Cases, &[usize]) -> Vec<Mask>,
}

impl Search<'_> {
    /// Hides the rows of each group from its members.
    pub fn take_groups(&self, items: &mut [Cases]) -> Vec<Group> {
        let hits: Vec<usize> = items.iter().map(|item| item.hit.count()).collect();
        let mut groups: Vec<Group> = Vec::new();
        for _ in 0..PASSES {
            let before = groups.len();
            for sides in self.clusters(items).into_iter().rev() {
                let Some(group) = self.group(items, &sides) else { continue };
                let least = group.members.iter().map(|&member| hits[member]).sum::<usize>() as f64 * self.least_share;
                if (group.cases.hit.count() * group.members.len()) as f64 * group.reach >= least {
                    group.members.iter().for_each(|&member| items[member].hide(&group.cases.hit));
                    groups.push(group);
                }
            }
            if groups.len() == before {
                break;
            }
        }
        groups
    }

    fn starts(&self, hit: &Mask) -> Mask {
        hit - &hit.followers(self.firsts)
    }

    /// The two sides of each merge, by average linkage.
    fn clusters(&self, items: &[Cases]) -> Vec<[Vec<usize>; 2]> {
        let active: Vec<usize> = (0..items.len()).filter(|&item| items[item].hit.any()).collect();
        if active.len() > MOST_CLUSTERED {
            let (left, right) = active.split_at(active.len() / 2);
            return vec![[left.to_vec(), right.to_vec()]];
        }
        let starts: Vec<Mask> = active.iter().map(|&item| self.starts(&items[item].hit)).collect();
        let counts: Vec<f64> = starts.iter().map(|starts| starts.count() as f64).collect();
        let likeness = |a: usize, b: usize| {
            let by_chance = counts[a] * counts[b] / self.firsts.len() as f64;
            (starts[a].count_common(&starts[b]) as f64 - by_chance) / (counts[a] * counts[b]).sqrt()
        };
        let mut links: Vec<Vec<f64>> = (0..active.len()).map(|a| (0..a).map(|b| likeness(a, b)).collect()).collect();
        let mut clusters: Vec<Vec<usize>> = active.iter().map(|&item| vec![item]).collect();
        let (mut open, mut merges): (Vec<usize>, _) = ((0..active.len()).collect(), Vec::new());
        while open.len() > 1 {
            let pairs = (1..open.len()).flat_map(|at| open[..at].iter().map(|&b| (open[at], b)).collect::<Vec<_>>());
            let Some((a, b)) = pairs.max_by(|x, y| links[x.0][x.1].total_cmp(&links[y.0][y.1])) else { break };
            if links[a][b] <= 0.0 {
                break;
            }
            open.retain(|&other| other != a);
            let share = clusters[a].len() as f64 / (clusters[a].len() + clusters[b].len()) as f64;
            for &other in open.iter().filter(|&&other| other != b) {
                let of_a = links[a.max(other)][a.min(other)];
                let link = &mut links[b.max(other)][b.min(other)];
                *link += share * (of_a - *link);
            }
            let merged = std::mem::take(&mut clusters[a]);
            merges.push([clusters[b].clone(), merged.clone()]);
            clusters[b].extend(merged);
        }
        merges
    }

    fn group(&self, items: &[Cases], sides: &[Vec<usize>; 2]) -> Option<Group> {
        let mut members = sides.concat();
        members.sort_unstable();
        let tally = Tally::of(items, &members);
        let (mut hit, mut threshold) = (tally.at_least(NEARLY_ALL), NEARLY_ALL);
        if members.len() >= FEWEST_FOR_A_PART {
            let some = tally.far_above_usual();
            if 5 * hit.count() < 3 * some.count() && is_even(items, &members, &some) {
                (hit, threshold) = (some, 0.0);
            }
        }
        let mut runs = hit.runs(self.firsts);
        runs.retain(|run| threshold == 0.0 || self.has_common_edge(items, &members, run));
        let cases = |runs: &[Range<usize>]| {
            Cases::new(Mask::of(hit.len(), runs.iter().cloned().flatten()), tally.mostly_hidden())
        };
        if !is_enough(runs.len(), runs.iter().map(Range::len).sum()) {
            return None;
        }

        // A part of the members shows no more than its count, so that is all that is tested then.
        if threshold > 0.0 {
            let sides = sides.each_ref().map(|side| Tally::of(items, side).at_least(threshold));
            let is_significant =
                |strata: &[Mask]| self.coincidences(&sides, &tally.mostly_hidden(), strata, items.len());
            is_significant(&[!&Mask::none(hit.len())])?;
            let by_chance = is_significant(&(self.strata)(&cases(&runs), &members))?;
            // Coincidences are short, and are left to the members. Scrambling spreads them over the rows.
            runs.sort_by_key(|run| (run.len(), (run.start as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15)));
            runs.drain(..by_chance.min(runs.len()));
        }
        let cases = cases(&runs);
        let reach = reach_of(items, &members, &cases.hit);
        let others: Vec<usize> = (0..items.len()).filter(|item| members.binary_search(item).is_err()).collect();
        let spares_others = || reach_of(items, &others, &cases.hit) <= 1.5 * reach_of(items, &others, &!&hit) + 0.03;
        let holds = is_enough(runs.len(), cases.hit.count())
            && is_even(items, &members, &cases.hit)
            && (!self.is_exclusive || spares_others());
        holds.then_some(Group { members, cases, reach })
    }

    /// Whether most members start with the run, or end with it.
    fn has_common_edge(&self, items: &[Cases], members: &[usize], run: &Range<usize>) -> bool {
        let is_edge = |border: usize, outside: usize| {
            border == self.firsts.len()
                || self.firsts.has(border)
                || 2 * members.iter().filter(|&&member| !items[member].hit.has(outside)).count() > members.len()
        };
        is_edge(run.start, run.start.saturating_sub(1)) || is_edge(run.end, run.end)
    }

    /// How many common starts are due to chance, if there are clearly more than independent sides would have.
    fn coincidences(&self, [a, b]: &[Mask; 2], hidden: &Mask, strata: &[Mask], items: usize) -> Option<usize> {
        let free = &!&(a | b).followers(self.firsts) - hidden;
        let (mut common, mut expected, mut by_chance) = (0.0, 0.0, 0.0);
        for stratum in strata {
            let rows = &free & stratum;
            let [all, of_a, of_b, both] =
                [rows.count(), rows.count_common(a), rows.count_common(b), rows.count_common(&(a & b))]
                    .map(|it| it as f64);
            common += both;
            expected += of_a * of_b / all.max(1.0);
            by_chance += (of_a - both) * (of_b - both) / (all - of_a - of_b + both).max(1.0);
        }
        let evidence = common * libm::log(common / expected) - (common - expected);
        let is_clear = common > 1.2 * expected && evidence > 6.0 + 2.0 * libm::log(items as f64);
        is_clear.then_some(if by_chance > 0.05 * common { by_chance as usize } else { 0 })
    }
}

/// The share of the members' cells on these rows that is hit.
fn reach_of(items: &[Cases], members: &[usize], rows: &Mask) -> f64 {
    let sum = |count: &dyn Fn(&Cases) -> usize| members.iter().map(|&member| count(&items[member])).sum::<usize>();
    let all = rows.count();
    sum(&|item| item.hit.count_common(rows)) as f64 / sum(&|item| all - item.hidden.count_common(rows)).max(1) as f64
}

/// Whether all members take part about equally often, as far as the count of rows can tell.
fn is_even(items: &[Cases], members: &[usize], rows: &Mask) -> bool {
    let reach = reach_of(items, members, rows);
    let takes_part = |&member: &usize| {
        2 * items[member].hidden.count_common(rows) > rows.count() || reach_of(items, &[member], rows) >= 0.55 * reach
    };
    members.iter().filter(|member| !takes_part(member)).count() <= members.len() / 20
}

/// For each row, how many of some items are hit, and how many are hidden.
struct Tally {
    size: usize,
    hits: Vec<u32>,
    hidden: Vec<u32>,
}

impl Tally {
    fn of(items: &[Cases], members: &[usize]) -> Self {
        let count = |mask: fn(&Cases) -> &Mask| {
            let mut counts = vec![0; items[members[0]].hit.len()];
            members.iter().flat_map(|&member| mask(&items[member]).rows()).for_each(|row| counts[row] += 1);
            counts
        };
        Self { size: members.len(), hits: count(|item| &item.hit), hidden: count(|item| &item.hidden) }
    }

    fn visible(&self, row: usize) -> f64 {
        self.size as f64 - f64::from(self.hidden[row])
    }

    fn is_mostly_hidden(&self, row: usize) -> bool {
        2 * self.hidden[row] as usize >= self.size
    }

    fn mostly_hidden(&self) -> Mask {
        Mask::by(self.hits.len(), |row| self.is_mostly_hidden(row))
    }

    fn at_least(&self, share: f64) -> Mask {
        Mask::by(self.hits.len(), |row| {
            self.hits[row] > 0 && !self.is_mostly_hidden(row) && f64::from(self.hits[row]) >= share * self.visible(row)
        })
    }

    /// The rows with so many hits that independent members would have them on less than one row in all.
    fn far_above_usual(&self) -> Mask {
        let rows = || (0..self.hits.len()).filter(|&row| !self.is_mostly_hidden(row));
        let hits: f64 = rows().map(|row| f64::from(self.hits[row])).sum();
        let (usual, limit) =
            (hits / rows().map(|row| self.visible(row)).sum::<f64>(), libm::log(self.hits.len() as f64));
        let is_far = |&row: &usize| {
            let (size, share) = (self.visible(row), f64::from(self.hits[row]) / self.visible(row));
            let term = |own: f64, expected: f64| if own > 0.0 { own * libm::log(own / expected) } else { 0.0 };
            // Chernoff's bound.
            share > usual.max(0.25) && size * (term(share, usual) + term(1.0 - share, 1.0 - usual)) > limit
        };
        Mask::of(self.hits.len(), rows().filter(is_far))
    }
}
