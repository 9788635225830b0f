//! Batteries: packages of rules that a cell installs, and the system modules that every cell has.

mod goals;
mod install;
mod package;
pub mod system;
pub mod weights;

use std::collections::HashSet;
use std::fmt::Debug;
use std::sync::Arc;

use cells_syntax::Indicator;
pub(crate) use goals::{advice, concerns, name_providers, prepare, required_by};
pub use install::{Installation, Installed, Removal, owner};
pub(crate) use install::{SOURCE, installed, keep_whole, set_owner};
pub use package::{Battery, Export, Input, Listing, Sentence, SourceFile, is_same_id};

use crate::{Code, Error, Result};

/// Where batteries come from.
pub trait Registry: Debug + Send + Sync {
    /// A battery that has been verified, or `not_found`.
    fn find(&self, id: &str) -> Result<Arc<Battery>>;

    /// The ids of the batteries that export a predicate, other than as a hook.
    fn providers(&self, predicate: &Indicator) -> Vec<String>;
}

/// The registry of a program that has set none.
#[derive(Debug)]
pub(crate) struct Empty;

impl Registry for Empty {
    fn find(&self, id: &str) -> Result<Arc<Battery>> {
        system::module(id).ok_or_else(|| Error::new(Code::NotFound, format!("there is no battery `{id}`")))
    }

    fn providers(&self, _: &Indicator) -> Vec<String> {
        Vec::new()
    }
}

/// These batteries, each once and after those that it requires.
pub fn resolve(registry: &dyn Registry, ids: &[String]) -> Result<Vec<Arc<Battery>>> {
    let (mut ordered, mut seen) = (Vec::new(), HashSet::new());
    let mut open: Vec<_> =
        ids.iter().rev().map(|id| Ok((registry.find(id)?, false))).collect::<Result<_>>()?;
    while let Some((battery, is_ready)) = open.pop() {
        if is_ready {
            ordered.push(battery);
        } else if seen.insert(battery.id.clone()) {
            open.push((battery.clone(), true));
            for id in battery.requires.iter().rev() {
                let missing = |error: Error| error.hint(format!("`{}` requires it", battery.id));
                open.push((registry.find(id).map_err(missing)?, false));
            }
        }
    }
    Ok(ordered)
}
