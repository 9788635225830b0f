//! A caller as it is stored with something that later runs in its name.

use cells_gateway::{Caller, Code, Error, Result, Rights};
use cells_store::{Store, Time, now};
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Owner {
    pub user: String,
    pub gateway: String,
    pub agent: String,
    rights: Rights,
    namespaces: Vec<String>,
    metered: bool,
    key: Option<String>,
    since: Time,
}

impl Owner {
    pub fn of(caller: &Caller) -> Self {
        let Caller { user, gateway, agent, rights, namespaces, metered, key, .. } = caller.clone();
        let since = caller.unattended_since.unwrap_or_else(now);
        Self { user, gateway, agent, rights, namespaces, metered, key, since }
    }

    /// The caller again, unless its key has been revoked since.
    pub fn caller(&self, store: &Store) -> Result<Caller> {
        let Self { user, gateway, agent, rights, namespaces, metered, key, since } = self.clone();
        let absent = Caller { unattended_since: Some(since), ..Caller::default() };
        let caller = Caller { user, gateway, agent, rights, namespaces, metered, key, ..absent };
        check_key(store, &caller).map(|()| caller)
    }
}

/// Refuses a caller whose key was good when it came, and no longer is.
pub fn check_key(store: &Store, caller: &Caller) -> Result<()> {
    match &caller.key {
        Some(id) if !crate::keys::is_live(store, id)? => {
            Err(Error::new(Code::Unauthorized, "the key of its owner has been revoked"))
        }
        _ => Ok(()),
    }
}
