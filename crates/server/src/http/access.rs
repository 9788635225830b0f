//! From a request's bearer key or token to its caller.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, OnceLock};
use std::time::Instant;

use axum::extract::FromRequestParts;
use axum::http::request::Parts;
use axum::http::{HeaderMap, header};
use cells_platform::{Caller, Code, Error, Platform, Result};
use hmac::{Hmac, KeyInit, Mac};
use sha2::Sha256;

use super::{App, Failure, lock, onramp};
use cells_platform::keys::{self, Key, Keys, TRUST};

/// The keys that are remembered at once.
const MOST_KNOWN: usize = 100_000;

/// A request whose key is good. As an extractor, it answers any other with 401.
#[derive(Clone)]
pub struct Access(Arc<Holder>);

pub struct Holder {
    pub caller: Caller,
    pub(super) key: Key,
    /// Its list of tools is made once.
    pub(super) mcp: OnceLock<Arc<crate::mcp::Server>>,
}

impl Access {
    pub(super) fn new(key: Key) -> Self {
        Self(Arc::new(Holder { caller: key.caller(), key, mcp: OnceLock::new() }))
    }

    /// Whether the key reaches all that the command line's own tenant has.
    pub(super) fn is_operator(&self) -> bool {
        let (caller, local) = (&self.caller, Caller::default());
        caller.user == local.user && caller.gateway == local.gateway && caller.namespaces.is_empty()
    }

    /// Refuses a route of a gateway that is not the key's.
    pub(super) fn check_gateway(&self, gateway: Option<&String>) -> Result<()> {
        match gateway {
            Some(gateway) if *gateway != self.caller.gateway => {
                let message = format!("this key is for the gateway `{}`", self.caller.gateway);
                Err(Error::new(Code::Forbidden, message))
            }
            _ => Ok(()),
        }
    }
}

impl std::ops::Deref for Access {
    type Target = Holder;

    fn deref(&self) -> &Holder {
        &self.0
    }
}

impl FromRequestParts<App> for Access {
    type Rejection = Failure;

    async fn from_request_parts(parts: &mut Parts, app: &App) -> Result<Self, Failure> {
        let missing = || {
            Error::new(Code::Unauthorized, "this needs a key, as `Authorization: Bearer KEY`")
                .hint("`cells keys create` makes one")
        };
        let access = app.authenticate(bearer(&parts.headers).ok_or_else(missing)?).await?;
        parts.extensions.insert(access.clone());
        Ok(access)
    }
}

/// The key in `Authorization`, or among a WebSocket's subprotocols.
pub(super) fn bearer(headers: &HeaderMap) -> Option<&str> {
    if let Some(value) = headers.get(header::AUTHORIZATION) {
        let (scheme, key) = value.to_str().ok()?.split_once(' ')?;
        return scheme.eq_ignore_ascii_case("bearer").then(|| key.trim());
    }
    let offered = headers.get_all(header::SEC_WEBSOCKET_PROTOCOL).iter().filter_map(|it| it.to_str().ok());
    offered.flat_map(|list| list.split(',')).find_map(|protocol| protocol.trim().strip_prefix("bearer."))
}

/// Checks keys without a visit to the store for each request.
pub(super) struct Door {
    known: Mutex<HashMap<String, (Instant, Access)>>,
    /// A key that is in no store, and ends with the process.
    private: Option<Access>,
    pub signer: Signer,
}

impl Door {
    pub fn new(platform: &Platform, private: Option<Key>) -> Result<Self> {
        let secret = platform.store().secret("server.tokens")?;
        let signer = Signer(Hmac::new_from_slice(&secret).expect("HMAC takes a key of any size"));
        Ok(Self { known: Mutex::default(), private: private.map(Access::new), signer })
    }

    fn opens(&self, key: &Key, text: &str) -> bool {
        let is_token = || self.signer.open(text).is_some_and(|stem| stem == keys::token_stem(&key.id));
        key.is_active() && (key.is_opened_by(text) || is_token())
    }
}

impl App {
    pub(super) async fn authenticate(&self, text: &str) -> Result<Access> {
        let refused = || Error::new(Code::Unauthorized, "the key is wrong, expired or revoked");
        let (door, id) = (&self.door, keys::id_in(text).ok_or_else(refused)?);
        if let Some(private) = door.private.as_ref().filter(|it| door.opens(&it.key, text)) {
            return Ok(private.clone());
        }
        let known = lock(&door.known).get(id).cloned().filter(|(_, access)| door.opens(&access.key, text));
        if let Some((_, access)) = known.as_ref().filter(|(read, _)| read.elapsed() < TRUST) {
            return Ok(access.clone());
        }
        let (read, app, id, text) = (Instant::now(), self.clone(), id.to_owned(), text.to_owned());
        let load = move |platform: &Platform| {
            let key = Keys::of(platform).get(&id)?.filter(|key| app.door.opens(key, &text));
            key.iter().for_each(|key| onramp::top_up(&app, key));
            Ok(key)
        };
        // A flood of wrong keys waits in a line of its own, and delays no key that is in use.
        let key = if known.is_some() { self.spawn(load).await } else { self.blocking(load).await };
        let key = key?.ok_or_else(refused)?;
        let unchanged = known.map(|(_, access)| access).filter(|access| access.key == key);
        let access = unchanged.unwrap_or_else(|| Access::new(key));
        let mut known = lock(&door.known);
        if known.len() >= MOST_KNOWN {
            known.clear();
        }
        known.insert(access.key.id.clone(), (read, access.clone()));
        Ok(access)
    }
}

/// Makes tokens that any server of the store can check, and that need no storing.
pub(super) struct Signer(Hmac<Sha256>);

impl Signer {
    pub fn derive(&self, text: &str) -> [u8; 32] {
        self.0.clone().chain_update(text).finalize().into_bytes().into()
    }

    pub fn seal(&self, stem: &str, seconds: i64) -> String {
        let signed = format!("{stem}_{}", keys::now() + seconds);
        format!("{signed}_{}", hex::encode(self.derive(&signed)))
    }

    /// The stem of a token that was sealed here and has not expired.
    pub fn open<'a>(&self, token: &'a str) -> Option<&'a str> {
        let (signed, tag) = token.rsplit_once('_')?;
        self.0.clone().chain_update(signed).verify_slice(&hex::decode(tag).ok()?).ok()?;
        let (stem, expires) = signed.rsplit_once('_')?;
        (expires.parse::<i64>().ok()? > keys::now()).then_some(stem)
    }
}
