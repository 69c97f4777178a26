//! What the consumer and the producer share: reaching a topic, and telling passing trouble from a fault.

use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use rdkafka::ClientContext;
use rdkafka::client::Client;
use rdkafka::config::RDKafkaLogLevel;
use rdkafka::error::{KafkaError, RDKafkaErrorCode as Code};

use super::Settings;
use crate::data::text::quote;
use crate::error::Fault;
use crate::io::connector::Address;

/// How long a broker has to answer at the start, and at the end.
pub const TIMEOUT: Duration = Duration::from_secs(10);
pub const ATTEMPT: Duration = Duration::from_secs(2);
const BETWEEN_WARNINGS: Duration = Duration::from_secs(30);

/// Hears what a client has to say. `T` is what the consumer or the producer adds.
pub struct Context<T> {
    pub address: Address,
    pub settings: Settings,
    pub own: T,
    events: Mutex<ClientEvents>,
}

#[derive(Default)]
struct ClientEvents {
    is_connected: bool,
    /// Why the last connection failed.
    cause: Option<String>,
    fault: Option<Fault>,
    warned: Option<Instant>,
}

/// A topic as its cluster knows it.
pub struct Topic {
    pub partitions: i32,
    /// Tells it from others, by whichever host they are reached.
    pub identity: (String, String),
}

impl<T> Context<T> {
    pub fn new(address: &Address, settings: &Settings, own: T) -> Self {
        Self { address: address.clone(), settings: settings.clone(), own, events: Mutex::default() }
    }

    fn events(&self) -> MutexGuard<'_, ClientEvents> {
        self.events.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn fail(&self, fault: Fault) {
        self.events().fault.get_or_insert(fault);
    }

    /// Fails once the client has met something that it cannot get over.
    pub fn check(&self) -> Result<(), Fault> {
        self.events().fault.clone().map_or(Ok(()), Err)
    }

    /// `cannot read kafka://…: Topic authorization failed`, for the action `read`.
    pub fn fault(&self, action: &str, error: &KafkaError) -> Fault {
        let cause = error.rdkafka_error_code().map_or_else(|| error.to_string(), in_words);
        self.check().err().unwrap_or_else(|| self.cannot(action, &cause))
    }

    pub fn cannot(&self, action: &str, cause: &str) -> Fault {
        Fault::new(format!("cannot {action} {}: {}", self.address, self.settings.redacted(cause)))
    }

    pub fn warn(&self, text: &str) {
        (self.settings.warn)(&format!("{}: {}", self.address, self.settings.redacted(text)));
    }

    fn missing(&self) -> Fault {
        Fault::new(format!("{}: there is no topic {}", self.address, quote(&self.address.topic)))
            .help("create it first; pol creates no topics")
    }
}

impl<T: Send + Sync> ClientContext for Context<T> {
    fn log(&self, level: RDKafkaLogLevel, facility: &str, message: &str) {
        if facility == "FAIL" && !matches!(level, RDKafkaLogLevel::Debug) {
            self.events().cause = Some(gist(message).to_owned());
        } else if facility == "OFFSET" && matches!(level, RDKafkaLogLevel::Warning) {
            // Messages have expired, and the consumer has jumped ahead.
            self.warn(gist(message));
        }
    }

    fn error(&self, error: KafkaError, reason: &str) {
        let (mut events, reason) = (self.events(), gist(reason));
        // A broker that goes down in the middle of a login has not refused it.
        let broke_off = events.is_connected && reason.to_lowercase().contains("transport failure");
        let fault = match error.rdkafka_error_code().unwrap_or(Code::Unknown) {
            Code::PartitionEOF => return,
            Code::GroupAuthorizationFailed if self.settings.get("group.id").is_none() => return,
            Code::Authentication if !broke_off => {
                self.cannot("log in to", reason).help("check sasl.mechanism, sasl.username and sasl.password")
            }
            Code::SSL if !events.is_connected => {
                self.cannot("connect securely to", reason).help("check security.protocol and ssl.ca.location")
            }
            Code::UnknownTopic | Code::UnknownTopicOrPartition => self.missing(),
            Code::AutoOffsetReset => self
                .cannot("read", reason)
                .help("to go on without the messages that are gone, pass --kafka auto.offset.reset=earliest"),
            // The consumer would skip what it cannot decode.
            Code::BadCompression | Code::BadMessage | Code::NotImplemented => self.cannot("read", reason),
            Code::Fatal | Code::TopicAuthorizationFailed | Code::GroupAuthorizationFailed => self.cannot("use", reason),
            Code::InconsistentGroupProtocol | Code::InvalidSessionTimeout => self.cannot("join the group of", reason),
            code => {
                if code != Code::AllBrokersDown {
                    events.cause = Some(reason.to_owned());
                }
                if events.is_connected && events.warned.is_none_or(|warned| warned.elapsed() > BETWEEN_WARNINGS) {
                    events.warned = Some(Instant::now());
                    self.warn(&format!("{reason}; trying again"));
                }
                return;
            }
        };
        events.fault.get_or_insert(fault);
    }
}

