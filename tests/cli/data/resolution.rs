//! A changed number has the digits of its column, so that its spelling gives no label away.

use regex::Regex;

use crate::sandbox::Sandbox;

const DRAWN: [&str; 10] = [
    "noise(7)",
    "relative_noise(0.1, 0.3)",
    "spike(uniform(20, 40))",
    "outlier(uniform(3, 5))",
    "out_of_range",
    "offset(uniform(5, 9))",
    "walk(3)",
    "smooth(5)",
    "set(x / 3)",
    "scale(1 + @progress)",
];

/// 200 rows of `x`, spelled from values between 0 and 1000 that use every digit.
fn column(spell: impl Fn(f64) -> String) -> String {
    let cell = |row: i32| spell((f64::from(row) * 0.618_033_988_749_895).fract().powi(3) * 1000.0 + 0.1) + "\n";
    format!("x\n{}", (1..=200).map(cell).collect::<String>())
}

fn trimmed(x: f64) -> String {
    ((x * 10.0).round() / 10.0).to_string()
}

fn polluted(rules: &str, input: &str) -> String {
    Sandbox::with(&[("in.csv", input)]).pol(&["run", "-e", rules, "in.csv"]).ok()
}

#[track_caller]
fn assert_all_match(pattern: &str, clean: &str, dirty: &str, rules: &str) {
    let pattern = Regex::new(&format!("^-?{pattern}$")).unwrap();
    dirty.lines().skip(1).for_each(|cell| assert!(pattern.is_match(cell), "{rules} wrote {cell}, unlike {pattern}"));
    let changed = clean.lines().zip(dirty.lines()).filter(|(clean, dirty)| clean != dirty).count();
    assert!(changed > 150, "{rules} changed {changed} cells");
}

#[test]
fn drawn_results_are_spelled_like_the_column_with_and_without_the_schema_of_init() {
    let styles = [
        (column(|x| format!("{x:.0}")), r"\d+"),
        (column(trimmed), r"\d+(\.[1-9])?"),
        (column(|x| format!("{x:.2}")), r"\d+\.\d\d"),
        (column(|x| format!("{x:.0}.0")), r"\d+\.0"),
        (column(|x| format!("{x:.1}0")), r"\d+\.\d0"),
        (column(|x| format!("{:?}", (x * 100.0).round() / 100.0)), r"\d+\.\d[1-9]?"),
        (column(|x| format!("{x:.3E}").replace('E', "E+0").replace("+0-", "-0")), r"\d\.\d{3}E[-+]0\d"),
    ];
    for (input, pattern) in styles {
        let schema = Sandbox::with(&[("in.csv", &input)]).pol(&["init", "in.csv"]).ok();
        for (head, error) in ["", &schema].into_iter().flat_map(|head| DRAWN.map(|error| (head, error))) {
            let rules = format!("{head}\n{error} on x");
            assert_all_match(pattern, &input, &polluted(&rules, &input), &rules);
        }
    }
}

#[test]
fn a_floating_point_keeps_its_count_of_digits() {
    let digits = |cell: &str| cell.trim_start_matches(['-', '0', '.']).bytes().filter(u8::is_ascii_digit).count();
    let most = |output: String| output.lines().map(digits).max().unwrap();
    assert_eq!(most(polluted("noise(7) on x", &column(|x| format!("{x:.4e}").parse::<f64>().unwrap().to_string()))), 5);
    assert_eq!(most(polluted("noise(7) on x", &column(|x| x.to_string()))), 17);
}

#[test]
fn a_few_finer_cells_keep_their_digits_and_do_not_set_the_resolution() {
    let input = column(|x| format!("{x:.0}")) + "0.0004\n";
    let dirty = polluted("scale(uniform(2, 2.2)) on x", &input);
    let (whole, last) = dirty.trim_end().rsplit_once('\n').unwrap();
    assert!(!whole.contains('.') && ["0.0008", "0.0009"].contains(&last), "{dirty}");
}

#[test]
fn a_column_that_is_mostly_zero_has_the_resolution_of_its_other_values() {
    let input = format!("x\n{}0.4\n1.2\n", "0\n".repeat(98));
    assert_eq!(polluted("offset(uniform(0.26, 0.34)) on x when @id == 1", &input).lines().nth(1), Some("0.3"));
}

#[test]
fn constants_and_copies_stay_exact() {
    for (rules, expected) in [
        ("offset(0.25) on x", "12.25"),
        ("scale(pick([0.1])) on x", "1.2"),
        ("param $by = 0.5\nlet $half = $by / 2\nspike($half * 0) on x; offset(if(x > 0, $half, 1)) on x", "12.25"),
        ("set(y) on x", "1000.3"),
        ("set(y) on x; offset(-1000) on x", "0.3"),
        ("set(exact(x / 1000)) on x", "0.012"),
        ("import \"std/entry\"\nwrong_unit(0.001, rate: 100%) on x", "0.012"),
        ("set(x / 5) on x", "2"),
        ("schema { x: float(1) }\nset(x / 7) on x", "1.7"),
        ("schema { x: float }\nset(x / 7) on x", "1.71428571428571"),
    ] {
        assert_eq!(polluted(rules, "x,y\n12,1000.3\n"), format!("x,y\n{expected},1000.3\n"), "{rules}");
    }
}

