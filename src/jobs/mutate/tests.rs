use std::collections::HashSet;
use std::sync::atomic::AtomicUsize;

use super::*;
use crate::jobs::faults::tests::{Function, ONE_BY_ONE, Rows, input, parsed, rows_of};
use crate::jobs::faults::{Filter, Kind};
use crate::jobs::pollute;
use crate::pipeline::Job;

const NAMES: [&str; 2] = ["products.csv", "sales.csv"];

/// Of forty products, only two are sold.
fn shop() -> [String; 2] {
    let products: String = (1..=40).map(|id| format!("{id},P-{id},{}\n", 5 + id * 7 % 31)).collect();
    let sales: String = (1..=30).map(|id| format!("{id},{0},P-{0},{1}\n", 7 + id % 2, 1 + id % 4)).collect();
    [format!("id,sku,price\n{products}"), format!("id,product_id,sku,count\n{sales}")]
}

fn report(faults: Faults<'_>, check: impl Fn(&[Rows]) -> bool + Sync) -> Result<Report, Failure> {
    let (texts, names) = (shop(), NAMES.map(str::to_owned));
    let inputs = [0, 1].map(|at| input(NAMES[at], &texts[at]));
    let program = Function::new(&[&texts[0], &texts[1]], |tables: &[Rows]| check(tables).then(String::new));
    let report = run(&Request { inputs: &inputs, names: &names, faults, settings: ONE_BY_ONE }, &program, &())?;
    let mut seen = HashSet::from([(0, texts[0].clone().into_bytes()), (1, texts[1].clone().into_bytes())]);
    for (mutant, ending) in &report.mutants {
        let again =
            pollute::in_memory(&parsed(&mutant.scenario), &Job::on(vec![inputs[mutant.input].clone()])).unwrap();
        let mut tables = texts.each_ref().map(|text| rows_of(text.as_bytes()));
        tables[mutant.input] = rows_of(&again.data);
        assert_eq!(check(&tables), *ending == Ending::Passed, "{}", mutant.scenario);
        assert!(seen.insert((mutant.input, again.data)), "{} changes nothing new", mutant.rule);
    }
    Ok(report)
}

fn of_catalogue(only: &[&str], check: impl Fn(&[Rows]) -> bool + Sync) -> Result<Report, Failure> {
    let filter = &Filter { only: only.iter().map(|&name| name.to_owned()).collect(), ..Filter::default() };
    report(Faults::Catalogue { declared: &parsed(""), filter }, check)
}

fn refers(tables: &[Rows], child: usize, parent: usize) -> bool {
    tables[1].iter().all(|sale| tables[0].iter().any(|product| product.get(parent) == sale.get(child)))
}

#[test]
fn references_are_broken_from_both_sides() {
    for (child, parent, expected) in [
        (1, 0, [(0, "id", "unknown_id"), (0, "id", "lost"), (1, "product_id", "unknown_id")]),
        (2, 1, [(0, "sku", "unknown_code"), (0, "id", "lost"), (1, "sku", "unknown_code")]),
    ] {
        let report = of_catalogue(&["key"], |tables| refers(tables, child, parent)).unwrap();
        let caught = report.mutants.iter().filter(|(_, ending)| *ending != Ending::Passed);
        let caught: Vec<_> =
            caught.map(|(it, _)| (it.input, it.column.as_deref().unwrap(), it.fault.as_str())).collect();
        assert!(expected.iter().all(|mutant| caught.contains(mutant)), "{caught:?}");
    }
}

#[test]
fn the_report_has_the_gravest_holes_first() {
    let has_no_nulls = |tables: &[Rows]| tables.iter().flatten().flatten().all(|cell| !cell.is_empty());
    let report = of_catalogue(&["negative", "nulled", "repeated", "padded"], has_no_nulls).unwrap();
    insta::assert_snapshot!(report.text());
}

#[test]
fn each_own_statement_is_a_mutant_where_it_fits() {
    let faults = parsed(
        "free: set(0) on price when chance(3%)\nupper on sku\nlower on sku when chance(10%)\ndrop when fired(free)",
    );
    let report = report(Faults::Own(&faults), |tables| tables[0].len() == 40).unwrap();
    let mutants: Vec<_> = report.mutants.iter().map(|(it, _)| (it.input, it.fault.as_str(), it.kind)).collect();
    assert_eq!(
        mutants,
        [(0, "free", Kind::Own), (0, "lower", Kind::Own), (1, "lower", Kind::Own), (0, "drop", Kind::Own)]
    );
    assert_eq!(report.caught(), 1);
    let misspelt = self::report(Faults::Own(&parsed("missing on prize")), |_| true).err().unwrap();
    assert!(misspelt.render(false).contains("faults.pol:1"));
}

#[test]
fn checks_that_come_to_fail_on_anything_are_not_believed() {
    let calls = AtomicUsize::new(0);
    let failure = of_catalogue(&["null"], |_| calls.fetch_add(1, Relaxed) < 5).err().unwrap();
    assert!(failure.render(false).contains("fails on the clean input this time"));
}
