//! Starting a run, which fixes all that it may do and all that it must show.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use cells_gateway::{About, Code, Error, Result, Rights, Tool};
use cells_store::{Batch, EntryId, Time, now};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::record::{Budget, Head, Run};
use super::{about, digest, invalid};
use crate::tools::logic::Namespace;
use crate::{Call, Services, release};

const MOST_STEPS: usize = 1000;
const LONGEST_NAME: usize = 255;
const LONGEST_TIME: f64 = 366.0 * 24.0 * 3600.0;
/// The adapter of the model endpoint.
pub const MODEL: &str = "model";

/// A check that every candidate must pass.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Required {
    pub name: String,
    pub goal: String,
    #[serde(default)]
    pub prolog: String,
    #[serde(default)]
    pub judges: Vec<String>,
}

impl Required {
    pub fn as_check<'a>(&'a self, artifact: Option<&'a cells_syntax::Term>) -> cells_cell::Check<'a> {
        cells_cell::Check { goal: &self.goal, prolog: &self.prolog, judges: &self.judges, artifact }
    }
}

/// Start a governed run: fix what an agent may do, spend and must show before its change is accepted. Gives `run`
/// and `lease`, which each step takes. Starting a named run again, with the same terms, goes on with it.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Start {
    /// A name for the run. By default one is made up.
    #[serde(skip_serializing)]
    pub run: Option<String>,
    #[serde(skip_serializing)]
    pub namespace: Namespace,
    /// The permitted actions: tools for run.call, such as "logic.assert", and any other names for run.decide.
    pub effects: Vec<String>,
    /// Seconds for which the permission holds. By default, until the deadline.
    pub expires_in: Option<f64>,
    /// Whether run.revoke can withdraw the permission.
    pub revocable: bool,
    /// What the run's tool calls may cost in all.
    pub credits: u64,
    /// The most steps, refused ones included.
    pub steps: usize,
    /// The deadline, in seconds from the start.
    pub seconds: f64,
    /// After how many seconds a stuck call is cut off.
    pub call_seconds: f64,
    /// For how many seconds each step renews the lease.
    pub lease_seconds: f64,
    /// Other cells that the run may read, and that must not have changed when a candidate is admitted.
    pub dependencies: Vec<String>,
    /// What every candidate must pass: [{"name": "solvent", "goal": "\\+ (balance(_, B), B < 0)"}]. A check may have
    /// its own clauses in `prolog`, and list in `judges` the predicates that it calls and a candidate may define.
    pub checks: Vec<Required>,
    /// Who holds the lease. One who comes back under the same name takes over at once.
    #[serde(skip_serializing)]
    pub coordinator: Option<String>,
}

impl Default for Start {
    fn default() -> Self {
        Self {
            run: None,
            namespace: Namespace::default(),
            effects: Vec::new(),
            expires_in: None,
            revocable: true,
            credits: 100,
            steps: 100,
            seconds: 3600.0,
            call_seconds: 60.0,
            lease_seconds: 30.0,
            dependencies: Vec::new(),
            checks: Vec::new(),
            coordinator: None,
        }
    }
}

#[derive(Serialize, Deserialize)]
pub struct Contract {
    pub terms: Start,
    /// What stands behind each permitted upstream tool, and behind the model.
    pub adapters: BTreeMap<String, String>,
}

impl Contract {
    /// `refund(o17)` is permitted by `refund`.
    pub fn permits(&self, action: &str) -> bool {
        let name = action.split_once('(').map_or(action, |(name, _)| name);
        self.terms.effects.iter().any(|effect| effect == action || effect == name)
    }

    /// The first adapter that is not what it was. A model that is set later is none of the run's.
    pub fn changed_adapter(&self, call: &Call) -> Option<String> {
        let mut now = adapters(call, &self.terms.effects);
        now.retain(|name, _| name != MODEL || self.adapters.contains_key(MODEL));
        now.keys().chain(self.adapters.keys()).find(|&name| now.get(name) != self.adapters.get(name)).cloned()
    }
}

fn adapters(call: &Call, effects: &[String]) -> BTreeMap<String, String> {
    let mut adapters = call.gateway().adapters(effects);
    adapters.extend(call.state.language.chat.as_ref().map(|chat| (MODEL.into(), digest(&chat.name))));
    adapters
}

