//! One call's way through the gateway: policy, reservation, the tool, and settlement.
//!
//! A call's charge and audit entry join the commit that the tool makes anyway, so they cost no sync.

use std::borrow::Cow;
use std::fmt;
use std::sync::{Arc, Mutex};
use std::time::Instant;

use cells_cell::{Dispatched, Gate, ProofCall};
use cells_store::{Batch, EntryId};

use crate::idempotency::{Key, Use};
use crate::once::Claim;
use crate::policy::{Action, Question, Resource};
use crate::reentry::Tally;
use crate::{
    About, AuditEntry, Budget, Call, Caller, Code, Effect, Error, Gateway, Reentry, Result, Rights, credits,
    lock,
};

/// What the gateway needs to know of a tool.
pub(crate) struct Profile {
    pub name: Cow<'static, str>,
    pub effect: Effect,
    pub cost: u32,
    pub upstream: bool,
    /// Whether it is callable where no policy says more.
    pub allowed: bool,
}

impl From<About> for Profile {
    fn from(About { name, effect, cost, .. }: About) -> Self {
        Self { name: name.into(), effect, cost, upstream: false, allowed: true }
    }
}

pub(crate) struct Passage<S> {
    pub gateway: Gateway<S>,
    pub caller: Caller,
    pub id: EntryId,
    pub tool: Profile,
    /// The proof that made the call.
    pub proof: Option<Reentry<S>>,
    /// What the call's own proofs have called.
    pub tally: Tally,
    began: Instant,
    pub account: Mutex<Account>,
}

#[derive(Default)]
pub(crate) struct Account {
    /// Receipts, and the accounts of the reads that the call's proofs made.
    records: Batch,
    namespaces: Vec<String>,
    /// Whether the call was found affordable, and its price taken from the budgets of the proofs that wait.
    budgeted: bool,
    /// Whether the charge is on disk.
    pub charged: bool,
    /// Whether the charge went with a commit, which may have happened though it gave an error.
    offered: bool,
    audited: bool,
    /// Whether the outcome is audited when the journal closes, and not with a commit.
    pub journalled: bool,
    /// Whether the call, or one that it led to, may have changed anything.
    pub acted: bool,
    pub claim: Claim,
}

