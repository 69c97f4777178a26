use super::*;
use crate::compiler::check::methods::{METHODS, Makes, Sort};
use crate::compiler::planner;
use crate::compiler::program::Constant::{Text, Word};
use crate::compiler::program::Traits;
use crate::compiler::program::recipe::{Detector, Model, Repair, StepKind, Window};
use crate::data::table::{NULL, bits};
use crate::engine::{Executor, Machine};
use crate::io::connector::Origin;
use crate::jobs::pollute;
use crate::pipeline::Job;

fn step(source: &str) -> StepKind {
    program(&format!("prepare p {{ {source} }}")).preparations.remove(0).steps.remove(0).kind
}

#[test]
fn lists_stand_for_every_combination_and_the_first_varies_slowest() {
    let program = program(
        "prepare g { detect [iqr(1.5), lof(20)] repair [drop, set(-1)]; dedupe; fill [locf] }\nprepare h { fill mean }",
    );
    let expected = ["iqr/drop", "iqr/set(-1)", "lof(neighbors: 20)/drop", "lof(neighbors: 20)/set(-1)"];
    assert_eq!(names(&program)[..4], expected.map(|choices| format!("g/{choices}/locf")));
    assert_eq!(names(&program)[4..], ["h"]);
    let third = &program.preparations[2].steps[0].kind;
    assert!(matches!(third, StepKind::Detect { detector: Detector::Lof { .. }, repair: Some(Repair::Drop), .. }));
}

#[test]
fn labels_are_claimed_before_unnamed_steps_get_their_names() {
    let program = program("prepare p { fill locf; detect iqr; detect iqr; fill: dedupe; require ok; reorder(1h) }");
    let names: Vec<_> = program.preparations[0].steps.iter().map(|step| step.name.as_str()).collect();
    assert_eq!(names, ["fill_2", "iqr", "iqr_2", "fill", "require", "reorder"]);
}

#[test]
fn each_step_has_its_own_default_columns() {
    let cases: [(&str, &[usize]); 9] = [
        ("dedupe", &[0, 1, 2, 3, 4, 5, 6]),
        ("dedupe on all", &[2, 3, 4, 5]),
        ("detect lof", &[2, 3]),
        ("fill locf", &[2, 3, 4, 5]),
        ("fill interpolate", &[2, 3]),
        ("fill set(0)", &[2, 3]),
        ("fill set(0.5)", &[2]),
        ("fill set(\"?\")", &[4]),
        ("fill drop on k, t", &[1, 0]),
    ];
    for (source, expected) in cases {
        let (StepKind::Dedupe { columns } | StepKind::Detect { columns, .. } | StepKind::Fill { columns, .. }) =
            step(source)
        else {
            panic!("{source} has no columns")
        };
        assert_eq!(columns, expected, "{source}");
    }
}

#[test]
fn set_gives_each_column_a_value_of_its_own_type() {
    let cases = [
        ("fill set(2) on n, x", vec![Word(2), Word(bits(2.0))]),
        ("fill set(0.26) on x", vec![Word(bits(0.3))]),
        ("fill set(\"\") on s", vec![Text(String::new())]),
        ("detect iqr on n repair set(null)", vec![Word(NULL)]),
    ];
    for (source, expected) in cases {
        let (StepKind::Fill { repair, .. } | StepKind::Detect { repair: Some(repair), .. }) = step(source) else {
            panic!("{source} has no repair")
        };
        assert_eq!(repair, Repair::Set(expected), "{source}");
    }
}

#[test]
fn a_window_is_made_of_constants() {
    let window = |source| program(&format!("param $n = 6\nprepare p {{ {source} }}")).preparations[0].window;
    assert_eq!(window(""), None);
    assert_eq!(window("window all"), Some(Window::ALL));
    assert_eq!(window("window $n rows"), Some(Window { size: 6, slide: 6 }));
    assert_eq!(window("window 2 * $n rows slide $n / 2 rows"), Some(Window { size: 12, slide: 3 }));
}

#[test]
fn a_method_is_written_as_the_shortest_source_that_means_it() {
    for method in Sort::Detector.members() {
        let Makes::Detector(make) = method.makes else { panic!("{} is no detector", method.name) };
        assert_eq!(make(&method.defaults()).to_string(), method.name);
    }
    for method in Sort::Model.members() {
        assert_eq!(Model::named(method.name).unwrap().to_string(), method.name);
    }
    assert_eq!(Model::Knn { neighbors: 9 }.to_string(), "knn(neighbors: 9)");
    for source in [
        "zscore(threshold: 1e300)",
        "iqr(factor: 0)",
        "hampel(radius: 20, threshold: 2.5)",
        "lof(threshold: 1e-7)",
        "isolation_forest(trees: 7, sample: 64, contamination: 7%)",
        "isolation_forest(contamination: 0.3333333333333333)",
        "half_space_trees(trees: 1, height: 2, period: 3, threshold: 0.4)",
    ] {
        let StepKind::Detect { detector, .. } = step(&format!("detect {source}")) else { panic!("{source}") };
        assert_eq!(detector.to_string(), source);
    }
}

