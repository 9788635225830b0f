//! A model's endpoint. It is an upstream that only built-in tools reach, so no caller can spend its key freely.

use std::io::Write;
use std::time::{Duration, Instant};

use cells_cell::Cancel;
use serde_json::{Map, Value};

use super::{Fault, Upstream, UpstreamSettings, http};
use crate::passage::Passage;
use crate::{Budget, Call, Code, Error, Result};

const POST: &str = "post";
/// The pauses before a request is sent again, where the endpoint names none. OpenAI's own client has these.
const PAUSES: [Duration; 2] = [Duration::from_millis(500), Duration::from_secs(1)];
/// How often a pause looks whether its request was cancelled.
const GLANCE: Duration = Duration::from_millis(50);

pub struct ModelEndpoint(Upstream);

impl ModelEndpoint {
    /// Policy and the audit log know its calls as `NAME.post`.
    pub fn new(name: &str, settings: UpstreamSettings) -> Result<Self> {
        let settings =
            UpstreamSettings { allow: vec![POST.into()], read_only: vec![POST.into()], ..settings };
        Upstream::new(name.into(), settings, false).map(Self)
    }

    /// One try, for work that can do without the reply. No policy or balance applies.
    pub fn post(&self, body: Map<String, Value>) -> Result<Value> {
        self.outcome(self.0.exchange(POST, body))
    }

    /// Tries again after a failure that may pass, if the pause ends within the endpoint's time.
    pub fn post_patiently(&self, body: Map<String, Value>, cancel: &Cancel) -> Result<Value> {
        let began = Instant::now();
        let mut reply = self.0.exchange(POST, body.clone());
        for usual in PAUSES {
            let pause = match reply {
                Err(Fault::Status { status: 408 | 409 | 429 | 500.., pause, .. }) => pause.unwrap_or(usual),
                Err(Fault::Lost(_)) => usual,
                _ => break,
            };
            let due = began.elapsed().saturating_add(pause);
            if due >= self.0.bounds.time {
                break;
            }
            while began.elapsed() < due {
                if cancel.is_cancelled() {
                    return Err(Error::new(Code::Cancelled, "the request was cancelled"));
                }
                std::thread::sleep(GLANCE);
            }
            reply = self.0.exchange(POST, body.clone());
        }
        self.outcome(reply)
    }

    fn outcome(&self, reply: Result<Value, Fault>) -> Result<Value> {
        let (reply, hint) = match reply {
            // What is missing is the operator's model, and nothing that the caller named.
            Err(Fault::Status { status: 404, cause, .. }) => (
                Err(Fault::Failed(cause)),
                Some(format!(
                    "check the `model` of [{}], and that its `url` has the API's path, such as /v1",
                    self.0.name
                )),
            ),
            Err(Fault::Status { status: 429, pause, .. }) => {
                let when =
                    pause.map_or("later".into(), |pause| format!("in {} s", pause.as_secs_f64().ceil()));
                (reply, Some(format!("the model is rate limited: try {when}")))
            }
            // A router in front of a model reports its failure under status 200.
            Ok(body) if !body["error"].is_null() => (Err(Fault::Failed(body["error"].to_string())), None),
            _ => (reply, None),
        };
        self.0.outcome(POST, reply).map_err(|error| hint.into_iter().fold(error, Error::hint))
    }
}

impl<S: Send + Sync + 'static> Call<'_, S> {
    /// Calls a model under the caller's policy and balance, and on the record.
    pub fn consult(&self, model: &ModelEndpoint, body: Map<String, Value>) -> Result<Value> {
        let outer = self.passage;
        Passage::admit(&outer.gateway, self.caller, outer.proof.as_ref(), model.0.profile(POST))?
            .run(Budget::UNLIMITED, |_| model.post_patiently(body, &self.caller.cancel))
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
