//! The master key: made on first use, kept outside the database, and used only to wrap other keys.

use std::fs::File;
use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use crate::seal::{Key, random_id};
use crate::sql::{Connection, params};
use crate::{Error, Options, Result, Store, lock, now, system};

const FILE: &str = "master.key";
/// Holds the new key during a rotation, so that a crash at any moment leaves the right key on disk.
const NEXT_FILE: &str = "master.key.next";
/// The owner of the home key, which no cell has as its id.
pub const HOME: i64 = 0;

pub struct Master {
    home: PathBuf,
    given: bool,
    key: Mutex<Option<Key>>,
}

impl Master {
    pub fn new(options: &Options) -> Result<Self> {
        let key = options.master_key.as_deref().map(|text| parse(text, "CELLS_MASTER_KEY")).transpose()?;
        Ok(Self { home: options.home.clone(), given: key.is_some(), key: Mutex::new(key) })
    }

    /// The key for a store that is being created.
    pub fn first(&self) -> Result<Key> {
        lock(&self.key).clone().map_or_else(|| self.read_or_create(FILE), Ok)
    }

    /// Opens a wrapped key, and gives the master key that did so as well.
    pub fn open(&self, owner: i64, wrapped: &[u8]) -> Result<(Key, Key)> {
        let mut known = lock(&self.key);
        let attempt = |master: &Key| Some((master.unwrap_key(owner, wrapped)?, master.clone()));
        if let Some(keys) = known.as_ref().and_then(attempt) {
            return Ok(keys);
        }
        if self.given {
            return Err(Error::WrongKey("CELLS_MASTER_KEY".into()));
        }
        // Another process may have rotated the key, or be renaming the one file to the other just now.
        for file in [FILE, NEXT_FILE, FILE] {
            if let Some(keys) = read(&self.home.join(file))?.as_ref().and_then(attempt) {
                *known = Some(keys.1.clone());
                return Ok(keys);
            }
        }
        let path = self.home.join(FILE);
        Err(if path.exists() { Error::WrongKey(path.display().to_string()) } else { Error::MissingKey(path) })
    }

    /// The master key in force, which cannot be rotated until this transaction ends.
    pub fn hold(&self, sql: &mut dyn Connection) -> Result<Key> {
        sql.lock_master_key(false)?;
        let home = sql.one("SELECT wrapped FROM home", params![])?;
        Ok(self.open(HOME, home.unwrap_or_default().bytes(0))?.1)
    }

    /// Of several processes that create the file at once, one wins and all read its key.
    fn read_or_create(&self, file: &str) -> Result<Key> {
        let path = self.home.join(file);
        if !path.exists() {
            match create(&self.home, file, &Key::random()) {
                Err(error) if error.kind() == ErrorKind::AlreadyExists => {}
                created => created.map_err(Error::writing(&self.home))?,
            }
        }
        system::sync_directory(&self.home).map_err(Error::writing(&self.home))?;
        read(&path)?.ok_or(Error::MissingKey(path))
    }

    /// Keeps other processes from rotating the key file, until the result is dropped.
    fn exclude_others(&self) -> Result<File> {
        let file = system::open_private(&self.home.join("master.lock"));
        file.and_then(|file| file.lock().map(|()| file)).map_err(Error::writing(&self.home))
    }

    /// Ends a rotation whose transaction has committed. The old key is kept, since earlier backups need it.
    fn promote(&self) -> Result<()> {
        std::fs::rename(self.home.join(FILE), self.home.join(format!("{FILE}.until-{}", now())))
            .or_else(|error| if error.kind() == ErrorKind::NotFound { Ok(()) } else { Err(error) })
            .and_then(|()| std::fs::rename(self.home.join(NEXT_FILE), self.home.join(FILE)))
            .and_then(|()| system::sync_directory(&self.home))
            .map_err(Error::writing(&self.home))
    }
}

impl Store {
    /// Wraps every key under a new master key.
    ///
    /// A key file is replaced by a random one. A key that was given in the options needs its successor, `next`.
    pub fn rotate_master_key(&self, next: Option<&str>) -> Result<()> {
        let master = &self.shared.master;
        let _alone = (!master.given).then(|| master.exclude_others()).transpose()?;
        let next = match (master.given, next) {
            (true, Some(text)) => parse(text, "the new master key")?,
            (false, None) => master.read_or_create(NEXT_FILE)?,
            (true, None) => {
                return Err(Error::Setting("CELLS_MASTER_KEY is set, so give the new key".into()));
            }
            (false, Some(_)) => {
                return Err(Error::Setting("the key is in a file, so give no new key".into()));
            }
        };
        let (shared, new) = (self.shared.clone(), next.clone());
        self.shared.transact(HOME, move |sql| {
            sql.lock_master_key(true)?;
            let old = shared.master.hold(sql)?;
            sql.execute("UPDATE home SET wrapped = ?1", params![&new.wrap(HOME, &shared.key)])?;
            for row in sql.query("SELECT id, wrapped FROM cells ORDER BY id", params![])? {
                let key = old.unwrap_key(row.int(0), row.bytes(1)).ok_or(Error::damaged("a cell's key"))?;
                let wrapped = new.wrap(row.int(0), &key);
                sql.execute("UPDATE cells SET wrapped = ?1 WHERE id = ?2", params![&wrapped, row.int(0)])?;
            }
            Ok(())
        })?;
        *lock(&master.key) = Some(next);
        if !master.given {
            master.promote()?;
        }
        self.shared.database.scrub()
    }
}

/// Gives a home that has no key file one.
pub fn write_key_file(home: &Path, key: &str) -> Result<()> {
    let created = create(home, FILE, &parse(key, "the master key")?);
    created.and_then(|()| system::sync_directory(home)).map_err(Error::writing(&home.join(FILE)))
}

/// The file appears whole or not at all, and replaces none.
fn create(home: &Path, file: &str, key: &Key) -> std::io::Result<()> {
    let draft = home.join(format!("{file}.{:x}", random_id()));
    let write = || {
        system::create_private_directory(home)?;
        let mut out = system::open_private(&draft)?;
        writeln!(out, "{}", hex::encode(key.secret()))?;
        out.sync_all()?;
        std::fs::hard_link(&draft, home.join(file))
    };
    write().and(std::fs::remove_file(&draft))
}

fn read(path: &Path) -> Result<Option<Key>> {
    match std::fs::read(path) {
        Ok(bytes) => parse(&String::from_utf8_lossy(&bytes), &path.display().to_string()).map(Some),
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        Err(error) => Err(Error::Setting(format!("cannot read the master key {}: {error}", path.display()))),
    }
}

fn parse(text: &str, origin: &str) -> Result<Key> {
    let mut secret = [0; 32];
    hex::decode_to_slice(text.trim_start_matches('\u{feff}').trim(), &mut secret).map_err(|_| {
        Error::Setting(format!(
            "{origin} must be 64 hexadecimal digits, such as `openssl rand -hex 32` prints"
        ))
    })?;
    Ok(Key::new(secret))
}
