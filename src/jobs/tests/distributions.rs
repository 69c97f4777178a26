//! Each random built-in against the law that the catalogue gives it, at a significance of 0.1%.

use std::f64::consts::SQRT_2;

use Law::{Continuous, Discrete};

use super::{attempt, job_on, table};
use crate::compiler::builtins;
use crate::compiler::program::Traits;

const ROWS: usize = 12_000;

/// Rules, and the law of the output's lines.
struct Trial {
    rules: &'static str,
    /// The type of the columns `a`, `b` and `c`, as far as there are any.
    ty: &'static str,
    /// The input takes these rows in turn.
    rows: &'static [&'static str],
    law: Law,
}

enum Law {
    /// A distribution function.
    Continuous(fn(f64) -> f64),
    /// Every outcome, as `line=weight|…`; the weight is 1 if left out.
    Discrete(&'static str),
}

const fn trial(rules: &'static str, ty: &'static str, rows: &'static [&'static str], law: Law) -> Trial {
    Trial { rules, ty, rows, law }
}

const fn of_number(rules: &'static str, law: Law) -> Trial {
    trial(rules, "float", &["100"], law)
}

fn normal(x: f64, mean: f64, sigma: f64) -> f64 {
    0.5 * libm::erfc((mean - x) / sigma / SQRT_2)
}

fn uniform(x: f64, low: f64, high: f64) -> f64 {
    ((x - low) / (high - low)).clamp(0.0, 1.0)
}

fn laplace(x: f64, mean: f64, scale: f64) -> f64 {
    0.5 + 0.5 * (x - mean).signum() * (1.0 - (-(x - mean).abs() / scale).exp())
}

#[rustfmt::skip]
const TRIALS: &[Trial] = &[
    of_number("set(1) on a when chance(30%)", Discrete("1=3|100=7")),
    of_number("set(uniform(-2, 6)) on a", Continuous(|x| uniform(x, -2.0, 6.0))),
    of_number("set(hours(uniform(2024-01-01, 2024-01-02) - 2024-01-01)) on a", Continuous(|x| uniform(x, 0.0, 24.0))),
    of_number("set(normal(5, 2)) on a", Continuous(|x| normal(x, 5.0, 2.0))),
    of_number("set(seconds(normal(1min, 5s))) on a", Continuous(|x| normal(x, 60.0, 5.0))),
    // Two sites in one expression are independent.
    of_number("set(normal(0, 3) + normal(0, 4)) on a", Continuous(|x| normal(x, 0.0, 5.0))),
    of_number("set(shared(normal(0, 1), by: @id * 1024)) on a", Continuous(|x| normal(x, 0.0, 1.0))),
    of_number("set(laplace(1, 3)) on a", Continuous(|x| laplace(x, 1.0, 3.0))),
    of_number("set(exponential(4)) on a", Continuous(|x| 1.0 - (-x / 4.0).exp())),
    of_number("set(pareto(2, 3)) on a", Continuous(|x| 1.0 - (2.0 / x).powi(3))),
    of_number("set(quantiles([0, 1, 5])) on a", Continuous(|x| (uniform(x, 0.0, 1.0) + uniform(x, 1.0, 5.0)) / 2.0)),
    of_number("set(seconds(quantiles([1s, 2s, 1min], at: [0, 90%, 1]))) on a", Continuous(|x| 0.9 * uniform(x, 1.0, 2.0) + 0.1 * uniform(x, 2.0, 60.0))),
    of_number("set(quantiles([1, 1, 4, 4], at: [0, 25%, 25%, 1])) on a", Discrete("1|4=3")),
    of_number("set(pick([1, 2, 3])) on a", Discrete("1|2|3")),
    of_number("set(pick([1, 2, 3], [5, 0, 2])) on a", Discrete("1=5|3=2")),
    of_number("noise(2, mean: 1) on a", Continuous(|x| normal(x, 101.0, 2.0))),
    of_number("relative_noise(10%, 30%) on a", Continuous(|x| (uniform(x, 70.0, 90.0) + uniform(x, 110.0, 130.0)) / 2.0)),
    of_number("spike(7) on a", Discrete("93|107")),
    of_number("walk(3) on a when true for 4 rows; drop when mod(@id, 4) != 0", Continuous(|x| normal(x, 100.0, 6.0))),
    of_number("relabel([1, 100, 2]) on a", Discrete("1|2")),
    of_number("one of { 3 => set(1) on a; set(2) on a; 0 => set(3) on a }", Discrete("1=3|2")),
    trial("relabel on a; drop when clean(a) != 2", "int", &["1", "2", "2", "3", "3", "3", "4"], Discrete("1|3|4")),
    of_number("confuse([1, 100, 2], [1, 0, 0], [1, 6, 3], [0, 0, 1]) on a", Discrete("1|100=6|2=3")),
    // Of the pairs of neighbours, one in 20 enters a block, and as many leave one.
    trial(
        "set(1) on a, b when blocks(20%, 4); stale on a; drop when mod(@id, 12) != 0", "int", &["0,0"],
        Discrete("1,1=3|1,0|0,1|0,0=15"),
    ),
    trial("outlier(3) on a; round(2) on a", "float", &["0", "2"], Discrete("-2|4")),
    trial("out_of_range(1.5) on a", "float", &["0", "2"], Continuous(|x| (uniform(x, -3.0, 0.0) + uniform(x, 2.0, 5.0)) / 2.0)),
    trial("bit_flip(3) on a", "int", &["5"], Discrete("4|7|1")),
    trial("transpose_digits on a", "int", &["12234"], Discrete("21234|12324|12243")),
    trial("swap on a, b, c", "int", &["1,2,3"], Discrete("2,3,1|3,1,2")),
    trial("sparse(70%) on a, b, c", "int", &["1,2,3"], Discrete("1,,|,2,|,,3")),
    trial("set(0) on any 1 to 2 of a, b, c", "int", &["1,1,1"], Discrete("0,1,1|1,0,1|1,1,0|0,0,1|0,1,0|1,0,0")),
    trial("set(0) on each a, b when chance(25%)", "int", &["1,1"], Discrete("0,0|0,1=3|1,0=3|1,1=9")),
    trial("cut_line", "text", &["ab,é"], Discrete("a|ab|ab,")),
    trial("misread on a", "text", &["Ol rn"], Discrete("0l rn|O1 rn|Ol m")),
    trial("shuffle_words on a", "text", &["x y z"], Discrete("x z y|y x z|y z x|z x y|z y x")),
    // The last character cannot be transposed, so it gets an insertion twice as often.
    trial("typo on a", "text", &["qp"], Discrete(
        "wp=3|1p=3|2p=3|ap=3|p=12|pq=12|qwp=3|q1p=3|q2p=3|qap=3|qo=4|q0=4|ql=4|q=12|qpo=8|qp0=8|qpl=8",
    )),
    // Without replacement, the weights 1 and 3 give the shares 1 − q and 1 − q³, which add up to 40% at q = 0.8915.
    trial("drop when not exactly(share: 20%, weight: a)", "int", &["1", "3"], Discrete("1=1085|3=2915")),
    // Neighbouring tuples, far enough from the next pair to be independent of it.
    trial(
        "set(1) on a, b when bursts(30%, 4); stale on a; drop when mod(@id, 12) != 0", "int", &["0,0"],
        Discrete("1,1=225|1,0=75|0,1=75|0,0=625"),
    ),
];

