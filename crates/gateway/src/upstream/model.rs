//! A model's endpoint. It is an upstream that only built-in tools reach, so no caller can spend its key freely.

use std::io::Write;
use std::time::Duration;

use serde_json::{Map, Value};

use super::{Upstream, UpstreamSettings, http};
use crate::passage::Passage;
use crate::{Budget, Call, Code, Error, Result};

const POST: &str = "post";

pub struct ModelEndpoint(Upstream);

impl ModelEndpoint {
    /// Policy and the audit log know its calls as `NAME.post`.
    pub fn new(name: &str, settings: UpstreamSettings) -> Result<Self> {
        let settings =
            UpstreamSettings { allow: vec![POST.into()], read_only: vec![POST.into()], ..settings };
        Upstream::new(name.into(), settings, false).map(Self)
    }

    /// For upkeep, which no caller asked for.
    pub fn post(&self, body: Map<String, Value>) -> Result<Value> {
        self.0.call(POST, body)
    }
}

impl<S: Send + Sync + 'static> Call<'_, S> {
    /// Calls a model under the caller's policy and balance, and on the record.
    pub fn consult(&self, model: &ModelEndpoint, body: Map<String, Value>) -> Result<Value> {
        let outer = self.passage;
        Passage::admit(&outer.gateway, self.caller, outer.proof.as_ref(), model.0.profile(POST))?
            .run(Budget::UNLIMITED, |_| model.post(body))
    }
}

/// Copies a public file of at most `most` bytes, following redirects.
pub fn download(url: &str, most: u64, out: &mut dyn Write) -> Result<()> {
    let failed =
        |cause: &dyn std::fmt::Display| Error::new(Code::Unavailable, format!("cannot fetch {url}: {cause}"));
    let wait = Some(Duration::from_secs(60));
    let config = ureq::Agent::config_builder().tls_config(http::tls()).timeout_connect(wait);
    let config = config.timeout_recv_response(wait).timeout_global(Some(Duration::from_secs(3600)));
    let mut response = config.build().new_agent().get(url).call().map_err(|cause| failed(&cause))?;
    let mut body = response.body_mut().with_config().limit(most).reader();
    std::io::copy(&mut body, out).map(drop).map_err(|cause| failed(&cause))
}
