use std::collections::HashSet;
use std::fs;
use std::path::Path;

use super::example::Example;
use super::library::{self, Library};
use super::{builtin, chapters, diagnostics, recipe};
use crate::compiler::builtins;
use crate::compiler::check::methods::METHODS;
use crate::compiler::check::{Environment, Override};
use crate::compiler::scenario::Parsed;
use crate::data::table::{Column, Constraint, Content, FieldType, Type};
use crate::engine::Executor;
use crate::io::connector::Origin;
use crate::jobs::{pollute, scenario_tests};
use crate::pipeline::Job;

#[test]
fn the_generated_pages_are_current() {
    for (name, page) in chapters() {
        let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("docs/reference").join(name);
        if std::env::var_os("POL_UPDATE").is_some_and(|value| value == "1") {
            fs::write(&path, page.markdown()).unwrap();
        }
        let is_current = fs::read_to_string(&path).unwrap().replace("\r\n", "\n") == page.markdown();
        assert!(is_current, "docs/reference/{name} is stale; run `POL_UPDATE=1 cargo test --lib manual`");
    }
}

fn problem_with(example: &Example) -> Option<String> {
    match [Executor::Jit, Executor::Interp].map(|executor| example.run(executor)) {
        [Ok(jit), Ok(interp)] if (&jit.data, &jit.log) != (&interp.data, &interp.log) => Some("engines differ".into()),
        [Ok(jit), Ok(_)] if jit.summary.executor != Executor::Jit => Some("it was not compiled".into()),
        [Ok(jit), Ok(_)] => jit.summary.outcome.records.iter().all(|&count| count == 0).then(|| "no change".into()),
        [Err(failure), _] | [_, Err(failure)] => {
            Some(failure.render(false)).filter(|message| !(example.on_json && message.contains("cannot be read yet")))
        }
    }
}

#[test]
fn every_built_in_has_an_example_that_changes_something_alike_on_both_engines() {
    assert!(builtins::all().all(|builtin| !builtin.doc.is_empty() && builtin.example.contains(builtin.name)));
    let problems: Vec<_> =
        builtins::all().filter_map(|builtin| Some((builtin.name, problem_with(&builtin::example(builtin))?))).collect();
    assert_eq!(problems, []);
}

#[test]
fn so_has_every_def_of_the_libraries() {
    let problem = |def: library::Def| Some((def.name, def.example.as_ref().map_or(Some("none".into()), problem_with)?));
    assert_eq!(library::all().flat_map(|library| library.defs).filter_map(problem).collect::<Vec<_>>(), []);
}

#[test]
fn every_method_and_block_has_an_example_that_fits_the_sample() {
    for example in METHODS.iter().map(recipe::example).chain(recipe::BLOCKS.map(|block| block.example.to_owned())) {
        assert_eq!(diagnostics::messages(&example), "", "{example}");
    }
}

#[test]
fn a_library_is_described_by_its_comments() {
    let text = "# About all.\n\n# Not this.\n\n# About\n# one.\n# Example: key a\n# Example: one on b\n\
        def one($rate: float = 1%) on $columns { drop }\ndef two() { drop }\n";
    let Library { doc, defs, .. } = Library::new("std/x", text);
    assert_eq!([doc.as_str(), &defs[0].doc, &defs[1].doc], ["About all.", "About\none.", ""]);
    assert_eq!(defs[0].parameters, ["`rate`: float; default `1%`"]);
    assert_eq!(defs[0].example.as_ref().unwrap().source, "import \"std/x\"\nkey a\none on b");
}

/// The files, and what `act` says about the first of them.
fn transcript(files: &[(&str, &str)], act: impl FnOnce(&Parsed, &Path) -> String) -> String {
    let folder = tempfile::tempdir().unwrap();
    files.iter().for_each(|(name, text)| fs::write(folder.path().join(name), text).unwrap());
    let path = folder.path().join(files[0].0);
    let messages = act(&Parsed::load(&path).unwrap(), &path);
    let sources: String = files.iter().map(|(name, text)| format!("--- {name}\n{text}\n")).collect();
    format!("{sources}---\n{}", messages.replace(folder.path().join("").to_str().unwrap(), ""))
}

fn checked(files: &[(&str, &str)], environment: Environment<'_>) -> String {
    transcript(files, |scenario, _| scenario.check(environment).err().unwrap().render(false))
}

#[derive(Debug)]
struct Required;

impl FieldType for Required {
    fn refusal(&self, content: Content<'_>) -> Option<String> {
        (content == Content::Null).then(|| "it is a required `double` in schema 1".to_owned())
    }
}

