//! Rules served as endpoints.

mod contract;
mod openapi;
mod public;
mod tools;

use cells_cell::{Cell, Reach};
use cells_gateway::{Caller, Code, Error, Result};
use cells_store::{Draft, Shelf, Store, View};
use contract::Contract;
pub use contract::Sent;
pub use openapi::document;
pub use public::{Public, Ration};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
pub use tools::{Expose, Invoke, List, Remove};

use crate::definition;
use crate::owner::Owner;

/// One served rule.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Exposure {
    pub slug: String,
    pub namespace: String,
    contract: Contract,
    public: Option<Opening>,
}

/// How an exposure is open to callers with no key.
#[derive(Clone, Debug, Serialize, Deserialize)]
struct Opening {
    /// Slugs are each owner's own, so the path also has this.
    token: String,
    owner: Owner,
    ration: Ration,
}

fn shelf(user: &str, gateway: &str) -> Shelf {
    Shelf::new(user, gateway, "reactor")
}

fn no_endpoint() -> Error {
    Error::new(Code::NotFound, "there is no such endpoint")
}

impl Exposure {
    /// With the version of its record.
    fn stored(store: &Store, user: &str, gateway: &str, slug: &str) -> Result<Option<(Self, i64)>> {
        let record = store.get(&shelf(user, gateway), slug)?;
        record.map(|record| Ok((definition::decode(&record.value)?, record.version))).transpose()
    }

    /// One that the caller may know of.
    fn find(store: &Store, caller: &Caller, slug: &str) -> Result<Option<(Self, i64)>> {
        match Self::stored(store, &caller.user, &caller.gateway, slug)? {
            Some((exposure, _)) if !caller.may_read(&exposure.namespace)? => Ok(None),
            found => Ok(found),
        }
    }

    fn path(&self) -> String {
        match &self.public {
            Some(opening) => format!("/public/{}/{}", opening.token, self.slug),
            None => format!("/r/{}", self.slug),
        }
    }

    /// What the rule can reach as the cell now is, unless it is gone.
    fn reach(&self, cell: &Cell<'_>, view: &View) -> Result<Option<Reach>> {
        let is_there = view.predicate(&self.contract.rule()).is_some();
        is_there.then(|| cell.reach(view, self.contract.head().as_ref())).transpose()
    }

    /// As the tools show it.
    fn describe(&self, reach: Option<&Reach>) -> Value {
        let contract = &self.contract;
        let side = |inputs| -> Value {
            contract
                .side(inputs)
                .map(|argument| json!({"name": argument.name, "type": argument.kind}))
                .collect()
        };
        let modes: Vec<String> = contract.arguments.iter().map(ToString::to_string).collect();
        json!({
            "namespace": self.namespace, "rule": contract.rule().to_string(), "slug": self.slug,
            "modes": modes.join(", "), "inputs": side(true), "outputs": side(false),
            "facts": contract.facts.iter().map(ToString::to_string).collect::<Value>(),
            "public": self.public.is_some(), "ration": self.public.as_ref().map(|opening| opening.ration),
            "path": self.path(), "openapi": self.path() + "/openapi.json", "methods": methods(reach),
            "effects": reach.map(|reach| reach.effects.names()).unwrap_or_default(),
        })
    }
}

fn methods(reach: Option<&Reach>) -> &'static [&'static str] {
    match reach {
        None => &[],
        Some(reach) if reach.effects.may_act() => &["POST"],
        Some(_) => &["GET", "POST"],
    }
}

/// The cell from which a caller's slug is served.
pub fn cell_of(platform: &crate::Platform, caller: &Caller, slug: &str) -> Result<Option<String>> {
    Ok(Exposure::find(platform.store(), caller, slug)?.map(|(exposure, _)| exposure.namespace))
}

/// The rules that are served from a cell.
pub fn contracts(store: &Store, view: &View) -> Result<Vec<Exposure>> {
    let records = store.list(&shelf(&view.scope().user, &view.scope().gateway), Some(view))?;
    records.iter().map(|record| definition::decode(&record.value)).collect()
}

/// Holds a record for each cell, which is written whenever one of its rules is served.
fn openings(view: &View) -> Shelf {
    Shelf::new(&view.scope().user, &view.scope().gateway, "reactor openings")
}

/// Makes the draft's commit fail if another contract is served from its cell between now and then.
pub fn hold_contracts(store: &Store, draft: &mut Draft) -> Result<()> {
    let (shelf, name) = (openings(draft.view()), draft.view().scope().namespace.clone());
    let version = store.get(&shelf, &name)?.map(|record| record.version);
    draft.batch().put_if(&shelf, &name, [], None, version);
    Ok(())
}

/// A sentence for each way in which a candidate's rules would break a contract that is served from `live`.
pub fn broken_contracts(store: &Store, live: &View, candidate: &mut Draft) -> Result<Vec<String>> {
    let mut broken = Vec::new();
    for Exposure { slug, contract, .. } in contracts(store, live)? {
        let (rule, head) = (contract.rule(), contract.head());
        if candidate.predicate(&rule).is_none() {
            broken.push(format!("`{slug}` serves {rule}, which would be gone"));
            continue;
        }
        let before = Reach::in_draft(&mut live.draft(), head.as_ref())?;
        let after = Reach::in_draft(candidate, head.as_ref())?;
        if after.effects.may_act() && !before.effects.may_act() {
            broken.push(format!("`{slug}` is served on GET, and {rule} could then reach an effect"));
        }
        let lost = after.undefined.iter().filter(|predicate| !before.undefined.contains(predicate));
        broken.extend(
            lost.map(|lost| format!("`{slug}` serves {rule}, which would call the undefined {lost}")),
        );
    }
    Ok(broken)
}
