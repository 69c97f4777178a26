use super::*;

/// Each text with all that is said about it.
fn transcript(around: &str, entries: &[&str]) -> String {
    let one = |entry: &&str| {
        let text = format!("{HEAD}param $p = 1; let $l = 1\n{}", around.replace('…', entry));
        let Findings { diagnostics, sources } = check(&text).err().unwrap_or_else(|| panic!("{entry} is valid"));
        let lines = diagnostics.iter().map(|fault| {
            let help = fault.help.as_ref().map_or(String::new(), |help| format!(" ({help})"));
            format!("  {} at `{}`: {}{help}\n", fault.code.id, sources.text(fault.span), fault.message)
        });
        format!("{entry}\n{}", lines.collect::<String>())
    };
    entries.iter().map(one).collect()
}

#[test]
fn of_steps() {
    #[rustfmt::skip]
    let entries = [
        "window 9", "window 0 rows", "window 1.5 rows", "window n rows", "window null rows",
        "window 9 rows slide 1h", "window $l rows", "reorder", "reorder(5)", "reorder(-1h)",
        "window 7d slide 9 rows", "upsample", "upsample(0s)",
        "detect lof(neighbours: 3)", "detect lof(0)", "detect lof(n)", "detect lof(null)", "detect lof(1 / 0)",
        "detect isolation_forest(contamination: 10)", "detect isolation_forest(10000, 65536)",
        "detect half_space_trees(height: 20)", "detect half_space_trees(height: 99)", "detect knn on nope",
        "detect iqr on all", "detect iqr on no repair locf", "detect iqr repair set(0.5)", "detect iqr on x, x",
        "fill mean on s", "fill locf(1)", "fill set", "fill set(x)", "fill set(1h)", "fill set([1])",
        "fill [set(1), set(2 - 1)]", "fill locf on t", "fill lcof on nope", "a: dedupe; a: dedupe",
        "require x", "require chance(1%)", "require @progress < 1", "require latest(x) > 1", "require once(ok)",
        "require @stream == \"a\"", "require @value > 1", "}\nprepare p {",
    ];
    insta::assert_snapshot!(transcript("prepare p { … }", &entries));
}

#[test]
fn of_experiments() {
    #[rustfmt::skip]
    let entries = [
        "vary $q in [1]", "vary $p in []", "vary $p in [1, 1.5, \"a\", n]", "vary $p in [2, 1 + 1]",
        "repeat 0", "repeat 2; repeat 2", "predict s from x with knn", "classify t from x with knn",
        "predict x from n, x with knn", "predict x from all numeric except n with knn", "predict x from n with lof",
        "predict x from n with knn; classify s from n with knn", "compare spike", "compare spikes, spikes",
        "compare twice", "compare e", "forecast s", "forecast x; horizon 0; lags 2h", "predict x from n; lags 3",
        "forecast x; pollute train", "pollute test", "buffer -1", "}\nexperiment e {",
    ];
    let around = "prepare spikes { detect iqr }\nprepare gaps { fill locf }\nprepare twice { dedupe }\n\
                  experiment e { … }";
    insta::assert_snapshot!(transcript(around, &entries));
}

#[test]
fn of_what_passes_for_a_rule() {
    insta::assert_snapshot!(transcript("…", &["dedupe on x", "reorder(1h)", "prepare"]));
}

#[test]
fn a_declaration_that_bare_steps_cannot_use_is_explained() {
    let faults = Parsed::of_steps(Path::new("-e"), "order by time").check(Environment::default()).err().unwrap();
    assert!(faults.render(false).contains("no place among steps"));
}

#[test]
fn a_block_that_cannot_be_read_earns_no_second_message() {
    let faults = check("prepare a { detect }\nprepare b c {}\nexperiment e { compare a }\nexperiment f { compare b }");
    let codes: Vec<_> = faults.err().unwrap().diagnostics.iter().map(|fault| fault.code.id).collect();
    assert_eq!(codes, ["E0101", "E0101"]);
}

#[test]
fn reorder_needs_an_event_time() {
    let faults = check("schema { x: int }\nprepare p { reorder(1h) }").err().unwrap();
    assert!(faults.render(false).contains("`reorder` needs an event time"));
}

#[test]
fn each_repeat_points_to_the_first() {
    let texts = [
        "seed 1; seed 2; seed 3",
        "param $p = 1; param $p = 2; param $p = 3",
        "schema { a: int, a: int, a: int }",
        "input { header 1; header 2; header 3 }",
        "test \"t\" { seed 1; seed 2; seed 3 }",
        "test \"t\" {}; test \"t\" {}; test \"t\" {}",
    ];
    for text in texts {
        let diagnostics = check(text).err().unwrap().diagnostics;
        let firsts: Vec<_> = diagnostics.iter().flat_map(|fault| &fault.related).collect();
        assert_eq!(firsts, [firsts[0]; 2], "{text}");
    }
}
