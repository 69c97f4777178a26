//! The registry's address, login and certificates, under the names that Confluent's clients use.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;

use crate::data::text::{choice_help, quote};
use crate::error::Fault;
use crate::io::connector::kafka;

const NAMES: [&str; 10] = [
    "url",
    "basic.auth.user.info",
    "basic.auth.credentials.source",
    "bearer.auth.token",
    "bearer.auth.credentials.source",
    "ssl.ca.location",
    "ssl.certificate.location",
    "ssl.key.location",
    "ssl.key.password",
    "request.timeout.ms",
];

pub struct Settings<'a>(&'a kafka::Settings);

pub struct Url {
    pub is_secure: bool,
    /// With its port, if it has one.
    pub authority: String,
    /// Without a slash at its end.
    pub path: String,
    login: Option<Vec<u8>>,
}

impl<'a> Settings<'a> {
    pub fn new(settings: &'a kafka::Settings) -> Result<Self, Fault> {
        match settings.of_registry().find(|(name, _)| !NAMES.contains(name)) {
            None => Ok(Self(settings)),
            Some((name, _)) => {
                let fault = Fault::new(format!("the registry has no setting {}", quote(name))).in_usage();
                Err(fault.help(choice_help(name, &NAMES)))
            }
        }
    }

    pub fn get(&self, wanted: &str) -> Option<&'a str> {
        self.0.of_registry().filter(|(name, _)| *name == wanted).last().map(|(_, value)| value)
    }

    /// One for the brokers, which may serve for the registry too.
    pub fn of_brokers(&self, name: &str) -> Option<&'a str> {
        self.0.get(name)
    }

    /// Those of a list with commas; none if no registry is named.
    pub fn urls(&self) -> Result<Vec<Url>, Fault> {
        // It may hold a password, so it is not repeated.
        let fault =
            || Fault::new("the registry's address is no URL").help("write it as in http://localhost:8081").in_usage();
        let Some(list) = self.get("url") else { return Ok(Vec::new()) };
        list.split(',').map(|url| Url::parse(url.trim()).ok_or_else(fault)).collect()
    }

    /// The value of the header `Authorization`.
    pub fn authorization(&self, url: &Url) -> Result<Option<String>, Fault> {
        if let Some(token) = self.get("bearer.auth.token") {
            let is_plain = token.bytes().all(|byte| byte.is_ascii_graphic());
            let fault = || Fault::new("`bearer.auth.token` has a blank or a character that is not ASCII").in_usage();
            return is_plain.then(|| Some(format!("Bearer {token}"))).ok_or_else(fault);
        }
        let inherits =
            self.get("basic.auth.credentials.source").is_some_and(|source| source.eq_ignore_ascii_case("SASL_INHERIT"));
        let login = match self.of_brokers("sasl.username").zip(self.of_brokers("sasl.password")) {
            Some((user, password)) if inherits => Some(format!("{user}:{password}").into_bytes()),
            _ => url.login.clone().or(self.get("basic.auth.user.info").map(Vec::from)),
        };
        Ok(login.map(|login| format!("Basic {}", STANDARD.encode(login))))
    }
}

impl Url {
    fn parse(text: &str) -> Option<Self> {
        let (scheme, rest) = text.split_once("://")?;
        let is_secure = ["http", "https"].iter().position(|known| scheme.eq_ignore_ascii_case(known))? == 1;
        // A secret may have slashes that nobody has escaped.
        let (login, rest) = rest.rsplit_once('@').map_or((None, rest), |(login, rest)| (Some(unescaped(login)), rest));
        let (authority, path) = rest.split_at(rest.find('/').unwrap_or(rest.len()));
        let url =
            Self { is_secure, authority: authority.to_owned(), path: path.trim_end_matches('/').to_owned(), login };
        let is_plain = rest.bytes().all(|byte| byte.is_ascii_graphic() && !b"?#".contains(&byte));
        (is_plain && url.host_and_port().is_some_and(|(host, _)| !host.is_empty())).then_some(url)
    }

    pub fn host_and_port(&self) -> Option<(&str, u16)> {
        let (host, port) = match self.authority.rsplit_once(':').filter(|(_, port)| !port.ends_with(']')) {
            Some((host, port)) => (host, port.parse().ok()?),
            None => (self.authority.as_str(), if self.is_secure { 443 } else { 80 }),
        };
        Some((host.trim_matches(['[', ']']), port))
    }

    /// Without its login.
    pub fn name(&self) -> String {
        format!("http{}://{}{}", if self.is_secure { "s" } else { "" }, self.authority, self.path)
    }
}

fn unescaped(text: &str) -> Vec<u8> {
    let mut parts = text.split('%');
    let mut bytes = Vec::from(parts.next().unwrap_or_default());
    for part in parts {
        match part.get(..2).and_then(|digits| u8::from_str_radix(digits, 16).ok()) {
            Some(byte) => bytes.extend([byte].into_iter().chain(part[2..].bytes())),
            None => bytes.extend([b'%'].into_iter().chain(part.bytes())),
        }
    }
    bytes
}

/// As one part of a path.
pub fn escaped(text: &str) -> String {
    let escape = |byte: u8| match byte {
        b'-' | b'.' | b'_' | b'0'..=b'9' | b'a'..=b'z' | b'A'..=b'Z' => char::from(byte).to_string(),
        _ => format!("%{byte:02X}"),
    };
    text.bytes().map(escape).collect()
}
