//! Whom the registry's client trusts, and how it shows who it is.

use openssl::error::ErrorStack;
use openssl::pkey::PKey;
use openssl::ssl::{SslConnector, SslMethod, SslVersion};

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
