//! `kafka://HOST:PORT/TOPIC`.

use std::fmt;
use std::path::Path;

use crate::data::text::quote;
use crate::error::Fault;

const SCHEME: &str = "kafka://";

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Address {
    /// One or more, with commas between them.
    pub brokers: String,
    pub topic: String,
}

impl Address {
    pub fn is_meant_by(path: &Path) -> bool {
        path.as_os_str().as_encoded_bytes().starts_with(SCHEME.as_bytes())
    }

    /// Nothing for the path of a file.
    pub fn of(path: &Path) -> Result<Option<Self>, Fault> {
        let text = path.to_string_lossy();
        let Some(rest) = text.strip_prefix(SCHEME) else { return Ok(None) };
        // What follows may be a password, so it is not repeated.
        if rest.contains(['@', '?']) {
            let fault = Fault::new("a kafka:// address holds neither a login nor settings");
            return Err(fault.help("put them in a file, and name it with --kafka @FILE").in_usage());
        }
        let fault = |problem: &str| {
            Fault::new(format!("{} {problem}", quote(&text))).help("write kafka://HOST:PORT/TOPIC").in_usage()
        };
        let (brokers, topic) = rest.split_once('/').unwrap_or((rest, ""));
        let is_broker = |broker: &str| {
            let (host, port) = broker.rsplit_once(':').filter(|_| !broker.ends_with(']')).unwrap_or((broker, "9092"));
            !host.is_empty() && host.bytes().all(|byte| byte.is_ascii_graphic()) && port.parse::<u16>().is_ok()
        };
        if !brokers.split(',').all(is_broker) {
            return Err(fault("has no proper host and port"));
        }
        if topic.is_empty() {
            return Err(fault("names no topic"));
        }
        if !topic.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"._-".contains(&byte)) {
            return Err(fault("has a topic with more than letters, digits, `.`, `_` and `-` in it"));
        }
        Ok(Some(Self { brokers: brokers.to_owned(), topic: topic.to_owned() }))
    }
}

impl fmt::Display for Address {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{SCHEME}{}/{}", self.brokers, self.topic)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn addresses_are_read_or_refused() {
        let read = |text: &str| Address::of(text.as_ref()).map(|address| address.map(|address| address.to_string()));
        for text in ["kafka://a:1/t", "kafka://a:1,b:2/x.csv", "kafka://[::1]:9092/t", "kafka://[::1]/t", "kafka://a/t"]
        {
            assert_eq!(read(text), Ok(Some(text.to_owned())));
        }
        assert_eq!(read("kafka/t.csv"), Ok(None));
        for text in ["kafka://", "kafka://a:1", "kafka:///t", "kafka://a:x/t", "kafka://a:1/t/u", "kafka://a:1/^t"] {
            assert!(read(text).is_err(), "{text}");
        }
        assert!(!read("kafka://me:sesame@a:1/t").unwrap_err().to_string().contains("sesame"));
    }
}
