//! One GET on a connection of its own. It follows no redirect, so a login goes only where the user sent it.

use std::io::{self, ErrorKind, Read, Write};
use std::net::{TcpStream, ToSocketAddrs};
use std::time::{Duration, Instant};

use httparse::Status;
use openssl::ssl::{HandshakeError, SslConnector};

use super::settings::Url;

const LONGEST_ANSWER: usize = 64 << 20;

pub struct Server {
    pub url: Url,
    pub authorization: Option<String>,
    pub tls: Option<SslConnector>,
    pub timeout: Duration,
}

pub struct Answer {
    pub status: u16,
    pub body: Vec<u8>,
}

/// Trying again will not help with these.
fn refusal(cause: impl ToString) -> io::Error {
    io::Error::new(ErrorKind::InvalidData, cause.to_string())
}

impl Server {
    pub fn get(&self, path: &str) -> io::Result<Answer> {
        let (host, port) = self.url.host_and_port().expect("the URL has been checked");
        let mut connected = Err(ErrorKind::NotFound.into());
        for address in (host, port).to_socket_addrs()? {
            connected = connected.or_else(|_| TcpStream::connect_timeout(&address, self.timeout));
        }
        let stream = connected?;
        stream.set_read_timeout(Some(self.timeout))?;
        stream.set_write_timeout(Some(self.timeout))?;
        match &self.tls {
            None => self.exchange(stream, path),
            Some(tls) => self.exchange(tls.connect(host, stream).map_err(handshake_error)?, path),
        }
    }

    fn exchange(&self, mut stream: impl Read + Write, path: &str) -> io::Result<Answer> {
        let (Url { authority, path: base, .. }, start) = (&self.url, Instant::now());
        let login = self.authorization.as_ref().map(|value| format!("Authorization: {value}\r\n")).unwrap_or_default();
        let request = format!(
            "GET {base}/{path} HTTP/1.1\r\nHost: {authority}\r\nUser-Agent: pol\r\nConnection: close\r\n\
             Accept: application/vnd.schemaregistry.v1+json, application/json\r\n{login}\r\n"
        );
        stream.write_all(request.as_bytes())?;
        let (mut bytes, mut buffer) = (Vec::new(), vec![0; 64 << 10]);
        loop {
            let count = match stream.read(&mut buffer) {
                Err(cause) if cause.kind() == ErrorKind::Interrupted => continue,
                count => count?,
            };
            bytes.extend_from_slice(&buffer[..count]);
            match parse(&bytes, count == 0)? {
                Some(answer) => return Ok(answer),
                None if count == 0 => return Err(io::Error::other("it hung up")),
                None if bytes.len() > LONGEST_ANSWER => return Err(refusal("its answer is over the limit of 64 MiB")),
                None if start.elapsed() > self.timeout => return Err(ErrorKind::TimedOut.into()),
                None => {}
            }
        }
    }
}

fn handshake_error(error: HandshakeError<TcpStream>) -> io::Error {
    let HandshakeError::Failure(stream) = error else { return ErrorKind::TimedOut.into() };
    let reason = stream.error().ssl_error().and_then(|stack| stack.errors().iter().find_map(|error| error.reason()));
    match (stream.ssl().verify_result(), reason) {
        (result, _) if result.as_raw() != 0 => refusal(format!("its certificate is not trusted: {result}")),
        (_, Some(reason)) => refusal(format!("TLS failed: {reason}")),
        (_, None) => io::Error::other("it hung up during the TLS handshake"),
    }
}

/// Nothing until it is whole.
fn parse(bytes: &[u8], has_ended: bool) -> io::Result<Option<Answer>> {
    let (mut headers, not_http) = ([httparse::EMPTY_HEADER; 128], || refusal("its answer is not HTTP"));
    let mut head = httparse::Response::new(&mut headers);
    let Status::Complete(size) = head.parse(bytes).map_err(|_| not_http())? else { return Ok(None) };
    let header = |name: &str| {
        let found = head.headers.iter().find(|header| header.name.eq_ignore_ascii_case(name))?;
        str::from_utf8(found.value).ok().map(str::trim)
    };
    let (status, mut rest, mut body) = (head.code.unwrap_or(0), &bytes[size..], Vec::new());
    if !header("transfer-encoding").is_some_and(|coding| coding.eq_ignore_ascii_case("chunked")) {
        let length =
            header("content-length").and_then(|length| length.parse().ok()).or(has_ended.then_some(rest.len()));
        return Ok(length.and_then(|length| rest.get(..length)).map(|body| Answer { status, body: body.to_vec() }));
    }
    while let Status::Complete((start, size)) = httparse::parse_chunk_size(rest).map_err(|_| not_http())? {
        if size == 0 {
            return Ok(Some(Answer { status, body }));
        }
        // A line end follows each chunk.
        let Some((chunk, after)) = rest[start..].split_at_checked(size.min(LONGEST_ANSWER as u64) as usize + 2) else {
            break;
        };
        body.extend_from_slice(&chunk[..chunk.len() - 2]);
        rest = after;
    }
    Ok(None)
}