/// A report without the library's names for its thread and connection, and without its timing.
fn gist(report: &str) -> &str {
    let report = report.strip_prefix("[thrd:").and_then(|rest| rest.split_once("]: ")).map_or(report, |(_, rest)| rest);
    let report = report.split_once("/bootstrap: ").map_or(report, |(_, rest)| rest);
    report.split_once(" (after ").map_or(report, |(gist, _)| gist)
}

/// The library's sentence for a code, without its name in Rust.
fn in_words(code: Code) -> String {
    let text = code.to_string();
    let sentence = text.split_once(" (").map_or(&*text, |(_, rest)| rest.strip_suffix(')').unwrap_or(rest));
    sentence.trim_start_matches("Broker: ").trim_start_matches("Local: ").to_owned()
}

pub fn refused_settings(settings: &Settings, error: KafkaError) -> Fault {
    let cause = match error {
        KafkaError::ClientConfig(_, cause, ..) | KafkaError::ClientCreation(cause) => cause,
        other => other.to_string(),
    };
    let help = if cause.contains("OpenSSL") && !cfg!(feature = "tls") {
        "this pol was built without its feature `tls`"
    } else {
        "the settings are those of librdkafka"
    };
    Fault::new(format!("the Kafka settings are refused: {}", settings.redacted(&cause))).help(help).in_usage()
}

/// The count of the topic's partitions.
pub fn partitions<T: Send + Sync>(client: &Client<Context<T>>) -> Result<i32, KafkaError> {
    let metadata = client.fetch_metadata(Some(&client.context().address.topic), ATTEMPT)?;
    let topic = metadata.topics().first().ok_or(KafkaError::MetadataFetch(Code::UnknownTopic))?;
    topic.error().map_or(Ok(topic.partitions().len() as i32), |error| Err(KafkaError::MetadataFetch(error.into())))
}

/// Asks for the topic until a broker answers. `listen` hands the client's errors to its context.
pub fn find<T: Send + Sync>(client: &Client<Context<T>>, listen: impl Fn()) -> Result<Topic, Fault> {
    let (context, start) = (client.context(), Instant::now());
    loop {
        let error = match partitions(client) {
            Ok(partitions) => {
                listen();
                *context.events() = ClientEvents { is_connected: true, ..ClientEvents::default() };
                let cluster = client.fetch_cluster_id(ATTEMPT).unwrap_or_else(|| context.address.brokers.clone());
                return Ok(Topic { partitions, identity: (cluster, context.address.topic.clone()) });
            }
            Err(error) => error,
        };
        listen();
        context.check()?;
        let is_late = start.elapsed() + ATTEMPT > TIMEOUT || crate::io::bytes::is_interrupted();
        match error.rdkafka_error_code().unwrap_or(Code::Unknown) {
            Code::UnknownTopic | Code::UnknownTopicOrPartition => return Err(context.missing()),
            Code::BrokerTransportFailure | Code::OperationTimedOut | Code::AllBrokersDown => {
                let events = context.events();
                // Of several brokers, another may yet answer.
                if is_late || (events.cause.is_some() && !context.address.brokers.contains(',')) {
                    return Err(context
                        .cannot("reach", events.cause.as_deref().unwrap_or("no broker answers"))
                        .help("check the host and port, and whether it needs --kafka security.protocol=…"));
                }
            }
            Code::LeaderNotAvailable if !is_late => std::thread::sleep(Duration::from_millis(100)),
            _ => return Err(context.fault("use", &error)),
        }
    }
}
