//! Which engine runs a cell: its posture, and the writes that change that.

mod needs;

use cells_store::Draft;
use cells_syntax::builtins::Tier;
pub use needs::{Need, explain_failure, negates, of_fact, of_import, of_rule, read_goal};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::query::Plan;
use crate::write::Transaction;
use crate::{Cell, Code, Committed, Error, Result, Rights, Warning, stored};

/// The most reasons that one refusal lists.
const MOST_REASONS: usize = 20;

/// The engine that a cell is configured with.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Engine {
    /// Ours, until the cell's content needs SWI-Prolog.
    #[default]
    Auto,
    Iso,
    Full,
}

/// The full tier, which runs on SWI-Prolog.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct FullTier {
    /// The SWI-Prolog to run. By default, `swipl` on the PATH. `CELLS_SWIPL` overrides it.
    pub swipl: Option<std::path::PathBuf>,
    /// Whether to run it where Landlock or seccomp is missing.
    pub unconfined: bool,
    /// Whether cells that are not pinned or configured run on it. `CELLS_ENGINE=full` sets it, and any other value
    /// clears it.
    pub by_default: bool,
}

impl FullTier {
    /// With `CELLS_SWIPL` and `CELLS_ENGINE`, where they are set, in place of what was written.
    pub fn or_environment(&self) -> Self {
        let set = |name| std::env::var_os(name).filter(|value| !value.is_empty());
        Self {
            swipl: set("CELLS_SWIPL").map(Into::into).or(self.swipl.clone()),
            by_default: set("CELLS_ENGINE").map_or(self.by_default, |engine| engine == "full"),
            unconfined: self.unconfined,
        }
    }
}

/// What decides a cell's tier. It is kept with the cell's settings.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Posture {
    pub engine: Engine,
    pub pinned: bool,
    /// What first needed the full tier, if anything has.
    pub upgraded: Option<String>,
}

impl Posture {
    /// Whether nothing may run on the full tier.
    fn is_held(&self) -> bool {
        self.pinned || self.engine == Engine::Iso
    }
}

/// A tier as replies and certificates name it.
pub fn tier_name(tier: Tier) -> &'static str {
    match tier {
        Tier::Iso => "iso",
        Tier::Full => "full",
    }
}

impl Cell<'_> {
    pub fn posture(&self) -> Result<Posture> {
        stored::posture(self.view()?.settings())
    }

    pub fn is_pinned(&self) -> Result<bool> {
        Ok(self.posture()?.pinned)
    }

    /// The pin, then the configured engine, then an earlier upgrade.
    pub fn tier(&self, posture: &Posture) -> Tier {
        let full = posture.engine == Engine::Full
            || posture.upgraded.is_some()
            || self.cells.settings.full.by_default;
        if full && !posture.is_held() { Tier::Full } else { Tier::Iso }
    }

    /// Why the cell's content does not run on our engine. Empty if it does.
    pub fn needs_full_tier(&self) -> Result<Vec<String>> {
        Ok(needs::of_cell(&mut self.view()?.draft())?.into_iter().map(|need| need.reason).collect())
    }

    pub fn configure(&self, engine: Engine) -> Result<Committed<Posture>> {
        self.require(Rights::Rules)?;
        self.transact(|transaction| {
            let posture = transaction.posture()?;
            if posture.pinned && engine != Engine::Iso {
                let reason =
                    format!("`{}` is pinned to the iso engine, and a pin is for good", self.scope.namespace);
                return Err(Error::new(Code::Refused, &reason)
                    .with("reasons", [reason].as_slice())
                    .hint(FORK));
            }
            transaction.adopt(Posture { engine, ..posture })
        })
    }

    /// Holds the cell to our engine for as long as it exists.
    pub fn pin(&self) -> Result<Committed<Posture>> {
        self.require(Rights::Rules)?;
        self.transact(|transaction| {
            transaction.adopt(Posture { engine: Engine::Iso, pinned: true, upgraded: None })
        })
    }

    /// Makes a new cell with all that this one holds, and a posture of its own.
    pub fn fork(&self, into: &str, engine: Engine, pinned: bool) -> Result<Committed<Posture>> {
        let (from, target) = (self.view()?, self.cells.cell(self.caller, into)?);
        self.check_revision(&from)?;
        target.require(Rights::Rules)?;
        if from.revision() == 0 {
            return Err(Error::new(
                Code::UnknownCell,
                format!("there is no cell `{}` to fork", self.scope.namespace),
            ));
        } else if pinned && engine == Engine::Full {
            return Err(Error::new(
                Code::InvalidArgument,
                "a pinned cell runs on the iso engine, not on full",
            ));
        }
        let posture = Posture { engine: if pinned { Engine::Iso } else { engine }, pinned, upgraded: None };
        target.transact(|transaction| {
            if transaction.draft.view().revision() > 0 {
                let error =
                    Error::new(Code::Conflict, format!("`{into}` exists already, and a fork is a new cell"));
                return Err(error.hint("choose another name, or drop that cell first"));
            }
            transaction.bring_back(&from, posture.clone())?;
            transaction.posture()
        })
    }

    /// The tier that proves a plan. A goal that needs more than its cell borrows the full tier, for itself alone.
    pub(crate) fn tier_for(&self, draft: &Draft, plan: &Plan) -> Result<Tier> {
        let (posture, needs) = (stored::posture(draft.settings())?, needs::of_plan(draft, plan)?);
        if needs.is_empty() && self.tier(&posture) == Tier::Iso {
            return Ok(Tier::Iso);
        }
        // A pin also holds for a read of the time before it.
        let now = self.posture()?;
        let holder = if now.pinned { now } else { posture.clone() };
        if holder.is_held() {
            let older =
                if posture.is_held() { Vec::new() } else { needs::of_cell(&mut draft.view().draft())? };
            return self.refuse_any(&holder, &[needs, older].concat()).map(|()| Tier::Iso);
        }
        let cause = needs.first().map(|need| need.reason.as_str()).or(posture.upgraded.as_deref());
        self.require_full_tier(cause).map(|()| Tier::Full)
    }

    fn require_full_tier(&self, cause: Option<&str>) -> Result<()> {
        self.cells.pool.swipl().map(drop).map_err(|missing| {
            let cause = cause.map_or_else(String::new, |cause| format!(" ({cause})"));
            let message = format!("`{}` needs the full tier{cause}, but {missing}", self.scope.namespace);
            Error::new(Code::EngineUnavailable, message).hint(missing.remedy())
        })
    }

    fn refuse_any(&self, posture: &Posture, needs: &[Need]) -> Result<()> {
        let Some(first) = needs.first() else { return Ok(()) };
        let reasons: Vec<&str> = needs.iter().take(MOST_REASONS).map(|need| need.reason.as_str()).collect();
        let (held, hint) = match posture.pinned {
            true => ("a cell that is pinned to", FORK),
            false => {
                ("a cell that is configured for", "logic.configure with engine `auto` or `full` allows it")
            }
        };
        let message = format!("{held} the iso engine cannot use the full tier: {}", reasons.join("; "));
        Err(Error::new(Code::Refused, message)
            .at(first.place.clone())
            .with("reasons", reasons)
            .with("engine", "iso")
            .hint(hint))
    }
}

