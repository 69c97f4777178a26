//! What a client asks for, and whether it may.

use std::io::{self, Read};

/// Browsers send the cookies of every other program on `localhost` too.
const MOST_BYTES: usize = 64 << 10;
const MOST_HEADERS: usize = 100;

#[derive(Debug, PartialEq, Eq)]
pub struct Request {
    pub path: String,
    pub is_head: bool,
    /// Each name with its value.
    pub query: Vec<(String, String)>,
}

#[derive(Debug, PartialEq, Eq)]
pub struct Refusal {
    pub status: &'static str,
    pub reason: &'static str,
}

impl Refusal {
    pub const NOT_FOUND: Self = Self { status: "404 Not Found", reason: "The page is at /.\n" };
    const MALFORMED: Self = Self { status: "400 Bad Request", reason: "This is not an HTTP/1 request.\n" };
    const FOREIGN: Self = Self { status: "403 Forbidden", reason: "Open the page as 127.0.0.1 or localhost.\n" };
    const EMBEDDED: Self = Self { status: "403 Forbidden", reason: "Other web pages may only link to this one.\n" };
    const WRITING: Self = Self { status: "405 Method Not Allowed", reason: "The page is read-only.\n" };
    const LONG: Self = Self { status: "431 Request Header Fields Too Large", reason: "The headers are too long.\n" };
}

impl Request {
    pub fn read(client: &mut impl Read) -> io::Result<Result<Self, Refusal>> {
        let (mut bytes, mut filled) = (vec![0; MOST_BYTES], 0);
        while filled < MOST_BYTES {
            match client.read(&mut bytes[filled..])? {
                0 => return Err(io::ErrorKind::UnexpectedEof.into()),
                count => filled += count,
            }
            let mut headers = [httparse::EMPTY_HEADER; MOST_HEADERS];
            let mut head = httparse::Request::new(&mut headers);
            match head.parse(&bytes[..filled]) {
                Ok(httparse::Status::Complete(_)) => return Ok(Self::checked(&head)),
                Ok(httparse::Status::Partial) => {}
                Err(httparse::Error::TooManyHeaders) => break,
                Err(_) => return Ok(Err(Refusal::MALFORMED)),
            }
        }
        Ok(Err(Refusal::LONG))
    }

    fn checked(head: &httparse::Request) -> Result<Self, Refusal> {
        let mut hosts = head.headers.iter().filter(|header| header.name.eq_ignore_ascii_case("host"));
        if !hosts.next().is_some_and(|host| is_loopback(host.value)) || hosts.next().is_some() {
            return Err(Refusal::FOREIGN);
        }
        if !matches!(head.method, Some("GET" | "HEAD")) {
            return Err(Refusal::WRITING);
        }
        let header = |name: &str| head.headers.iter().find(|it| it.name.eq_ignore_ascii_case(name)).map(|it| it.value);
        let is_foreign = header("sec-fetch-site").is_some_and(|site| !matches!(site, b"same-origin" | b"none"));
        if is_foreign && header("sec-fetch-dest") != Some(b"document") {
            return Err(Refusal::EMBEDDED);
        }
        let target = head.path.unwrap_or_default();
        let (path, query) = target.split_once('?').unwrap_or((target, ""));
        let pairs = query.split('&').filter_map(|pair| pair.split_once('='));
        let query = pairs.map(|(name, value)| (decoded(name), decoded(value))).collect();
        Ok(Self { path: path.to_owned(), is_head: head.method == Some("HEAD"), query })
    }

    pub fn value(&self, name: &str) -> Option<&str> {
        self.query.iter().find(|(other, _)| other == name).map(|(_, value)| value.as_str())
    }
}

/// A part of a query, as `URLSearchParams` writes it.
fn decoded(text: &str) -> String {
    let text = text.replace('+', " ");
    let mut pieces = text.split('%');
    let mut bytes = pieces.next().unwrap_or_default().as_bytes().to_vec();
    for piece in pieces {
        match piece.get(..2).and_then(|digits| u8::from_str_radix(digits, 16).ok()) {
            Some(byte) => bytes.extend([byte].into_iter().chain(piece[2..].bytes())),
            None => bytes.extend("%".bytes().chain(piece.bytes())),
        }
    }
    String::from_utf8_lossy(&bytes).into_owned()
}

/// A web site can point its own name at 127.0.0.1, and only this header tells. A tunnel may have any port.
fn is_loopback(host: &[u8]) -> bool {
    let host = String::from_utf8_lossy(host).to_ascii_lowercase();
    let name = host.rsplit_once(':').filter(|(_, port)| port.parse::<u16>().is_ok()).map_or(&*host, |(name, _)| name);
    matches!(name, "127.0.0.1" | "localhost" | "[::1]")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(text: &str) -> Result<Request, Refusal> {
        let (first, rest) = text.as_bytes().split_at(7);
        Request::read(&mut first.chain(rest)).unwrap()
    }

    #[test]
    fn only_names_of_loopback_are_hosts() {
        let get = |host: &str| read(&format!("GET /a?b HTTP/1.1\r\nhOst: {host}\r\n\r\n"));
        for host in ["127.0.0.1:7650", "localhost", "LocalHost:1", "[::1]", "[::1]:80"] {
            assert_eq!(get(host), Ok(Request { path: "/a".into(), is_head: false, query: Vec::new() }), "{host}");
        }
        for host in ["", "a.test", "localhost.test:80", "127.0.0.1.test", "localhost:1@a.test", "localhost\r\nHost: a"]
        {
            assert_eq!(get(host), Err(Refusal::FOREIGN), "{host}");
        }
        assert_eq!(read("GET / HTTP/1.0\r\n\r\n"), Err(Refusal::FOREIGN));
    }

    #[test]
    fn a_query_is_decoded() {
        let request = read("GET /?%24a=1%2B1+%C3%A4%26&b=5%&c=%é HTTP/1.1\r\nHost: localhost\r\n\r\n").unwrap();
        assert_eq!(
            ["$a", "b", "c", "d"].map(|name| request.value(name)),
            [Some("1+1 ä&"), Some("5%"), Some("%é"), None]
        );
    }

    #[test]
    fn other_requests_are_refused() {
        assert_eq!(read("PUT / HTTP/1.1\r\nHost: localhost\r\n\r\n"), Err(Refusal::WRITING));
        assert_eq!(read("temp,humidity\n"), Err(Refusal::MALFORMED));
        assert_eq!(read(&format!("GET /{}", "a".repeat(MOST_BYTES))), Err(Refusal::LONG));
        assert_eq!(read(&format!("GET / HTTP/1.1\r\n{}\r\n", "A: b\r\n".repeat(101))), Err(Refusal::LONG));
    }
}
