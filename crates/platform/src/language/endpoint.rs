//! An OpenAI-compatible endpoint, as the settings name it.

use std::num::NonZeroU32;

use cells_gateway::{Code, Error, ModelEndpoint, Result, UpstreamSettings};
use serde::Deserialize;
use serde_json::{Map, Value};

use crate::settings::Seconds;

/// `[language]` or `[embeddings]`. In `url` and `key`, `${VARIABLE}` is a secret.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct EndpointSettings {
    /// Such as `http://localhost:8080/v1`.
    pub url: String,
    pub model: String,
    pub key: Option<String>,
    pub seconds: Option<Seconds>,
    /// Credits for one translation call.
    pub price: Option<u32>,
    /// Further fields of each request, such as `temperature`.
    #[serde(default)]
    pub options: toml::Table,
}

pub(crate) struct Endpoint {
    pub link: ModelEndpoint,
    /// The address and the model, with secrets by name only.
    pub name: String,
    fields: Map<String, Value>,
}

impl Endpoint {
    pub fn new(section: &str, path: &str, settings: &EndpointSettings) -> Result<Self> {
        let EndpointSettings { url, model, key, seconds, price, options } = settings;
        if !["http://", "https://", "${"].iter().any(|start| url.starts_with(start)) {
            let message = format!("[{section}] needs a `url` such as http://localhost:8080/v1");
            return Err(Error::new(Code::InvalidSettings, message));
        }
        let (base, query) = url.split_at(url.find('?').unwrap_or(url.len()));
        let upstream = UpstreamSettings {
            url: Some(format!("{}{path}{query}", base.trim_end_matches('/').trim_end_matches(path))),
            headers: key.iter().map(|key| ("Authorization".into(), format!("Bearer {key}"))).collect(),
            price: *price,
            seconds: Some(seconds.map_or(60.0, |seconds| seconds.0.as_secs_f64())),
            reply_kib: NonZeroU32::new(32 << 10),
            ..UpstreamSettings::default()
        };
        let mut fields = Map::from_iter([("model".into(), model.as_str().into())]);
        fields.extend(options.iter().map(|(name, value)| (name.clone(), cells_gateway::to_json(value))));
        Ok(Self { link: ModelEndpoint::new(section, upstream)?, name: format!("{model} at {url}"), fields })
    }

    pub fn body(&self, request: Map<String, Value>) -> Map<String, Value> {
        self.fields.clone().into_iter().chain(request).collect()
    }
}
