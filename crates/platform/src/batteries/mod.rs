//! The registries of batteries: the built-in one, and then those that the operator names.

mod embedded;
pub mod folder;
mod named;
pub mod signing;

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

pub use cells_cell::batteries::{Battery, Export, Listing, Registry, SourceFile, is_same_id, resolve};
use cells_gateway::{Code, Error, Result};
use cells_syntax::Indicator;
use named::Named;
pub use named::{Entry, INDEX, Index, RegistrySettings};
use serde_json::Value;

pub const BUILT_IN: &str = "built-in";

#[derive(Debug)]
pub struct Registries(Vec<Named>);

/// A battery, and where it comes from.
#[derive(Clone, Debug)]
pub struct Offer {
    pub battery: Arc<Battery>,
    pub registry: String,
    /// What its publisher signed.
    pub statement: Option<Value>,
}

impl Offer {
    fn built_in(battery: Arc<Battery>) -> Self {
        Self { battery, registry: BUILT_IN.into(), statement: None }
    }
}

impl Registries {
    /// Nothing is read until a battery is looked for.
    pub fn new(home: &Path, settings: &BTreeMap<String, RegistrySettings>) -> Result<Self> {
        settings
            .iter()
            .map(|(name, settings)| Named::new(home, name, settings))
            .collect::<Result<_>>()
            .map(Self)
    }

    /// Every battery, and what went wrong in reading the registries. Of two with one id, the first counts.
    pub fn all(&self) -> (Vec<Offer>, Vec<String>) {
        let (mut offers, mut warnings) = (Vec::from_iter(embedded::all().map(Offer::built_in)), Vec::new());
        for stock in self.0.iter().map(Named::stock) {
            warnings.extend(stock.warnings.iter().cloned());
            for (id, offer) in &stock.offers {
                match offer {
                    _ if offers.iter().any(|it| is_same_id(&it.battery.id, id)) => {}
                    Ok(offer) => offers.push(offer.clone()),
                    Err(error) => warnings.push(error.to_string()),
                }
            }
        }
        (offers, warnings)
    }

    pub fn offer(&self, id: &str) -> Result<Offer> {
        if let Some(battery) = embedded::find(id) {
            return Ok(Offer::built_in(battery));
        }
        for stock in self.0.iter().map(Named::stock) {
            if let Some((_, offer)) = stock.offers.iter().find(|(own, _)| is_same_id(own, id)) {
                return offer.clone();
            }
        }
        let (offers, warnings) = self.all();
        let is_near = |own: &&str| {
            strsim::osa_distance(own, &id[..id.floor_char_boundary(100)]) <= 2 || own.contains(id)
        };
        let near: Vec<&str> =
            offers.iter().map(|it| it.battery.id.as_str()).filter(is_near).take(3).collect();
        let advice = match near.is_empty() {
            true => "batteries.search lists them".into(),
            false => format!("did you mean {}?", near.join(" or ")),
        };
        let hint = warnings.into_iter().chain([advice]).collect::<Vec<_>>().join("; ");
        Err(Error::new(Code::NotFound, format!("there is no battery `{id}`")).hint(hint))
    }
}

impl Registry for Registries {
    fn find(&self, id: &str) -> Result<Arc<Battery>> {
        Ok(self.offer(id)?.battery)
    }

    fn providers(&self, predicate: &Indicator) -> Vec<String> {
        let (mut ids, stocks) = (Vec::new(), Vec::from_iter(self.0.iter().map(Named::stock)));
        let named =
            stocks.iter().flat_map(|stock| &stock.offers).filter_map(|(_, offer)| offer.as_ref().ok());
        for battery in embedded::mentioning(&predicate.name).chain(named.map(|offer| offer.battery.clone())) {
            let counts = || self.find(&battery.id).is_ok_and(|first| first.provides(predicate));
            if battery.provides(predicate) && !ids.contains(&battery.id) && counts() {
                ids.push(battery.id.clone());
            }
        }
        ids
    }
}
