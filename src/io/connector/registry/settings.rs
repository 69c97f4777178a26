//! The registry's address, login and certificates, under the names that Confluent's clients use.

use std::fmt::Display;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
use ureq::http::Uri;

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
    /// Without its login, or a slash at its end.
    pub name: String,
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
        let scheme = ["http", "https"].into_iter().find(|known| scheme.eq_ignore_ascii_case(known))?;
        // A secret may have slashes that nobody has escaped.
        let (login, rest) = rest.rsplit_once('@').map_or((None, rest), |(login, rest)| (Some(login), rest));
        let name = format!("{scheme}://{}", rest.trim_end_matches('/'));
        let uri = name.parse::<Uri>().ok().filter(|_| !name.contains(['?', '#']))?;
        let (host, authority) = (uri.host()?, uri.authority()?);
        let login = login.map(|login| percent_decode_str(login).collect());
        // A port that is no number would be passed over.
        let is_whole = !host.is_empty() && (uri.port().is_some() || authority == host);
        is_whole.then_some(Self { is_secure: scheme == "https", name, login })
    }
}

/// As one part of a path.
pub fn escaped(text: &str) -> impl Display {
    const RESERVED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_');
    utf8_percent_encode(text, RESERVED)
}
