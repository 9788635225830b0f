//! A registry that the operator names: a folder or a URL. Its last good copy is kept, and serves when it fails.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant, SystemTime};

use cells_gateway::{Code, Error, Result, fetch, lock};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::signing::{Signature, checksum, public_key};
use super::{Battery, Listing, Offer, SourceFile, embedded, folder, is_same_id};
use crate::TextFile;

pub const INDEX: &str = "registry.json";

const LARGEST_DOWNLOAD: u64 = 16 << 20;
const PATIENCE: Duration = Duration::from_secs(10);
/// The longest that one refresh goes on fetching.
const LONGEST_REFRESH: Duration = Duration::from_mins(1);
/// How long after a failed refresh the next is tried, at most.
const RETRY: Duration = Duration::from_mins(1);
/// One request looks several times, and sees one copy.
const LEAST_HELD: Duration = Duration::from_secs(1);

/// A registry of batteries.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct RegistrySettings {
    /// A folder, from `CELLS_HOME`, or the URL of one.
    pub location: String,
    /// The publishers' public keys, as `cells battery sign` prints them.
    #[serde(default)]
    pub keys: Vec<String>,
    /// Whether it may offer batteries that nobody signed.
    #[serde(default)]
    pub unsigned: bool,
    /// How long its copy serves. By default an hour for a URL, and no time for a folder.
    pub expiry_seconds: Option<u32>,
}

/// A `registry.json`.
#[derive(Serialize, Deserialize)]
pub struct Index {
    pub version: serde_json::Value,
    pub modules: Vec<Entry>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Entry {
    #[serde(flatten)]
    pub listing: Listing,
    /// Paths from the registry's root.
    pub files: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub example: Option<String>,
    /// In place of `files`: an address that ends with the path of the one file.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rules_url: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub signature: Option<Signature>,
}

/// A battery as it was fetched. It is verified each time that it is read.
#[derive(Clone, Serialize, Deserialize)]
struct Fetched {
    listing: Listing,
    files: Vec<SourceFile>,
    example: Option<String>,
    signature: Option<Signature>,
}

#[derive(Default, Serialize, Deserialize)]
struct Copy {
    fetched: Option<SystemTime>,
    batteries: Vec<Fetched>,
    /// Each battery that could not be had, and why.
    failed: Vec<(String, String)>,
    warnings: Vec<String>,
}

#[derive(Debug)]
pub(super) struct Stock {
    pub offers: Vec<(String, Result<Offer>)>,
    pub warnings: Vec<String>,
    until: Instant,
}

#[derive(Debug)]
pub(super) struct Named {
    name: String,
    settings: RegistrySettings,
    /// None for a URL.
    folder: Option<PathBuf>,
    cache: PathBuf,
    held: Mutex<Option<Arc<Stock>>>,
}

impl Named {
    pub fn new(home: &Path, name: &str, settings: &RegistrySettings) -> Result<Self> {
        let invalid = |what: &str| Error::new(Code::InvalidSettings, format!("the registry `{name}` {what}"));
        if let Some(key) = settings.keys.iter().find(|key| public_key(key).is_none()) {
            return Err(invalid(&format!("has a key that is no public key: {key}")));
        } else if settings.keys.is_empty() && !settings.unsigned {
            return Err(invalid("has no `keys`").hint("list its publishers' keys, or set `unsigned = true`"));
        }
        let location = &settings.location;
        let is_url = location.starts_with("http://") || location.starts_with("https://");
        Ok(Self {
            name: name.into(),
            settings: settings.clone(),
            folder: (!is_url).then(|| home.join(location)),
            cache: home
                .join("batteries")
                .join(format!("{}.json", &checksum(format!("{name} {location}"))[..32])),
            held: Mutex::default(),
        })
    }

    pub fn stock(&self) -> Arc<Stock> {
        let mut held = lock(&self.held);
        let current = held.take().filter(|stock| Instant::now() < stock.until);
        held.insert(current.unwrap_or_else(|| self.load().into())).clone()
    }