impl<S: Send + Sync + 'static> Passage<S> {
    pub fn new(gateway: &Gateway<S>, caller: &Caller, proof: Option<&Reentry<S>>, tool: Profile) -> Self {
        let metered = caller.metered || gateway.0.metered;
        let rights = if tool.effect == Effect::Reads { Rights::Read } else { caller.rights };
        Self {
            gateway: gateway.clone(),
            caller: Caller { metered, rights, gate: None, ..caller.clone() },
            id: EntryId::new(),
            tool,
            proof: proof.cloned(),
            tally: Tally::default(),
            began: Instant::now(),
            account: Mutex::default(),
        }
    }

    /// Lets a call in, or refuses it on the record.
    pub fn admit(
        gateway: &Gateway<S>,
        caller: &Caller,
        proof: Option<&Reentry<S>>,
        tool: Profile,
    ) -> Result<Arc<Self>> {
        let passage = Self::new(gateway, caller, proof, tool);
        match passage.check_tool() {
            Ok(()) => Ok(passage.into()),
            Err(refusal) => passage.settle(Err(refusal), Batch::default()),
        }
    }

    pub fn check_tool(&self) -> Result<()> {
        let Profile { name, effect, upstream, allowed, .. } = &self.tool;
        if self.caller.rights == Rights::Read && !effect.can_only_read() {
            let who = if self.proof.is_some() { "query" } else { "caller" };
            let message = format!("{name} changes what is stored, and this {who} may only read");
            return Err(Error::new(Code::Forbidden, message));
        }
        match self.permits(Action::Call, Resource::Tool { upstream: *upstream, allowed: *allowed })? {
            true => Ok(()),
            false if *allowed => Err(self.forbidden(format_args!("call {name}"))),
            false => Err(Error::new(Code::Forbidden, format!("the operator has not allowed {name}"))
                .hint("add it to its upstream's `allow` in cells.toml")),
        }
    }

    fn permits(&self, action: Action, resource: Resource<'_>) -> Result<bool> {
        if matches!(resource, Resource::Cell(name) | Resource::Collection(name) if !self.caller.reaches(name))
        {
            return Ok(false);
        }
        self.gateway.0.policy.permits(&self.question(action, resource))
    }

    /// Refuses a tool whose work this call is about to do, where policy would refuse the tool itself.
    pub fn check_part(&self, About { name, effect, .. }: About) -> Result<()> {
        let question = self.question(Action::Call, Resource::Tool { upstream: false, allowed: true });
        let permitted =
            self.gateway.0.policy.permits(&Question { tool: name, effect: effect.name(), ..question })?;
        if permitted { Ok(()) } else { Err(self.forbidden(format_args!("call {name}"))) }
    }

    fn question<'a>(&'a self, action: Action, resource: Resource<'a>) -> Question<'a> {
        Question {
            user: &self.caller.user,
            gateway: &self.caller.gateway,
            agent: &self.caller.agent,
            action,
            resource,
            tool: &self.tool.name,
            effect: self.tool.effect.name(),
            from_cell: self.proof.as_ref().map(Reentry::cell),
        }
    }

    /// The caller, as the rules of the cells that this call has opened may use it.
    pub fn caller_of_rules(&self) -> Result<Caller> {
        let opened = lock(&self.account).namespaces.clone();
        self.caller.within_authors(&self.gateway.0.store, &opened)
    }

    /// Keeps how the call ended. Where its arguments name no cell, the reply ends with the first that it opened.
    pub fn close_key(&self, key: &Key, batch: &mut Batch, end: Option<Use>) -> Result<()> {
        let mut key = key.clone();
        key.namespace = key.namespace.or_else(|| lock(&self.account).namespaces.first().cloned());
        key.close(batch, &self.gateway.0.store, &self.caller, end)
    }

    fn forbidden(&self, what: fmt::Arguments<'_>) -> Error {
        Error::new(Code::Forbidden, format!("policy does not let the agent `{}` {what}", self.caller.agent))
    }

    /// The caller's rights in a cell or a collection, which policy may narrow and never widens.
    pub fn rights_in(&self, resource: Resource<'_>, name: &str) -> Result<Rights> {
        let may =
            |rights, action| Ok::<_, Error>(self.caller.rights >= rights && self.permits(action, resource)?);
        if !self.caller.reaches(name) {
            Err(Error::new(Code::Forbidden, format!("`{name}` is not among the namespaces of this key")))
        } else if !may(Rights::Read, Action::Read)? {
            Err(self.forbidden(format_args!("reach `{name}`")))
        } else if may(Rights::Facts, Action::Write)? {
            Ok(if may(Rights::Rules, Action::WriteRules)? { Rights::Rules } else { Rights::Facts })
        } else if self.tool.effect.can_only_read() {
            Ok(Rights::Read)
        } else {
            Err(self.forbidden(format_args!("change `{name}`")))
        }
    }

    pub fn run<T>(self: &Arc<Self>, budget: Budget, tool: impl FnOnce(&Call<S>) -> Result<T>) -> Result<T> {
        // What a built-in query does is undone or withheld if its commit cannot take the charge. Any other
        // call is paid for before it starts.
        let is_revocable = self.tool.effect.can_only_read() && !self.tool.upstream;
        let paid = self.afford().and_then(|()| if is_revocable { Ok(()) } else { self.reserve() });
        self.settle(paid.and_then(|()| self.dispatch_tool(budget, tool)), Batch::default())
    }

    pub fn dispatch_tool<T>(
        self: &Arc<Self>,
        budget: Budget,
        tool: impl FnOnce(&Call<S>) -> Result<T>,
    ) -> Result<T> {
        let outcome = tool(&self.call(&self.gated_caller(), budget));
        let has_run = match &outcome {
            Ok(_) => true,
            Err(error) => is_unknown(error) || (self.tool.upstream && !is_refusal(error)),
        };
        lock(&self.account).acted |= has_run && !self.tool.effect.can_only_read();
        outcome
    }

    /// The caller as its tool sees it, with this as the gate to cells.
    pub fn gated_caller(self: &Arc<Self>) -> Caller {
        Caller { gate: Some(self.clone()), ..self.caller.clone() }
    }

    pub fn call<'a>(&'a self, caller: &'a Caller, budget: Budget) -> Call<'a, S> {
        Call { state: &self.gateway.0.table.state, caller, budget, passage: self }
    }

    /// Refuses a call that the balance or a query's budget does not cover.
    pub fn afford(&self) -> Result<()> {
        let (store, cost) = (&self.gateway.0.store, self.tool.cost);
        if self.caller.metered && credits::balance(store, &self.caller)? < cost.into() {
            return Err(credits::insufficient(&self.tool.name, cost));
        }
        self.proof.as_ref().map_or(Ok(()), |proof| proof.spend(&self.tool))?;
        lock(&self.account).budgeted = true;
        Ok(())
    }

    /// Undoes [`Self::afford`], for a call that will not run after all.
    pub fn withdraw(&self) {
        lock(&self.account).budgeted = false;
        self.proof.iter().for_each(|proof| proof.ended(self.tool.cost, false));
    }

    /// Takes the price from a balance that has a limit, on disk.
    pub fn reserve(&self) -> Result<()> {
        if !self.caller.metered || lock(&self.account).charged {
            return Ok(());
        }
        let mut batch = Batch::default();
        credits::charge(&mut batch, &self.caller, self.tool.cost.into());
        lock(&self.account).offered = true;
        self.gateway.0.store.apply(batch)?;
        lock(&self.account).charged = true;
        Ok(())
    }

    /// What the call costs, having ended so. One that was turned away has no price.
    pub fn price(&self, account: &Account, error: Option<&Error>) -> Option<u32> {
        let is_free = !account.budgeted || error.is_some_and(|error| is_refusal(error) && !account.acted);
        (!is_free).then_some(self.tool.cost)
    }

    /// Writes what is left of the call's account, with `closing`.
    pub fn settle<T>(&self, outcome: Result<T>, mut closing: Batch) -> Result<T> {
        let account = std::mem::take(&mut *lock(&self.account));
        let error = outcome.as_ref().err();
        let price = self.price(&account, error);
        let (is_free, price) = (price.is_none(), price.map_or(0, i64::from));
        let paid = match account.charged {
            true => self.tool.cost.into(),
            // In doubt, a call is better free than charged twice.
            false if account.offered && error.is_some_and(is_unknown) => price,
            false => 0,
        };
        credits::charge(&mut closing, &self.caller, price - paid);
        if !account.audited || error.is_some() {
            let outcome = error.map_or("ok".into(), |error| error.code.name());
            self.entry(&account, outcome, price).write(&mut closing);
        }
        closing.extend(account.records);
        if let Some(proof) = &self.proof {
            proof.ended(if is_free && account.budgeted { self.tool.cost } else { 0 }, account.acted);
            // A read that is not rationed leaves no trace outside, so its account can wait for the proof's.
            if !(self.caller.metered || self.tool.upstream || account.acted || account.journalled) {
                proof.keep(closing);
                return outcome;
            }
        }
        match self.gateway.0.store.apply(closing) {
            // A store that cannot be written can still be read, and emptied.
            Err(cells_store::Error::Full | cells_store::Error::ReadOnly(_)) if !self.caller.metered => {
                outcome
            }
            // These say that nothing happened, and clients then send the call again.
            Err(cause) if account.acted && matches!(cause.code(), "store_unavailable" | "store_moved") => {
                let message = format!("the call had effects, and its end could not be recorded: {cause}");
                outcome.and(Err(Error::new(Code::OutcomeUnknown, message)))
            }
            Err(cause) => outcome.and(Err(cause.into())),
            Ok(()) => outcome,
        }
    }

    /// Ends a call that was answered without running, at no cost.
    pub fn note(&self, outcome: &str) -> Result<()> {
        let mut batch = Batch::default();
        self.entry(&Account::default(), outcome.into(), 0).write(&mut batch);
        Ok(self.gateway.0.store.apply(batch)?)
    }

    pub fn entry(&self, account: &Account, outcome: String, credits: i64) -> AuditEntry {
        AuditEntry {
            namespaces: account.namespaces.clone(),
            from_cell: self.proof.as_ref().map(|proof| proof.cell().into()),
            parent: self.proof.as_ref().map(|proof| proof.parent().id.to_string()),
            micros: self.began.elapsed().as_micros().try_into().unwrap_or(u64::MAX),
            ..AuditEntry::new(&self.caller, self.id.to_string(), &self.tool.name, outcome, credits)
        }
    }
}

