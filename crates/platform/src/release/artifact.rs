//! A release's artifact: its rulebook and evidence, signed, which verifies offline and deploys elsewhere.

use cells_cell::{Rulebook, content_digest, signed_claims};
use cells_gateway::{About, Code, Effect, Error, Result, Tool, to_json};
use cells_store::{Source, now};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Map, Value, json};

use super::ledger::{Entry, Ledger};
use super::review::Release;
use crate::runs::Evidence;
use crate::tools::logic::Namespace;
use crate::{Call, Services};

const KIND: &str = "release";

pub(super) fn sign(
    call: &Call,
    namespace: &str,
    entry: &Entry,
    release: &Release,
    evidence: &Evidence,
) -> Result<Value> {
    // The sources that held its clauses are paths and names of this home, which stay here.
    let source = Source { time: 0, ..Source::new(KIND, "") };
    let content = json!({
        "namespace": namespace, "release": entry.release, "revision": entry.revision, "time": entry.time,
        "run": entry.run, "evidence": evidence.shown(), "rulebook": release.rulebook.clone().held_by(&source),
    });
    let claims = json!({"kind": KIND, "iat": now() / 1_000_000, "digest": content_digest(&content)});
    Ok(json!({"kind": KIND, "jws": call.state.cells.sign(&claims)?, "content": content}))
}

/// The content of an artifact, if one of the keys signed exactly that. It needs no store.
pub fn verify_artifact<'a>(artifact: &'a Value, keys: &Value) -> Result<&'a Value> {
    let (Some(jws), content @ Value::Object(_)) = (artifact["jws"].as_str(), &artifact["content"]) else {
        return Err(Error::new(Code::InvalidArgument, "this is no artifact: it needs `jws` and `content`"));
    };
    let claims = signed_claims(jws, keys)?;
    if claims["kind"] != KIND || claims["digest"] != content_digest(content) {
        return Err(Error::new(Code::Refused, "its content is not what was signed"));
    }
    Ok(content)
}

/// Give a release's artifact: its rules and evidence, signed.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Export {
    pub namespace: Namespace,
    /// The release's number. By default, the current one.
    pub release: Option<u64>,
}

impl Tool<Services> for Export {
    const ABOUT: About = About::new("release.export", "Give a release's artifact", Effect::Reads).optional();
    type Output = Value;

    fn run(self, call: &Call) -> Result<Value> {
        let ledger = Ledger::of(call, &call.state.cells.cell(call.caller, &self.namespace.0)?.head()?)?;
        let nothing = || Error::new(Code::NotFound, format!("`{}` has no release", self.namespace.0));
        ledger.part("artifact", self.release.or(ledger.current().map(|it| it.release)).ok_or_else(nothing)?)
    }
}

/// Where an artifact comes from, and its rules, once its signature is verified. The keys default to this home's.
pub(super) fn open(
    call: &Call,
    artifact: &Map<String, Value>,
    keys: Option<&Map<String, Value>>,
) -> Result<(String, Rulebook)> {
    let own = || call.state.cells.public_keys().map(|keys| to_json(&keys));
    let (artifact, keys) = (artifact.clone().into(), keys.map_or_else(own, |keys| Ok(keys.clone().into()))?);
    let content = verify_artifact(&artifact, &keys)?;
    let unreadable =
        |cause| Error::new(Code::InvalidArgument, format!("the artifact's rules cannot be read: {cause}"));
    let rulebook = Rulebook::deserialize(&content["rulebook"]).map_err(unreadable)?;
    let from =
        format!("release {} of `{}`", content["release"], content["namespace"].as_str().unwrap_or_default());
    Ok((from, rulebook.held_by(&Source::new(KIND, &call.caller.user))))
}
