//! Certificates of admission and of queries: how they are kept, read and verified.

mod erase;
mod keys;
mod mint;
mod receipt;
mod replay;
mod revoke;
mod statement;

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD as BASE64;
use cells_store::Shelf;
use cells_syntax::{Indicator, Term};
use cells_worker::Position;
pub use erase::{Quoted, quoted};
pub use keys::{Keys, PublicKeys};
pub use mint::Admission;
pub use replay::Replayed;
pub use revoke::{Conclusion, Revoked};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use sha2::{Digest, Sha256};
pub use statement::{content_digest, signed_claims, verify_offline};

use crate::query::{Exchange, Inputs, Plan};
use crate::{Caller, Cell, Cells, CertificateRef, Code, Error, Limits, Result, stored};

const ADMISSIONS: &str = "admission_certificates";
const QUERIES: &str = "query_certificates";
const RECEIPTS: &str = "call_receipts";
/// For an admission certificate that is no longer current: its `Status`, and the id of its successor.
const STATUSES: &str = "certificate_statuses";

type Salt = [u8; 16];

/// A certificate as it is stored, sealed under its cell's key.
#[derive(Serialize, Deserialize)]
struct Kept {
    jws: keys::Jws,
    salt: Salt,
    /// The texts whose digests are signed, by name.
    content: Vec<(String, String)>,
    subject: Subject,
}

#[derive(Serialize, Deserialize)]
enum Subject {
    /// A refused rule has no place.
    Rule { place: Option<(Indicator, Position)>, supersedes: Option<String> },
    /// A query that saw the uncommitted writes of its batch has no replay.
    Query { replay: Option<Replay> },
    /// A proof's call of a tool, with the rules that the tool's own query exercised.
    Call { rules: Vec<String>, agent: String },
}

#[derive(Serialize, Deserialize)]
struct Replay {
    plan: Plan,
    inputs: Inputs,
    limits: Limits,
    calls: Vec<Exchange>,
}

/// The clauses that a proof added: the first of them, and how many there were.
#[derive(Default, Serialize, Deserialize)]
struct Wrote {
    clauses: Vec<String>,
    count: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Status {
    Current,
    /// The rule's findings have changed, and a newer certificate states them.
    Superseded,
    /// The rule was taken out of service. Of a query: one of the rules that it exercised was.
    Revoked,
}

#[derive(Clone, Debug, Serialize)]
pub struct Certificate {
    #[serde(flatten)]
    pub reference: CertificateRef,
    pub status: Status,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub superseded_by: Option<String>,
    /// The payload of `jws`.
    #[serde(flatten)]
    pub claims: Value,
    /// The texts behind the digests. A digest is the SHA-256 of `salt` and then the text, in base64url.
    pub content: Map<String, Value>,
    pub salt: String,
    pub jws: String,
}

#[derive(Clone, Debug, Serialize)]
pub struct Verdict {
    /// Whether it is authentic, and rests on nothing that was revoked.
    pub valid: bool,
    /// Whether one of this home's keys signed it, and the content kept for it matches its digests.
    pub authentic: bool,
    /// Absent for a JWS that is no longer kept.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub status: Option<Status>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub reasons: Vec<String>,
}

impl Cells {
    pub(crate) fn reference(&self, id: &str) -> CertificateRef {
        CertificateRef { id: id.into(), viewer_url: format!("{}{id}", self.settings.viewer_url) }
    }

    /// One of the caller's certificates.
    pub fn certificate(&self, caller: &Caller, id: &str) -> Result<Certificate> {
        let kept = self.kept(caller, id)?;
        let claims = kept.claims();
        let (status, superseded_by) = match &kept.subject {
            Subject::Rule { .. } => self.status(caller, id)?,
            _ if self.revoked(caller, &kept.rules(&claims))?.is_empty() => (Status::Current, None),
            _ => (Status::Revoked, None),
        };
        Ok(Certificate {
            reference: self.reference(id),
            status,
            superseded_by,
            claims,
            content: kept.content.into_iter().map(|(name, text)| (name, text.into())).collect(),
            salt: BASE64.encode(kept.salt),
            jws: kept.jws.compact(),
        })
    }

    pub fn verify(&self, caller: &Caller, id: &str) -> Result<Verdict> {
        let kept = self.kept(caller, id)?;
        let claims = kept.claims();
        let mut reasons = Vec::new();
        if claims["jti"] != id || !self.is_authentic(&kept.jws.compact())? {
            reasons.push(UNSIGNED.into());
        }
        let altered =
            kept.content.iter().filter(|(name, text)| claims["digests"][name] != digest(&kept.salt, text));
        reasons.extend(altered.map(|(name, _)| format!("its {name} does not match the signed digest")));
        let authentic = reasons.is_empty();
        let rules = match kept.subject {
            Subject::Rule { .. } => vec![id.into()],
            _ => kept.rules(&claims),
        };
        let revoked = self.revoked(caller, &rules)?;
        let status = if revoked.is_empty() { self.status(caller, id)?.0 } else { Status::Revoked };
        reasons.extend(revoked.into_iter().map(was_revoked));
        Ok(Verdict { valid: reasons.is_empty(), authentic, status: Some(status), reasons })
    }

