//! Callers with no key: finding an endpoint's owner by its token, and the ration.

use std::num::NonZeroU32;

use cells_gateway::{Caller, Code, Error, Result};
use cells_store::{Batch, Shelf, Store, Time, View, now};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::{Exposure, Opening, Sent, no_endpoint};
use crate::{Platform, definition};

const SECOND: Time = 1_000_000;

#[derive(Clone, Copy, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[schemars(inline)]
pub struct Ration {
    /// In each window.
    pub requests: NonZeroU32,
    /// The length of a window.
    pub seconds: NonZeroU32,
}

impl Default for Ration {
    fn default() -> Self {
        let count = |count| NonZeroU32::new(count).unwrap_or(NonZeroU32::MIN);
        Self { requests: count(600), seconds: count(60) }
    }
}

fn tokens() -> Shelf {
    Shelf::home("reactor.tokens")
}

fn windows() -> Shelf {
    Shelf::home("reactor.windows")
}

/// Gives the token that leads to the caller's endpoints: the old one, or a new one.
pub fn open(batch: &mut Batch, caller: &Caller, old: Option<String>) -> String {
    let token = old.unwrap_or_else(|| cells_store::EntryId::new().to_string());
    batch.put(&tokens(), &token, definition::encode(&(&caller.user, &caller.gateway)), None);
    token
}

pub fn close(batch: &mut Batch, token: &str) {
    batch.delete(&tokens(), token);
    batch.delete(&windows(), token);
}

/// An endpoint that is open to the public now.
pub struct Public {
    /// As whom its requests run.
    pub owner: Caller,
    exposure: Exposure,
    opening: Opening,
    view: View,
}

impl Public {
    pub fn find(platform: &Platform, token: &str, slug: &str) -> Result<Self> {
        let store = platform.store();
        let record = store.get(&tokens(), token)?.ok_or_else(no_endpoint)?;
        let (user, gateway): (String, String) = definition::decode(&record.value)?;
        let (exposure, _) = Exposure::stored(store, &user, &gateway, slug)?.ok_or_else(no_endpoint)?;
        let opening = exposure.public.clone().filter(|it| it.token == token).ok_or_else(no_endpoint)?;
        let closed = || Error::new(Code::Forbidden, "this endpoint is no longer open to the public");
        let owner = opening
            .owner
            .caller(store)
            .map_err(|it| if it.code == Code::Unauthorized { closed() } else { it })?;
        let cell = platform.state().cells.cell(&owner, &exposure.namespace)?;
        let (is_pinned, view) = (cell.posture()?.pinned, cell.head()?);
        drop(cell);
        is_pinned.then_some(Self { owner, exposure, opening, view }).ok_or_else(closed)
    }

    pub fn namespace(&self) -> &str {
        &self.exposure.namespace
    }

    /// Its OpenAPI document. `url` is the server's.
    pub fn document(&self, platform: &Platform, url: &str) -> Result<Value> {
        super::openapi::write(
            &self.exposure,
            &platform.state().cells.cell(&self.owner, self.namespace())?,
            url,
        )
    }

    /// Takes a request from the ration, unless its inputs are bad. What this refuses costs the owner nothing.
    pub fn admit(&self, platform: &Platform, inputs: &Map<String, Value>, sent: Sent) -> Result<()> {
        self.exposure.contract.request(&self.view, inputs.clone(), sent)?;
        let (store, Opening { token, ration, .. }) = (platform.store(), &self.opening);
        let (end, base) = self.window(store)?;
        let (floor, mut batch) = (base - i64::from(ration.requests.get()), Batch::default());
        batch.add(&windows(), token, -1, Some(floor));
        // Once the ration is spent, a flood costs no write.
        let is_left = store.counter(&windows(), token)? > floor;
        match is_left.then(|| store.apply(batch)) {
            None | Some(Err(cells_store::Error::Insufficient)) => {
                let message = format!(
                    "this endpoint serves {} requests in {} seconds",
                    ration.requests, ration.seconds
                );
                Err(Error::new(Code::RateLimited, message)
                    .with("retry_after", (end - now()).max(0) / SECOND + 1))
            }
            Some(taken) => Ok(taken?),
        }
    }

    /// When the present window ends, and where the one counter, which only falls, stood at its start.
    fn window(&self, store: &Store) -> Result<(Time, i64)> {
        let Opening { token, ration, .. } = &self.opening;
        let length = Time::from(ration.seconds.get()) * SECOND;
        loop {
            let (record, end) = (store.get(&windows(), token)?, (now() / length + 1) * length);
            let stored =
                record.as_ref().map(|it| definition::decode::<(Time, Time, i64)>(&it.value)).transpose()?;
            // A server whose clock is behind joins the later window.
            if let Some((end, _, base)) = stored.filter(|it| it.0 >= end && it.1 == length) {
                return Ok((end, base));
            }
            let (base, mut batch) = (store.counter(&windows(), token)?, Batch::default());
            let (window, version) = (definition::encode(&(end, length, base)), record.map(|it| it.version));
            batch.about(Some(&self.view)).put_if(&windows(), token, window, None, version);
            match store.apply(batch) {
                Err(cells_store::Error::RecordChanged)
                    if store.view(self.view.scope())?.id() == self.view.id() => {}
                applied => return Ok(applied.map(|()| (end, base))?),
            }
        }
    }
}
