//! Credits. Use is always counted, and a metered caller also spends a balance that cannot go below zero.

use cells_store::{Batch, Shelf, Store};
use serde::Serialize;

use crate::{AuditEntry, Caller, Code, Error, Gateway, Result};

const USED: &str = "used";
const BALANCE: &str = "balance";

#[derive(Clone, Copy, Debug, Serialize)]
pub struct Credits {
    /// Reservations included.
    pub used: i64,
    /// What is left of what was granted. It binds only a caller who is `metered`.
    pub balance: i64,
    pub metered: bool,
}

impl<S> Gateway<S> {
    pub fn credits(&self, owner: &Caller) -> Result<Credits> {
        let store = &self.0.store;
        let metered = owner.metered || self.0.metered;
        Ok(Credits { used: store.counter(&shelf(owner), USED)?, balance: balance(store, owner)?, metered })
    }

    /// Adds to a balance. This is the operator's, and no tool.
    pub fn grant(&self, owner: &Caller, credits: u32) -> Result<Credits> {
        let mut batch = Batch::default();
        batch.add(&shelf(owner), BALANCE, credits.into(), None);
        let id = cells_store::EntryId::new().to_string();
        AuditEntry::new(owner, id, "credits.grant", "ok".into(), -i64::from(credits)).write(&mut batch);
        self.0.store.apply(batch)?;
        self.credits(owner)
    }
}

pub(crate) fn balance(store: &Store, caller: &Caller) -> Result<i64> {
    Ok(store.counter(&shelf(caller), BALANCE)?)
}

/// Makes the batch fail unless the balance covers `credits`. Fewer than none are a refund.
pub(crate) fn charge(batch: &mut Batch, caller: &Caller, credits: i64) {
    if credits == 0 {
        return;
    }
    let shelf = shelf(caller);
    batch.tally(&shelf, USED, credits);
    if caller.metered {
        batch.add(&shelf, BALANCE, -credits, (credits > 0).then_some(0));
    }
}

pub(crate) fn insufficient(tool: &str, cost: u32) -> Error {
    Error::new(Code::InsufficientCredits, format!("{tool} costs {cost}, which is more than the balance"))
        .hint("the operator adds credits with `cells credits grant`")
}

fn shelf(caller: &Caller) -> Shelf {
    Shelf::new(&caller.user, &caller.gateway, "credits")
}
