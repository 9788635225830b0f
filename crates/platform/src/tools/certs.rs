//! `certs.*`: reading, verifying, replaying and revoking certificates.

use cells_cell::{Certificate, PublicKeys, Replayed, Revoked, Verdict};
use cells_gateway::{About, Code, Effect, Error, Result, Tool};
use schemars::JsonSchema;
use serde::Deserialize;

use super::logic::ExpectedRevision;
use crate::{Call, Services};

/// Read the certificate of a rule or of a query: its signed claims, the content behind their digests, and the JWS.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Get {
    /// The certificate's id, from the reply that stored the rule or answered the query.
    pub id: String,
}

impl Tool<Services> for Get {
    const ABOUT: About = About::new("certs.get", "Read a certificate", Effect::Reads).optional();
    type Output = Certificate;

    fn run(self, call: &Call) -> Result<Certificate> {
        call.state.cells.certificate(call.caller, &self.id)
    }
}

/// Check a certificate. It is `valid` if it was signed here, is unaltered, and rests on no revoked rule.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Verify {
    /// The certificate's id.
    pub id: Option<String>,
    /// In place of id: a certificate that was kept elsewhere, as a compact JWS.
    pub jws: Option<String>,
}

impl Tool<Services> for Verify {
    const ABOUT: About = About::new("certs.verify", "Verify a certificate", Effect::Reads).optional();
    type Output = Verdict;

    fn run(self, call: &Call) -> Result<Verdict> {
        match (self.id, self.jws) {
            (Some(id), None) => call.state.cells.verify(call.caller, &id),
            (None, Some(jws)) => call.state.cells.verify_jws(call.caller, jws.trim()),
            _ => Err(Error::new(Code::InvalidArgument, "certs.verify takes exactly one of `id` and `jws`")),
        }
    }
}

/// Run a certified query again at its revision, time and seed, and say whether the answers are `identical`.
/// Changes nothing, even if the query wrote.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Replay {
    /// The id of the query's certificate.
    pub id: String,
}

impl Tool<Services> for Replay {
    const ABOUT: About = About::new("certs.replay", "Replay a query", Effect::Reads).optional();
    type Output = Replayed;

    fn run(self, call: &Call) -> Result<Replayed> {
        call.state.cells.replay(call.caller, &self.id)
    }
}

/// Take a rule out of service. `affected` lists the certificates of the kept queries that exercised it, and
/// `conclusions` their goals and the facts that they wrote, which stay.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Revoke {
    /// The id of the rule's certificate.
    pub id: String,
    #[serde(default)]
    pub expected_revision: ExpectedRevision,
}

impl Tool<Services> for Revoke {
    const ABOUT: About = About::new("certs.revoke", "Revoke a rule", Effect::Removes).optional();
    type Output = Revoked;

    fn run(self, call: &Call) -> Result<Revoked> {
        call.state.cells.revoke(call.caller, &self.id, self.expected_revision.0)
    }
}

/// Give the public keys that certificates are signed with, as a JSON Web Key Set.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Keys {}

impl Tool<Services> for Keys {
    const ABOUT: About = About::new("certs.keys", "Give the public keys", Effect::Reads).optional();
    type Output = PublicKeys;

    fn run(self, call: &Call) -> Result<PublicKeys> {
        call.state.cells.public_keys()
    }
}

/// Signs with a new key from now on. The keys serve every caller, so this is the operator's, and not in the table.
pub struct Rotate;

impl Tool<Services> for Rotate {
    const ABOUT: About = About::new("certs.rotate", "Rotate the signing key", Effect::Changes).optional();
    type Output = PublicKeys;

    fn run(self, call: &Call) -> Result<PublicKeys> {
        call.state.cells.rotate_keys()
    }
}
