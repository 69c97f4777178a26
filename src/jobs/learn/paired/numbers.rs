//! From the pieces of a column of numbers to its faults: exact laws first, then like shapes, then what is left over.

use super::Pair;
use super::laws::Law;
use super::pieces::{Change, Pieces};
use super::shape::{Kind, Shape};
use crate::jobs::learn::amounts::{is_balanced, is_normal, jump, noise};
use crate::jobs::learn::finding::{Cases, FEWEST_CASES, Finding, Found, Stage, is_enough};
use crate::jobs::learn::fit::Distribution;
use crate::jobs::learn::input::Layout;
use crate::jobs::learn::literal::{self, UNITS, number, significant};
use crate::jobs::learn::mask::Mask;
use crate::jobs::learn::stats::{correlation, deviation, line, mean, median, rms, sorted, tally};

/// Sizes that are this many times apart, with none between them, have different causes.
const APART: f64 = 4.0;
/// How often the shapes of one kind may be split in two.
const DEEPEST_SPLIT: usize = 2;

struct Faults<'a> {
    pair: &'a Pair<'a>,
    layout: &'a Layout,
    findings: Vec<Finding>,
}

pub(super) fn find(pair: &Pair<'_>, layout: &Layout, found: &mut Found) {
    if !pair.rows(|row| pair.differs(row)).any() {
        return;
    }
    let Pieces { mut frozen, mut constant, mut long, loose, spread, .. } = Pieces::of(pair, layout);
    let mut faults = Faults { pair, layout, findings: Vec::new() };
    // A sensor that stops at the same value again and again has met a limit, and does not freeze.
    if let Some(&(value, count)) = tally(frozen.iter().map(|run| run[0].dirty.to_bits())).first()
        && count >= FEWEST_CASES
        && 3 * count > frozen.len()
    {
        constant.extend(frozen.extract_if(.., |run| run[0].dirty.to_bits() == value));
    }

    let mut loose: Vec<Vec<Change>> = loose.into_iter().map(|change| vec![change]).collect();
    let voters: Vec<&[Change]> = [&frozen, &constant, &long, &loose].into_iter().flatten().map(Vec::as_slice).collect();
    let laws = Law::find(&voters);
    if !laws.contains(&Law::Freeze) {
        let (stage, name, error) = Law::Freeze.source();
        faults.add(stage, name, error, &frozen.concat());
    }
    for law in laws {
        let pools = [&mut constant, &mut long, &mut loose].into_iter();
        let mut own: Vec<Vec<Change>> =
            pools.flat_map(|pool| pool.extract_if(.., |it| law.explains(it)).collect::<Vec<_>>()).collect();
        own.extend(frozen.extract_if(.., |_| law == Law::Freeze));
        let (stage, name, error) = law.source();
        faults.add(stage, name, error, &own.concat());
    }

    let room =
        |first: usize| (1..=first).rev().take_while(|&row| !layout.firsts.has(row) && !pair.differs(row - 1)).count();
    let mut shapes: Vec<Shape> =
        constant.into_iter().map(|run| Shape::new(Kind::Constant, run[0].dirty, run)).collect();
    shapes.extend(long.into_iter().map(|piece| {
        let room = room(piece[0].row);
        Shape::of(piece, spread, room)
    }));
    shapes.sort_by_key(|shape| shape.kind);
    let mut loose = loose.concat();
    let mut noises: Vec<Vec<Change>> = Vec::new();
    for kind in shapes.chunk_by(|a, b| a.kind == b.kind) {
        for cluster in clusters(kind.iter().collect(), DEEPEST_SPLIT) {
            let changes = || cluster.iter().flat_map(|shape| shape.changes.iter().copied());
            match kind[0].kind {
                Kind::Noise => noises.push(changes().collect()),
                _ if is_enough(cluster.len(), changes().count()) => faults.add_shapes(&cluster),
                _ => loose.extend(changes().filter(|change| change.amount != 0.0)),
            }
        }
    }
    faults.add_scattered(loose, noises);

    // The most widespread fault lies underneath the others.
    faults.findings.sort_by_key(|finding| (finding.stage, std::cmp::Reverse(finding.cases.hit.count())));
    found.add_layers(faults.findings);
}

fn amounts(changes: &[Change]) -> Vec<f64> {
    changes.iter().map(|change| change.amount).collect()
}

