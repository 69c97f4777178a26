//! `pol profile` on a topic.

use rdkafka::Offset;
use serde_json::{Value, json};

use super::{Cluster, Message, plain, tombstone};

fn profile(cluster: &Cluster, more: &[&str]) -> Value {
    let address = format!("kafka://{}/in", cluster.mock.bootstrap_servers());
    let arguments = [&["profile", &address, "--until-end", "--format", "json"], more].concat();
    serde_json::from_str(&cluster.sandbox.pol(&arguments).ok()).unwrap()
}

#[test]
fn the_brokers_stamps_decide_timeliness_and_each_partition_has_its_own_order() {
    let cluster = Cluster::new(2);
    let reading = |(second, lag): (i64, i64)| Message {
        timestamp: 1000 * (1_704_067_200 + second + lag),
        ..plain(&format!("{{\"t\": \"2024-01-01T00:00:{second:02}Z\", \"x\": {second}}}"))
    };
    cluster.send(0, [(1, 0), (30, 6)].map(reading));
    cluster.send(0, [tombstone(), plain("not JSON"), plain(" ")]);
    cluster.send(0, [(50, 5)].map(reading));
    cluster.send(1, [(2, 1), (40, 1)].map(reading));
    let got = profile(&cluster, &["--late", "5s", "--kafka", "group.id=group"]);
    assert_eq!((&got["rows"], &got["bad_rows"], &got["columns"][1]["count"]), (&json!(7), &json!(2), &json!(5)));
    assert_eq!((&got["quality"]["timeliness"], &got["quality"]["orderliness"]), (&json!(0.8), &json!(1.0)));
    assert!(got["broken"][1]["place"].as_str().unwrap().ends_with("partition 0, offset 4"), "{got}");
    assert_eq!(cluster.committed(), Offset::Invalid);
}

#[test]
fn messages_may_be_csv_lines_or_none_at_all() {
    let got = profile(&Cluster::with(&["a,1", "b,3", "c,2,2", "d,5"]), &[]);
    assert_eq!((&got["bad_rows"], &got["columns"][1]["mean"]), (&json!(1), &json!(3.0)));
    assert_eq!(profile(&Cluster::new(1), &[])["rows"], 0);
}

/// With so many partitions, one that is a megabyte ahead of the others has to wait.
#[test]
fn a_backlog_is_merged_by_timestamps_however_far_a_partition_is_ahead() {
    let (cluster, padding) = (Cluster::new(64), "p".repeat(1000));
    let message = |n: i64| Message { timestamp: 1 + n, ..plain(&format!("{{\"x\":{n},\"s\":\"{padding}\"}}")) };
    cluster.send(0, (3000..6000).map(message));
    cluster.send(1, (0..3000).map(message));
    let got = profile(&cluster, &["--window", "1000"]);
    let means: Vec<_> = got["windows"].as_array().unwrap().iter().map(|one| &one["columns"][0]["mean"]).collect();
    assert_eq!(json!(means), json!([499.5, 1499.5, 2499.5, 3499.5, 4499.5, 5499.5]));
}
