//! The connections of one process to its database.

use std::sync::{Condvar, Mutex, PoisonError};
use std::time::{Duration, Instant};

use super::{Connect, Connection, Param, Tuple, sqlite};
use crate::{Error, Options, Result, lock};

/// For how long the pool makes do with the connections that it has, after the database has refused one more.
const CROWDED: Duration = Duration::from_secs(1);

/// A bounded pool of connections, opened as they are needed.
pub struct Database {
    connect: Connect,
    pool: Mutex<Pool>,
    returned: Condvar,
    /// For people to read, and so without any password.
    pub location: String,
}

#[derive(Default)]
struct Pool {
    idle: Vec<Box<dyn Connection>>,
    vacancies: usize,
    /// How many open connections are in use.
    lent: usize,
    refused: Option<Instant>,
}

impl Pool {
    fn is_exhausted(&self) -> bool {
        let is_crowded = || self.refused.is_some_and(|time| time.elapsed() < CROWDED);
        self.vacancies == 0 || (self.idle.is_empty() && self.lent > 0 && is_crowded())
    }
}

/// A place in the pool, given back even if its holder panics.
struct Loan<'a> {
    database: &'a Database,
    is_open: bool,
    reusable: Option<Box<dyn Connection>>,
}

impl Drop for Loan<'_> {
    fn drop(&mut self) {
        let mut pool = lock(&self.database.pool);
        pool.idle.extend(self.reusable.take());
        pool.vacancies += 1;
        pool.lent -= usize::from(self.is_open);
        self.database.returned.notify_one();
    }
}

impl Database {
    pub fn new(options: &Options) -> Result<Self> {
        let (location, connect) = match &options.database_url {
            None => sqlite::connector(&options.home)?,
            #[cfg(feature = "postgres")]
            Some(url) => super::postgres::connector(url)?,
            #[cfg(not(feature = "postgres"))]
            Some(_) => return Err(Error::Setting("this build lacks the feature `postgres`".into())),
        };
        let pool = Mutex::new(Pool { vacancies: options.connections.max(1), ..Pool::default() });
        Ok(Self { connect, pool, returned: Condvar::new(), location })
    }

    /// A connection outside the pool.
    pub fn connect(&self) -> Result<Box<dyn Connection>> {
        (self.connect)()
    }

    /// Lends a connection. `work` must not ask for another, and runs again if an idle one turns out dead.
    pub fn with<T>(&self, mut work: impl FnMut(&mut dyn Connection) -> Result<T>) -> Result<T> {
        loop {
            let waited = self.returned.wait_while(lock(&self.pool), |pool| pool.is_exhausted());
            let mut pool = waited.unwrap_or_else(PoisonError::into_inner);
            pool.vacancies -= 1;
            let idle = pool.idle.pop();
            let was_idle = idle.is_some();
            pool.lent += usize::from(was_idle);
            drop(pool);
            let mut loan = Loan { database: self, is_open: was_idle, reusable: None };
            let Some(mut connection) = idle.map_or_else(|| self.open(&mut loan), |it| Ok(Some(it)))? else {
                continue;
            };
            match work(connection.as_mut()) {
                Err(Error::Unreachable(_)) if was_idle => {}
                lost @ Err(Error::Unreachable(_) | Error::OutcomeUnknown(_)) => return lost,
                outcome => {
                    loan.reusable = Some(connection);
                    return outcome;
                }
            }
        }
    }

    /// Gives none if the database has no room for another, and one of those that are open can be waited for.
    fn open(&self, loan: &mut Loan<'_>) -> Result<Option<Box<dyn Connection>>> {
        let connected = self.connect();
        let mut pool = lock(&self.pool);
        loan.is_open = connected.is_ok();
        pool.lent += usize::from(loan.is_open);
        match connected {
            Err(Error::Unreachable(_)) if pool.lent + pool.idle.len() > 0 => {
                pool.refused = Some(Instant::now());
                Ok(None)
            }
            connected => connected.map(Some),
        }
    }

    pub fn query(&self, sql: &str, params: &[Param<'_>]) -> Result<Vec<Tuple>> {
        self.with(|connection| connection.query(sql, params))
    }

    pub fn one(&self, sql: &str, params: &[Param<'_>]) -> Result<Option<Tuple>> {
        self.with(|connection| connection.one(sql, params))
    }

    pub fn scrub(&self) -> Result<()> {
        self.with(|connection| connection.scrub())
    }
}
