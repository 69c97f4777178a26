//! The layout of `src/`: layers that import in one direction, no circles, and a comment on each folder.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

use regex::{Captures, Regex};

/// The text of each file, by its path below `src/`.
type Files = BTreeMap<String, String>;
/// For each module, such as `/io/bytes`, the path behind each name that its `use` lines bind.
type Scopes = BTreeMap<String, BTreeMap<String, String>>;
/// For a folder and two of its entries, the places where the first imports from the second.
type Imports = BTreeMap<[String; 3], BTreeSet<String>>;

/// Folders with all their entries, of which each may import only from those before it.
const ORDERS: [(&str, &str); 3] = [
    ("/", "error data runtime compiler engine io pipeline jobs report tools api cli"),
    ("/compiler/", "diagnostic syntax program ir plan lower builtins check planner scenario"),
    ("/io/", "bytes format connector dataset"),
];
const COMMENT_OR_LITERAL: &str = r###"(?s)//[^\n]*|\bb?r##".*?"##|\bb?r#".*?"#|\bb?r".*?"|"(\\.|[^"])*"|'\\?.'"###;
const TEST_ITEM: &str = r"(?ms)^#\[cfg\(test\)\]\n([^\n]*;$|.*?^\})";

fn is_product(path: &str) -> bool {
    path.ends_with(".rs") && !path.contains("/tests/") && !path.ends_with("/tests.rs") && path != "/main.rs"
}

/// Follows a path from a module through re-exports, to the module that defines it. Other crates lead nowhere.
fn resolve(scopes: &Scopes, at: &str, path: &str) -> String {
    let (name, rest) = path.split_once("::").unwrap_or((path, ""));
    let child = format!("{at}/{name}");
    match (name, scopes[at].get(name)) {
        ("crate", _) => resolve(scopes, "", rest),
        ("self", _) => resolve(scopes, at, rest),
        ("super", _) => resolve(scopes, at.rsplit_once('/').unwrap().0, rest),
        _ if scopes.contains_key(&child) => resolve(scopes, &child, rest),
        (_, Some(used)) if used.split("::").next() != Some(name) => resolve(scopes, at, &format!("{used}::{rest}")),
        _ => at.to_owned(),
    }
}

/// A `mod.rs` stands for its folder, and so is no entry of it.
fn imports(files: &Files) -> Imports {
    let patterns =
        [COMMENT_OR_LITERAL, TEST_ITEM, r"([\w:]+::)\{([^{}]*)\}", r"\buse [^;]+", r"(\w+(?:::\w+)+)(?: as (\w+))?"];
    let [no_code, test_item, group, use_line, path] = patterns.map(|pattern| Regex::new(pattern).unwrap());
    let spread = |group: &Captures| -> String {
        let members = group[2].split(',').map(str::trim).filter(|member| !member.is_empty());
        members.map(|member| format!("{}{member},", &group[1]).replace("::self", "")).collect()
    };
    let (mut scopes, mut named) = (Scopes::new(), Vec::new());
    for (file, text) in files.iter().filter(|(file, _)| is_product(file)) {
        let module = file.trim_end_matches(".rs").trim_end_matches("/mod").trim_end_matches("/lib");
        let mut code = test_item.replace_all(&no_code.replace_all(text, ""), "").into_owned();
        while group.is_match(&code) {
            code = group.replace_all(&code, spread).into_owned();
        }
        let scope = scopes.entry(module.to_owned()).or_default();
        for used in use_line.find_iter(&code).flat_map(|line| path.captures_iter(line.as_str())) {
            let name = used.get(2).map_or(used[1].rsplit("::").next().unwrap(), |alias| alias.as_str());
            scope.insert(name.to_owned(), used[1].to_owned());
        }
        named.extend(path.captures_iter(&code).map(|found| (file, module, found[1].to_owned())));
    }
    let mut imports = Imports::new();
    for (file, module, path) in named {
        let target = resolve(&scopes, module, &path);
        if let Some((depth, (from, to))) =
            module.split('/').zip(target.split('/')).enumerate().find(|(_, (a, b))| a != b)
        {
            let folder = module.split_inclusive('/').take(depth).collect();
            imports.entry([folder, from.into(), to.into()]).or_default().insert(format!("src{file} imports {path}"));
        }
    }
    imports
}