/// Splits where the sizes have a gap, or where size and length go together, as one rule draws each by itself.
fn clusters(mut shapes: Vec<&Shape>, depth: usize) -> Vec<Vec<&Shape>> {
    let size = |shape: &Shape| match shape.kind {
        Kind::Constant => libm::log(rms(shape.changes.iter().map(|it| it.amount)) + f64::MIN_POSITIVE),
        Kind::Scale => libm::log((shape.size - 1.0).abs() + f64::MIN_POSITIVE),
        _ => libm::log(shape.size.abs() + f64::MIN_POSITIVE),
    };
    let length = |shape: &Shape| libm::log(shape.rows().len() as f64);
    shapes.sort_by_cached_key(|shape| (size(shape) * 1e6) as i64);
    let (sizes, lengths): (Vec<f64>, Vec<f64>) = shapes.iter().map(|shape| (size(shape), length(shape))).unzip();
    let has_enough = |part: &[&Shape]| is_enough(part.len(), part.iter().map(|shape| shape.changes.len()).sum());
    let gap = |at: usize| sizes[at] - sizes[at - 1];
    let widest = (1..shapes.len()).max_by(|&a, &b| gap(a).total_cmp(&gap(b))).filter(|&at| gap(at) > libm::log(APART));
    let goes_together = sizes[sizes.len() - 1] - sizes[0] > libm::log(2.5) && correlation(&sizes, &lengths).abs() > 0.5;
    let middle = sizes.partition_point(|&size| size < (sizes[0] + sizes[sizes.len() - 1]) / 2.0);
    let middle = Some(middle).filter(|&at| goes_together && has_enough(&shapes[..at]) && has_enough(&shapes[at..]));
    match widest.or(middle).filter(|_| depth > 0) {
        Some(at) => [shapes[..at].to_vec(), shapes[at..].to_vec()]
            .into_iter()
            .flat_map(|part| clusters(part, depth - 1))
            .collect(),
        None => vec![shapes],
    }
}

