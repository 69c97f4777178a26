//! Pipes, `--follow`, `--pace` and interrupts. No test asks how soon something happens, only that it does.

mod endings;
mod quiet;

use std::fs::{self, OpenOptions};
use std::io::{BufRead, BufReader, Read, Write};
use std::process::{Child, Command};
use std::sync::mpsc::{Receiver, channel};
use std::time::{Duration, Instant, SystemTime};

use crate::sandbox::{Outcome, Sandbox};

const HANG: Duration = Duration::from_secs(30);
const DOUBLE: &str = "scale(2) on b";
const LATE: &str = "schema { t: time(\"unix\"), b: int }\nscale(2) on b\ndelay(1h) when b == 4";

/// A run that is under way.
pub struct Running {
    child: Child,
    lines: Receiver<String>,
}

impl Running {
    fn new(sandbox: &Sandbox, arguments: &[&str]) -> Self {
        Self::of(sandbox, &[&["run", "-q"], arguments].concat())
    }

    pub fn of(sandbox: &Sandbox, arguments: &[&str]) -> Self {
        let mut child = sandbox.command(arguments).spawn().unwrap();
        let (stdout, (sender, lines)) = (BufReader::new(child.stdout.take().unwrap()), channel());
        std::thread::spawn(move || stdout.lines().try_for_each(|line| sender.send(line.unwrap())));
        Self { child, lines }
    }

    pub fn send(&mut self, bytes: impl AsRef<[u8]>) {
        self.child.stdin.as_mut().unwrap().write_all(bytes.as_ref()).unwrap();
    }

    #[track_caller]
    pub fn expect(&self, lines: &[&str]) {
        lines.iter().for_each(|line| assert_eq!(self.lines.recv_timeout(HANG).as_deref(), Ok(*line)));
    }

    /// Gives the lines that were not expected before. The input stays open.
    pub fn interrupt(mut self, signal: &str) -> Outcome {
        let kill = format!("kill -s {signal} {}", self.child.id());
        assert!(Command::new("sh").args(["-c", &kill]).status().unwrap().success());
        let mut stderr = String::new();
        self.child.stderr.take().unwrap().read_to_string(&mut stderr).unwrap();
        let status = self.child.wait().unwrap().code().unwrap();
        Outcome { status, stdout: self.lines.iter().map(|line| line + "\n").collect(), stderr }
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        let _ = self.child.kill();
    }
}

pub fn append(sandbox: &Sandbox, name: &str, text: &str) {
    OpenOptions::new().append(true).open(sandbox.path(name)).unwrap().write_all(text.as_bytes()).unwrap();
}

#[track_caller]
pub fn expect_ending(sandbox: &Sandbox, name: &str, ending: &str) {
    let start = Instant::now();
    while !fs::read_to_string(sandbox.path(name)).is_ok_and(|text| text.ends_with(ending)) {
        assert!(start.elapsed() < HANG, "{name} does not come to end with {ending:?}");
        std::thread::sleep(Duration::from_millis(10));
    }
}

#[test]
fn a_lone_row_leaves_with_its_records_while_the_pipe_stays_open() {
    let sandbox = Sandbox::with(&[]);
    assert!(Command::new("mkfifo").arg(sandbox.path("log")).status().unwrap().success());
    let mut run = Running::new(&sandbox, &["-e", DOUBLE, "--log", "log"]);
    let mut log = BufReader::new(fs::File::open(sandbox.path("log")).unwrap()).lines().skip(1);
    run.send("a,b\n");
    for n in 1..4 {
        run.send(format!("x,{n}\n"));
        run.expect(&["a,b"][..usize::from(n == 1)]);
        run.expect(&[&format!("x,{}", 2 * n)]);
        assert_eq!(log.next().unwrap().unwrap(), format!("{n},{n},,scale_b,scale,b,{n},{}", 2 * n));
    }
}

#[test]
fn a_steady_trickle_is_not_kept_waiting_for_a_full_sample() {
    let mut run = Running::new(&Sandbox::with(&[]), &["-e", DOUBLE]);
    run.send("a,b\n");
    let sent_before_output = (0..900).find(|_| {
        run.send("x,1\n");
        run.lines.recv_timeout(Duration::from_millis(30)).is_ok()
    });
    assert!(sent_before_output.is_some());
}

