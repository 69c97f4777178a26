//! Whom the registry's client trusts, and how it shows who it is.

use std::io::{self, ErrorKind, Read, Write};

use openssl::error::ErrorStack;
use openssl::pkey::PKey;
use openssl::ssl::{HandshakeError, SslConnector, SslMethod, SslStream, SslVersion};
use ureq::unversioned::transport::{
    Buffers, ConnectionDetails, Connector, Either, LazyBuffers, NextTimeout, Transport, TransportAdapter,
};

use super::settings::Settings;
use crate::data::text::quote;
use crate::error::Fault;

pub fn connector(settings: &Settings<'_>) -> Result<SslConnector, Fault> {
    let failed = |action: String| {
        move |errors: ErrorStack| {
            let cause = errors.errors().iter().find_map(|error| error.reason()).unwrap_or("it is not PEM");
            Fault::new(format!("cannot {action}: {cause}"))
        }
    };
    let reading = |path: &str| failed(format!("read {} for the registry", quote(path)));
    let read = |path: &str| std::fs::read(path).map_err(|cause| Fault::io("read", &quote(path), &cause));
    let mut builder = SslConnector::builder(SslMethod::tls_client()).map_err(failed("set up TLS".to_owned()))?;
    builder.set_min_proto_version(Some(SslVersion::TLS1_2)).map_err(failed("set up TLS".to_owned()))?;

    let own = settings.get("ssl.ca.location");
    if own.is_some() {
        builder.set_cert_store(
            openssl::x509::store::X509StoreBuilder::new().map_err(failed("set up TLS".to_owned()))?.build(),
        );
    } else {
        // Our OpenSSL does not know where this system keeps its certificates.
        openssl_probe::probe().cert_file.iter().for_each(|file| _ = builder.set_ca_file(file));
    }
    if let Some(path) = own.or(settings.of_brokers("ssl.ca.location")).filter(|path| *path != "probe") {
        let metadata = std::fs::metadata(path).map_err(|cause| Fault::io("read", &quote(path), &cause))?;
        let (file, folder) = if metadata.is_dir() { (None, Some(path.as_ref())) } else { (Some(path.as_ref()), None) };
        builder.load_verify_locations(file, folder).map_err(reading(path))?;
    }

    let has_own = settings.get("ssl.certificate.location").is_some();
    let get = |name| if has_own { settings.get(name) } else { settings.of_brokers(name) };
    if let Some(certificate) = get("ssl.certificate.location") {
        read(certificate)?;
        builder.set_certificate_chain_file(certificate).map_err(reading(certificate))?;
        let (path, password) = (get("ssl.key.location").unwrap_or(certificate), get("ssl.key.password").unwrap_or(""));
        let key = PKey::private_key_from_pem_passphrase(&read(path)?, password.replace('\0', "").as_bytes());
        key.and_then(|key| builder.set_private_key(&key)).map_err(reading(path))?;
    }
    Ok(builder.build())
}

/// Gives ureq the OpenSSL that the brokers have, so that the same certificates and encrypted keys serve both.
#[derive(Debug)]
pub struct Tls(pub Option<SslConnector>);

pub struct Encrypted<T: Transport> {
    stream: SslStream<TransportAdapter<T>>,
    buffers: LazyBuffers,
}

impl<T: Transport> Connector<T> for Tls {
    type Out = Either<T, Encrypted<T>>;

    fn connect(&self, to: &ConnectionDetails<'_>, plain: Option<T>) -> Result<Option<Self::Out>, ureq::Error> {
        let (Some(tls), Some(host)) = (&self.0, to.uri.host()) else { return Ok(plain.map(Either::A)) };
        let Some(mut plain) = plain.map(|plain| TransportAdapter::new(plain, to.current_time.clone())) else {
            return Ok(None);
        };
        plain.set_timeout(to.timeout);
        let stream = tls.connect(host.trim_matches(['[', ']']), plain).map_err(handshake_error)?;
        let buffers = LazyBuffers::new(to.config.input_buffer_size(), to.config.output_buffer_size());
        Ok(Some(Either::B(Encrypted { stream, buffers })))
    }
}

/// Its kind is `InvalidData` if trying again will not help.
fn handshake_error<S>(error: HandshakeError<S>) -> io::Error {
    let HandshakeError::Failure(stream) = error else { return ErrorKind::TimedOut.into() };
    let reason = stream.error().ssl_error().and_then(|stack| stack.errors().iter().find_map(|error| error.reason()));
    let refusal = |cause: String| io::Error::new(ErrorKind::InvalidData, cause);
    match (stream.ssl().verify_result(), reason) {
        (result, _) if result.as_raw() != 0 => refusal(format!("its certificate is not trusted: {result}")),
        (_, Some(reason)) => refusal(format!("TLS failed: {reason}")),
        (_, None) => io::Error::other("it does not finish the TLS handshake"),
    }
}

impl<T: Transport> Transport for Encrypted<T> {
    fn buffers(&mut self) -> &mut dyn Buffers {
        &mut self.buffers
    }

    fn transmit_output(&mut self, amount: usize, timeout: NextTimeout) -> Result<(), ureq::Error> {
        self.stream.get_mut().set_timeout(timeout);
        Ok(self.stream.write_all(&self.buffers.output()[..amount])?)
    }

    fn await_input(&mut self, timeout: NextTimeout) -> Result<bool, ureq::Error> {
        self.stream.get_mut().set_timeout(timeout);
        let amount = self.stream.read(self.buffers.input_append_buf())?;
        self.buffers.input_appended(amount);
        Ok(amount > 0)
    }

    fn is_open(&mut self) -> bool {
        self.stream.get_mut().get_mut().is_open()
    }

    fn is_tls(&self) -> bool {
        true
    }
}

impl<T: Transport> std::fmt::Debug for Encrypted<T> {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str("Encrypted")
    }
}
