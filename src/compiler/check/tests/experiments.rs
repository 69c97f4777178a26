use super::*;
use crate::compiler::check::Override;
use crate::compiler::program::recipe::{Forecast, Goal, Model, Side, Task, Window};

const BLOCKS: &str = "prepare a { detect [iqr, lof] }\nprepare b { fill locf }\n";

#[test]
fn the_defaults() {
    let experiment = program(&format!("experiment e {{}}\n{BLOCKS}")).experiments.remove(0);
    assert!(experiment.vary.is_none() && experiment.task.is_none());
    assert_eq!((experiment.repeat, experiment.window, experiment.compare), (1, Window::DEFAULT, vec![0, 1, 2]));
}

#[test]
fn compare_keeps_its_order_and_all_leaves_out_the_target() {
    let design = "compare b, a; repeat 2 * 4; classify ok from all except s with forest(9)";
    let experiment = program(&format!("{BLOCKS}experiment e {{ {design} }}")).experiments.remove(0);
    assert_eq!((experiment.repeat, experiment.compare), (8, vec![2, 0, 1]));
    let model = Model::Forest { trees: 9 };
    let task = Task { goal: Goal::Classify, target: 5, features: vec![2, 3], model, forecast: None };
    assert_eq!(experiment.task, Some(task));
}

#[test]
fn a_forecast_goes_by_its_own_past_unless_it_names_its_features() {
    let experiment = |design: &str| program(&format!("experiment e {{ {design} }}")).experiments.remove(0);
    let plain = experiment("forecast x").task.unwrap();
    assert_eq!((&plain.features, plain.model), (&vec![plain.target], Model::Forest { trees: 100 }));
    assert_eq!(plain.forecast, Some(Forecast { horizon: 1, lags: 12 }));
    let full = experiment("horizon 6 rows; forecast x from all numeric; lags 2; pollute test");
    let task = full.task.unwrap();
    assert_eq!((task.features, task.forecast), (vec![2, 3], Some(Forecast { horizon: 6, lags: 2 })));
    assert_eq!([full.side, experiment("forecast x; pollute both").side], [Some(Side::Test), None]);
}

#[test]
fn the_source_of_a_level_gives_its_value_as_an_override() {
    let cases = [("1.0", "10%, 2, -1 / 4"), ("\"a\"", "\"b c\", \"null\""), ("1h", "90min"), ("null", "1, 2.5")];
    for (default, levels) in cases {
        let text =
            format!("{HEAD}{BLOCKS}param $p = {default}\nlet $used = $p\nexperiment e {{ vary $p in [{levels}] }}");
        let vary = check(&text).ok().unwrap().experiments.remove(0).vary.unwrap();
        assert_eq!(vary.levels.len(), levels.split(',').count());
        for (value, level) in vary.levels {
            let overrides = [Override::Typed { name: "p".to_owned(), value }];
            let environment = Environment { overrides: &overrides, ..Environment::default() };
            let (program, _) = Parsed::new(Path::new("s.pol"), &text).check(environment).ok().unwrap();
            assert_eq!((program.params[0].1.ty, program.params[0].1.constant()), (level.ty, level.constant()));
        }
    }
}