/// For the codes whose example does not fit on a page.
fn set_up(id: &str) -> String {
    let plain = Environment::default();
    match id {
        "E0118" => checked(&[("a.pol", &format!("drop when {}true{}", "(".repeat(129), ")".repeat(129)))], plain),
        "E0119" => format!("--- 5 MiB of blank lines\n---\n{}", diagnostics::messages(&"\n".repeat(5 << 20))),
        "E0206" => transcript(&[("a.pol", "delay(1h)"), ("in.csv", "day,a\n03/04/2024,1")], |scenario, path| {
            let job = Job::on(vec![Origin::Path(path.with_file_name("in.csv"))]);
            pollute::check(scenario, &job).unwrap_err().render(false)
        }),
        "E0221" => checked(&[("a.pol", "set(col_mean(temp)) on temp")], Environment { rereadable: false, ..plain }),
        "E0222" => {
            checked(&[("a.pol", "omit on temp\ncut_line")], Environment { may_drift: false, lines: false, ..plain })
        }
        "E0225" => {
            let def = |level: u32| format!("def d{level}() {{ {} }}\n", vec![format!("d{}", level - 1); 10].join("; "));
            checked(&[("a.pol", &format!("def d0() {{ drop }}\n{}d5", (1..=5).map(def).collect::<String>()))], plain)
        }
        "E0226" => {
            let def = "def lose() { drop }";
            checked(&[("a.pol", "import \"b.pol\"\nimport \"c.pol\"\nlose"), ("b.pol", def), ("c.pol", def)], plain)
        }
        "E0227" => {
            let overrides = [("rat", "1%"), ("rate", "1h")]
                .map(|(name, value)| Override::Typed { name: name.to_owned(), value: value.to_owned() });
            checked(
                &[("a.pol", "param $rate = 10%\ndrop when chance($rate)")],
                Environment { overrides: &overrides, ..plain },
            )
        }
        "E0240" => {
            let mut columns = [Column::typed("temp", Type::Float, None, &Default::default())];
            columns[0].constraint = Some(Constraint::new(std::sync::Arc::new(Required), true));
            checked(&[("a.pol", "missing on temp")], Environment { columns: Some(&columns), ..plain })
        }
        "E0256" => {
            let source = "lost: drop\ntest \"few\" {\n  data \"in.csv\"\n  expect count(lost) < 2\n}";
            transcript(&[("a.pol", source), ("in.csv", "a\n1\n2")], |scenario, path| {
                scenario_tests::run(scenario, path, scenario.modules.tests().next().unwrap(), false).failures[0]
                    .render(false)
            })
        }
        "E0266" => {
            let steps = "  fill [drop, locf, backfill, mean]\n".repeat(5);
            checked(&[("a.pol", &format!("prepare grid {{\n{steps}}}"))], plain)
        }
        "E0230" => {
            transcript(&[("a.pol", "delay(1h)"), ("in.csv", "Date,Time\n15.03.2024,10:00")], |scenario, path| {
                let job = Job::on(vec![Origin::Path(path.with_file_name("in.csv"))]);
                pollute::check(scenario, &job).unwrap_err().render(false)
            })
        }
        "E0231" => {
            let newest_first = "day\n2024-03-03\n2024-03-02\n2024-03-01";
            transcript(&[("a.pol", "delay(1h)"), ("in.csv", newest_first)], |scenario, path| {
                let job = Job::on(vec![Origin::Path(path.with_file_name("in.csv"))]);
                pollute::check(scenario, &job).unwrap_err().render(false)
            })
        }
        "W0204" => transcript(&[("a.pol", "prepare p { fill mean }"), ("in.csv", "a,b\n1,")], |scenario, path| {
            let job = Job::on(vec![Origin::Path(path.with_file_name("in.csv"))]);
            pollute::check(scenario, &job).unwrap().render(false)
        }),
        _ => panic!("{id} needs an example, or a set-up here"),
    }
}

#[test]
fn every_code_has_a_snapshot() {
    let mut ids = HashSet::new();
    for code in diagnostics::all() {
        assert!(ids.insert(code.id), "{} is used twice", code.id);
        let text = match code.example {
            "" => set_up(code.id),
            source => format!("--- example.pol\n{source}\n---\n{}", diagnostics::messages(source)),
        };
        assert!(text.contains(&format!("[{}]", code.id)), "{} is not among:\n{text}", code.id);
        insta::assert_snapshot!(code.id, text);
    }
}

#[test]
fn an_import_cycle_is_spelled_out() {
    let files = [("a.pol", "import \"b.pol\""), ("b.pol", "import \"c.pol\""), ("c.pol", "import \"a.pol\"")];
    insta::assert_snapshot!(checked(&files, Environment::default()));
}

#[test]
fn a_fault_in_an_imported_def_shows_the_call() {
    let files = [
        ("a.pol", "import \"b.pol\"\nschema { place: text }\nshaky on place"),
        ("b.pol", "def shaky() on $columns {\n  noise(1) on $columns\n}"),
    ];
    insta::assert_snapshot!(checked(&files, Environment::default()));
}
