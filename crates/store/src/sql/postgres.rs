//! PostgreSQL: one database that any number of nodes share.

use std::error::Error as _;
use std::sync::Arc;
use std::time::Duration;

use foldhash::HashMap;
use postgres::config::{Host, SslMode};
use postgres::error::{Severity, SqlState};
use postgres::fallible_iterator::FallibleIterator;
use postgres::types::{ToSql, Type};
use postgres::{Client, Config, Statement};
use rustls::pki_types::CertificateDer;
use rustls::pki_types::pem::PemObject;
use tokio_postgres_rustls::MakeRustlsConnect;

use super::{Connect, Connection, Field, News, Param, Purpose, Tuple};
use crate::seal::Name;
use crate::{Error, Result};

/// Every statement is written for an index, and a plan made while a table was empty would scan it for ever.
/// A node that is stopped inside a transaction loses it, so that the others can go on.
const SESSION: &str = "
    SET search_path = cells; SET enable_seqscan = off; SET jit = off;
    SET lock_timeout = '60s'; SET idle_in_transaction_session_timeout = '20s';
    SELECT set_config('synchronous_commit', 'on', false) WHERE current_setting('synchronous_commit') = 'off'";
/// The advisory lock that migrations take: `cells` in ASCII.
const MIGRATION_LOCK: i64 = 0x63_65_6c_6c_73;