impl Faults<'_> {
    fn add(&mut self, stage: Stage, name: &str, error: String, changes: &[Change]) -> &mut Finding {
        let hit = Mask::of(self.layout.len(), changes.iter().map(|change| change.row));
        let finding = Finding::new(stage, name, error, &[self.pair.at], Cases::new(hit, self.pair.settled.clone()));
        let last = self.findings.len();
        self.findings.push(finding.with_amounts(amounts(changes)));
        &mut self.findings[last]
    }

    fn add_shapes(&mut self, shapes: &[&Shape]) {
        let changes: Vec<Change> = shapes.iter().flat_map(|shape| shape.changes.iter().copied()).collect();
        let once = |of: &dyn Fn(&Shape) -> f64| {
            let values: Vec<f64> = shapes.iter().map(|shape| of(shape)).collect();
            let drawn = Distribution::signed(&values, Distribution::of_estimates);
            if drawn.contains('(') { format!("once({drawn})") } else { drawn }
        };
        let (size, sigma) = (once(&|shape| shape.size), median(shapes.iter().map(|shape| shape.sigma)));
        let shifted = |by: String| match sigma {
            0.0 => format!("offset({by})"),
            _ => format!("noise({}, mean: {by})", number(significant(sigma, 2))),
        };
        let (stage, name, error) = match (shapes[0].kind, self.layout.step) {
            (Kind::Drift, Some(step)) if sigma == 0.0 => {
                let per = UNITS.iter().rev().map(|(unit, _)| *unit).find(|&unit| unit >= step).unwrap_or(step) as f64;
                let by = once(&|shape| shape.size * per / step as f64);
                (Stage::Shift, "drift", format!("drift({by}, per: {})", literal::duration(per)))
            }
            (Kind::Drift, _) => (Stage::Shift, "drift", shifted(format!("{size} * @elapsed_rows"))),
            (Kind::Ramp, _) => (
                Stage::Shift,
                "drift",
                shifted(format!("{} + {size} * @elapsed_rows", once(&|shape| shape.start)).replace("+ -", "- ")),
            ),
            (Kind::Walk, _) => (
                Stage::Shift,
                "wander",
                format!("walk({})", number(significant(median(shapes.iter().map(|it| it.size)), 2))),
            ),
            (Kind::Offset | Kind::Noise, _) => (Stage::Shift, "offset", shifted(size)),
            (Kind::Scale, _) => (Stage::Shift, "wrong_gain", format!("scale({size})")),
            (Kind::Replaced, _) => (Stage::Replace, "replaced", replaced(&changes)),
            (Kind::Constant, _) => (Stage::Replace, "constant", format!("set({size})")),
        };
        let cases = &mut self.add(stage, name, error, &changes).cases;
        for shape in shapes {
            cases.restarts.add(shape.rows().start);
            (shape.rows().start..shape.changes[0].row).for_each(|row| cases.hit.add(row));
        }
        cases.hit -= &cases.hidden;
    }

    /// Changes that are drawn one by one. Those that are as large as some noise are its short stretches.
    fn add_scattered(&mut self, mut loose: Vec<Change>, mut noises: Vec<Vec<Change>>) {
        noises.sort_by_key(|noise| std::cmp::Reverse(noise.len()));
        loose.sort_by(|a, b| a.amount.abs().total_cmp(&b.amount.abs()));
        for mut changes in noises {
            let sigma = rms(amounts(&changes));
            let within = loose.partition_point(|change| change.amount.abs() <= 4.0 * sigma);
            let size = rms(amounts(&loose[..within]));
            if (0.5..1.6).contains(&(size / sigma)) {
                changes.extend(loose.drain(..within));
            }
            self.add_drawn(&changes, true);
        }
        // Near zero the steps of rounding are gaps too.
        let is_near = |a: &Change, b: &Change| b.amount.abs() <= (APART - 1.0) * (a.amount.abs() + 2.0 * a.tolerance);
        let mut parts: Vec<Vec<Change>> = Vec::new();
        for part in loose.chunk_by(is_near) {
            let is_due = parts.len() < 3;
            match parts.last_mut() {
                Some(last) if last.len() < FEWEST_CASES || !is_due => last.extend(part),
                _ => parts.push(part.to_vec()),
            }
        }
        parts.iter().for_each(|part| self.add_drawn(part, false));
    }

    fn add_drawn(&mut self, changes: &[Change], is_noise: bool) {
        let column = |part: fn(&Change) -> f64| changes.iter().map(part).collect::<Vec<_>>();
        let (amounts, dirty, clean) = (amounts(changes), column(|it| it.dirty), column(|it| it.clean));
        let logs = |values: Vec<f64>| sorted(values.into_iter().map(|value| libm::log(value.abs())));
        let (sizes, shares) = (logs(amounts.clone()), logs(column(|it| it.amount / it.clean)));
        let mean_size = mean(&column(|it| it.amount.abs()));
        let is_many = changes.len() >= 4 * FEWEST_CASES;
        // Changed values follow the clean ones with a slope of one, and replaced ones with none.
        let (slope, error) =
            (line(&clean, &dirty).1, deviation(&dirty) / deviation(&clean) / (changes.len() as f64).sqrt());
        let is_unrelated =
            slope.abs() < 0.35 + error && correlation(&clean, &dirty).abs() < 0.5 && 1.0 - slope > 3.5 * error;
        let (stage, name, error) = if is_many && is_unrelated {
            (Stage::Replace, "replaced", replaced(changes))
        } else if is_many && deviation(&shares) < 0.85 * deviation(&sizes) {
            let factors = sorted(column(|it| it.dirty / it.clean));
            let around_one: Vec<f64> = factors.iter().map(|factor| factor - 1.0).collect();
            let by = match is_normal(&around_one) {
                true => format!(
                    "normal({}, {})",
                    number(significant(mean(&factors), 3)),
                    number(significant(deviation(&factors), 2))
                ),
                false => format!("1 + {}", Distribution::signed(&around_one, Distribution::of)),
            };
            (Stage::Shift, "wrong_gain", format!("scale({by})"))
        } else if is_normal(&amounts) {
            (Stage::Shift, "noise", noise(rms(amounts)))
        } else if is_noise && is_balanced(&amounts) && (0.6..0.75).contains(&(mean_size / rms(amounts.clone()))) {
            (Stage::Shift, "noise", format!("offset(laplace(0, {}))", number(significant(mean_size, 2))))
        } else {
            (Stage::Shift, if is_noise { "noise" } else { "spikes" }, jump(&amounts))
        };
        // Rounding undoes the least of the noise, and those cells are not among the changes.
        let is_thinned = name == "noise" && changes.iter().all(|change| change.amount != 0.0);
        let undone = if is_thinned { 0.64 * median(column(|it| it.tolerance)) / mean_size } else { 0.0 };
        self.add(stage, name, error, changes).effect = 1.0 - undone.min(0.5);
    }
}

fn replaced(changes: &[Change]) -> String {
    format!("set({})", Distribution::of(changes.iter().map(|change| change.dirty)).source(number))
}