pub fn micros(seconds: f64) -> Time {
    Duration::from_secs_f64(seconds).as_micros() as Time
}

pub fn check_name(what: &str, name: &str) -> Result<()> {
    if (1..=LONGEST_NAME).contains(&name.len()) && !name.contains(char::is_control) {
        return Ok(());
    }
    Err(Error::bad_parameter(
        what,
        format!("`{what}` is 1 to {LONGEST_NAME} bytes, with no control character"),
    ))
}

pub fn require_writer(call: &Call) -> Result<()> {
    match call.caller.rights {
        Rights::Read => Err(Error::new(Code::Forbidden, "a run is stored, and this caller may only read")),
        _ => Ok(()),
    }
}

impl Start {
    fn validate(&mut self, call: &Call) -> Result<()> {
        let times = [
            ("seconds", self.seconds),
            ("call_seconds", self.call_seconds),
            ("lease_seconds", self.lease_seconds),
            ("expires_in", self.expires_in.unwrap_or(self.seconds)),
        ];
        if let Some((name, _)) = times.iter().find(|(_, time)| !(*time > 0.0 && *time <= LONGEST_TIME)) {
            return Err(Error::bad_parameter(name, format!("`{name}` must be above 0, and at most a year")));
        } else if !(1..=MOST_STEPS).contains(&self.steps) {
            return Err(Error::bad_parameter("steps", format!("`steps` must be 1 to {MOST_STEPS}")));
        }
        // Only a name with a dot is taken for a tool here: `store_put` may be one of the caller's own actions.
        for effect in self.effects.iter_mut().filter(|effect| effect.contains('.') && !effect.contains('(')) {
            if let Ok((tool, _)) = call.gateway().quote(effect) {
                *effect = tool;
            }
        }
        for name in &self.dependencies {
            call.state.cells.cell(call.caller, name)?;
        }
        let syntax = call.state.cells.cell(call.caller, &self.namespace.0)?.syntax()?;
        let mut names = BTreeSet::from(release::CHECKS);
        for check in &self.checks {
            if !names.insert(&check.name) {
                return Err(invalid(format!("the name `{}` is taken by another check", check.name)));
            }
            check.as_check(None).validate(&syntax).map_err(|error| error.with("check", &*check.name))?;
        }
        Ok(())
    }

    pub(crate) fn open<'a>(mut self, call: &'a Call<'a>) -> Result<Run<'a>> {
        require_writer(call)?;
        self.validate(call)?;
        let (nonce, started, coordinator) = (EntryId::new().to_string(), now(), self.coordinator.clone());
        let name = self.run.clone().unwrap_or_else(|| format!("run_{nonce}"));
        check_name("run", &name)?;
        let head = Head {
            run: name.clone(),
            nonce,
            namespace: self.namespace.0.clone(),
            agent: call.caller.agent.clone(),
            started,
            deadline: started + micros(self.seconds),
            expires: started + micros(self.expires_in.unwrap_or(self.seconds)),
            budget: Budget { credits: self.credits, steps: self.steps },
            contract: digest(&(&self.namespace.0, &self)),
            ..Head::default()
        };
        if Run::find(call, &name)?.is_some() {
            return Run::load(call, &name)?.restart(&head.contract, coordinator);
        }
        let contract = Contract { adapters: adapters(call, &self.effects), terms: self };
        let (mut run, mut batch) = (Run { call, head, version: None, waiting: None }, Batch::default());
        run.grant(&contract, coordinator);
        run.put(&mut batch, None, "", &contract);
        run.save(batch).map(|()| run)
    }
}

impl Run<'_> {
    fn restart(self, contract: &str, coordinator: Option<String>) -> Result<Self> {
        if self.head.contract == contract {
            // The steps of a run that is over can still be replayed, and need no lease.
            return if self.head.outcome.is_some() { Ok(self) } else { self.take_over(coordinator) };
        }
        let run = self.stop("configuration_changed", "it was started again on other terms")?;
        run.require_open().map(|()| run).map_err(|error| error.hint("a new run needs a new name"))
    }
}

impl Tool<Services> for Start {
    const ABOUT: About = about("run.start", "Start a governed run");
    type Output = Value;

    fn run(self, call: &Call) -> Result<Value> {
        Ok(self.open(call)?.with_lease())
    }
}
