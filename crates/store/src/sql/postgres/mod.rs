//! PostgreSQL: one database that any number of nodes share.

mod address;
mod session;

use std::error::Error as _;
use std::time::Duration;

use address::Address;
use foldhash::HashMap;
use session::Session;
use tokio_postgres::Statement;
use tokio_postgres::config::SslMode;
use tokio_postgres::error::{Severity, SqlState};
use tokio_postgres::types::{ToSql, Type};

use super::{Connect, Connection, Field, News, Param, Purpose, Tuple};
use crate::seal::Name;
use crate::{Error, Result, clock};

/// Every statement is written for an index, and a plan made while a table was empty would scan it for ever.
/// A node that is stopped inside a transaction loses it, so that the others can go on.
const SESSION: &str = "
    SET search_path = cells; SET enable_seqscan = off; SET jit = off;
    SET statement_timeout = 0; SET lock_timeout = '60s'; SET idle_in_transaction_session_timeout = '20s';
    SELECT set_config('synchronous_commit', 'on', false) WHERE current_setting('synchronous_commit') = 'off'";
/// The advisory lock that migrations take: `cells` in ASCII.
const MIGRATION_LOCK: i64 = 0x63_65_6c_6c_73;
const MASTER_KEY_LOCK: i64 = MIGRATION_LOCK + 1;
/// The SQLSTATE with which a store that has moved refuses a write.
const MOVED: &str = "LC001";
/// So many statements are sent ahead at most, since each holds a copy of its parameters.
const MOST_AHEAD: usize = 32;

pub fn connector(url: &str) -> Result<(String, Connect)> {
    let Address { config, tls, location } = address::read(url)?;
    let hint = match config.get_ssl_mode() {
        SslMode::Require => " (TLS is required, unless the URL has sslmode=disable)",
        _ => "",
    };
    let place = location.clone();
    let connect = move || -> Result<Box<dyn Connection>> {
        let session = Session::connect(&config, tls.clone())
            .map_err(|error| Error::Unreachable(format!("{place}: {error}")))?
            .map_err(|error| Error::Unreachable(format!("{place}: {}{hint}", describe(&error))))?;
        let mut connection = Postgres {
            session,
            statements: HashMap::default(),
            announcements: String::new(),
            is_listening: false,
        };
        connection.script(SESSION)?;
        Ok(Box::new(connection))
    };
    Ok((location, Box::new(connect)))
}

fn describe(error: &tokio_postgres::Error) -> String {
    match (error.as_db_error(), error.source()) {
        (Some(refusal), _) => refusal.message().into(),
        (None, Some(cause)) => format!("{error}: {cause}"),
        (None, None) => error.to_string(),
    }
}

fn explain(error: tokio_postgres::Error) -> Error {
    let message = describe(&error);
    let Some(refusal) = error.as_db_error().filter(|it| it.parsed_severity() == Some(Severity::Error)) else {
        return Error::Unreachable(message);
    };
    match *refusal.code() {
        SqlState::T_R_DEADLOCK_DETECTED => Error::Deadlock,
        SqlState::T_R_SERIALIZATION_FAILURE | SqlState::LOCK_NOT_AVAILABLE => Error::Busy,
        SqlState::DISK_FULL => Error::Full,
        _ if refusal.code().code() == MOVED => Error::Moved(message),
        _ => Error::Failed(message),
    }
}

fn closed() -> Error {
    Error::Unreachable("the connection was closed".into())
}

