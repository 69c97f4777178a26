//! Fetches schemas, and all that they refer to. It never registers one.

use std::collections::HashSet;
use std::io::ErrorKind;
use std::time::{Duration, Instant};

use serde::Deserialize;
use ureq::Error;

use super::http::{Answer, Server};
use super::settings::{Settings, Url, escaped};
use super::tls;
use crate::data::text::{harmless, quote};
use crate::error::Fault;
use crate::io::bytes::is_interrupted;
use crate::io::connector::kafka;
use crate::io::format::encoded::framed::{Definition, Registry};

/// How long a request is tried, unless the settings say otherwise.
const PATIENCE: Duration = Duration::from_secs(5);
const BETWEEN_ATTEMPTS: Duration = Duration::from_millis(250);
const MOST_REFERENCES: usize = 1000;
/// The registry's codes for a subject, a version and an id that it lacks.
const NOT_FOUND: std::ops::RangeInclusive<u32> = 40401..=40403;

pub struct Client {
    /// They are tried in turn.
    servers: Vec<Server>,
    name: String,
    patience: Duration,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Entry {
    id: Option<u32>,
    schema: String,
    schema_type: Option<String>,
    references: Option<Vec<Reference>>,
}

#[derive(Deserialize)]
struct Reference {
    name: String,
    subject: String,
    version: i64,
}

#[derive(Default, Deserialize)]
struct Complaint {
    error_code: u32,
    message: String,
}

/// Whether trying again will not help.
fn is_refusal(error: &Error) -> bool {
    match error {
        Error::Io(error) => error.kind() == ErrorKind::InvalidData,
        other => matches!(other, Error::Protocol(_) | Error::BodyExceedsLimit(_)),
    }
}

impl Client {
    /// Nothing if the settings name no registry.
    pub fn new(settings: &kafka::Settings) -> Result<Option<Self>, Fault> {
        let settings = Settings::new(settings)?;
        let patience = match settings.get("request.timeout.ms").map(str::parse::<u32>) {
            None => PATIENCE,
            Some(Ok(millis @ 1..)) => Duration::from_millis(millis.into()),
            Some(_) => return Err(Fault::new("the registry's `request.timeout.ms` is no count").in_usage()),
        };
        let server = |url: Url| {
            let tls = url.is_secure.then(|| tls::connector(&settings)).transpose()?;
            Ok(Server::new(url.name.clone(), settings.authorization(&url)?, tls, patience))
        };
        let servers = settings.urls()?.into_iter().map(server).collect::<Result<Vec<_>, Fault>>()?;
        let name = servers.iter().map(|server| server.url.as_str()).collect::<Vec<_>>().join(",");
        Ok((!servers.is_empty()).then_some(Self { servers, name, patience }))
    }

    fn cannot(&self, action: &str, cause: &str) -> Fault {
        Fault::new(format!("cannot {action} the registry {}: {}", self.name, harmless(cause, 200)))
    }

    /// Tries every server, and goes on while they are down or busy and there is time.
    fn answer(&self, path: &str) -> Result<Answer, Fault> {
        let start = Instant::now();
        loop {
            let (mut cause, mut is_lasting) = (String::new(), true);
            for server in &self.servers {
                let outcome = server.get(path);
                is_lasting &= outcome.as_ref().is_err_and(is_refusal);
                cause = match outcome {
                    Ok(Answer { status: status @ (408 | 429 | 500..), .. }) => {
                        format!("it answers with the status {status}")
                    }
                    Ok(answer) => return Ok(answer),
                    Err(Error::Timeout(_)) => "it does not answer in time".to_owned(),
                    Err(Error::Protocol(_)) => "its answer is not HTTP".to_owned(),
                    Err(Error::Io(error)) => {
                        error.to_string().split(" (os error").next().unwrap_or_default().to_owned()
                    }
                    Err(error) => error.to_string(),
                };
            }
            if is_lasting || is_interrupted() || start.elapsed() + BETWEEN_ATTEMPTS > self.patience {
                return Err(self.cannot("reach", &cause).help(match is_lasting {
                    true if cause.contains("not trusted") => {
                        "name its authority with --kafka schema.registry.ssl.ca.location=FILE"
                    }
                    true => "check the URL, and whether it needs http or https",
                    false => {
                        "run again once it is up; to wait longer, raise --kafka schema.registry.request.timeout.ms=…"
                    }
                }));
            }
            std::thread::sleep(BETWEEN_ATTEMPTS);
        }
    }

    /// Nothing if the registry says that it has none.
    fn entry(&self, Answer { status, body }: Answer) -> Result<Option<Entry>, Fault> {
        let Complaint { error_code, message } = serde_json::from_slice(&body).unwrap_or_default();
        let is_no_registry = |cause: &str| {
            self.cannot("read", cause)
                .help("check the URL and its path, which for Apicurio ends in /apis/ccompat/v6 or v7")
        };
        match status {
            200 => serde_json::from_slice(&body).map(Some).map_err(|_| is_no_registry("its answer is no schema")),
            404 if NOT_FOUND.contains(&error_code) => Ok(None),
            401 | 403 => Err(self
                .cannot("read", &format!("it refuses the login, with the status {status}"))
                .help("give one with --kafka basic.auth.user.info=USER:PASSWORD, or with bearer.auth.token=TOKEN")),
            _ => Err(is_no_registry(
                format!("it answers with the status {status}. {message}").trim_end_matches(['.', ' ']),
            )),
        }
    }

    /// Adds the schemas that these name, each after those that it names itself.
    fn gather(
        &self,
        references: Vec<Reference>,
        seen: &mut HashSet<String>,
        texts: &mut Vec<(String, String)>,
    ) -> Result<(), Fault> {
        for Reference { name, subject, version } in references {
            // A version that was deleted softly still serves those that refer to it.
            let path = format!("subjects/{}/versions/{version}?deleted=true", escaped(&subject));
            if seen.len() > MOST_REFERENCES {
                return Err(self.cannot("read", "a schema has more than the limit of 1,000 references"));
            }
            if seen.insert(path.clone()) {
                let lacks = || {
                    self.cannot(
                        "read",
                        &format!("it lacks version {version} of {}, which a schema refers to", quote(&subject)),
                    )
                };
                let entry = self.entry(self.answer(&path)?)?.ok_or_else(lacks)?;
                self.gather(entry.references.unwrap_or_default(), seen, texts)?;
                texts.push((name, entry.schema));
            }
        }
        Ok(())
    }
}

impl Registry for Client {
    fn name(&self) -> &str {
        &self.name
    }

    fn definition(&self, id: u32) -> Result<Option<Definition>, Fault> {
        // Ids are signed, and a registry answers a larger one as if the path were wrong.
        let answer = i32::try_from(id).ok().map(|id| self.answer(&format!("schemas/ids/{id}"))).transpose()?;
        let Some(entry) = answer.map(|answer| self.entry(answer)).transpose()?.flatten() else { return Ok(None) };
        let mut references = Vec::new();
        self.gather(entry.references.unwrap_or_default(), &mut HashSet::new(), &mut references)?;
        Ok(Some(Definition {
            language: entry.schema_type.unwrap_or("AVRO".to_owned()),
            text: entry.schema,
            references,
        }))
    }

    fn newest(&self, topic: &str) -> Result<Option<u32>, Fault> {
        let answer = self.answer(&format!("subjects/{}-value/versions/latest", escaped(topic)))?;
        // A login may allow no more than to fetch by id, and a subject may have any other name.
        Ok(self.entry(answer).ok().flatten().and_then(|entry| entry.id))
    }
}
