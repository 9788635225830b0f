//! Signed statements that are kept elsewhere, and checking one, or a certificate, with only the public keys.

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD as BASE64;
use cells_store::View;
use serde::Deserialize;
use serde_json::Value;
use sha2::{Digest, Sha256};

use super::{STATUSES, Status, digest, keys, shelf};
use crate::{Cell, Cells, Code, Error, Result, stored};

impl Cells {
    /// A compact JWS of these claims, under the key that signs certificates.
    pub fn sign(&self, claims: &Value) -> Result<String> {
        Ok(self.keys.current(&self.store)?.sign(claims.to_string()).compact())
    }
}

/// SHA-256 of a value as compact JSON with its keys sorted, in base64url.
pub fn content_digest(content: &Value) -> String {
    let mut sorted = content.clone();
    sorted.sort_all_objects();
    BASE64.encode(Sha256::digest(sorted.to_string()))
}

/// The claims of a JWS, if a key of this JSON Web Key Set signed it.
pub fn signed_claims(jws: &str, key_set: &Value) -> Result<Value> {
    let invalid = || {
        Error::new(Code::InvalidArgument, "the keys are no JSON Web Key Set")
            .hint("`cells certs keys` prints one")
    };
    let public = |key: &Value| BASE64.decode(key["x"].as_str()?).ok()?.try_into().ok();
    let public: Vec<[u8; 32]> =
        key_set["keys"].as_array().ok_or_else(invalid)?.iter().filter_map(public).collect();
    let claims = keys::is_signed_by(jws, &public).then(|| keys::part(jws, 1)).flatten();
    claims.ok_or_else(|| Error::new(Code::Refused, "none of the keys signed it"))
}

/// Checks a certificate as `certs.get` gave it, and gives its signed claims. It cannot know of a later revocation.
pub fn verify_offline(certificate: &Value, key_set: &Value) -> Result<Value> {
    #[derive(Deserialize)]
    struct Given {
        jws: String,
        salt: String,
        content: std::collections::BTreeMap<String, String>,
    }
    let given = Given::deserialize(certificate)
        .map_err(|cause| Error::new(Code::InvalidArgument, format!("this is no certificate: {cause}")))?;
    let claims = signed_claims(&given.jws, key_set)?;
    let salt = BASE64.decode(&given.salt).ok().and_then(|salt| salt.try_into().ok()).unwrap_or_default();
    let content = given.content.iter().filter(|(name, text)| claims["digests"][name] != digest(&salt, text));
    let copies = claims.as_object().into_iter().flatten();
    let copies = copies.filter(|(name, claim)| certificate.get(name).is_some_and(|copy| copy != *claim));
    match content.map(|it| it.0).chain(copies.map(|it| it.0)).next() {
        Some(name) => Err(Error::new(Code::Refused, format!("`{name}` is not what was signed"))),
        None => Ok(claims),
    }
}

impl Cell<'_> {
    /// The texts of the rules that were revoked in this cell.
    pub(crate) fn revoked_rules(&self, view: &View) -> Result<Vec<String>> {
        let mut rules = Vec::new();
        for record in self.cells.store.list(&shelf(self.caller, STATUSES), Some(view))? {
            if let (Status::Revoked, None::<String>) = stored::decode(&record.value)? {
                rules.push(self.cells.kept(self.caller, &record.key)?.text("rule").into());
            }
        }
        Ok(rules)
    }
}
