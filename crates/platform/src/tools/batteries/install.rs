//! The batteries of a cell: installing, listing and removing them.

use cells_cell::Committed;
use cells_cell::batteries::{Installation, Installed as Present, Removal};
use cells_gateway::{About, Effect, Result, Tool};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::tools::logic::{ExpectedRevision, Namespace};
use crate::{Call, Services};

/// Install batteries in a cell, with those that they require: all, or none.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct InstallMany {
    #[serde(default)]
    pub namespace: Namespace,
    /// The batteries, such as ["rostering"].
    pub ids: Vec<String>,
    #[serde(default)]
    pub expected_revision: ExpectedRevision,
}

#[derive(Debug, Serialize)]
pub struct Installations {
    /// Those that are new or updated, the required ones included.
    pub installed_count: usize,
    pub results: Vec<Installation>,
}

impl Tool<Services> for InstallMany {
    const ABOUT: About = About::new("batteries.install_many", "Install batteries", Effect::Adds).optional();
    type Output = Committed<Installations>;

    fn run(self, call: &Call) -> Result<Self::Output> {
        let cell = self.namespace.cell_at(call, self.expected_revision)?;
        let Committed { outcome: results, revision } = cell.install(&self.ids)?;
        let installed_count = results.iter().filter(|result| result.is_new()).count();
        Ok(Committed { outcome: Installations { installed_count, results }, revision })
    }
}

/// List the batteries that a cell has installed.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Installed {
    pub namespace: Namespace,
}

#[derive(Debug, Serialize)]
pub struct Inventory {
    pub namespace: String,
    pub batteries: Vec<Present>,
    pub count: usize,
    pub revision: u64,
}

impl Tool<Services> for Installed {
    const ABOUT: About =
        About::new("batteries.installed", "List a cell's batteries", Effect::Reads).optional();
    type Output = Inventory;

    fn run(self, call: &Call) -> Result<Inventory> {
        let Committed { outcome: batteries, revision } = self.namespace.cell(call)?.batteries()?;
        Ok(Inventory { namespace: self.namespace.0, count: batteries.len(), batteries, revision })
    }
}

/// Remove a battery's rules from a cell. Your own facts stay, and so do the batteries that it required.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Remove {
    #[serde(default)]
    pub namespace: Namespace,
    /// The battery.
    pub id: String,
    #[serde(default)]
    pub expected_revision: ExpectedRevision,
}

impl Tool<Services> for Remove {
    const ABOUT: About = About::new("batteries.remove", "Remove a battery", Effect::Removes).optional();
    type Output = Committed<Removal>;

    fn run(self, call: &Call) -> Result<Self::Output> {
        self.namespace.cell_at(call, self.expected_revision)?.uninstall(&self.id)
    }
}
