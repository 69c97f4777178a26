//! What an output topic takes and keeps: how large a message may be, and how old.

use std::collections::HashMap;
use std::sync::atomic::AtomicI64;
use std::sync::atomic::Ordering::Relaxed;

use rdkafka::error::RDKafkaErrorCode as Code;

/// Kafka's defaults stand in for a configuration that we may not read.
const DEFAULT_RETENTION: i64 = 7 * 24 * 3600 * 1000;
const DEFAULT_BYTES: usize = 1_048_588;

pub struct Limits {
    pub most_bytes: usize,
    /// In milliseconds, if the topic deletes messages by the timestamps that we give them.
    pub retention: Option<i64>,
    /// When the last message that was too old got the present as its timestamp.
    renewed: AtomicI64,
}

impl Limits {
    pub fn new(configuration: Result<HashMap<String, String>, Code>) -> Self {
        // A broker without this request is no Kafka, and has no such default.
        let default_retention = (configuration != Err(Code::UnsupportedFeature)).then_some(DEFAULT_RETENTION);
        let configuration = configuration.unwrap_or_default();
        let get = |name: &str| configuration.get(name).map(String::as_str);
        let deletes = get("cleanup.policy").is_none_or(|policy| policy.contains("delete"));
        let goes_by_ours = get("message.timestamp.type") != Some("LogAppendTime");
        let retention = get("retention.ms").and_then(|millis| millis.parse().ok()).or(default_retention);
        Self {
            most_bytes: get("max.message.bytes").and_then(|bytes| bytes.parse().ok()).unwrap_or(DEFAULT_BYTES),
            retention: retention.filter(|&millis| millis >= 0 && deletes && goes_by_ours),
            renewed: i64::MIN.into(),
        }
    }

    pub fn has_renewed(&self) -> bool {
        self.renewed.load(Relaxed) != i64::MIN
    }

    /// Whether a timestamp must give way to the present, as it leaves less than a tenth of the retention. The rest of
    /// that backlog follows suit, or it would seem late beside the messages before it.
    pub fn renews(&self, timestamp: i64, now: i64) -> bool {
        if self.retention.is_some_and(|retention| now.saturating_sub(timestamp) > retention - retention / 10) {
            self.renewed.store(now, Relaxed);
            return true;
        }
        timestamp < self.renewed.load(Relaxed)
    }
}