#[test]
fn a_declared_float_takes_the_zeros_of_its_column() {
    let second_line = |input: String| polluted("schema { x: float(1) }; set(350) on x", &input)[2..].to_owned();
    assert!(second_line(column(trimmed)).starts_with("350\n"));
    assert!(second_line(column(|x| format!("{x:.1}"))).starts_with("350.0\n"));
}

#[test]
fn a_repair_is_not_rounded() {
    let sandbox = Sandbox::with(&[("in.csv", "t,x\n1,1\n2,\n3,2\n")]);
    assert_eq!(sandbox.pol(&["clean", "-e", "fill interpolate on x", "in.csv"]).ok(), "t,x\n1,1\n2,1.5\n3,2\n");
}

#[test]
fn every_format_gives_the_same_values() {
    let input = column(trimmed);
    let (sandbox, expected) = (Sandbox::with(&[("in.csv", &input)]), polluted("noise(7) on x", &input));
    for name in ["in.jsonl", "in.parquet", "in.arrow", "in.arrows"] {
        sandbox.pol(&["run", "-e", "", "in.csv", "-o", name]).ok();
        assert_eq!(sandbox.pol(&["run", "-e", "noise(7) on x", name, "--to", "csv"]).ok(), expected, "{name}");
    }
}

#[test]
fn without_a_sample_the_replaced_value_gives_the_digits() {
    use polc::{Options, Scenario, Type, Value};
    let scenario = Scenario::new("s.pol", "offset(uniform(1.1111, 1.1112)) on x").unwrap();
    let rows = [20.0, 20.5, 20.25].map(|x| vec![Value::Float(x)]);
    let after = |output: polc::Output| output.records.into_iter().map(|record| record.after).collect::<Vec<_>>();
    let (columns, options) = ([("x", Type::Float)], Options::default());
    assert_eq!(after(scenario.compile(&columns, &options).unwrap().push(&rows).unwrap()), ["21", "21.6", "21.36"]);
    assert_eq!(after(scenario.run(&columns, &rows, &options).unwrap()), ["21.11", "21.61", "21.36"]);
}

#[test]
fn the_closing_table_says_when_rounding_undid_most_changes() {
    let sandbox = Sandbox::with(&[("in.csv", &column(|x| format!("{x:.0}")))]);
    let said = |rules| sandbox.pol(&["run", "-e", rules, "in.csv"]).stderr;
    for rules in ["offset(uniform(0.1, 0.2)) on x", "schema { x: int }; offset(0.25) on x"] {
        let said = said(rules);
        assert!(said.contains("rounding undid 100% of its changes"), "{said}");
        assert!(said.contains("`schema { x: float(2) }`"), "{said}");
    }
    for rules in ["noise(7) on x", "clip(high: col_quantile(x, 99%)) on x"] {
        assert!(!said(rules).contains("rounding"), "{rules}");
    }
}

#[test]
fn a_share_is_of_the_cells_that_a_rule_could_change() {
    let sandbox = Sandbox::with(&[("in.csv", "a,b,c\n1,2,3\n4,5,6\n")]);
    let said = sandbox.pol(&["run", "-e", "missing on a, b, c; duplicate when @id == 1", "in.csv"]).stderr;
    assert!(said.contains("9  100.00% of cells") && said.contains("1   50.00% of rows"), "{said}");
}

#[test]
fn outliers_go_by_the_figures_of_their_key() {
    let input = "k,x\na,-1\nb,90\na,0\nb,100\na,1\nb,110\nalone,5\n";
    let values = |rules: &str| -> Vec<f64> {
        polluted(rules, input).lines().skip(1).map(|line| line.split_once(',').unwrap().1.parse().unwrap()).collect()
    };
    let distances = |values: Vec<f64>| -> Vec<f64> {
        values.iter().zip([0.0, 100.0].repeat(3).into_iter().chain([5.0])).map(|(x, mean)| (x - mean).abs()).collect()
    };
    assert_eq!(distances(values("key k; outlier(4) on x")), [4.0, 40.0, 4.0, 40.0, 4.0, 40.0, 0.0]);
    let bounds = [2.0..=3.0, 11.0..=30.0].into_iter().cycle().take(6).chain([1.0..=1.0]);
    let beyond = distances(values("key k; out_of_range(1) on x"));
    assert!(bounds.zip(&beyond).all(|(bounds, distance)| bounds.contains(distance)), "{beyond:?}");
}