    /// Verifies a JWS that was kept elsewhere, even after the record of it has expired or been erased.
    pub fn verify_jws(&self, caller: &Caller, jws: &str) -> Result<Verdict> {
        if !self.is_authentic(jws)? {
            return Ok(Verdict {
                valid: false,
                authentic: false,
                status: None,
                reasons: vec![UNSIGNED.into()],
            });
        }
        let claims = keys::part(jws, 1).unwrap_or_default();
        match self.verify(caller, claims["jti"].as_str().unwrap_or_default()) {
            Err(error) if error.code == Code::NotFound => {
                let reasons: Vec<_> =
                    self.revoked(caller, &rules_in(&claims))?.into_iter().map(was_revoked).collect();
                Ok(Verdict { valid: reasons.is_empty(), authentic: true, status: None, reasons })
            }
            verdict => verdict,
        }
    }

    fn kept(&self, caller: &Caller, id: &str) -> Result<Kept> {
        let logged = |(prefix, kind): (&str, _)| Some((kind, id.strip_prefix(prefix)?.parse().ok()?));
        let kept = if let Some((kind, entry)) =
            [("query_", QUERIES), ("call_", RECEIPTS)].into_iter().find_map(logged)
        {
            self.store.entry(&shelf(caller, kind), entry)?.map(|bytes| stored::decode(&bytes)).transpose()?
        } else if let Some((key, index)) = id.rsplit_once('_')
            && let Some(record) = self.store.get(&shelf(caller, ADMISSIONS), key)?
        {
            let bundle: Vec<Kept> = stored::decode(&record.value)?;
            bundle
                .into_iter()
                .enumerate()
                .find_map(|(number, kept)| (number.to_string() == index).then_some(kept))
        } else {
            None
        };
        let missing = || {
            Error::new(Code::NotFound, "no certificate has that id")
                .hint("a query's certificate is kept for seven days, and none outlives its cell")
        };
        // A receipt holds a result, which policy may have let only the agent that asked for it see.
        let apart = caller.gate.as_ref().is_some_and(|gate| gate.tells_agents_apart());
        match kept {
            Some(Kept { subject: Subject::Call { agent, .. }, .. }) if apart && agent != caller.agent => {
                Err(missing())
            }
            Some(kept) if caller.may_read(kept.text("namespace"))? => Ok(kept),
            _ => Err(missing()),
        }
    }

    fn status(&self, caller: &Caller, id: &str) -> Result<(Status, Option<String>)> {
        let record = self.store.get(&shelf(caller, STATUSES), id)?;
        record.map_or(Ok((Status::Current, None)), |record| stored::decode(&record.value))
    }

    /// Those of these admission certificates that were revoked.
    fn revoked<'a>(&self, caller: &Caller, ids: &'a [String]) -> Result<Vec<&'a String>> {
        let revoked = |id: &'a String| {
            self.status(caller, id).map(|(status, _)| (status == Status::Revoked).then_some(id))
        };
        ids.iter().filter_map(|id| revoked(id).transpose()).collect()
    }
}

const UNSIGNED: &str = "no key of this home signed it";

fn was_revoked(rule: impl std::fmt::Display) -> String {
    format!("{rule} was revoked")
}

fn rules_in(claims: &Value) -> Vec<String> {
    Deserialize::deserialize(&claims["rules"]).unwrap_or_default()
}

impl Kept {
    fn claims(&self) -> Value {
        serde_json::from_str(&self.jws.claims).unwrap_or_default()
    }

    /// The certificates of the rules that a query or a call exercised.
    fn rules(&self, claims: &Value) -> Vec<String> {
        match &self.subject {
            Subject::Call { rules, .. } => rules.clone(),
            _ => rules_in(claims),
        }
    }

    fn text(&self, name: &str) -> &str {
        self.content.iter().find(|(known, _)| known == name).map_or("", |(_, text)| text)
    }
}

impl Cell<'_> {
    fn shelf(&self, kind: &str) -> Shelf {
        shelf(self.caller, kind)
    }
}

fn shelf(caller: &Caller, kind: &str) -> Shelf {
    Shelf::new(&caller.user, &caller.gateway, kind)
}

fn digest(salt: &Salt, text: &str) -> String {
    BASE64.encode(Sha256::new().chain_update(salt).chain_update(text).finalize())
}

/// A term's bytes say where it ends, so rows need nothing between them.
fn digest_answers(salt: &Salt, rows: &[Term]) -> String {
    let hash = rows.iter().fold(Sha256::new().chain_update(salt), |hash, row| hash.chain_update(row.bytes()));
    BASE64.encode(hash.finalize())
}
