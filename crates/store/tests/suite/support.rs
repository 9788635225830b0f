//! Places to keep a store, and short ways to write and read one.

use std::time::Duration;

use cells_store::{Draft, Error, Options, Retention, Rows, Scope, Source, Store, View};
use cells_syntax::{Indicator, Term};
use tempfile::TempDir;

use crate::server::Server;

pub type Outcome<T = ()> = Result<T, Box<dyn std::error::Error + Send + Sync>>;

pub const NO_TIME: Retention = Retention { age: Duration::ZERO, bytes: u64::MAX, grace: Duration::ZERO };

/// An empty database and a home, both gone when it is dropped.
pub struct Place {
    pub options: Options,
    _home: TempDir,
}

impl Place {
    pub fn sqlite() -> Outcome<Self> {
        let home = tempfile::tempdir()?;
        Ok(Self { options: Options::new(home.path().join("home")), _home: home })
    }

    /// There is none where PostgreSQL is not installed.
    pub fn postgres() -> Outcome<Option<Self>> {
        Server::shared()?.map(|server| Self::on(&server)).transpose()
    }

    pub fn on(server: &Server) -> Outcome<Self> {
        let mut place = Self::sqlite()?;
        place.options.database_url = Some(server.create_database()?);
        Ok(place)
    }

    /// Each store that this gives shares nothing with the others, as if it were in another process.
    pub fn open(&self) -> Result<Store, Error> {
        Store::open(self.options.clone())
    }

    pub fn open_with(&self, adjust: impl FnOnce(&mut Options)) -> Result<Store, Error> {
        let mut options = self.options.clone();
        adjust(&mut options);
        Store::open(options)
    }

    /// Runs a statement behind the store's back.
    pub fn tamper(&self, sql: &str) -> Outcome {
        match &self.options.database_url {
            Some(url) => postgres::Client::connect(url, postgres::NoTls)?.batch_execute(sql)?,
            None => self.file()?.execute_batch(sql)?,
        }
        Ok(())
    }

    /// The number that a query gives.
    pub fn count(&self, sql: &str) -> Outcome<i64> {
        let sql = format!("SELECT CAST(({sql}) AS BIGINT)");
        Ok(match &self.options.database_url {
            Some(url) => postgres::Client::connect(url, postgres::NoTls)?.query_one(&sql, &[])?.get(0),
            None => self.file()?.query_row(&sql, [], |row| row.get(0))?,
        })
    }

    pub fn file(&self) -> Outcome<rusqlite::Connection> {
        Ok(rusqlite::Connection::open(self.options.home.join("cells.db"))?)
    }
}

pub fn scope(namespace: &str) -> Scope {
    Scope::new("ada", "local", namespace)
}

pub fn source(name: &str) -> Source {
    Source::new(name, "ada")
}

pub fn term(text: &str) -> Term {
    cells_syntax::parse(text).expect("a test's terms are well formed")
}

pub fn p(arity: u32) -> Indicator {
    Indicator::new("p", arity)
}

/// `p(Key, Value)`.
pub fn pair(key: i64, value: i64) -> Term {
    Term::compound("p", [Term::int(key), Term::int(value)])
}

/// Commits a change to the cell `main`.
pub fn change<T>(store: &Store, change: impl FnMut(&mut Draft) -> Result<T, Error>) -> Result<View, Error> {
    Ok(store.write(&scope("main"), change)?.1)
}

pub fn assert_all(store: &Store, holder: &str, clauses: &[&str]) -> Result<View, Error> {
    change(store, |draft| {
        clauses.iter().try_for_each(|it| draft.assert(term(it).as_ref(), &source(holder)).map(drop))
    })
}

/// Appends `p(0, 0)` to `p(count - 1, 0)`.
pub fn load_pairs(store: &Store, count: i64) -> Result<View, Error> {
    let bulk = source("bulk");
    change(store, |draft| (0..count).try_for_each(|key| draft.append(pair(key, 0).as_ref(), &bulk).map(drop)))
}

pub fn texts(pages: impl Iterator<Item = Result<Rows, Error>>) -> Result<Vec<String>, Error> {
    let pages = pages.collect::<Result<Vec<_>, _>>()?;
    Ok(pages.iter().flat_map(Rows::iter).map(|row| row.term.to_string()).collect())
}

/// Every clause of a cell.
pub fn listing(view: &View) -> Result<Vec<String>, Error> {
    texts(view.predicates().into_iter().flat_map(|(indicator, _)| view.pages(indicator)))
}