    /// How long a copy has yet to serve.
    fn life(&self, copy: &Copy) -> Duration {
        let usual = if self.folder.is_some() { 0 } else { 3600 };
        let expiry = Duration::from_secs(self.settings.expiry_seconds.unwrap_or(usual).into());
        let expiry =
            if copy.warnings.is_empty() && copy.failed.is_empty() { expiry } else { expiry.min(RETRY) };
        copy.fetched
            .and_then(|time| time.elapsed().ok())
            .map_or(Duration::ZERO, |age| expiry.saturating_sub(age))
    }

    fn load(&self) -> Stock {
        let kept = std::fs::read(&self.cache).ok().and_then(|bytes| serde_json::from_slice(&bytes).ok());
        let mut copy: Copy = kept.unwrap_or_default();
        if self.life(&copy).is_zero() {
            copy = self.refresh(copy.batteries);
            if let Err(cause) = self.keep(&copy) {
                copy.warnings.push(format!("no copy of the registry `{}` can be kept: {cause}", self.name));
            }
        }
        let until = Instant::now() + self.life(&copy).max(LEAST_HELD);
        let ids: Vec<&str> = copy.batteries.iter().map(|it| it.listing.id.as_str()).collect();
        let opened = copy.batteries.iter().map(|it| (it.listing.id.clone(), self.open(it, Some(&ids))));
        let failed = copy.failed.iter().map(|(id, why)| (id.clone(), Err(Error::new(Code::Refused, why))));
        let offers = opened.chain(failed).map(|(id, offer)| {
            let explain = |error: Error| {
                Error::new(
                    error.code,
                    format!("`{id}` of the registry `{}` cannot be used: {error}", self.name),
                )
            };
            let offer = offer.map_err(explain);
            (id, offer)
        });
        Stock { offers: offers.collect(), warnings: copy.warnings, until }
    }

    fn keep(&self, copy: &Copy) -> std::io::Result<()> {
        let draft = self.cache.with_extension(std::process::id().to_string());
        self.cache.parent().map_or(Ok(()), std::fs::create_dir_all)?;
        std::fs::write(&draft, serde_json::to_vec(copy)?)?;
        std::fs::rename(draft, &self.cache)
    }

    /// What cannot be fetched, or does not verify, keeps its `old` copy.
    fn refresh(&self, old: Vec<Fetched>) -> Copy {
        let (mut copy, start) =
            (Copy { fetched: Some(SystemTime::now()), ..Copy::default() }, Instant::now());
        let entries = match self.entries() {
            Ok(entries) => entries,
            Err(error) => {
                let serving = if old.is_empty() { "" } else { ", so its last good copy serves" };
                copy.warnings.push(format!("the registry `{}` cannot be read{serving}: {error}", self.name));
                return Copy { batteries: old, ..copy };
            }
        };
        for entry in entries.into_iter().filter(|entry| embedded::find(&entry.listing.id).is_none()) {
            let (id, old) = (&entry.listing.id, old.iter().find(|it| it.listing.id == entry.listing.id));
            let fetched = match old.filter(|it| it.signature.is_some() && it.signature == entry.signature) {
                Some(same) => Ok(same.clone()),
                None if start.elapsed() > LONGEST_REFRESH => {
                    Err(Error::new(Code::Timeout, "the registry is too slow"))
                }
                None => self.fetch(&entry),
            };
            match (fetched.and_then(|new| self.open(&new, None).map(|_| new)), old) {
                (Ok(new), _) => copy.batteries.push(new),
                (Err(error), None) => copy.failed.push((id.clone(), with_place(&error))),
                (Err(error), Some(old)) => {
                    copy.warnings
                        .push(format!("the last good copy of `{id}` serves: {}", with_place(&error)));
                    copy.batteries.push(old.clone());
                }
            }
        }
        copy
    }

