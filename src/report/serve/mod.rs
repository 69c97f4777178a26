//! A read-only HTTP server on loopback, for one live page.
//!
//! Each connection has a thread of its own and a deadline, and their number is capped. So no client can hold up the
//! caller or make it grow.

mod request;
mod shown;

use std::io::{self, Write};
use std::net::{Ipv4Addr, TcpListener, TcpStream};
use std::sync::Arc;
use std::thread;
use std::time::{Duration, Instant};

use self::request::Refusal;
pub use self::request::Request;
pub use self::shown::Shown;
use crate::error::Fault;

const MOST_CONNECTIONS: usize = 32;
/// For a request, and again for its answer.
const TIMEOUT: Duration = Duration::from_secs(5);

pub struct Resource {
    pub media_type: &'static str,
    pub body: String,
}

impl Resource {
    pub fn html(body: String) -> Self {
        Self { media_type: "text/html", body }
    }

    pub fn json(data: &serde_json::Value) -> Self {
        Self { media_type: "application/json", body: data.to_string() }
    }
}

/// Gives what a request asks for. It is called on the server's threads.
type Site = dyn Fn(&Request) -> Option<Resource> + Send + Sync;

/// Serves until the program ends, and gives the address. Port 0 is any free one.
pub fn serve(port: u16, site: impl Fn(&Request) -> Option<Resource> + Send + Sync + 'static) -> Result<String, Fault> {
    let refused = |cause: io::Error| Fault::io("listen on", &format!("port {port}"), &cause);
    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, port)).map_err(refused)?;
    let address = listener.local_addr().map_err(refused)?;
    thread::Builder::new().spawn(move || accept(&listener, Arc::new(site))).map_err(refused)?;
    Ok(format!("http://{address}/"))
}

fn accept(listener: &TcpListener, site: Arc<Site>) {
    loop {
        // Each connection holds the site. Beyond the cap, clients wait in the system's queue.
        if Arc::strong_count(&site) <= MOST_CONNECTIONS
            && let Ok((client, _)) = listener.accept()
        {
            let site = Arc::clone(&site);
            // What fails here concerns that client alone.
            let _ = thread::Builder::new().spawn(move || answer(client, &*site));
        } else {
            thread::sleep(Duration::from_millis(20));
        }
    }
}

fn answer(client: TcpStream, site: &Site) -> io::Result<()> {
    let mut client = Timed { client, deadline: Instant::now() + TIMEOUT };
    let request = Request::read(&mut client)?;
    let wants_body = !request.as_ref().is_ok_and(|request| request.is_head);
    let (status, Resource { media_type, body }) =
        match request.and_then(|request| site(&request).ok_or(Refusal::NOT_FOUND)) {
            Ok(resource) => ("200 OK", resource),
            Err(Refusal { status, reason }) => (status, Resource { media_type: "text/plain", body: reason.to_owned() }),
        };
    let head = format!(
        "HTTP/1.1 {status}\r\n\
         Content-Type: {media_type}; charset=utf-8\r\n\
         Content-Length: {}\r\n\
         Allow: GET, HEAD\r\n\
         Cache-Control: no-store\r\n\
         Connection: close\r\n\
         Content-Security-Policy: frame-ancestors 'none'\r\n\
         Cross-Origin-Resource-Policy: same-origin\r\n\
         X-Content-Type-Options: nosniff\r\n\r\n",
        body.len()
    );
    client.deadline = Instant::now() + TIMEOUT;
    client.write_all(head.as_bytes())?;
    client.write_all(if wants_body { body.as_bytes() } else { b"" })?;
    // Closing with a part of the request unread would reset the connection, and the answer could be lost.
    client.client.shutdown(std::net::Shutdown::Write)?;
    io::copy(&mut client, &mut io::sink()).map(drop)
}

/// A socket's own timeout starts anew with each byte, so a slow client could stay for good.
struct Timed {
    client: TcpStream,
    deadline: Instant,
}

impl Timed {
    fn time_left(&self) -> io::Result<Option<Duration>> {
        self.deadline.checked_duration_since(Instant::now()).map(Some).ok_or(io::ErrorKind::TimedOut.into())
    }
}

impl io::Read for Timed {
    fn read(&mut self, bytes: &mut [u8]) -> io::Result<usize> {
        self.client.set_read_timeout(self.time_left()?)?;
        self.client.read(bytes)
    }
}

impl Write for Timed {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.client.set_write_timeout(self.time_left()?)?;
        self.client.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.client.flush()
    }
}
