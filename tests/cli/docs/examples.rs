//! The scenarios in `examples/`, the tests of the standard library, and the paper's model on real data.

use std::collections::{BTreeSet, HashSet};
use std::fmt::Write;
use std::fs;
use std::path::{Path, PathBuf};

use csv::StringRecord;

use crate::sandbox::{Sandbox, finish, pol_in};

const ROOT: &str = env!("CARGO_MANIFEST_DIR");
const RECORDS_SHOWN: usize = 6;

/// The files of a folder that have the extension, in order. There is at least one.
fn files_in(folder: impl AsRef<Path>, extension: &str) -> Vec<PathBuf> {
    let entries = fs::read_dir(Path::new(ROOT).join(folder)).unwrap().map(|entry| entry.unwrap().path());
    let mut files: Vec<_> = entries.filter(|path| path.extension().is_some_and(|it| it == extension)).collect();
    assert!(!files.is_empty());
    files.sort();
    files
}

fn stem(path: &Path) -> &str {
    path.file_stem().unwrap().to_str().unwrap()
}

fn records(path: impl AsRef<Path>) -> impl Iterator<Item = StringRecord> {
    csv::Reader::from_path(path).unwrap().into_records().map(Result::unwrap)
}

/// The arguments of the command in a scenario's opening comment.
fn opening_command(scenario: &str) -> &str {
    let mut comment = scenario.lines().map_while(|line| line.strip_prefix('#'));
    comment.find_map(|line| line.trim().strip_prefix("pol ")).expect("an example opens with its command")
}

/// What a command printed and wrote.
#[derive(Debug, PartialEq)]
struct Run {
    table: String,
    files: Vec<(String, String)>,
}

impl Run {
    /// Reads from the repository and writes to a scratch folder.
    fn of(command: &str, engine: &str) -> Self {
        let rooted = |word: &str| if word.starts_with("examples/") { format!("{ROOT}/{word}") } else { word.into() };
        let sandbox = Sandbox::with(&[]);
        let mut program = sandbox.command(&[]);
        program.args(command.split_whitespace().map(rooted)).args(["--engine", engine]);
        let outcome = finish(program, b"");
        assert_eq!(outcome.status, 0, "pol {command}\n{}", outcome.stderr);
        let files = sandbox.files().into_iter().map(|name| (name.clone(), sandbox.read(&name))).collect();
        Self { table: outcome.stderr, files }
    }

    fn lines(&self, file: &str) -> Vec<&str> {
        self.files.iter().find(|(name, _)| name == file).unwrap().1.lines().collect()
    }

    /// The closing table, the first log records, and the rows that they touch.
    fn excerpt(&self) -> String {
        let (log, output) = (self.lines("log.csv"), self.lines("dirty.csv"));
        let log = &log[..log.len().min(1 + RECORDS_SHOWN)];
        let rows: BTreeSet<usize> = log.iter().filter_map(|record| record.split(',').nth(1)?.parse().ok()).collect();
        let mut excerpt = format!("{}\n{}\n\nrow  {}\n", self.table, log.join("\n"), output[0]);
        rows.into_iter().for_each(|row| writeln!(excerpt, "{row:>3}  {}", output[row]).unwrap());
        excerpt
    }
}

#[test]
fn each_example_runs_as_its_comment_says_on_both_engines() {
    for path in files_in("examples", "pol") {
        let (name, scenario) = (stem(&path), fs::read_to_string(&path).unwrap());
        let command = opening_command(&scenario);
        assert!(command.starts_with(&format!("run examples/{name}.pol ")), "{name} runs another file");
        let run = Run::of(command, "jit");
        assert_eq!(run, Run::of(command, "interp"), "the engines differ on {name}");
        insta::assert_snapshot!(name, run.excerpt(), &format!("pol {command}"));
    }
}

