//! What an operator does to a whole store. None of it is a tool: it takes access to the files and the master key.

use std::path::{Path, PathBuf};

use cells_gateway::{Caller, Code, Error, Result};
use cells_store::{Health, Options, Store, write_key_file};
use serde::Serialize;

use crate::Settings;

const DATABASE: &str = "cells.db";
const KEY: &str = "master.key";

fn unusable(path: &Path) -> impl Fn(std::io::Error) -> Error {
    move |cause| Error::new(Code::Io, format!("cannot use {}: {cause}", path.display()))
}

/// Opens the store without making one, so that a mistyped home or an unfinished backup is not taken for an empty one.
fn open_existing(options: Options) -> Result<Store> {
    Ok(Store::open(existing(options)?)?)
}

fn existing(options: Options) -> Result<Options> {
    let (may_exist, place) = match options.database_url {
        Some(_) => (true, "the database of CELLS_DATABASE_URL".into()),
        None => (options.home.join(DATABASE).exists(), options.home.display().to_string()),
    };
    let exists = may_exist && Store::exists(&options)?;
    exists.then_some(options).ok_or_else(|| Error::new(Code::NotFound, format!("{place} holds no store")))
}

fn key_of(options: &Options) -> Result<String> {
    let file = options.home.join(KEY);
    options.master_key.clone().map_or_else(|| std::fs::read_to_string(&file).map_err(unusable(&file)), Ok)
}

/// A backup is always SQLite, whatever it was made from.
fn copy_in(folder: &Path, key: &str) -> Options {
    Options { master_key: Some(key.into()), ..Options::new(folder) }
}

fn sound(store: &Store) -> Result<Health> {
    let health = store.check()?;
    match health.faults.first() {
        None => Ok(health),
        Some(fault) => {
            Err(Error::new(Code::Store("damaged"), format!("{} is damaged: {fault}", store.location())))
        }
    }
}

/// Copies the store, as it is at one moment, into a folder that holds none, and reads the copy back.
pub fn backup(home: &Path, settings: &Settings, folder: &Path, with_key: bool) -> Result<Health> {
    let store = open_existing(settings.for_store(home))?;
    store.copy_to(&Options::new(folder)).map_err(|error| match error {
        cells_store::Error::Full => {
            Error::new(Code::Store(error.code()), format!("the disk that holds {} is full", folder.display()))
        }
        cells_store::Error::ReadOnly(_) => {
            Error::new(Code::Store(error.code()), format!("cannot write to {}", folder.display()))
        }
        _ => error.into(),
    })?;
    let key = key_of(store.options())?;
    if with_key {
        write_key_file(folder, &key)?;
    }
    sound(&Store::open(copy_in(folder, &key))?)
}

/// Copies a backup into a home that holds no store. That is then under the home's own key, if it has one.
pub fn restore(home: &Path, settings: &Settings, folder: &Path, key_file: Option<&Path>) -> Result<Health> {
    let target = settings.for_store(home);
    let own_key = key_of(&target).ok();
    let keys = match key_file {
        Some(file) => vec![std::fs::read_to_string(file).map_err(unusable(file))?],
        None => {
            let files = [folder.join(KEY)].into_iter().chain(former_keys(home));
            own_key
                .iter()
                .cloned()
                .chain(files.filter_map(|file| std::fs::read_to_string(file).ok()))
                .collect()
        }
    };
    let mut opened = Err(Error::new(Code::Store("missing_key"), "the backup holds no master key"));
    for key in keys {
        opened = opened.or_else(|_| open_existing(copy_in(folder, &key)).map(|store| (store, key)));
    }
    let (backup, key) = opened.map_err(|error| match error.code {
        Code::Store("missing_key" | "wrong_key") => {
            Error::new(error.code, format!("no master key at hand opens {}", folder.display()))
                .hint("give the master.key of the home that it was made from, with --key")
        }
        _ => error,
    })?;
    let health = sound(&backup)?;
    // The key goes first, so that a restore that is cut short never leaves a store without one.
    if own_key.is_none() && !Store::exists(&target)? {
        write_key_file(home, &key)?;
    }
    backup
        .copy_to(&target)
        .map_err(|error| Error::from(error).hint("restore into a new CELLS_HOME, or an empty database"))?;
    if let Some(own) = own_key.filter(|own| own.trim() != key.trim()) {
        Store::open(Options { master_key: Some(key), ..target })?.rotate_master_key(Some(&own))?;
    }
    Ok(health)
}

/// Copies the store into an empty PostgreSQL database, or with no URL into the home's SQLite file, and checks
/// the copy. Gives where that is, too. The old store is closed, unless this fails.
pub fn migrate(home: &Path, settings: &Settings, url: Option<&str>) -> Result<(Health, String)> {
    let store = open_existing(settings.for_store(home))?;
    sound(&store)?;
    let target = Options { database_url: url.map(String::from), ..settings.for_store(home) };
    store.move_to(&target)?;
    let check = |copy: Store| Ok((sound(&copy)?, copy.location().into()));
    open_existing(target).and_then(check).inspect_err(|_| drop(Store::reopen(store.options())))
}