#[test]
fn an_interrupt_leaves_out_half_a_line_of_json() {
    let mut run = Running::new(&Sandbox::with(&[]), &["-e", DOUBLE]);
    run.send("{\"b\":1}\n{\"b\":2");
    run.expect(&["{\"b\":2}"]);
    let outcome = run.interrupt("INT");
    assert!(outcome.stderr.contains("standard input:2: the input broke off"), "{outcome:?}");
    assert_eq!(outcome.ok(), "");
}

#[test]
fn a_compressed_pipe_may_pause() {
    let mut run = Running::new(&Sandbox::with(&[]), &["-e", DOUBLE]);
    let mut gzip = flate2::write::GzEncoder::new(run.child.stdin.take().unwrap(), Default::default());
    for (rows, expected) in [("a,b\nx,1\n", &["a,b", "x,2"][..]), ("y,2\n", &["y,4"])] {
        gzip.write_all(rows.as_bytes()).and_then(|()| gzip.flush()).unwrap();
        run.expect(expected);
    }
}

#[test]
fn an_interrupt_is_the_end_of_a_pipe() {
    for signal in ["INT", "TERM"] {
        let sandbox = Sandbox::with(&[]);
        let mut run = Running::new(&sandbox, &["-e", LATE, "--log", "log.csv"]);
        run.send("t,b\n1700000000,2\n1700000001,3\n1700000002,12");
        run.expect(&["t,b", "1700000001,6"]);
        let outcome = run.interrupt(signal);
        assert!(outcome.stderr.contains("standard input:4: the input broke off inside this row"), "{outcome:?}");
        assert_eq!(outcome.ok(), "1700000000,4\n");
        assert!(sandbox.read("log.csv").ends_with("1,2,,delay,delay,,,3600\n"));
    }
}

#[test]
fn an_interrupt_is_the_end_in_every_streamed_format() {
    let sandbox = Sandbox::with(&[("in.csv", "t,b\n1700000000,2\n1700000001,3\n")]);
    for (name, end_mark, part) in [("in.jsonl", 0, &b"{\"t\":17"[..]), ("in.arrows", 8, b"\xff\xff\xff\xff\x80")] {
        sandbox.pol(&["run", "-e", LATE.lines().next().unwrap(), "in.csv", "-o", name]).ok();
        let bytes = fs::read(sandbox.path(name)).unwrap();
        let mut run = Running::new(&sandbox, &["-e", LATE, "--to", "csv"]);
        run.send([&bytes[..bytes.len() - end_mark], part].concat());
        run.expect(&["t,b"]);
        assert!(run.lines.recv_timeout(HANG).unwrap().ends_with(",6"));
        let outcome = run.interrupt("INT");
        assert!(outcome.stderr.contains("which is left out"), "{outcome:?}");
        assert!(outcome.ok().ends_with(",4\n"));
    }
}

#[test]
fn an_interrupt_of_a_file_removes_unfinished_outputs() {
    let sandbox = Sandbox::with(&[("in.csv", &format!("a,b\n{}", "1,2\n".repeat(2_000_000)))]);
    let mut child = sandbox.command(&["run", "-e", DOUBLE, "in.csv", "--log", "log.csv"]).spawn().unwrap();
    // The run cannot end before its output is taken.
    let mut stdout = child.stdout.take().unwrap();
    stdout.read_exact(&mut [0]).unwrap();
    assert!(Command::new("sh").args(["-c", &format!("kill {}", child.id())]).status().unwrap().success());
    std::io::copy(&mut stdout, &mut std::io::sink()).unwrap();
    assert_eq!(child.wait().unwrap().code(), Some(130));
    assert_eq!(sandbox.files(), ["in.csv"]);
}

#[test]
fn follow_waits_for_the_rest_of_a_line() {
    let sandbox = Sandbox::with(&[("in.csv", "a,b\nx,1\ny,2")]);
    let run = Running::new(&sandbox, &["-e", DOUBLE, "in.csv", "--follow", "--log", "log.csv"]);
    run.expect(&["a,b", "x,2"]);
    append(&sandbox, "in.csv", "5\n\"two\n");
    run.expect(&["y,50"]);
    expect_ending(&sandbox, "log.csv", ",b,25,50\n");
    append(&sandbox, "in.csv", "lines\",3\n");
    assert_eq!(run.interrupt("INT").ok(), "\"two\nlines\",6\n");
}