/// Whether a call was turned away before it did anything, and so is free.
fn is_refusal(error: &Error) -> bool {
    use Code::*;
    matches!(
        error.code,
        Forbidden
            | InsufficientCredits
            | InvalidArgument
            | UnknownParameter
            | Reentrant
            | Unavailable
            | InvalidSettings
    )
}

/// Whether nobody can tell if the call took effect.
pub(crate) fn is_unknown(error: &Error) -> bool {
    matches!(error.code, Code::OutcomeUnknown | Code::StoreFailed)
}

impl<S: Send + Sync + 'static> Gate for Passage<S> {
    fn open(&self, namespace: &str) -> Result<Rights> {
        let is_target = {
            let namespaces = &mut lock(&self.account).namespaces;
            if namespaces.len() < 64 && !namespaces.iter().any(|known| known == namespace) {
                namespaces.push(namespace.into());
            }
            namespaces.len() == 1
        };
        let rights = self.rights_in(Resource::Cell(namespace), namespace)?;
        match self.proof.as_ref().filter(|proof| proof.is_waiting(namespace)) {
            None => Ok(rights),
            // A cell further up the chain is read as it was last committed.
            Some(proof) if self.tool.effect.can_only_read() && !(is_target && proof.cell() == namespace) => {
                Ok(Rights::Read)
            }
            Some(_) => Err(Reentry::<S>::refusal(&self.tool.name, namespace)),
        }
    }

    fn may_read(&self, namespace: &str) -> Result<bool> {
        self.permits(Action::Read, Resource::Cell(namespace))
    }

    fn check_consult(&self, from: &str, namespace: &str) -> Result<()> {
        let question =
            Question { from_cell: Some(from), ..self.question(Action::Read, Resource::Cell(namespace)) };
        let permitted =
            self.caller_of_rules()?.reaches(namespace) && self.gateway.0.policy.permits(&question)?;
        if permitted { Ok(()) } else { Err(self.forbidden(format_args!("reach `{namespace}` from a proof"))) }
    }

    fn tells_agents_apart(&self) -> bool {
        self.gateway.0.policy.is_custom() || !self.caller.namespaces.is_empty()
    }

    fn account(&self) -> Batch {
        let mut account = lock(&self.account);
        account.offered = true;
        let (mut batch, price) = (account.records.clone(), self.tool.cost.into());
        if !account.charged {
            credits::charge(&mut batch, &self.caller, price);
        }
        if !account.audited && !account.journalled {
            self.entry(&account, "ok".into(), price).write(&mut batch);
        }
        if let Claim::Due(key) = &account.claim {
            key.claim_committed(&mut batch, &self.caller);
        }
        batch
    }

    fn accounted(&self, changed: bool) {
        let mut account = lock(&self.account);
        account.records = Batch::default();
        (account.charged, account.audited) = (true, !account.journalled);
        account.acted |= changed;
        if matches!(account.claim, Claim::Due(_)) {
            account.claim = Claim::Made;
        }
    }

    fn keep(&self, records: Batch) {
        lock(&self.account).records.extend(records);
    }

    fn dispatch(self: Arc<Self>, call: &ProofCall<'_>) -> Result<Dispatched> {
        lock(&self.account).claim.check_escape()?;
        // The proof's calls must not spend the credit that its own query needs.
        self.reserve()?;
        Reentry::serve(self, call)
    }
}

impl<S> fmt::Debug for Passage<S> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "call {} of {}", self.id, self.tool.name)
    }
}
