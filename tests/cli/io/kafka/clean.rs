//! `pol clean` between topics.

use rdkafka::Offset;

use super::{Cluster, Message, SECOND, plain, tombstone};
use crate::sandbox::Outcome;

const FILL: &str = "schema { x: float }; fill interpolate";
const GAP: &str = "{\"x\":null}";

fn arguments(cluster: &Cluster, steps: &str, flags: &str) -> Vec<String> {
    [vec!["clean".to_owned()], cluster.arguments(steps, flags).split_off(1)].concat()
}

fn clean(cluster: &Cluster, steps: &str, flags: &str) -> Outcome {
    cluster.sandbox.pol(&arguments(cluster, steps, flags).iter().map(String::as_str).collect::<Vec<_>>())
}

fn x(value: i32) -> String {
    format!("{{\"x\":{value}}}")
}

#[test]
fn each_partition_is_mended_alone_and_its_messages_keep_their_envelopes() {
    let cluster = Cluster::new(2);
    let dressed = |value: &str| Message {
        key: Some("k".to_owned()),
        timestamp: 77,
        headers: vec![("h".to_owned(), None)],
        ..plain(value)
    };
    cluster.send(0, [plain(&x(1)), plain(&x(1)), plain(GAP)]);
    cluster.send(1, [dressed(&x(1)), dressed(GAP), tombstone(), dressed(&x(5))]);
    let flags = "/in -o /out --log /log --found found.csv --until-end";
    clean(&cluster, &format!("dedupe; {FILL}"), flags).fails(0, &["7 rows in, 6 out"]);

    assert_eq!(cluster.values("out", 0), [&x(1), GAP]);
    assert_eq!(cluster.values("out", 1), [&x(1), &x(3), "tombstone", &x(5)]);
    let mut second = cluster.read("out", 1);
    assert_eq!(second.iter().map(|message| message.number() - SECOND).collect::<Vec<_>>(), [1, 2, 3, 4]);
    second[1].headers.pop();
    assert_eq!(second[1], dressed(&x(3)));

    let record = |partition| serde_json::from_str::<serde_json::Value>(&cluster.values("log", partition).concat());
    let (dropped, filled) = (record(0).unwrap(), record(1).unwrap());
    assert!(dropped["id"] == 2 && dropped["error"] == "drop", "{dropped}");
    assert!(filled["id"] == SECOND + 2 && filled["row"] == SECOND + 2 && filled["after"] == "3", "{filled}");
    assert_eq!(cluster.sandbox.read("found.csv"), "row,column\n2,\n");
}

#[test]
fn keys_that_never_come_again_are_pointed_out() {
    let cluster = Cluster::new(1);
    cluster.send(0, (0..10_000).map(|id| Message { key: Some(id.to_string()), ..plain(&x(1)) }));
    clean(&cluster, "dedupe", "/in --until-end").fails(0, &["no message key has come twice", "--across-keys"]);
    assert_eq!(clean(&cluster, "dedupe", "/in --until-end --across-keys").ok(), x(1) + "\n");
}

#[test]
fn a_file_goes_to_a_topic_and_back_as_it_would_to_a_file() {
    let cluster = Cluster::new(1);
    let steps = "schema { t: time(\"unix\"), x: float }; dedupe; reorder(lateness: 9s); fill interpolate";
    cluster.sandbox.write("in.csv", "t,x\n1,1\n4,4\n2,\n2,\n5,\n");
    let expected = ["1,1", "2,2", "4,4", "5,"];
    clean(&cluster, steps, "in.csv -o /out").ok();
    assert_eq!(cluster.values("out", 0), expected);
    cluster.pol("", "in.csv -o /in").ok();
    assert_eq!(clean(&cluster, steps, "/in --until-end").ok(), format!("t,x\n{}\n", expected.join("\n")));
}

#[test]
fn a_bad_message_keeps_its_place_among_the_rows_that_wait() {
    let cluster = Cluster::with(&[&x(1), GAP, "{\"x\":", &x(3)]);
    let flags = "/in -o /out --log log.csv --until-end";
    clean(&cluster, FILL, &format!("{flags} --on-bad-row pass")).fails(0, &["4 rows in, 4 out, 1 bad"]);
    clean(&cluster, FILL, &format!("{flags} --on-bad-row skip")).fails(0, &["4 rows in, 3 out, 1 bad"]);
    assert_eq!(cluster.values("out", 0), [&x(1), &x(2), "{\"x\":", &x(3), &x(1), &x(2), &x(3)]);
    assert!(cluster.sandbox.read("log.csv").ends_with("\n2,2,,fill,interpolate,x,,2\n3,,,--on-bad-row,drop,,,\n"));
}

#[test]
fn a_stop_commits_no_row_that_waits_and_the_next_run_goes_on_from_it() {
    let cluster = Cluster::with(&[&x(1), GAP, "{\"x\":", &x(3)]);
    let (steps, flags) = ("schema { x: float }; fill backfill", "/in -o /out --until-end --kafka group.id=group");
    clean(&cluster, steps, flags).fails(1, &["offset 2: "]);
    assert_eq!((cluster.values("out", 0), cluster.committed()), (vec![x(1)], Offset::Offset(1)));
    clean(&cluster, steps, &format!("{flags} --on-bad-row skip")).ok();
    assert_eq!((cluster.values("out", 0), cluster.committed()), (vec![x(1), x(3), x(3)], Offset::Offset(4)));
}

#[cfg(unix)]
#[test]
fn a_row_that_waits_is_not_committed_until_it_is_written() {
    let cluster = Cluster::with(&[&x(1), &x(2), GAP, GAP]);
    let flags = "/in -o /out --kafka group.id=group --kafka auto.commit.interval.ms=50 --clock event";
    let run = super::state::Running::of(&cluster, &arguments(&cluster, FILL, flags));
    let expect = |committed: i64, written: usize| {
        super::wait_until(|| matches!(cluster.committed(), Offset::Offset(offset) if offset >= committed));
        assert_eq!((cluster.committed(), cluster.values("out", 0).len()), (Offset::Offset(committed), written));
    };
    expect(2, 2);
    cluster.send(0, [plain(&x(5)), plain(GAP)]);
    expect(5, 5);
    run.interrupt();
    expect(6, 6);
    assert_eq!(cluster.values("out", 0), [&x(1), &x(2), &x(3), &x(4), &x(5), GAP]);
}

#[cfg(unix)]
#[test]
fn a_partition_that_goes_to_another_member_is_settled_first() {
    let cluster = Cluster::new(2);
    (0..2).for_each(|partition| cluster.send(partition, [plain(&x(1)), plain(GAP)]));
    let timing = "--kafka session.timeout.ms=3000 --kafka heartbeat.interval.ms=100";
    let arguments = arguments(&cluster, FILL, &format!("/in -o /out --kafka group.id=group {timing} --clock event"));
    let written = || [0, 1].map(|partition| cluster.values("out", partition));
    let first = super::state::Running::of(&cluster, &arguments);
    super::wait_until(|| written().iter().all(|values| values.len() == 1));
    let second = super::state::Running::of(&cluster, &arguments);
    super::wait_until(|| written().iter().any(|values| values.len() > 1));
    [second, first].into_iter().for_each(super::state::Running::interrupt);
    // The mock may refuse a commit while the group forms, so the row can be repeated.
    for mut values in written() {
        values.dedup();
        assert_eq!(values, [&x(1), GAP]);
    }
}
