//! What the tools that take words work with: each cell's index, an embedding model, and a language model.

mod background;
pub(crate) mod chat;
mod embedder;
mod endpoint;
mod fetch;
mod indexed;
mod indexes;
mod vectors;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use cells_gateway::{Result, lock};
pub use cells_semantic::Kind;
use cells_store::Store;
use embedder::Embedder;
use endpoint::Endpoint;
pub use endpoint::EndpointSettings;
pub use fetch::{MODEL, fetch_model};
use indexes::Indexes;
pub use indexes::Ranking;
pub(crate) use indexes::{Effort, Lookup};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::Settings;

/// Search by meaning, with a model on this machine.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct SearchSettings {
    /// An embedding model, in place of the one that is fetched. A relative path starts at the home.
    pub model_folder: Option<PathBuf>,
}

pub(crate) struct Language {
    pub chat: Option<Endpoint>,
    pub indexes: Arc<Indexes>,
}

impl Language {
    /// Reads no file and reaches no endpoint, so that a command that takes no words pays nothing.
    pub fn new(home: &Path, store: Store, settings: &Settings) -> Result<Self> {
        let chat = settings.language.as_ref().map(|it| Endpoint::new("language", "/chat/completions", it));
        Ok(Self {
            chat: chat.transpose()?,
            indexes: Indexes::new(store, Embedder::new(home, settings)?).into(),
        })
    }
}

impl crate::Platform {
    /// For a process that stays: embeds what is written through it, on a thread that ends with the platform.
    pub fn embed_in_background(&self) {
        background::start(&self.state().language.indexes);
    }
}
