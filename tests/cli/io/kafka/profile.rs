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

/// Hourly readings of nine days in each of three partitions. `stamp` gives a timestamp for a partition and an hour.
fn nine_days(stamp: fn(i64, i64) -> i64) -> Cluster {
    let cluster = Cluster::new(3);
    for partition in 0..3 {
        let reading = |hour: i64| Message {
            timestamp: stamp(partition, hour),
            ..plain(&format!("{{\"t\":\"2024-01-{:02}T{:02}:00:00Z\",\"x\":{partition}}}", 1 + hour / 24, hour % 24))
        };
        cluster.send(partition as i32, (0..100).map(reading).chain([tombstone()]).chain((100..9 * 24).map(reading)));
    }
    cluster
}

fn volumes(cluster: &Cluster) -> Vec<Value> {
    profile(cluster, &["--window", "1d"])["windows"].as_array().unwrap().iter().map(|it| it["volume"].clone()).collect()
}

#[test]
fn a_backlog_gives_one_window_a_day_whatever_the_timestamps_are() {
    let stamps: [fn(i64, i64) -> i64; 4] = [
        |_, hour| 1000 * (1_704_067_200 + 3600 * hour),
        |partition, hour| 1 + 1000 * partition + hour,
        |partition, hour| 1 + hour * (1 + 7 * partition),
        |_, _| 1,
    ];
    stamps.into_iter().for_each(|stamp| assert_eq!(volumes(&nine_days(stamp)), [72; 9]));
}

#[test]
fn a_stamp_in_the_far_future_does_not_keep_its_partition_back() {
    let cluster = Cluster::new(2);
    let reading = |minute: i64| plain(&format!("{{\"t\":{},\"x\":1}}", 1_704_067_200 + 60 * minute));
    cluster.send(0, [0, 9_000_000].into_iter().chain(1..2880).map(reading));
    cluster.send(1, (0..2880).map(reading));
    let got = profile(&cluster, &["--window", "1d", "-e", "schema { t: time(\"unix\") }"]);
    let starts: Vec<_> =
        got["windows"].as_array().unwrap().iter().map(|it| &it["start"].as_str().unwrap()[..10]).collect();
    assert_eq!(starts, ["2024-01-01", "2041-02-10", "2024-01-01", "2024-01-02"]);
    assert_eq!(got["windows"][3]["volume"], 2880);
}
