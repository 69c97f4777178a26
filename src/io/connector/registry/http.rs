//! One server of a registry. No redirect is followed and no proxy is used, so a login goes only where the user sent it.

use std::time::Duration;

use openssl::ssl::SslConnector;
use ureq::Agent;
use ureq::unversioned::resolver::DefaultResolver;
use ureq::unversioned::transport::{Connector, TcpConnector};

use super::tls::Tls;

const LONGEST_ANSWER: u64 = 64 << 20;

pub struct Server {
    /// Without a login, or a slash at its end.
    pub url: String,
    authorization: Option<String>,
    agent: Agent,
}

pub struct Answer {
    pub status: u16,
    pub body: Vec<u8>,
}

impl Server {
    pub fn new(url: String, authorization: Option<String>, tls: Option<SslConnector>, timeout: Duration) -> Self {
        let config = Agent::config_builder()
            .proxy(None)
            .max_redirects(0)
            .max_idle_connections(0)
            .http_status_as_error(false)
            .timeout_global(Some(timeout))
            .user_agent("pol")
            .accept("application/vnd.schemaregistry.v1+json, application/json");
        let connector = ().chain(TcpConnector::default()).chain(Tls(tls));
        Self { url, authorization, agent: Agent::with_parts(config.build(), connector, DefaultResolver::default()) }
    }

    pub fn get(&self, path: &str) -> Result<Answer, ureq::Error> {
        let request = self.agent.get(format!("{}/{path}", self.url));
        let mut answer =
            self.authorization.iter().fold(request, |get, login| get.header("Authorization", login)).call()?;
        let body = answer.body_mut().with_config().limit(LONGEST_ANSWER).read_to_vec()?;
        Ok(Answer { status: answer.status().as_u16(), body })
    }
}
