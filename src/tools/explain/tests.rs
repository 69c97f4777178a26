use std::path::Path;

use crate::compiler::check::Environment;
use crate::compiler::scenario::Parsed;
use crate::jobs::tests::generate::Case;

#[test]
fn every_rule_of_a_generated_scenario_is_explained() {
    for seed in 0..200 {
        let Case { scenario, .. } = Case::new(seed);
        let (program, findings) = Parsed::new(Path::new("test.pol"), &scenario).check(Environment::default()).unwrap();
        let explanation = super::all(&program, &findings.sources);
        assert!(program.rules.iter().all(|rule| explanation.contains(&rule.name)), "{scenario}\n{explanation}");
    }
}
