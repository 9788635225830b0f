//! What a database URL says: where the server is, and how far to trust it.

use std::sync::Arc;
use std::time::Duration;

use rustls::pki_types::CertificateDer;
use rustls::pki_types::pem::PemObject;
use tokio_postgres::Config;
use tokio_postgres::config::{Host, SslMode, TargetSessionAttrs};
use tokio_postgres_rustls::MakeRustlsConnect;

use super::describe;
use crate::{Error, Result};

pub struct Address {
    pub config: Config,
    pub tls: MakeRustlsConnect,
    /// For people to read, and so without any password.
    pub location: String,
}

pub fn read(url: &str) -> Result<Address> {
    let invalid = |cause: String| Error::Setting(format!("CELLS_DATABASE_URL is invalid: {cause}"));
    // The driver knows neither `sslrootcert` nor the modes that verify, so those two are read here.
    let (address, query) = url.split_once('?').unwrap_or((url, ""));
    let setting = |name| query.split('&').find_map(|pair| pair.strip_prefix(name)?.strip_prefix('='));
    let is_ours = |pair: &&str| pair.starts_with("sslmode=") || pair.starts_with("sslrootcert=");
    let rest = query.split('&').filter(|pair| !is_ours(pair)).collect::<Vec<_>>().join("&");
    let url = if rest.is_empty() { address.into() } else { format!("{address}?{rest}") };
    let mut config: Config = url.parse().map_err(|error| invalid(describe(&error)))?;
    let is_local =
        config.get_hosts().iter().all(is_local) && config.get_hostaddrs().iter().all(|it| it.is_loopback());
    let mode = match setting("sslmode") {
        None if is_local && config.get_ssl_mode() != SslMode::Require => SslMode::Disable,
        Some("disable") => SslMode::Disable,
        Some("allow" | "prefer") => SslMode::Prefer,
        None | Some("require" | "verify-ca" | "verify-full") => SslMode::Require,
        Some(other) => return Err(invalid(format!("there is no sslmode `{other}`"))),
    };
    config.ssl_mode(mode);
    // A replica would give stale reads.
    if setting("target_session_attrs").is_none() {
        config.target_session_attrs(TargetSessionAttrs::ReadWrite);
    }
    // Left to itself, the kernel waits a quarter of an hour for a server that has vanished, and all writes with it.
    config.keepalives_idle(Duration::from_secs(10)).keepalives_interval(Duration::from_secs(5));
    config.tcp_user_timeout(config.get_tcp_user_timeout().copied().unwrap_or(Duration::from_secs(30)));
    config.connect_timeout(config.get_connect_timeout().copied().unwrap_or(Duration::from_secs(10)));
    let roots = match setting("sslrootcert").filter(|path| *path != "system") {
        _ if mode == SslMode::Disable => Vec::new(),
        Some(path) => {
            let path = percent_encoding::percent_decode_str(path).decode_utf8_lossy();
            let certificates = CertificateDer::pem_file_iter(&*path).and_then(Iterator::collect);
            certificates.map_err(|error| invalid(format!("cannot read {path}: {error}")))?
        }
        None => rustls_native_certs::load_native_certs().certs,
    };
    Ok(Address { tls: verifier(roots)?, location: location(&config), config })
}

#[allow(deprecated, reason = "the other provider adds post-quantum exchange, and a large C library to build")]
fn verifier(roots: Vec<CertificateDer<'static>>) -> Result<MakeRustlsConnect> {
    let mut trusted = rustls::RootCertStore::empty();
    trusted.add_parsable_certificates(roots);
    let versions =
        rustls::ClientConfig::builder_with_provider(Arc::new(rustls::crypto::ring::default_provider()))
            .with_safe_default_protocol_versions()
            .map_err(|error| Error::Failed(error.to_string()))?;
    Ok(MakeRustlsConnect::new(versions.with_root_certificates(trusted).with_no_client_auth()))
}

fn is_local(host: &Host) -> bool {
    match host {
        Host::Tcp(name) => {
            name == "localhost" || name.parse().is_ok_and(|it: std::net::IpAddr| it.is_loopback())
        }
        Host::Unix(_) => true,
    }
}

fn location(config: &Config) -> String {
    let host = config.get_hosts().first().map(|host| match host {
        Host::Tcp(name) => name.clone(),
        Host::Unix(path) => path.display().to_string(),
    });
    let (port, database) =
        (config.get_ports().first().unwrap_or(&5432), config.get_dbname().unwrap_or_default());
    format!("postgres://{}:{port}/{database}", host.unwrap_or_default())
}
