//! The client's settings: ours, then the environment's, then those of `--kafka`. No message repeats a secret.

use rdkafka::ClientConfig;
use rdkafka::config::RDKafkaLogLevel;

use crate::data::text::quote;
use crate::error::Fault;
use crate::io::connector::Address;

const ENVIRONMENT_PREFIX: &str = "POL_KAFKA_";

const SHARED: &[(&str, &str)] =
    &[("client.id", "pol"), ("allow.auto.create.topics", "false"), ("reconnect.backoff.max.ms", "1000")];

const CONSUMER: &[(&str, &str)] = &[
    ("enable.auto.commit", "false"),
    ("enable.auto.offset.store", "false"),
    ("enable.partition.eof", "true"),
    // By default a full queue stops fetching for a second, in which we would run dry.
    ("fetch.queue.backoff.ms", "10"),
    // A fetch that waits holds up the first one after a seek.
    ("fetch.wait.max.ms", "100"),
];

const PRODUCER: &[(&str, &str)] = &[
    // Retries then neither repeat nor reorder, and every replica in sync acknowledges.
    ("enable.idempotence", "true"),
    ("delivery.report.only.error", "true"),
    // The Java client's choice for a key, and one partition for all rows without one, which keeps their order.
    ("partitioner", "murmur2"),
    // The topic's limit is to decide, not the client's, which is lower than a broker's default.
    ("message.max.bytes", "67108864"),
    ("queue.buffering.max.kbytes", "65536"),
];

/// With any of these changed, a commit would no longer mean that the output is there.
const OURS: &[&str] = &[
    "enable.auto.commit",
    "auto.commit.enable",
    "enable.auto.offset.store",
    "enable.partition.eof",
    "transactional.id",
];

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Role {
    Consumer,
    Producer,
}

#[derive(Clone)]
pub struct Settings {
    given: Vec<(String, String)>,
    /// Hears of trouble that the client tries to get over.
    pub(super) warn: fn(&str),
}

impl Settings {
    /// Each argument is `name=value`, or `@` and a file of such lines.
    pub fn new(arguments: &[String], warn: fn(&str)) -> Result<Self, Fault> {
        let from_environment = |(name, value): (std::ffi::OsString, std::ffi::OsString)| {
            let name = name.to_str()?.strip_prefix(ENVIRONMENT_PREFIX)?.to_lowercase().replace('_', ".");
            Some((name, value.into_string().ok()?))
        };
        let mut given: Vec<_> = std::env::vars_os().filter_map(from_environment).collect();
        for argument in arguments {
            match argument.strip_prefix('@') {
                Some(path) => given.extend(read(path)?),
                None => given.push(pair(argument).ok_or_else(|| {
                    Fault::new("--kafka takes a name, `=` and a value, or `@` and a file of such lines").in_usage()
                })?),
            }
        }
        for name in given.iter().map(|(name, _)| split_role(name).1) {
            if ["bootstrap.servers", "metadata.broker.list"].contains(&name) {
                return Err(Fault::new(format!("the setting `{name}` is taken from the kafka:// address")).in_usage());
            }
            if OURS.contains(&name) {
                let fault = Fault::new(format!("the setting `{name}` cannot be changed"));
                return Err(fault.help("pol commits offsets by itself, once their output is acknowledged").in_usage());
            }
        }
        Ok(Self { given, warn })
    }

    fn of(&self, role: Role) -> impl Iterator<Item = (&str, &str)> {
        self.given.iter().filter(|(name, _)| for_registry(name).is_none()).filter_map(move |(name, value)| {
            let (only_for, name) = split_role(name);
            only_for.is_none_or(|only_for| only_for == role).then_some((name, value.as_str()))
        })
    }

    /// Those of the schema registry, without their prefix.
    pub fn of_registry(&self) -> impl Iterator<Item = (&str, &str)> {
        self.given.iter().filter_map(|(name, value)| Some((for_registry(name)?, value.as_str())))
    }

    pub fn warn(&self, text: &str) {
        (self.warn)(text);
    }

    pub(super) fn has_compression(&self) -> bool {
        self.of(Role::Producer).any(|(name, _)| matches!(name, "compression.type" | "compression.codec"))
    }

    pub fn has_group(&self) -> bool {
        self.get("group.id").is_some()
    }

    /// What the user has set for the consumer.
    pub fn get(&self, wanted: &str) -> Option<&str> {
        self.of(Role::Consumer).filter(|(name, _)| *name == wanted).last().map(|(_, value)| value)
    }

    pub(super) fn config(&self, address: &Address, role: Role, more: &[(&str, &str)]) -> ClientConfig {
        let ours = SHARED.iter().chain(if role == Role::Consumer { CONSUMER } else { PRODUCER }).chain(more);
        let mut config = ClientConfig::new();
        // Our OpenSSL heeds these variables, but does not know where this system keeps its certificates.
        if cfg!(feature = "tls")
            && ["SSL_CERT_FILE", "SSL_CERT_DIR"].iter().all(|name| std::env::var_os(name).is_none())
        {
            config.set("ssl.ca.location", "probe");
        }
        for (name, value) in ours.copied().chain(self.of(role)).chain([("bootstrap.servers", &*address.brokers)]) {
            config.set(name, value);
        }
        config.set_log_level(RDKafkaLogLevel::Info);
        config
    }

    /// The library's words without our secrets, and harmless to a terminal.
    pub(super) fn redacted(&self, text: &str) -> String {
        let is_secret =
            |name: &str| ["password", "passphrase", "secret", "pem", "config"].iter().any(|word| name.contains(word));
        let secrets = self.given.iter().filter(|(name, value)| is_secret(name) && !value.is_empty());
        secrets.fold(text.to_owned(), |text, (_, secret)| text.replace(secret, "…")).replace(char::is_control, " ")
    }
}

fn for_registry(name: &str) -> Option<&str> {
    let is_login = name.starts_with("basic.auth.") || name.starts_with("bearer.auth.");
    name.strip_prefix("schema.registry.").or(is_login.then_some(name))
}

fn split_role(name: &str) -> (Option<Role>, &str) {
    let prefixed = |(prefix, role)| Some((Some(role), name.strip_prefix(prefix)?));
    [("consumer.", Role::Consumer), ("producer.", Role::Producer)]
        .into_iter()
        .find_map(prefixed)
        .unwrap_or((None, name))
}

fn pair(text: &str) -> Option<(String, String)> {
    let (name, value) = text.split_once('=')?;
    let is_name =
        name.trim().bytes().all(|byte| byte.is_ascii_lowercase() || byte.is_ascii_digit() || b"._".contains(&byte));
    (is_name && !name.trim().is_empty()).then(|| (name.trim().to_owned(), value.to_owned()))
}

fn read(path: &str) -> Result<Vec<(String, String)>, Fault> {
    let text = std::fs::read_to_string(path).map_err(|cause| Fault::io("read", &quote(path), &cause))?;
    let lines = text.trim_start_matches('\u{feff}').lines().map(str::trim).zip(1..);
    let setting = |(line, number): (&str, u64)| {
        let fault = || Fault::new(format!("{path}:{number}: this line is no setting")).help("write name=value");
        pair(line).map(|(name, value)| (name, value.trim_start().to_owned())).ok_or_else(fault)
    };
    lines.filter(|(line, _)| !line.is_empty() && !line.starts_with('#')).map(setting).collect()
}