    /// A folder with no index offers the batteries that lie in it.
    fn entries(&self) -> Result<Vec<Entry>> {
        if let Some(root) = self.folder.as_ref().filter(|root| !root.join(INDEX).exists()) {
            let entry = |path: &PathBuf| {
                let guess = || Listing { id: folder::name(path), ..Listing::default() };
                let listing = folder::read(path).map_or_else(|_| guess(), |battery| battery.listing);
                Entry::of(root, path, Listing { requires: Vec::new(), ..listing })
            };
            return folder::find(root)?.iter().map(entry).collect();
        }
        let invalid =
            |fault| Error::new(Code::InvalidFile, format!("{INDEX} is no index of batteries: {fault}"));
        Ok(serde_json::from_str::<Index>(&self.text(INDEX)?).map_err(invalid)?.modules)
    }

    fn fetch(&self, entry: &Entry) -> Result<Fetched> {
        let main =
            entry.rules_url.as_deref().map(|url| url.rfind("/modules/").map_or(url, |at| &url[at + 1..]));
        let paths = entry.files.iter().map(String::as_str).chain(main.filter(|_| entry.files.is_empty()));
        let file =
            |path: &str| Ok(SourceFile { name: folder::name(Path::new(path)), text: self.text(path)? });
        Ok(Fetched {
            listing: entry.listing.clone(),
            files: paths.map(file).collect::<Result<_>>()?,
            example: entry.example.as_deref().map(|path| self.text(path)).transpose()?,
            signature: entry.signature.clone(),
        })
    }

    /// An index can name nothing outside its registry.
    fn text(&self, path: &str) -> Result<String> {
        let is_plain = |part: &str| {
            !part.is_empty()
                && !part.starts_with('.')
                && part.chars().all(|it| it.is_alphanumeric() || "-_. ".contains(it))
        };
        if !path.split('/').all(is_plain) || !(path == INDEX || path.ends_with(".pl")) {
            return Err(Error::new(
                Code::InvalidFile,
                format!("{path} is not a Prolog file within the registry"),
            ));
        }
        match &self.folder {
            Some(root) => Ok(TextFile::read(&root.join(path))?.text),
            None => {
                let url =
                    format!("{}/{}", self.settings.location.trim_end_matches('/'), path.replace(' ', "%20"));
                let failure = |cause| Error::new(Code::Unavailable, format!("cannot fetch {path}: {cause}"));
                crate::files::decode(fetch(&url, PATIENCE, LARGEST_DOWNLOAD).map_err(failure)?, path)
            }
        }
    }

    /// Reads and verifies a battery. Where only its header says what it requires, words that are no `ids` are prose.
    fn open(&self, fetched: &Fetched, ids: Option<&[&str]>) -> Result<Offer> {
        let Fetched { listing, files, example, signature } = fetched.clone();
        let mut battery = Battery::read(listing, files, example)?;
        let statement = match signature {
            Some(signature) if !self.settings.keys.is_empty() => {
                Some(signature.verify(&battery, &self.settings.keys)?)
            }
            _ if self.settings.unsigned => None,
            _ => return Err(Error::new(Code::Refused, "it is not signed")),
        };
        if let Some(ids) = ids.filter(|_| fetched.listing.requires.is_empty() && statement.is_none()) {
            let is_known =
                |id: &String| embedded::find(id).is_some() || ids.iter().any(|own| is_same_id(own, id));
            battery.listing.requires.retain(is_known);
        }
        Ok(Offer { battery: battery.into(), registry: self.name.clone(), statement })
    }
}

fn with_place(error: &Error) -> String {
    match &error.place {
        Some(place) => format!("{}:{}: {error}", place.file.as_deref().unwrap_or_default(), place.line),
        None => error.to_string(),
    }
}

impl Entry {
    /// The entry of the battery in `path`, which is at or below the registry's `root`.
    pub fn of(root: &Path, path: &Path, listing: Listing) -> Result<Self> {
        let within = |file: &PathBuf| {
            let parts = file.strip_prefix(root).unwrap_or(file).iter().map(|part| part.to_string_lossy());
            parts.collect::<Vec<_>>().join("/")
        };
        let example = Some(path.join(folder::EXAMPLE)).filter(|file| file.exists());
        let files = folder::prolog_files(path)?.iter().map(within).collect();
        Ok(Self { listing, files, example: example.as_ref().map(within), ..Self::default() })
    }
}
