//! A stand-in for a schema registry. `.ci/registry` has the tests with a real one.

use std::collections::HashMap;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpListener;
use std::sync::{Arc, Mutex};

use openssl::asn1::Asn1Time;
use openssl::ec::{EcGroup, EcKey};
use openssl::hash::MessageDigest;
use openssl::nid::Nid;
use openssl::pkey::{PKey, Private};
use openssl::ssl::{SslAcceptor, SslMethod, SslVerifyMode};
use openssl::x509::extension::SubjectAlternativeName;
use openssl::x509::{X509, X509Name};
use serde_json::{Value, json};

#[derive(Default)]
pub struct State {
    /// By their paths.
    pub entries: HashMap<String, Value>,
    pub authorization: Option<&'static str>,
    pub is_down: bool,
    pub requests: usize,
}

pub struct Server {
    pub url: String,
    pub state: Arc<Mutex<State>>,
}

impl Server {
    /// The schemas get the ids from 1 on.
    pub fn with(schemas: &[(&str, &str)], tls: Option<SslAcceptor>) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let url = format!("http{}://{}", if tls.is_some() { "s" } else { "" }, listener.local_addr().unwrap());
        let entry = |(&(language, text), id): (&(&str, &str), u32)| {
            (format!("/schemas/ids/{id}"), json!({"schemaType": language, "schema": text}))
        };
        let state =
            Arc::new(Mutex::new(State { entries: schemas.iter().zip(1..).map(entry).collect(), ..State::default() }));
        let shared = state.clone();
        std::thread::spawn(move || {
            for stream in listener.incoming().map_while(Result::ok) {
                match &tls {
                    Some(tls) => tls.accept(stream).into_iter().for_each(|stream| answer(stream, &shared)),
                    None => answer(stream, &shared),
                }
            }
        });
        Self { url, state }
    }

    pub fn change(&self, change: impl FnOnce(&mut State)) {
        change(&mut self.state.lock().unwrap());
    }
}

/// In chunks, as a proxy may.
fn answer(mut stream: impl Read + Write, state: &Mutex<State>) {
    let lines = BufReader::new(&mut stream).lines().map_while(Result::ok);
    let head: Vec<String> = lines.take_while(|line| !line.is_empty()).collect();
    let mut state = state.lock().unwrap();
    state.requests += 1;
    let Some(path) = head.first().and_then(|line| line.split([' ', '?']).nth(1)) else { return };
    let (status, body) = match (state.authorization, state.entries.get(path)) {
        _ if state.is_down => (503, json!({})),
        (Some(value), _) if !head.contains(&format!("authorization: {value}")) => (401, json!({"error_code": 401})),
        (_, Some(entry)) => (200, entry.clone()),
        _ if path.starts_with("/s") => (404, json!({"error_code": 40403, "message": "Schema not found"})),
        _ => (404, json!({"error_code": 404, "message": "No such page"})),
    };
    let body = body.to_string();
    let chunks = format!("1\r\n{}\r\n{:x}\r\n{}\r\n0\r\n\r\n", &body[..1], body.len() - 1, &body[1..]);
    let _ = write!(stream, "HTTP/1.1 {status} X\r\nTransfer-Encoding: chunked\r\n\r\n{chunks}");
}

/// A key, and a certificate for 127.0.0.1 that it has signed itself.
pub fn identity() -> (PKey<Private>, X509) {
    let key =
        PKey::from_ec_key(EcKey::generate(&EcGroup::from_curve_name(Nid::X9_62_PRIME256V1).unwrap()).unwrap()).unwrap();
    let (mut name, mut certificate) = (X509Name::builder().unwrap(), X509::builder().unwrap());
    name.append_entry_by_text("CN", "registry").unwrap();
    let name = name.build();
    certificate.set_version(2).unwrap();
    certificate.set_subject_name(&name).unwrap();
    certificate.set_issuer_name(&name).unwrap();
    certificate.set_pubkey(&key).unwrap();
    certificate.set_not_before(&Asn1Time::from_unix(0).unwrap()).unwrap();
    certificate.set_not_after(&Asn1Time::days_from_now(1).unwrap()).unwrap();
    let address = SubjectAlternativeName::new().ip("127.0.0.1").build(&certificate.x509v3_context(None, None));
    certificate.append_extension(address.unwrap()).unwrap();
    certificate.sign(&key, MessageDigest::sha256()).unwrap();
    (key, certificate.build())
}

/// It lets in only those who show the same certificate.
pub fn mutual_tls((key, certificate): &(PKey<Private>, X509)) -> SslAcceptor {
    let mut tls = SslAcceptor::mozilla_intermediate_v5(SslMethod::tls_server()).unwrap();
    tls.set_private_key(key).unwrap();
    tls.set_certificate(certificate).unwrap();
    tls.cert_store_mut().add_cert(certificate.clone()).unwrap();
    tls.set_verify(SslVerifyMode::PEER | SslVerifyMode::FAIL_IF_NO_PEER_CERT);
    tls.build()
}