#[test]
fn a_requirement_can_be_planned_and_leaves_the_needs_of_the_rules_alone() {
    for condition in
        ["true", "x < mean(x, over: 2h) + std(x)", "prev(s) != s", "@id > 1 and @progress < 1", "during(1:00, 2:00)"]
    {
        let program = program(&format!("span 2024-01-01 to 2024-02-01\nprepare p {{ require {condition} }}"));
        let StepKind::Require(checked) = &program.preparations[0].steps[0].kind else { panic!("{condition}") };
        let machine = Machine::new(planner::requirement(&program, checked), Executor::Interp);
        assert!(machine.plan.probes.is_empty() && machine.plan.actions.len() == 1, "{condition}");
    }
    let program =
        check("schema { t: time, x: int }\nprepare p { reorder(1h); require prev(x) < hour(@time) }").unwrap();
    assert_eq!((program.needs_time, program.traits), (false, Traits::empty()));
}

#[test]
fn the_blocks_do_not_change_a_run() {
    let rows: String =
        (0..200).map(|n| format!("2024-01-01T00:00,{n}.5,,{}\n", if n == 9 { "oops" } else { "1" })).collect();
    let input = Origin::Memory { name: "in.csv".into(), bytes: format!("t,x,void,dirty\n{rows}").as_bytes().into() };
    let run = |blocks: &str| {
        let scenario =
            Parsed::new(Path::new("s.pol"), &format!("set(7) on x when chance(50%)\nupper on void, dirty\n{blocks}"));
        let product = pollute::in_memory(&scenario, &Job::on(vec![input.clone()]));
        let product = product.unwrap_or_else(|failure| panic!("{}", failure.render(false)));
        (product.data, product.log, scenario.modules.wording())
    };
    let blocks = "prepare set_x { fill mean on void; detect iqr on dirty; reorder(1h) }\nexperiment e { repeat 2 }";
    assert!(run(blocks) == run(""));
}

#[test]
fn without_columns_to_go_by_any_name_will_do() {
    let text = "prepare p { dedupe; reorder(1h); require a > 1; detect [lof, iqr] repair set(0); fill set(\"\")\n\
                fill mean on b }\nexperiment e { predict y from all with knn }";
    assert_eq!(check(text).map(|program| program.experiments[0].compare.len()).ok(), Some(2));
}

#[test]
fn the_words_of_these_blocks_can_name_anything() {
    let in_rules = "schema { W: int, x: int }; param $W = 1\nW: set($W) on W, x when W > 1 for 2 rows\n\
                    when x > W { noise(W) on all except W } else other: when fired(W) {}\n\
                    one of { W => drop; W * 2 => drop }";
    let as_def = "def W($W: int = 1) { duplicate }\nW\nW(W: 2); W when true\none of { W; W }";
    let as_stream = "split { stream W { drop } }";
    let in_blocks = "schema { W: int, x: int }; param $W = 2\n\
                     prepare W { window $W rows; W: detect lof($W) on W repair drop; require W > 1; dedupe on x, W }\n\
                     experiment W { vary $W in [3]; predict W from x with knn; compare W }\n\
                     experiment e { classify x from W with knn }";
    let words = "prepare window slide dedupe reorder require detect repair fill \
                 experiment vary repeat predict classify from with compare lookahead \
                 forecast horizon lags pollute buffer training both";
    for word in words.split(' ').chain(METHODS.iter().map(|method| method.name)) {
        for text in [in_rules, as_def, as_stream, in_blocks] {
            let text = text.replace('W', word);
            assert_eq!(check(&text).err().map(|findings| findings.render(false)), None, "{text}");
        }
    }
}

#[test]
fn bare_steps_mix_with_declarations_and_blocks() {
    let of_steps = |text: &str| Parsed::of_steps(Path::new("-e"), text).check(Environment::default());
    let (program, _) =
        of_steps(&format!("fill locf; param $n = 3; {HEAD}prepare b {{ dedupe }}; key: detect lof($n)")).ok().unwrap();
    assert_eq!((names(&program), program.preparations[1].steps.len()), (vec!["b", "steps"], 2));
    assert_eq!(names(&of_steps("prepare b {}").ok().unwrap().0), ["b"]);
    assert_eq!(names(&of_steps("").ok().unwrap().0), ["steps"]);
    let Findings { diagnostics, sources } = of_steps("key k; fill lcof; noise(1) on x").err().unwrap();
    assert_eq!(diagnostics.iter().map(|fault| sources.text(fault.span)).collect::<Vec<_>>(), ["lcof", "noise"]);
}