fn leads_back(imports: &Imports, [folder, from, to]: &[String; 3]) -> bool {
    let (mut seen, mut waiting) = (BTreeSet::new(), vec![to]);
    while let Some(entry) = waiting.pop() {
        if seen.insert(entry) {
            waiting.extend(imports.keys().filter(|key| key[0] == *folder && key[1] == *entry).map(|key| &key[2]));
        }
    }
    seen.contains(from)
}

fn faults(files: &Files, orders: &[(&str, &str)]) -> BTreeSet<String> {
    let (imports, mut faults) = (imports(files), BTreeSet::new());
    for &(folder, order) in orders {
        let paths = files.keys().filter(|path| folder == "/" || is_product(path));
        let names = paths.filter_map(|path| path.strip_prefix(folder)?.split('/').next());
        let found: BTreeSet<_> = names.map(|name| name.trim_end_matches(".rs")).collect();
        let listed = order.split(' ').chain(if folder == "/" { vec!["lib", "main"] } else { vec!["mod"] }).collect();
        faults.extend(found.difference(&listed).map(|name| format!("src{folder}{name} is not among the layers")));
        faults.extend(listed.difference(&found).map(|name| format!("src{folder}{name} is missing")));
    }
    for (key @ [folder, from, to], places) in &imports {
        let fault = match orders.iter().find(|(ordered, _)| ordered == folder) {
            Some((_, order)) if order.split(' ').skip_while(|name| name != from).any(|name| name == to) => {
                "comes after"
            }
            None if leads_back(&imports, key) => "leads back to",
            _ => continue,
        };
        faults.extend(places.iter().map(|place| format!("{place}, but {to} {fault} {from}")));
    }
    for (folder, _) in files.keys().filter(|path| is_product(path)).filter_map(|path| path.rsplit_once('/')) {
        if !folder.is_empty() && !files.get(&format!("{folder}/mod.rs")).is_some_and(|text| text.starts_with("//! ")) {
            faults.insert(format!("src{folder}/mod.rs does not start with a `//!` comment"));
        }
    }
    faults
}

fn read(path: &Path, name: String) -> Files {
    if path.is_file() {
        return Files::from([(name, String::from_utf8_lossy(&fs::read(path).unwrap()).into_owned())]);
    }
    let entries = fs::read_dir(path).unwrap().map(Result::unwrap);
    entries.flat_map(|entry| read(&entry.path(), format!("{name}/{}", entry.file_name().display()))).collect()
}

#[test]
fn the_source_keeps_to_its_layers() {
    let faults = faults(&read(&Path::new(env!("CARGO_MANIFEST_DIR")).join("src"), String::new()), &ORDERS);
    assert!(faults.is_empty(), "{faults:#?}");
}

#[test]
fn each_kind_of_fault_is_found() {
    let sound = [
        ("/lib.rs", "pub use high::Top;"),
        ("/main.rs", ""),
        ("/high.rs", "use crate::low::A;"),
        ("/low/mod.rs", "//! Low.\npub use a::A;"),
        ("/low/b/mod.rs", "//! B.\nuse super::A;"),
        ("/low/a.rs", "// crate::Top\nf(\"crate::Top\");\n#[cfg(test)]\nmod tests {\n    use crate::Top;\n}"),
    ];
    let faults_with = |changed: &[(&str, &str)]| {
        let files = sound.iter().chain(changed).map(|&(path, text)| (path.to_owned(), text.to_owned())).collect();
        Vec::from_iter(faults(&files, &[("/", "low high")])).join("\n")
    };
    assert_eq!(faults_with(&[]), "");
    for (path, text, expected) in [
        ("/tests/mod.rs", "", "src/tests is not among the layers"),
        ("/low/c/mod.rs", "mod d;", "src/low/c/mod.rs does not start with a `//!` comment"),
        ("/low/a.rs", "use crate::{high::{Top as T}};", "a.rs imports crate::high::Top, but high comes after low"),
        ("/low/a.rs", "f('\"', \"//\", crate::Top)", "a.rs imports crate::Top, but high comes after low"),
        ("/low/a.rs", "use super::b::{self};", "src/low/b/mod.rs imports super::A, but a leads back to b"),
        ("/low/a.rs", "use crate::low; low::b::f()", "src/low/a.rs imports low::b::f, but b leads back to a"),
    ] {
        let found = faults_with(&[(path, text)]);
        assert!(found.contains(expected), "{text} gives {found:?}");
    }
}
