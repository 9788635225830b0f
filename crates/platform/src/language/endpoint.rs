//! An OpenAI-compatible endpoint, as the settings name it.

use std::num::NonZeroU32;
use std::time::Duration;

use cells_gateway::{Code, Error, ModelEndpoint, Result, UpstreamSettings};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Map, Value};

use crate::settings::Seconds;

/// An OpenAI-compatible endpoint. In `url` and `key`, `${NAME}` is a secret from the environment.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct EndpointSettings {
    /// Such as `http://localhost:8080/v1`.
    pub url: String,
    /// The model's name at the endpoint.
    pub model: String,
    /// Sent as the bearer token.
    pub key: Option<String>,
    /// The time that a request may take.
    #[serde(default = "a_minute")]
    pub seconds: Seconds,
    /// Credits for a call of the language model. Embeddings are not charged.
    #[serde(default = "usual_price")]
    pub price: u32,
    /// Further fields of each request, such as `temperature`.
    #[serde(default)]
    #[schemars(with = "Map<String, Value>")]
    pub options: toml::Table,
}

fn a_minute() -> Seconds {
    Seconds(Duration::from_mins(1))
}

fn usual_price() -> u32 {
    UpstreamSettings::default().price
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
            seconds: seconds.0.as_secs_f64(),
            reply_kib: NonZeroU32::new(32 << 10).expect("not zero"),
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