#[test]
fn follow_goes_on_after_rotation_and_truncation() {
    let sandbox = Sandbox::with(&[("in.csv", "a;b\nx;1\n")]);
    let run = Running::new(&sandbox, &["-e", DOUBLE, "in.csv", "--follow", "--ids"]);
    run.expect(&["_id;_stream;a;b", "1;;x;2"]);

    fs::rename(sandbox.path("in.csv"), sandbox.path("old.csv")).unwrap();
    sandbox.write("in.csv", "");
    append(&sandbox, "old.csv", "last;2");
    append(&sandbox, "in.csv", "a;b\nnew;3\n");
    run.expect(&["2;;last;4", "3;;new;6"]);

    // Longer than before, and without a header, as a logger leaves it that never reopens its file.
    sandbox.write("in.csv", "emptied;4\nand refilled;5\n");
    run.expect(&["4;;emptied;8", "5;;and refilled;10"]);
    let outcome = run.interrupt("INT");
    assert!(outcome.stderr.contains("in.csv was truncated"), "{outcome:?}");
    assert_eq!(outcome.ok(), "");
}

#[test]
fn follow_refuses_a_new_file_with_other_columns() {
    let sandbox = Sandbox::with(&[("in.csv", "a,b\nx,1\n"), ("new.csv", "b,a\n1,x\n")]);
    let mut run = Running::new(&sandbox, &["-e", DOUBLE, "in.csv", "--follow"]);
    run.expect(&["a,b", "x,2"]);
    fs::rename(sandbox.path("new.csv"), sandbox.path("in.csv")).unwrap();
    let stderr = std::io::read_to_string(run.child.stderr.take().unwrap()).unwrap();
    assert!(stderr.contains("in.csv:1: this input cannot follow in.csv: its column 1 is"), "{stderr}");
}

#[test]
fn a_refused_live_run_leaves_older_outputs_alone() {
    let sandbox = Sandbox::with(&[("in.csv", "a,b\nx,1\n"), ("out.csv", "old"), ("log.csv.gz", "old")]);
    let run = |more: &[&str]| sandbox.pol(&[&["run", "-o", "out.csv", "--log", "log.csv.gz", "in.csv"], more].concat());
    run(&["-e", DOUBLE, "--pace", "60x"]).fails(1, &["--pace replays by event time", "`time timestamp`"]);
    run(&["-e", "missing on b when exactly(1)", "--follow"]).fails(1, &["E0"]);
    run(&["-e", DOUBLE, "--pace", "0x"]).fails(2, &["a factor above 0"]);
    run(&["-e", DOUBLE, "--follow", "--from", "parquet"]).fails(2, &["--follow reads lines"]);
    assert_eq!([sandbox.read("out.csv"), sandbox.read("log.csv.gz")], ["old", "old"]);
}

#[test]
fn a_replay_sends_no_row_before_its_time_and_changes_no_byte() {
    let sandbox = Sandbox::with(&[("in.csv", "t,b\n1700000000,1\n1700001800,2\n1700003600,3\n1700014400,4\n")]);
    // The delayed tuple is due between two rows; sorted, it leaves by its own stamp.
    for (order, due) in [("", [0, 100, 150, 400]), ("\norder by time", [0, 50, 100, 400])] {
        let scenario = format!("{LATE}{order}");
        let start = SystemTime::now().duration_since(SystemTime::UNIX_EPOCH).unwrap().as_millis() as i64;
        let paced = sandbox.pol(&["run", "-e", &scenario, "in.csv", "--pace", "36000x", "--stamp"]).ok();
        let (stamps, rows): (Vec<_>, Vec<_>) = paced.lines().map(|line| line.split_once(',').unwrap()).unzip();
        assert_eq!(rows.join("\n") + "\n", sandbox.pol(&["run", "-e", &scenario, "in.csv"]).ok());
        assert_eq!((stamps[0], stamps.len()), ("_sent", 5));
        for (stamp, due) in stamps[1..].iter().zip(due) {
            assert!(chrono::DateTime::parse_from_rfc3339(stamp).unwrap().timestamp_millis() >= start + due, "{paced}");
        }
    }
}

#[test]
fn a_delayed_tuple_leaves_when_due_and_does_not_wait_for_the_next_row() {
    let sandbox = Sandbox::with(&[("in.csv", "t,b\n1700000000,2\n1700000001,3\n2700000000,5\n")]);
    let run = Running::new(&sandbox, &["-e", LATE, "in.csv", "--pace", "36000x"]);
    run.expect(&["t,b", "1700000001,6", "1700000000,4"]);
    let outcome = run.interrupt("INT");
    assert_eq!((outcome.status, outcome.stdout.as_str()), (130, ""));
}
