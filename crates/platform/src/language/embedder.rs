//! Where vectors come from: a model on this machine, or an endpoint.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use cells_cell::Cancel;
use cells_gateway::{Code, Error, Result};
use cells_semantic::{Embedding, Encoder, ModelError};
use serde_json::{Map, Value};

use super::endpoint::Endpoint;
use super::{fetch, lock};
use crate::Settings;

/// A text is known by its start, so that no endpoint refuses it for its length.
const LONGEST_TEXT: usize = 1000;

pub(super) enum Embedder {
    Remote(Arc<Model>),
    Local { folder: PathBuf, is_named: bool, opened: Mutex<Option<Arc<Model>>> },
}

pub(super) enum Model {
    Remote(Endpoint),
    Local(Encoder),
}

fn unusable(ModelError(cause): ModelError) -> Error {
    Error::new(Code::InvalidSettings, format!("the embedding model cannot be used: {cause}"))
}

impl Embedder {
    pub fn new(home: &Path, settings: &Settings) -> Result<Self> {
        match (&settings.embeddings, &settings.search.model_folder) {
            (Some(_), Some(_)) => Err(Error::new(
                Code::InvalidSettings,
                "give either [embeddings] or [search] model_folder, not both",
            )),
            (Some(endpoint), None) => {
                Ok(Self::Remote(Model::Remote(Endpoint::new("embeddings", "/embeddings", endpoint)?).into()))
            }
            (None, named) => Ok(Self::Local {
                folder: named.as_ref().map_or_else(|| fetch::folder(home), |folder| home.join(folder)),
                is_named: named.is_some(),
                opened: Mutex::default(),
            }),
        }
    }

    /// A model may be fetched while the process runs.
    pub fn is_set(&self) -> bool {
        !matches!(self, Self::Local { folder, is_named: false, .. } if !folder.is_dir())
    }

    pub fn model(&self) -> Result<Arc<Model>> {
        match self {
            Self::Remote(model) => Ok(model.clone()),
            _ if !self.is_set() => {
                Err(Error::new(Code::NoModel, "no embedding model is set: `cells fetch-model` gets one"))
            }
            Self::Local { folder, opened, .. } => match &mut *lock(opened) {
                Some(model) => Ok(model.clone()),
                unopened => {
                    let encoder = Encoder::open(folder).map_err(unusable)?;
                    Ok(unopened.insert(Model::Local(encoder).into()).clone())
                }
            },
        }
    }
}

impl Model {
    /// Tells its vectors from another model's.
    pub fn identity(&self) -> String {
        match self {
            Self::Remote(endpoint) => cells_cell::fingerprint(
                format!("{}{:?}", endpoint.name, endpoint.body(Map::new())).as_bytes(),
            ),
            Self::Local(encoder) => cells_cell::fingerprint(&encoder.sample()),
        }
    }

    /// `waiting` is the request that would rather wait for a busy endpoint than do without.
    pub fn embed(&self, texts: &[&str], waiting: Option<&Cancel>) -> Result<Vec<Embedding>> {
        let texts = texts.iter().map(|text| &text[..text.floor_char_boundary(LONGEST_TEXT)]);
        // Endpoints refuse an empty text.
        let texts: Vec<&str> = texts.map(|text| if text.trim().is_empty() { "-" } else { text }).collect();
        let vectors = match self {
            Self::Local(encoder) => encoder.embed(&texts).map_err(unusable)?,
            Self::Remote(endpoint) => {
                let request = endpoint.body(Map::from_iter([("input".into(), texts.clone().into())]));
                let reply = match waiting {
                    Some(cancel) => endpoint.link.post_patiently(request, cancel),
                    None => endpoint.link.post(request),
                };
                let lacking = "the endpoint's reply does not have an embedding for each text";
                vectors_in(&reply?, texts.len()).ok_or_else(|| Error::new(Code::ToolFailed, lacking))?
            }
        };
        Ok(vectors.iter().map(|vector| Embedding::new(vector)).collect())
    }
}

/// In the order of the texts, which each item's `index` gives. Some endpoints number none, and keep the order.
fn vectors_in(reply: &Value, count: usize) -> Option<Vec<Vec<f32>>> {
    let index = |item: &Value| item["index"].as_u64().unwrap_or(0);
    let mut items: Vec<&Value> =
        reply["data"].as_array().filter(|items| items.len() == count)?.iter().collect();
    items.sort_by_key(|item| index(item));
    if index(items.last()?) > 0 && !items.iter().map(|item| index(item)).eq(0..count as u64) {
        return None;
    }
    let number = |x: &Value| Some(x.as_f64()? as f32).filter(|x| x.is_finite());
    let vector = |item: &Value| item["embedding"].as_array()?.iter().map(number).collect();
    let vectors: Vec<Vec<f32>> = items.into_iter().map(vector).collect::<Option<_>>()?;
    vectors.iter().all(|it| !it.is_empty() && it.len() == vectors[0].len()).then_some(vectors)
}
