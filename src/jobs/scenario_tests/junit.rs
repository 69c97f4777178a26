//! The results of tests as JUnit XML, which CI servers read.

use std::fmt::Write;
use std::time::Duration;

use crate::pipeline::Failure;

/// A file of tests.
pub struct Suite {
    pub path: String,
    pub cases: Vec<Case>,
}

pub struct Case {
    pub title: String,
    pub line: Option<usize>,
    pub time: Duration,
    /// Nothing if it passed.
    pub problem: Option<Problem>,
}

#[derive(Clone)]
pub struct Problem {
    /// Whether the test could not run, as opposed to one that ran and failed.
    is_error: bool,
    message: String,
    details: String,
}

impl Problem {
    pub fn of(failures: &[Failure], is_error: bool) -> Option<Self> {
        let message = match failures.first()? {
            Failure::Scenario(findings) => {
                findings.diagnostics.iter().find(|fault| fault.is_error()).map_or("", |fault| &fault.message)
            }
            Failure::Fault(fault) => &fault.message,
        };
        let message = message.lines().next().unwrap_or_default().to_owned();
        Some(Self { is_error, message, details: failures.iter().map(|failure| failure.render(false)).collect() })
    }
}

/// XML has no way to write most control characters, so they are spelled as in a scenario.
fn escaped(text: &str, is_attribute: bool) -> String {
    let mut xml = String::new();
    for character in text.chars() {
        let _ = match character {
            '&' => xml.write_str("&amp;"),
            '<' => xml.write_str("&lt;"),
            '>' => xml.write_str("&gt;"),
            '"' if is_attribute => xml.write_str("&quot;"),
            '\t' | '\n' if !is_attribute => xml.write_char(character),
            '\t' | '\n' | '\r' => write!(xml, "&#{};", u32::from(character)),
            '\0'..' ' | '\u{fffe}' | '\u{ffff}' => write!(xml, "\\u{:04x}", u32::from(character)),
            _ => xml.write_char(character),
        };
    }
    xml
}

fn totals<'a>(cases: impl Iterator<Item = &'a Case> + Clone) -> String {
    let problems = cases.clone().filter_map(|case| case.problem.as_ref());
    let (errors, time) = (problems.clone().filter(|it| it.is_error).count(), cases.clone().map(|case| case.time));
    let (tests, failures, seconds) = (cases.count(), problems.count() - errors, time.sum::<Duration>().as_secs_f64());
    format!("tests=\"{tests}\" failures=\"{failures}\" errors=\"{errors}\" time=\"{seconds:.3}\"")
}

pub fn report(suites: &[Suite]) -> String {
    let all = totals(suites.iter().flat_map(|suite| &suite.cases));
    let mut xml = format!("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites name=\"pol\" {all}>\n");
    for Suite { path, cases } in suites.iter().filter(|suite| !suite.cases.is_empty()) {
        // Servers take what follows the last dot for a class, and the rest for its package.
        let class = escaped(&path.strip_suffix(".pol").unwrap_or(path).replace(['/', '\\'], "."), true);
        let (class, path) = (class.trim_start_matches('.'), escaped(path, true));
        let _ = writeln!(xml, "  <testsuite name=\"{path}\" {} skipped=\"0\">", totals(cases.iter()));
        for Case { title, line, time, problem } in cases {
            let (title, seconds) = (escaped(title, true), time.as_secs_f64());
            let line = line.map(|line| format!(" line=\"{line}\"")).unwrap_or_default();
            let _ = write!(xml, "    <testcase name=\"{title}\" classname=\"{class}\" file=\"{path}\"{line}");
            let _ = write!(xml, " time=\"{seconds:.3}\"");
            let Some(Problem { is_error, message, details }) = problem else {
                xml += "/>\n";
                continue;
            };
            let tag = if *is_error { "error" } else { "failure" };
            let (message, details) = (escaped(message, true), escaped(details, false));
            let _ = writeln!(xml, ">\n      <{tag} message=\"{message}\">{details}</{tag}>\n    </testcase>");
        }
        xml += "  </testsuite>\n";
    }
    xml + "</testsuites>\n"
}
