//! The tools that choose a cell's engine: `logic.configure`, `logic.pin` and `logic.fork`.

use cells_cell::{Cell, Committed, Posture, tier_name};
use cells_gateway::{About, Effect, Result, Tool};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{ExpectedRevision, Namespace};
use crate::{Call, Services};

/// `iso` is the built-in engine and `full` is SWI-Prolog. `auto` is `iso` until the cell's content needs more.
#[derive(Clone, Copy, Debug, Default, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Engine {
    #[default]
    Auto,
    Iso,
    Full,
}

impl From<Engine> for cells_cell::Engine {
    fn from(engine: Engine) -> Self {
        match engine {
            Engine::Auto => Self::Auto,
            Engine::Iso => Self::Iso,
            Engine::Full => Self::Full,
        }
    }
}

/// Where a cell runs, and why.
#[derive(Debug, Serialize)]
pub struct Placement {
    pub engine: &'static str,
    pub pinned: bool,
    /// The engine that was asked for, unless it is `auto`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub configured: Option<cells_cell::Engine>,
    /// What moved the cell to the full tier.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub upgraded: Option<String>,
}

impl Placement {
    pub(super) fn of(cell: &Cell<'_>, posture: Posture) -> Self {
        let configured = Some(posture.engine).filter(|&engine| engine != cells_cell::Engine::Auto);
        Self {
            engine: tier_name(cell.tier(&posture)),
            pinned: posture.pinned,
            configured,
            upgraded: posture.upgraded,
        }
    }

    fn after(cell: &Cell<'_>, Committed { outcome, revision }: Committed<Posture>) -> Committed<Self> {
        Committed { outcome: Self::of(cell, outcome), revision }
    }
}

/// Choose the engine that runs a cell. The full tier adds dicts, CLP(FD), CLP(B) and well-founded negation, and needs
/// SWI-Prolog.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Configure {
    #[serde(default)]
    pub namespace: Namespace,
    pub engine: Engine,
    #[serde(default)]
    pub expected_revision: ExpectedRevision,
}

impl Tool<Services> for Configure {
    const ABOUT: About = About::new("logic.configure", "Choose a cell's engine", Effect::Adds).optional();
    type Output = Committed<Placement>;

    fn run(self, call: &Call) -> Result<Self::Output> {
        let cell = self.namespace.cell_at(call, self.expected_revision)?;
        Ok(Placement::after(&cell, cell.configure(self.engine.into())?))
    }
}

/// Hold a cell to the built-in engine for good. It then refuses all that needs SWI-Prolog. This cannot be undone.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Pin {
    pub namespace: Namespace,
    pub expected_revision: ExpectedRevision,
}

impl Tool<Services> for Pin {
    const ABOUT: About = About::new("logic.pin", "Pin a cell to the iso engine", Effect::Removes).optional();
    type Output = Committed<Placement>;

    fn run(self, call: &Call) -> Result<Self::Output> {
        let cell = self.namespace.cell_at(call, self.expected_revision)?;
        Ok(Placement::after(&cell, cell.pin()?))
    }
}

/// Copy a cell's facts, rules, sources and batteries into a new cell, which chooses its own engine and is not pinned
/// unless you say so. The two are separate from then on.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Fork {
    #[serde(default)]
    pub namespace: Namespace,
    /// The name of the new cell.
    pub into: String,
    #[serde(default)]
    pub engine: Engine,
    /// Pin the new cell.
    #[serde(default)]
    pub pin: bool,
    /// Copy only if the first cell is still at this revision.
    #[serde(default)]
    pub expected_revision: Option<u64>,
}

impl Tool<Services> for Fork {
    const ABOUT: About = About::new("logic.fork", "Copy a cell into a new one", Effect::Adds).optional();
    type Output = Committed<Placement>;

    fn run(self, call: &Call) -> Result<Self::Output> {
        let cell = self.namespace.cell(call)?.expecting(self.expected_revision);
        Ok(Placement::after(&cell, cell.fork(&self.into, self.engine.into(), self.pin)?))
    }
}
