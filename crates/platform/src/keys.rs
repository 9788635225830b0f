//! Bearer keys: who a remote caller is, and what they may do. Only a key's digest is stored.

use std::time::Duration;

use cells_gateway::{Caller, Code, Error, Result, Rights, decode, encode};
use cells_store::{Batch, Shelf, Store, random};
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use crate::Platform;

/// How long a server trusts what it last read of a key.
pub const TRUST: Duration = Duration::from_secs(1);

const PREFIX: &str = "lc_";
const ID_BYTES: usize = 8;

/// What a key stands for.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Grant {
    pub user: String,
    pub gateway: String,
    /// By default, `key-ID`.
    pub agent: Option<String>,
    pub rights: Rights,
    pub namespaces: Vec<String>,
    pub metered: bool,
    pub name: String,
    /// In seconds since 1970.
    pub expires: Option<i64>,
}

impl Default for Grant {
    /// All that the command line's own tenant may do.
    fn default() -> Self {
        let Caller { user, gateway, rights, namespaces, metered, .. } = Caller::default();
        Self { user, gateway, agent: None, rights, namespaces, metered, name: String::new(), expires: None }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Key {
    pub id: String,
    pub grant: Grant,
    /// In seconds since 1970.
    pub created: i64,
    pub revoked: bool,
    digest: String,
}

impl Key {
    /// A key, and the text that its holder sends.
    pub fn new(grant: Grant, id: &[u8; ID_BYTES], secret: &[u8; 32]) -> (Self, String) {
        let id = hex::encode(id);
        let text = format!("{PREFIX}{id}_{}", hex::encode(secret));
        (Self { id, grant, created: now(), revoked: false, digest: digest(&text) }, text)
    }

    pub fn random(grant: Grant) -> (Self, String) {
        Self::new(grant, &random(), &random())
    }

    pub fn state(&self) -> &'static str {
        match self.grant.expires {
            _ if self.revoked => "revoked",
            Some(time) if time <= now() => "expired",
            _ => "active",
        }
    }

    pub fn is_active(&self) -> bool {
        self.state() == "active"
    }

    /// The time that comparing digests takes tells nothing of a secret.
    pub fn is_opened_by(&self, text: &str) -> bool {
        digest(text) == self.digest
    }

    pub fn caller(&self) -> Caller {
        let Grant { user, gateway, agent, rights, namespaces, metered, .. } = self.grant.clone();
        let agent = agent.unwrap_or_else(|| format!("key-{}", self.id));
        Caller {
            user,
            gateway,
            agent,
            rights,
            namespaces,
            metered,
            key: Some(self.id.clone()),
            ..Caller::default()
        }
    }
}

/// The keys of one store.
#[derive(Clone, Copy)]
pub struct Keys<'a>(&'a Store);

impl<'a> Keys<'a> {
    pub fn of(platform: &'a Platform) -> Self {
        Self(platform.store())
    }

    /// Gives the text of a new key, which cannot be had again.
    pub fn create(self, grant: Grant) -> Result<(Key, String)> {
        check(&grant)?;
        let (key, text) = Key::random(grant);
        self.insert(&key)?;
        Ok((key, text))
    }

    pub fn insert(self, key: &Key) -> Result<(), cells_store::Error> {
        let mut batch = Batch::default();
        batch.put_if(&shelf(), &key.id, encode(key), None, None);
        self.0.apply(batch)
    }

    pub fn get(self, id: &str) -> Result<Option<Key>> {
        self.0.get(&shelf(), id)?.map(|record| decode(&record.value)).transpose()
    }

    /// Oldest first.
    pub fn list(self) -> Result<Vec<Key>> {
        let records = self.0.list(&shelf(), None)?;
        let mut keys = records.iter().map(|record| decode(&record.value)).collect::<Result<Vec<Key>>>()?;
        keys.sort_by_key(|key| key.created);
        Ok(keys)
    }

    /// Takes an id or a whole key, and returns once no server trusts it.
    pub fn revoke(self, id: &str) -> Result<Key> {
        let id = id_in(id).unwrap_or(id);
        let missing = || Error::new(Code::NotFound, "no key has that id").hint("see `cells keys list`");
        let key = Key { revoked: true, ..self.get(id)?.ok_or_else(missing)? };
        let mut batch = Batch::default();
        batch.put(&shelf(), id, encode(&key), None);
        self.0.apply(batch)?;
        std::thread::sleep(TRUST);
        Ok(key)
    }

    /// A link that opens the console at `url` with a new key.
    pub fn link(self, url: &str, grant: Grant) -> Result<String> {
        let name = if grant.name.is_empty() { "console".into() } else { grant.name };
        self.create(Grant { name, ..grant }).map(|(_, text)| format!("{url}/#key={text}"))
    }

    /// True once for each store, whichever process asks.
    pub fn is_first_start(self) -> Result<bool> {
        let mut batch = Batch::default();
        batch.put_if(&Shelf::home("server"), "started", [], None, None);
        match self.0.apply(batch) {
            Err(cells_store::Error::RecordChanged) => Ok(false),
            outcome => Ok(outcome.map(|()| true)?),
        }
    }
}

/// Whether work that a key left behind may still run. A key that was never stored cannot have been revoked.
pub fn is_live(store: &Store, id: &str) -> Result<bool> {
    Ok(Keys(store).get(id)?.is_none_or(|key| key.is_active()))
}

fn check(grant: &Grant) -> Result<()> {
    let invalid = |message: String| Err(Error::new(Code::InvalidArgument, message));
    for name in [&grant.user, &grant.gateway].into_iter().chain(&grant.agent).chain(&grant.namespaces) {
        if name.is_empty() || name.len() > 200 || name.contains(char::is_control) {
            return invalid(format!("{name:?} is not a name of 1 to 200 bytes with no control character"));
        }
    }
    match grant.namespaces.iter().find(|it| it.strip_suffix('*').unwrap_or(it).contains('*')) {
        Some(pattern) => invalid(format!("`{pattern}` may have a `*` only at its end")),
        None => Ok(()),
    }
}

/// The id that a key or a token names, which is no secret.
pub fn id_in(text: &str) -> Option<&str> {
    let (id, _) = text.strip_prefix(PREFIX)?.split_once('_')?;
    (id.len() == 2 * ID_BYTES && id.bytes().all(|byte| byte.is_ascii_hexdigit())).then_some(id)
}

/// What a token for a key starts with.
pub fn token_stem(id: &str) -> String {
    format!("{PREFIX}{id}_token")
}

fn shelf() -> Shelf {
    Shelf::home("server.keys")
}

/// A key is 256 random bits, so a fast hash is as good as a slow one.
fn digest(text: &str) -> String {
    hex::encode(Sha256::digest(text))
}

/// Seconds since 1970.
pub fn now() -> i64 {
    cells_store::now() / 1_000_000
}