#[test]
fn each_example_is_in_the_index() {
    let index = include_str!("../../../examples/README.md");
    for path in files_in("examples", "pol") {
        assert!(index.contains(&format!("]({}.pol)", stem(&path))), "the index lacks {}", path.display());
    }
}

#[test]
fn the_test_blocks_pass() {
    let outcome = finish(pol_in(Path::new(ROOT), &["test", "examples", "tests/std"]), b"");
    assert_eq!(outcome.status, 0, "{}{}", outcome.stdout, outcome.stderr);
}

#[test]
fn each_library_def_has_a_test() {
    for path in files_in("src/compiler/std", "pol") {
        let library = fs::read_to_string(&path).unwrap();
        let tests = fs::read_to_string(format!("{ROOT}/tests/std/{}.pol", stem(&path))).unwrap();
        let tests = tests.split_whitespace().collect::<Vec<_>>().join(" ");
        let defs: Vec<_> =
            library.lines().filter_map(|line| line.strip_prefix("def ")?.split(['(', ' ']).next()).collect();
        assert!(!defs.is_empty(), "{} is empty", path.display());
        for def in defs {
            let needed = [format!("{def}: {def}"), format!("set $fault = \"{def}\"")];
            assert!(needed.iter().all(|line| tests.contains(line)), "`{def}` has no test");
        }
    }
}

#[test]
#[ignore = "needs POL_DATA"]
fn the_log_explains_all_that_the_papers_model_does_to_the_beijing_data() {
    let data = std::env::var_os("POL_DATA").expect("POL_DATA names the folder of real data");
    let inputs = files_in(Path::new(&data).join("beijing"), "csv");
    let sandbox = Sandbox::with(&[("paper.pol", include_str!("paper.pol"))]);
    let mut program = sandbox.command(&["run", "paper.pol", "--ids", "-o", "dirty.csv", "--log", "log.csv"]);
    program.args(&inputs);
    let outcome = finish(program, b"");
    assert_eq!(outcome.status, 0, "{}", outcome.stderr);

    let header = csv::Reader::from_path(&inputs[0]).unwrap().headers().unwrap().clone();
    let clean: Vec<_> = inputs.iter().flat_map(records).collect();
    assert_eq!((inputs.len(), clean.len()), (12, 420_768));
    assert!(outcome.stderr.contains("420,768 rows in"), "{}", outcome.stderr);

    // Replaying a row's records on its clean tuple must give that row.
    let mut log = records(sandbox.path("log.csv")).peekable();
    let (mut rules, mut by_cable, mut latest) = (HashSet::new(), vec![0; clean.len()], 0);
    for (dirty, row) in records(sandbox.path("dirty.csv")).zip(1_usize..) {
        let id: usize = dirty[0].parse().unwrap();
        let mut cells: Vec<String> = clean[id - 1].iter().map(String::from).collect();
        let mut delayed = false;
        while let Some(record) = log.next_if(|record| record[1].parse() == Ok(row)) {
            let [of, _, _, rule, error, column, before, after] = std::array::from_fn(|index| &record[index]);
            assert_eq!(of, &dirty[0]);
            rules.insert(rule.to_owned());
            if error == "delay" {
                delayed = true;
                continue;
            }
            let cell = &mut cells[header.iter().position(|name| name == column).unwrap()];
            assert!(cell == before && before != after, "row {row} has {cell}, and the log {record:?}");
            *cell = after.to_owned();
        }
        assert!(dirty.iter().skip(2).eq(&cells), "row {row} is {dirty:?}, and the log gives {cells:?}");
        assert!(id >= latest || delayed, "row {row} is late without a record");
        latest = latest.max(id);
        by_cable[id - 1] += usize::from(&dirty[1] == "cable");
    }
    assert_eq!(log.next(), None);
    assert!(by_cable.iter().all(|&copies| copies == 1), "a tuple is lost or repeated without a record");
    assert_eq!(rules.len(), 11, "some rule changed nothing: {rules:?}");
}