impl Trial {
    fn sample(&self) -> Vec<String> {
        let names = &["a", "b", "c"][..self.rows[0].split(',').count()];
        let input = table(&names.join(","), ROWS, |row| self.rows[row % self.rows.len()].to_owned());
        let schema: Vec<_> = names.iter().map(|name| format!("{name}: {}", self.ty)).collect();
        let layout = "input { delimiter \",\"; header 1; data 2 }";
        let scenario = format!("seed 1\n{layout}\nschema {{ {} }}\n{}", schema.join(", "), self.rules);
        let written = attempt(&scenario, &job_on("in.csv", &input)).unwrap_or_else(|f| panic!("{}", f.render(false)));
        written.data.lines().skip(1).map(str::to_owned).collect()
    }

    /// The test statistic, as a share of its critical value.
    fn misfit(&self) -> f64 {
        let sample = self.sample();
        assert!(sample.len() >= 1000, "{}", self.rules);
        match self.law {
            Continuous(function) => kolmogorov_smirnov(&sample, function),
            Discrete(outcomes) => chi_square(&sample, outcomes),
        }
    }
}

fn kolmogorov_smirnov(sample: &[String], function: fn(f64) -> f64) -> f64 {
    let mut shares: Vec<f64> = sample.iter().map(|line| function(line.parse().unwrap())).collect();
    shares.sort_by(f64::total_cmp);
    let count = shares.len() as f64;
    let distance = |(below, share): (usize, &f64)| (share - (below as f64 + 0.5) / count).abs() + 0.5 / count;
    shares.iter().enumerate().map(distance).fold(0.0, f64::max) * count.sqrt() / 1.95
}

fn chi_square(sample: &[String], outcomes: &str) -> f64 {
    let outcomes: Vec<(&str, f64)> = (outcomes.split('|'))
        .map(|outcome| outcome.split_once('=').map_or((outcome, 1.0), |(line, weight)| (line, weight.parse().unwrap())))
        .collect();
    let stray = sample.iter().find(|line| outcomes.iter().all(|outcome| outcome.0 != *line));
    assert_eq!(stray, None, "not among {outcomes:?}");
    let total: f64 = outcomes.iter().map(|outcome| outcome.1).sum();
    let term = |&(outcome, weight): &(&str, f64)| {
        let expected = sample.len() as f64 * weight / total;
        (sample.iter().filter(|line| *line == outcome).count() as f64 - expected).powi(2) / expected
    };
    // Wilson and Hilferty's approximation of the critical value.
    let freedom = outcomes.len() as f64 - 1.0;
    let variance = 2.0 / (9.0 * freedom);
    outcomes.iter().map(term).sum::<f64>() / (freedom * (1.0 - variance + 3.09 * variance.sqrt()).powi(3))
}

#[test]
fn draws_follow_their_laws() {
    let mut misfits: Vec<_> = TRIALS.iter().map(|trial| (trial.rules, trial.misfit())).collect();
    misfits.retain(|(_, misfit)| misfit.is_nan() || *misfit > 1.0);
    assert!(misfits.is_empty(), "{misfits:#?}");
}

#[test]
fn a_slightly_wrong_law_is_noticed() {
    assert!(of_number("set(normal(0, 1.1)) on a", Continuous(|x| normal(x, 0.0, 1.0))).misfit() > 1.0);
    assert!(of_number("set(1) on a when chance(32%)", Discrete("1=3|100=7")).misfit() > 1.0);
}

#[test]
fn every_random_builtin_has_a_trial() {
    assert_eq!(random_builtins_missing_from(TRIALS.iter().map(|trial| trial.rules)), [""; 0]);
}

pub fn random_builtins_missing_from<'a>(rules: impl Iterator<Item = &'a str>) -> Vec<&'static str> {
    let words: Vec<_> = rules.flat_map(|rules| rules.split(|c: char| !c.is_alphanumeric() && c != '_')).collect();
    let random = builtins::all().filter(|builtin| builtin.traits.intersects(Traits::DRAWS));
    random.map(|builtin| builtin.name).filter(|name| !words.contains(name)).collect()
}