const FORK: &str = "logic.fork copies a cell into a new one, which chooses its own engine";

impl Transaction<'_> {
    pub fn posture(&self) -> Result<Posture> {
        stored::posture(self.draft.settings())
    }

    /// The cause, if this transaction has moved the cell to the full tier.
    pub fn upgrade(&self) -> Result<Option<String>> {
        let before = stored::posture(self.draft.view().settings())?;
        Ok(self.posture()?.upgraded.filter(|_| before.upgraded.is_none()))
    }

    pub fn set_posture(&mut self, posture: &Posture) -> Result<()> {
        if *posture != self.posture()? || self.draft.view().revision() == 0 {
            self.draft.set_settings(stored::settings(&self.syntax()?, posture));
        }
        Ok(())
    }

    /// Takes on a posture, if all that the cell holds runs under it.
    pub fn adopt(&mut self, posture: Posture) -> Result<Posture> {
        let is_kept = posture == stored::posture(self.draft.view().settings())?;
        self.set_posture(&posture)?;
        if posture.engine == Engine::Full {
            self.cell.require_full_tier(None)?;
        } else {
            let needs = if is_kept { needs::of_draft(self.draft)? } else { needs::of_cell(self.draft)? };
            self.accommodate(&needs)?;
        }
        self.posture()
    }

    /// Upgrades the cell for content that needs the full tier, in the commit that stores it, or refuses.
    pub fn accommodate(&mut self, needs: &[Need]) -> Result<Option<Warning>> {
        let Some(Need { reason, place }) = needs.first() else { return Ok(None) };
        let posture = self.posture()?;
        if posture.is_held() {
            self.cell.refuse_any(&posture, needs)?;
        }
        self.cell.require_full_tier(Some(reason)).map_err(|error| error.at(place.clone()))?;
        if posture.upgraded.is_some() || posture.engine == Engine::Full {
            return Ok(None);
        }
        // Whoever may change only facts does not choose the engine.
        self.cell.require(Rights::Rules)?;
        self.set_posture(&Posture { upgraded: Some(reason.clone()), ..posture })?;
        Ok(Some(Warning {
            code: "engine_upgraded".into(),
            message: format!(
                "`{}` now runs on the full tier, SWI-Prolog: {reason}",
                self.cell.scope.namespace
            ),
            place: place.clone(),
            hint: Some("logic.pin keeps a cell on the iso engine, and refuses such content".into()),
        }))
    }
}