pub fn connector(url: &str) -> Result<(String, Connect)> {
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
    config.ssl_mode(mode).keepalives_idle(Duration::from_secs(30));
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
    let (tls, location) = (verifier(roots)?, location(&config));
    let hint =
        if mode == SslMode::Require { " (TLS is required, unless the URL has sslmode=disable)" } else { "" };
    let place = location.clone();
    let connect = move || -> Result<Box<dyn Connection>> {
        let unreachable = |error| Error::Unreachable(format!("{place}: {}{hint}", describe(&error)));
        let mut client = config.connect(tls.clone()).map_err(unreachable)?;
        client.batch_execute(SESSION).map_err(explain)?;
        Ok(Box::new(Postgres {
            client,
            statements: HashMap::default(),
            announcements: String::new(),
            is_listening: false,
        }))
    };
    Ok((location, Box::new(connect)))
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

fn describe(error: &postgres::Error) -> String {
    match (error.as_db_error(), error.source()) {
        (Some(refusal), _) => refusal.message().into(),
        (None, Some(cause)) => format!("{error}: {cause}"),
        (None, None) => error.to_string(),
    }
}

fn explain(error: postgres::Error) -> Error {
    let message = describe(&error);
    let Some(refusal) = error.as_db_error().filter(|it| it.parsed_severity() == Some(Severity::Error)) else {
        return Error::Unreachable(message);
    };
    match *refusal.code() {
        SqlState::T_R_DEADLOCK_DETECTED
        | SqlState::T_R_SERIALIZATION_FAILURE
        | SqlState::LOCK_NOT_AVAILABLE => Error::Busy,
        SqlState::DISK_FULL => Error::Full,
        _ => Error::Failed(message),
    }
}

struct Postgres {
    client: Client,
    statements: HashMap<String, Statement>,
    announcements: String,
    is_listening: bool,
}

impl Postgres {
    fn prepare(&mut self, sql: &str, params: &[Param<'_>]) -> Result<Statement> {
        if let Some(statement) = self.statements.get(sql) {
            return Ok(statement.clone());
        }
        let kind = |param: &Param<'_>| if matches!(param, Param::Int(_)) { Type::INT8 } else { Type::BYTEA };
        let types: Vec<Type> = params.iter().map(kind).collect();
        let statement = self.client.prepare_typed(&sql.replace('?', "$"), &types).map_err(explain)?;
        self.statements.insert(sql.into(), statement.clone());
        Ok(statement)
    }
}

fn values<'a>(params: &'a [Param<'_>]) -> Vec<&'a (dyn ToSql + Sync)> {
    let value = |param: &'a Param<'_>| -> &'a (dyn ToSql + Sync) {
        match param {
            Param::Int(value) => value,
            Param::Bytes(bytes) => bytes,
        }
    };
    params.iter().map(value).collect()
}

fn field(row: &postgres::Row, column: usize) -> Result<Field> {
    let field = match *row.columns()[column].type_() {
        Type::BYTEA => row.try_get(column).map(|bytes: Option<_>| bytes.map(Field::Bytes)),
        Type::INT4 => {
            row.try_get(column).map(|value: Option<i32>| value.map(|value| Field::Int(value.into())))
        }
        _ => row.try_get(column).map(|value: Option<_>| value.map(Field::Int)),
    };
    Ok(field.map_err(|error| Error::Failed(describe(&error)))?.unwrap_or(Field::Null))
}

impl Connection for Postgres {
    fn execute(&mut self, sql: &str, params: &[Param<'_>]) -> Result<u64> {
        let statement = self.prepare(sql, params)?;
        self.client.execute(&statement, &values(params)).map_err(explain)
    }

    fn query(&mut self, sql: &str, params: &[Param<'_>]) -> Result<Vec<Tuple>> {
        let statement = self.prepare(sql, params)?;
        let rows = self.client.query(&statement, &values(params)).map_err(explain)?;
        rows.iter()
            .map(|row| (0..row.len()).map(|column| field(row, column)).collect::<Result<_>>().map(Tuple))
            .collect()
    }

    fn script(&mut self, sql: &str) -> Result<()> {
        self.client.batch_execute(sql).map_err(explain)
    }

    fn define(&mut self, sql: &str) -> Result<()> {
        // An administrator may have made the schema for a role that cannot.
        if self.query("SELECT 1 FROM pg_namespace WHERE nspname = 'cells'", &[])?.is_empty() {
            self.script("CREATE SCHEMA cells")?;
        }
        self.script(&sql.replace("BLOB", "BYTEA").replace(" WITHOUT ROWID", ""))
    }

    fn has_schema(&mut self) -> Result<bool> {
        Ok(!self
            .query("SELECT 1 FROM pg_tables WHERE schemaname = 'cells' AND tablename = 'home'", &[])?
            .is_empty())
    }

    fn begin(&mut self, purpose: Purpose) -> Result<()> {
        const WRITE: &str = "BEGIN ISOLATION LEVEL READ COMMITTED";
        match purpose {
            Purpose::Read => self.script("BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY"),
            Purpose::Write => self.script(WRITE),
            Purpose::Migrate => {
                self.script(&format!("{WRITE}; SELECT pg_advisory_xact_lock({MIGRATION_LOCK})"))
            }
        }
    }

    fn commit(&mut self) -> Result<()> {
        match self.script("COMMIT") {
            Err(Error::Unreachable(cause)) => Err(Error::OutcomeUnknown(cause)),
            // A transaction that notifies commits under one lock for the whole server, so this is another.
            Ok(()) if !self.announcements.is_empty() => {
                let _ = self.client.batch_execute(&std::mem::take(&mut self.announcements));
                Ok(())
            }
            outcome => outcome,
        }
    }

    fn announce(&mut self, cell: Name) {
        self.announcements += &format!("NOTIFY cells, '{}';", hex::encode(cell));
    }

    fn listen(&mut self) -> Result<News> {
        if !std::mem::replace(&mut self.is_listening, true) {
            return self.script("LISTEN cells").map(|()| News::Any);
        }
        let heard =
            self.client.notifications().timeout_iter(Duration::from_millis(250)).next().map_err(explain)?;
        if self.client.is_closed() {
            return Err(Error::Unreachable("the connection was closed".into()));
        }
        Ok(News::Of(heard.and_then(|it| hex::FromHex::from_hex(it.payload()).ok()).into_iter().collect()))
    }

    /// Dead rows and the write-ahead log are the server's, and go when it vacuums and recycles them.
    fn scrub(&mut self) -> Result<()> {
        Ok(())
    }

    /// The server's own checks need an administrator. Every page is sealed, so damage shows in any case.
    fn faults(&mut self) -> Result<Vec<String>> {
        Ok(Vec::new())
    }
}
