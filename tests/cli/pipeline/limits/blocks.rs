//! The check of the fuzz target `scenario`, on generated `prepare` and `experiment` blocks with extreme arguments.
//!
//! `POL_CASES=5000` runs more cases, and `POL_CASES=17..18` runs just one.

use std::panic::catch_unwind;

use polc::bench::check_scenario;
use rand_chacha::ChaCha8Rng;
use rand_chacha::rand_core::{Rng, SeedableRng};

const SCHEMA: &str = "schema { t: time(\"unix\"), n: int, k: text, x: float, y: int, flat: number, huge: float
    empty: float, ok: bool, note: text }";

/// Each `<name>` is replaced by one of its spellings, which `|` separates.
const GRAMMAR: &[(&str, &str)] = &[
    ("scenario", "param $p = 20%\n<key>\n<rule>\n<rule>\nprepare a {\n<window>\n<steps>\n}\n<second>\n<experiment>"),
    ("key", "|key k|key k, ok|id n|key k\nid n"),
    ("second", "|prepare b {\n<steps>\n}"),
    (
        "rule",
        "|missing on <number> when chance($p)|spike(<real>) on x when chance($p)|drop when chance($p)\
        |duplicate when chance($p)|delay(<span>) when chance($p)|missing on all numeric|raw(\"?\") on y when chance($p)\
        |scale(1e300) on x when chance($p)|drop|cut_line when chance(5%)|typo on k when chance($p)",
    ),
    ("window", "|window all|window <rows> rows|window 24 rows slide <count> rows"),
    ("steps", "<step>|<step>\n<step>|<step>\n<step>\n<step>"),
    (
        "step",
        "dedupe|dedupe on <columns>|reorder(lateness: <span>)|require <condition>|fill <repair>|fill <repair> on <numbers>\
        |fill locf on <columns>|detect <detector>|detect <detector> on <numbers> repair <repair>\
        |detect [<detector>, iqr] on <numbers> repair [drop, mean]",
    ),
    ("condition", "x < <real>|y >= prev(y)|x is not null|false|length(k) > 0|mean(x, over: <count>) > y|x / y > 0"),
    (
        "detector",
        "zscore(threshold: <real>)|iqr(factor: <real>)|hampel(radius: <count>, threshold: <real>)|lof(neighbors: <count>)\
        |isolation_forest(trees: 3, sample: <rows>)|isolation_forest(trees: 2, contamination: $p)\
        |half_space_trees(trees: 2, height: <count>, period: <rows>)",
    ),
    ("repair", "drop|locf|backfill|interpolate|mean|set(0)|set(null)|set(<real>)"),
    ("experiment", "experiment e {\n<vary>\n<window>\n<task>\n<lookahead>\n}"),
    ("vary", "|vary $p in [0%, 100%]|vary $p in [50%]"),
    (
        "task",
        "|predict <number> from <features> with <model>|classify <label> from <features> with <model>\
        |forecast <number> from <features> with <model>; horizon <count>; lags 2|predict <number> from <features>; pollute test",
    ),
    ("model", "forest|knn|knn(neighbors: <count>)"),
    ("lookahead", "|lookahead"),
    ("number", "x|y|y|flat|huge"),
    ("numbers", "x|x, y|all numeric except n|flat, huge|empty"),
    ("columns", "x|x, ok|note|y, note|all"),
    ("features", "all|all|n|n, k|t, note"),
    ("label", "k|ok|y|note|flat"),
    ("count", "1|1|2|2|3|5|12|20|0|1000"),
    ("rows", "1|2|3|10|24|24|47|48|1000000"),
    ("real", "1|1|2|3|0.5|3|0|1e-300|1e308"),
    ("span", "0s|1ms|1h|3h|500w"),
];

struct Writer(ChaCha8Rng);

impl Writer {
    fn below(&mut self, count: usize) -> usize {
        self.0.next_u32() as usize % count
    }

    fn one_of<'a>(&mut self, spellings: &'a str) -> &'a str {
        let spellings: Vec<_> = spellings.split('|').collect();
        spellings[self.below(spellings.len())]
    }

    fn scenario(&mut self) -> String {
        let mut text = "<scenario>".to_owned();
        while let Some((name, spellings)) = GRAMMAR.iter().find(|(name, _)| text.contains(&format!("<{name}>"))) {
            text = text.replacen(&format!("<{name}>"), self.one_of(spellings), 1);
        }
        format!("{SCHEMA}\n{text}")
    }

    /// A synthetic table with gaps, ties, late rows and numbers at the ends of the range.
    fn table(&mut self) -> String {
        let rows = [1, 2, 7, 48, 48, 48, 90, 90][self.below(8)];
        let row = |n: usize| {
            let time = 1_700_000_000 + 1800 * n - 1800 * self.below(4);
            let cells = [
                "a|a|b|c",
                "1.5|2.25|-3.5|4.0|0.0||900.5",
                "0|1|2|3|",
                "7",
                "1e308|-1e308|1e-308|0.5",
                "",
                "true|false",
                "u|=v|",
            ];
            format!("{time},{n},{}\n", cells.map(|spellings| self.one_of(spellings)).join(","))
        };
        "t,n,k,x,y,flat,huge,empty,ok,note\n".to_owned() + &(0..rows).map(row).collect::<String>()
    }
}

#[test]
fn generated_blocks_are_refused_or_run_alike_on_both_engines() {
    let cases = std::env::var("POL_CASES").unwrap_or("40".to_owned());
    let (first, end) = cases.split_once("..").unwrap_or(("0", &cases));
    let seeds = first.parse::<u64>().unwrap()..end.parse().unwrap();
    let (mut ran, mut failed) = ([0; 3], Vec::new());
    for seed in seeds.clone() {
        let mut writer = Writer(ChaCha8Rng::seed_from_u64(seed));
        let (scenario, table) = (writer.scenario(), writer.table());
        match catch_unwind(|| check_scenario(&scenario, table.as_bytes())) {
            Ok(parts) => ran.iter_mut().zip(parts).for_each(|(count, did)| *count += usize::from(did)),
            Err(_) => {
                eprintln!("case {seed}:\n{scenario}\n");
                failed.push(seed);
            }
        }
    }
    assert!(failed.is_empty(), "these cases failed: {failed:?}");
    println!("the rules, the preparations and the experiments ran in {ran:?} cases");
    assert!(ran.iter().all(|&count| count >= seeds.clone().count() / 5), "too many cases are refused: {ran:?}");
}
