//! A publisher's signature on a battery: on its id, version, requirements and files, and on their analysis.

use std::collections::BTreeMap;

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD as BASE64;
use cells_gateway::{Code, Error, Result};
use ed25519_dalek::{Signer as _, SigningKey, VerifyingKey};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use super::Battery;

/// Signed before the statement, so that the signature can stand for nothing else.
const CONTEXT: &str = "logic-cells battery 1\n";

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Signature {
    /// The publisher's Ed25519 public key, in base64url.
    pub key: String,
    /// JSON, kept as the text that was signed.
    pub statement: String,
    pub value: String,
}

/// A publisher's private key.
pub struct Key(SigningKey);

/// SHA-256, in lowercase hex.
pub fn checksum(bytes: impl AsRef<[u8]>) -> String {
    hex::encode(Sha256::digest(bytes))
}

fn decode<const N: usize>(text: &str) -> Option<[u8; N]> {
    BASE64.decode(text.trim()).ok()?.try_into().ok()
}

pub(super) fn public_key(text: &str) -> Option<VerifyingKey> {
    VerifyingKey::from_bytes(&decode(text)?).ok()
}

fn subject(battery: &Battery) -> Value {
    let files: BTreeMap<&str, String> =
        battery.files.iter().map(|it| (&*it.name, checksum(&it.text))).collect();
    json!({
        "id": battery.id,
        "version": battery.version,
        "requires": battery.requires,
        "files": files,
        "example": battery.example.as_ref().map(checksum),
    })
}

impl Key {
    pub fn generate() -> Self {
        Self(SigningKey::from_bytes(&cells_store::random()))
    }

    pub fn read(text: &str) -> Option<Self> {
        decode(text).map(|seed| Self(SigningKey::from_bytes(&seed)))
    }

    pub fn secret(&self) -> String {
        BASE64.encode(self.0.as_bytes())
    }

    pub fn public(&self) -> String {
        BASE64.encode(self.0.verifying_key().as_bytes())
    }

    pub fn sign(&self, battery: &Battery, analysis: &Value) -> Signature {
        let statement = json!({"battery": subject(battery), "analysis": analysis}).to_string();
        let value = BASE64.encode(self.0.sign(format!("{CONTEXT}{statement}").as_bytes()).to_bytes());
        Signature { key: self.public(), statement, value }
    }
}

impl Signature {
    /// Gives the signer and the analysis, if a trusted key signed exactly this battery.
    pub(super) fn verify(&self, battery: &Battery, trusted: &[String]) -> Result<Value> {
        let refusal = |why: &str| Error::new(Code::Refused, why);
        let key = public_key(&self.key).filter(|_| trusted.contains(&self.key));
        let key =
            key.ok_or_else(|| refusal("it is signed by a key that is not among the registry's `keys`"))?;
        let signature = decode(&self.value).map(|bytes| ed25519_dalek::Signature::from_bytes(&bytes));
        let signed = format!("{CONTEXT}{}", self.statement);
        let is_genuine = signature.is_some_and(|it| key.verify_strict(signed.as_bytes(), &it).is_ok());
        let statement = serde_json::from_str::<Value>(&self.statement).ok().filter(|_| is_genuine);
        let statement = statement.ok_or_else(|| refusal("its signature does not verify"))?;
        if statement["battery"] != subject(battery) {
            return Err(refusal("it has changed since it was signed"));
        }
        Ok(json!({"key": self.key, "analysis": statement["analysis"]}))
    }
}