/// Opens a store that [`migrate`] closed, and says whether it was closed.
pub fn undo_migration(home: &Path, settings: &Settings) -> Result<bool> {
    Ok(Store::reopen(&existing(settings.for_store(home))?)?)
}

/// The key files that rotations have left, which older backups need.
fn former_keys(home: &Path) -> Vec<PathBuf> {
    let files = std::fs::read_dir(home).into_iter().flatten().flatten();
    files
        .filter(|file| file.file_name().to_string_lossy().starts_with("master.key.until-"))
        .map(|file| file.path())
        .collect()
}

/// Wraps every key under a new master key. One from the environment needs its successor, `next`.
pub fn rotate_master_key(home: &Path, settings: &Settings, next: Option<&str>) -> Result<()> {
    Ok(open_existing(settings.for_store(home))?.rotate_master_key(next)?)
}

/// One thing that was looked at.
#[derive(Debug, Serialize)]
pub struct Finding {
    pub check: &'static str,
    pub ok: bool,
    pub detail: String,
}

/// Says where the data lives, and checks the settings, the keys, every stored byte and the engines.
pub fn doctor(home: &Path) -> Vec<Finding> {
    let mut findings = Vec::new();
    let mut note = |check, outcome: Result<String>| {
        findings.push(Finding {
            check,
            ok: outcome.is_ok(),
            detail: outcome.unwrap_or_else(|error| error.to_string()),
        })
    };
    note("home", Ok(home.display().to_string()));
    let (settings, file) = (Settings::read(home), home.join("cells.toml"));
    let origin = if file.exists() { file.display().to_string() } else { "the defaults".into() };
    note("settings", settings.as_ref().map(|_| origin).map_err(Clone::clone));
    let settings = settings.unwrap_or_default();
    match open_existing(settings.for_store(home)) {
        Err(error) if error.code == Code::NotFound => {
            note("store", Ok("none yet: the first write makes it".into()))
        }
        Err(error) => note("store", Err(error)),
        Ok(store) => {
            note("store", Ok(store.location().into()));
            note("master key", master_key(store.options()));
            let summary = |it: Health| {
                format!(
                    "{} cells and {} clauses were read, and agree with their indexes",
                    it.cells, it.clauses
                )
            };
            note(
                "integrity",
                store.check().map_err(Error::from).and_then(|health| match health.faults.is_empty() {
                    true => Ok(summary(health)),
                    false => Err(Error::new(Code::Store("damaged"), health.faults.join("; "))),
                }),
            );
            note("quota", fullest(&store));
            let cells = cells_cell::Cells::new(store, settings.for_cells());
            note("signing keys", cells.public_keys().map(|it| format!("{} in the key set", it.keys.len())));
            let caller = Caller::default();
            let proof = cells
                .cell(&caller, "doctor")
                .and_then(|cell| cell.query(&cells_cell::Query::new("6 * 7 =:= 42")));
            note(
                "engine",
                proof.and_then(|answers| match answers.rows.len() {
                    1 => Ok(format!(
                        "a worker proved a goal, confined by: {}",
                        cells_cell::confinement(cells_syntax::builtins::Tier::Iso).join(", ")
                    )),
                    _ => Err(Error::new(Code::WorkerFailed, "a worker gave a wrong answer")),
                }),
            );
        }
    }
    let named = Settings::read(home).ok().and_then(|settings| settings.full.or_environment().swipl);
    let swipl = std::process::Command::new(named.unwrap_or("swipl".into())).arg("--version").output();
    let swipl = swipl.ok().filter(|it| it.status.success());
    let version = swipl.map(|it| String::from_utf8_lossy(&it.stdout).trim().to_string());
    note("SWI-Prolog", Ok(version.unwrap_or_else(|| "not on the PATH, and optional".into())));
    findings
}

fn master_key(options: &Options) -> Result<String> {
    let file = options.home.join(KEY);
    if options.master_key.is_some() {
        Ok("CELLS_MASTER_KEY".into())
    } else if cells_store::is_private(&file).map_err(unusable(&file))? {
        Ok(file.display().to_string())
    } else {
        Err(Error::new(Code::InvalidSettings, format!("others can read {}: chmod 600 it", file.display())))
    }
}

fn fullest(store: &Store) -> Result<String> {
    let sizes = store
        .scopes()?
        .into_iter()
        .filter_map(|scope| Some((store.view(&scope).ok()?.bytes(), scope.namespace)));
    let quota = store.options().quota >> 20;
    Ok(match sizes.max() {
        Some((bytes, name)) => format!(
            "{quota} MiB for each cell; the fullest, `{name}`, holds {:.1} MiB",
            bytes as f64 / 1048576.0
        ),
        None => format!("{quota} MiB for each cell"),
    })
}
