use std::ops::Range;
use std::process::{Child, Command};

use super::{Cluster, Message, plain, tombstone, wait_until};

const MEMORY: &str = include_str!("../../../stored/9cefa2c/declared.pol");
const TOPICS: &str = "/in -o /out --log /log --state state --clock event";
const FILES: &str = "/in -o out.csv --log log.csv --mask mask.csv --state state";

/// Some rows in each of two partitions, and then a tombstone.
fn send(cluster: &Cluster, rows: Range<i32>) {
    for partition in 0..2 {
        let row = |c: i32| {
            let (t, k, x) = (60 * c, ["north", "a long way south"][c as usize % 2], (c * 37 + partition) % 23);
            let value =
                format!(r#"{{"t":{t},"k":"{k}","a":{x}.5,"b":{x},"c":{c},"d":{x}.25,"s":"reading {x} of {c}"}}"#);
            Message { key: Some(k.to_owned()), headers: vec![("c".to_owned(), Some(c.to_string()))], ..plain(&value) }
        };
        cluster.send(partition, rows.clone().map(row).chain([tombstone()]));
    }
}

fn whole_input() -> Cluster {
    let cluster = Cluster::new(2);
    [0..60, 60..120].into_iter().for_each(|rows| send(&cluster, rows));
    cluster
}

/// The output and the log of each partition. The log's messages bear the time at which they were sent.
fn written(cluster: &Cluster) -> Vec<Vec<Message>> {
    let log = |partition| cluster.read("log", partition).into_iter().map(|record| Message { timestamp: 0, ..record });
    (0..2).flat_map(|partition| [cluster.read("out", partition), log(partition).collect()]).collect()
}

fn uninterrupted() -> Vec<Vec<Message>> {
    let cluster = whole_input();
    cluster.pol(MEMORY, "/in -o /out --log /log --until-end").ok();
    written(&cluster)
}

/// A run that is ended with its test at the latest.
pub struct Running(Child);

impl Running {
    fn new(cluster: &Cluster, rules: &str, flags: &str) -> Self {
        Self::of(cluster, &cluster.arguments(rules, flags))
    }

    pub fn of(cluster: &Cluster, arguments: &[String]) -> Self {
        Self::spawn(cluster.sandbox.command(&arguments.iter().map(String::as_str).collect::<Vec<_>>()))
    }

    pub fn spawn(mut command: Command) -> Self {
        Self(command.spawn().unwrap())
    }

    pub fn interrupt(mut self) {
        assert!(Command::new("sh").args(["-c", &format!("kill -s INT {}", self.0.id())]).status().unwrap().success());
        assert!(self.0.wait().unwrap().success());
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

fn wait_for_tombstones(cluster: &Cluster) {
    wait_until(|| (0..2).all(|partition| cluster.values("out", partition).contains(&"tombstone".to_owned())));
}

#[test]
fn an_interrupt_with_state_is_a_pause_that_leaves_no_trace() {
    let cluster = Cluster::new(2);
    send(&cluster, 0..60);
    let running = Running::new(&cluster, MEMORY, TOPICS);
    wait_for_tombstones(&cluster);
    cluster.pol(MEMORY, TOPICS).fails(1, &["another pol is using state"]);
    running.interrupt();
    send(&cluster, 60..120);
    cluster.pol(MEMORY, &format!("{TOPICS} --until-end --engine interp")).ok();
    assert_eq!(written(&cluster), uninterrupted());
}

#[test]
fn without_state_an_interrupt_is_the_end() {
    let cluster = Cluster::new(2);
    send(&cluster, 0..3);
    let running = Running::new(&cluster, "hold", "/in -o /out --clock event");
    wait_for_tombstones(&cluster);
    running.interrupt();
    assert_eq!(cluster.values("out", 1).len(), 4);
}

#[test]
fn files_go_back_to_their_saved_lengths() {
    let cluster = Cluster::with(&["{\"x\":1,\"y\":1}", "{\"x\":null,\"y\":null}"]);
    let run = || cluster.pol("scale(2) on x", &format!("{FILES} --until-end"));
    run().ok();
    for name in ["out.csv", "log.csv", "mask.csv"] {
        cluster.sandbox.write(name, cluster.sandbox.read(name) + "written before a cra");
    }
    cluster.send(0, [plain("{\"x\":3,\"y\":1}")]);
    run().ok();
    assert_eq!(cluster.sandbox.read("out.csv"), "x,y\n2,1\n\"\",\n6,1\n");
    assert_eq!(cluster.sandbox.read("mask.csv"), "x,y,_any\n1,0,1\n0,0,0\n1,0,1\n");
    assert!(cluster.sandbox.read("log.csv").ends_with("after\n1,1,,scale_x,scale,x,1,2\n3,3,,scale_x,scale,x,3,6\n"));
    cluster.sandbox.write("log.csv", "");
    run().fails(1, &["log.csv had", "is now shorter or gone"]);
}

#[test]
fn the_columns_stay_as_they_were_first_learnt() {
    let cluster = Cluster::with(&["{\"x\":\"007\"}"]);
    let run = || cluster.pol("set(\"a\") on x", "/in --until-end --state state").ok();
    run();
    cluster.send(0, (0..1500).map(|_| plain("{\"new\":1,\"x\":\"5\"}")));
    assert_eq!(run(), "{\"new\":1,\"x\":\"a\"}\n".repeat(1500));
}

#[test]
fn state_of_another_run_is_refused_with_the_reason_and_nothing_is_touched() {
    let cluster = Cluster::with(&["{\"x\":1}"]);
    let (rules, flags) = ("param $by = 2; scale($by) on x", format!("{FILES} --until-end"));
    cluster.pol(rules, &flags).ok();
    cluster.pol("# Twice\nparam $by = 2\nscale( $by )\n  on x", &flags).ok();
    for (rules, flags, reason) in [
        ("param $by = 2; offset($by) on x", flags.clone(), "was `scale ( $by ) on x` and is now `offset ( $by ) on x`"),
        (rules, format!("{flags} --seed 1"), "the seed was `0` and is now `1`"),
        (rules, format!("{flags} --set by=3"), "the param `$by` had another value"),
        (rules, flags.replace("/in", "/log"), "the input topic was `in` and is now `log`"),
        (rules, flags.replace("log.csv", "other.csv"), "--log was `log.csv` and is now `other.csv`"),
    ] {
        cluster.pol(rules, &flags).fails(1, &["cannot go on from the state in state: ", reason]);
    }
    assert_eq!(cluster.sandbox.files(), ["log.csv", "mask.csv", "out.csv", "state"]);
    assert_eq!(cluster.sandbox.read("out.csv"), "x\n2\n");

    let anew = Cluster::new(1);
    anew.sandbox.write("state/state", std::fs::read(cluster.sandbox.path("state/state")).unwrap());
    anew.pol(rules, &flags).fails(1, &["the state is that of an earlier topic of this name"]);
    anew.sandbox.write("state/state", "pol state\n");
    anew.pol(rules, &flags).fails(1, &["it is damaged or cut off"]);
}