struct Postgres {
    session: Session,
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
        let (client, text) = (self.session.client(), sql.replace('?', "$"));
        let statement = self.session.wait(client.prepare_typed(&text, &types)).map_err(explain)?;
        self.statements.insert(sql.into(), statement.clone());
        Ok(statement)
    }

    fn fetch(&mut self, sql: &str, params: &[Param<'_>]) -> Result<Vec<Tuple>> {
        let statement = self.prepare(sql, params)?;
        let rows =
            self.session.wait(self.session.client().query(&statement, &values(params))).map_err(explain)?;
        rows.iter()
            .map(|row| (0..row.len()).map(|column| field(row, column)).collect::<Result<_>>().map(Tuple))
            .collect()
    }

    fn script_later(&self, sql: String) -> impl Future<Output = Result<(), tokio_postgres::Error>> + use<> {
        let client = self.session.client();
        async move { client.batch_execute(&sql).await }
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

fn field(row: &tokio_postgres::Row, column: usize) -> Result<Field> {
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
        self.session.wait(self.session.client().execute(&statement, &values(params))).map_err(explain)
    }

    fn post(&mut self, sql: &str, params: &[Param<'_>]) -> Result<()> {
        let (statement, client, own) = (self.prepare(sql, params)?, self.session.client(), Tuple::of(params));
        let request = Session::queue(async move {
            client.execute(&statement, &values(&own.params().collect::<Vec<_>>())).await.map(drop)
        });
        match self.session.leave(request) {
            ..MOST_AHEAD => Ok(()),
            _ => self.session.wait(async { Ok(()) }).map_err(explain),
        }
    }

    fn query(&mut self, sql: &str, params: &[Param<'_>]) -> Result<Vec<Tuple>> {
        let time = "SELECT (extract(epoch FROM clock_timestamp()) * 1000000)::BIGINT";
        clock::follow(|| Ok(self.fetch(time, &[])?.pop().unwrap_or_default().int(0)))?;
        self.fetch(sql, params)
    }

    fn script(&mut self, sql: &str) -> Result<()> {
        self.session.wait(self.session.client().batch_execute(sql)).map_err(explain)
    }

    fn define(&mut self, sql: &str) -> Result<()> {
        // An administrator may have made the schema for a role that cannot.
        if self.query("SELECT 1 FROM pg_namespace WHERE nspname = 'cells'", &[])?.is_empty() {
            self.script("CREATE SCHEMA cells")?;
        }
        // Sealed bytes do not compress, so a wide row is best left whole.
        let sql = sql.replace("/* wide */", "WITH (toast_tuple_target = 8160)");
        self.script(&sql.replace("BLOB", "BYTEA").replace(" WITHOUT ROWID", ""))
    }

    fn has_table(&mut self, name: &str) -> Result<bool> {
        let select = format!("SELECT 1 FROM pg_tables WHERE schemaname = 'cells' AND tablename = '{name}'");
        Ok(!self.query(&select, &[])?.is_empty())
    }

    fn refuse_writes(&mut self, table: &str, place: Option<&str>) -> Result<()> {
        self.script(&format!("DROP FUNCTION IF EXISTS moved_{table} CASCADE"))?;
        let Some(place) = place else { return Ok(()) };
        self.script(&format!(
            "CREATE FUNCTION moved_{table}() RETURNS trigger LANGUAGE plpgsql
             AS $$BEGIN RAISE USING ERRCODE = '{MOVED}', MESSAGE = TG_ARGV[0]; END$$;
             CREATE TRIGGER moved BEFORE INSERT OR UPDATE OR DELETE ON {table} EXECUTE FUNCTION moved_{table}({place})"
        ))
    }

    fn begin(&mut self, purpose: Purpose) -> Result<()> {
        const WRITE: &str = "BEGIN ISOLATION LEVEL READ COMMITTED";
        match purpose {
            Purpose::Read => self.script("BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY"),
            // A connection that died while idle must show now: later, its transaction might have committed.
            Purpose::Write if self.session.is_closed() => Err(closed()),
            Purpose::Write => {
                self.session.leave(Session::queue(self.script_later(WRITE.into())));
                Ok(())
            }
            Purpose::Migrate => {
                self.script(&format!("{WRITE}; SELECT pg_advisory_xact_lock({MIGRATION_LOCK})"))
            }
        }
    }

    fn lock_master_key(&mut self, alone: bool) -> Result<()> {
        let mode = if alone { "" } else { "_shared" };
        self.post(&format!("SELECT pg_advisory_xact_lock{mode}({MASTER_KEY_LOCK})"), &[])
    }

    fn commit(&mut self) -> Result<()> {
        let commit = Session::queue(self.script_later("COMMIT".into()));
        // A transaction that notifies commits under one lock for the whole server, so the news is another.
        let news = Some(std::mem::take(&mut self.announcements)).filter(|news| !news.is_empty());
        let news = news.map(|news| Session::queue(self.script_later(news)));
        let outcome = self.session.wait(commit).map_err(explain);
        drop(news);
        match outcome {
            Err(Error::Unreachable(cause)) => Err(Error::OutcomeUnknown(cause)),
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
        let heard = self.session.notifications(Duration::from_millis(250));
        if self.session.is_closed() {
            return Err(closed());
        }
        Ok(News::Of(heard.iter().filter_map(|payload| hex::FromHex::from_hex(payload).ok()).collect()))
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
