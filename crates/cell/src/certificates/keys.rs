//! The home's signing keys, and compact JWS with Ed25519.

use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD as BASE64;
use cells_store::{Batch, Shelf, Store, random};
use ed25519_dalek::{Signature, Signer as _, SigningKey, VerifyingKey};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use crate::threads::lock;
use crate::{Cells, Result, stored};

const SHELF: &str = "signing";
const RECORD: &str = "keys";

/// How long a process may go on signing with a key that another has rotated out.
const STALE: Duration = Duration::from_secs(5);

/// What is stored. Rotation discards the secret half of the old key.
#[derive(Serialize, Deserialize)]
struct Ring {
    secret: [u8; 32],
    /// Every public key, oldest first.
    public: Vec<[u8; 32]>,
    cursor_key: [u8; 32],
}

#[derive(Default)]
pub struct Keys(Mutex<Option<(Instant, Arc<Signer>)>>);

pub struct Signer {
    key: SigningKey,
    header: String,
    cursor_key: [u8; 32],
}

/// A JSON Web Key Set. The last key is the one that signs.
#[derive(Clone, Debug, Serialize)]
pub struct PublicKeys {
    pub keys: Vec<Value>,
}

impl Keys {
    pub fn current(&self, store: &Store) -> Result<Arc<Signer>> {
        let mut cached = lock(&self.0);
        if let Some((_, signer)) = cached.as_ref().filter(|(read, _)| read.elapsed() < STALE) {
            return Ok(signer.clone());
        }
        let ring = ring(store, false)?;
        let key = SigningKey::from_bytes(&ring.secret);
        let header = json!({"alg": "EdDSA", "kid": key_id(key.verifying_key().as_bytes())});
        let signer = Arc::new(Signer { key, header: header.to_string(), cursor_key: ring.cursor_key });
        *cached = Some((Instant::now(), signer.clone()));
        Ok(signer)
    }
}

/// The stored ring, with a new key if there is none or if it is to `rotate`.
fn ring(store: &Store, rotate: bool) -> Result<Ring> {
    let shelf = Shelf::home(SHELF);
    loop {
        let record = store.get(&shelf, RECORD)?;
        let mut ring = match &record {
            Some(record) if !rotate => return stored::decode(&record.value),
            Some(record) => stored::decode(&record.value)?,
            None => Ring { secret: [0; 32], public: Vec::new(), cursor_key: random() },
        };
        ring.secret = random();
        ring.public.push(SigningKey::from_bytes(&ring.secret).verifying_key().to_bytes());
        let mut batch = Batch::default();
        batch.put_if(&shelf, RECORD, stored::encode(&ring), None, record.map(|record| record.version));
        match store.apply(batch) {
            Err(cells_store::Error::RecordChanged) => (),
            applied => return Ok(applied.map(|()| ring)?),
        }
    }
}

/// The key's thumbprint, as RFC 7638 defines it.
fn key_id(public: &[u8; 32]) -> String {
    BASE64
        .encode(Sha256::digest(format!(r#"{{"crv":"Ed25519","kty":"OKP","x":"{}"}}"#, BASE64.encode(public))))
}

/// A JWS as it is stored: its parts, without the third that base64 adds.
#[derive(Serialize, Deserialize)]
pub struct Jws {
    pub header: String,
    pub claims: String,
    signature: Vec<u8>,
}

impl Jws {
    pub fn compact(&self) -> String {
        format!("{}.{}", self.signed(), BASE64.encode(&self.signature))
    }

    fn signed(&self) -> String {
        let mut signed = BASE64.encode(&self.header) + ".";
        BASE64.encode_string(&self.claims, &mut signed);
        signed
    }
}

impl Signer {
    pub fn sign(&self, claims: String) -> Jws {
        let unsigned = Jws { header: self.header.clone(), claims, signature: Vec::new() };
        Jws { signature: self.key.sign(unsigned.signed().as_bytes()).to_bytes().into(), ..unsigned }
    }

    pub fn cursor_key(&self) -> &[u8] {
        &self.cursor_key
    }
}

/// One of the JSON parts of a JWS, unchecked: 0 is the header and 1 the claims.
pub fn part(jws: &str, index: usize) -> Option<Value> {
    serde_json::from_slice(&BASE64.decode(jws.split('.').nth(index)?).ok()?).ok()
}

impl Cells {
    /// Every key that has signed a certificate here.
    pub fn public_keys(&self) -> Result<PublicKeys> {
        Ok(key_set(&ring(&self.store, false)?))
    }

    /// Signs with a new key from now on. Older certificates still verify.
    pub fn rotate_keys(&self) -> Result<PublicKeys> {
        let ring = ring(&self.store, true)?;
        *lock(&self.keys.0) = None;
        Ok(key_set(&ring))
    }

    /// Whether one of this home's keys signed `jws`.
    pub(crate) fn is_authentic(&self, jws: &str) -> Result<bool> {
        Ok(is_signed_by(jws, &ring(&self.store, false)?.public))
    }
}

pub fn is_signed_by(jws: &str, keys: &[[u8; 32]]) -> bool {
    let verify = || {
        let header = part(jws, 0).filter(|header| header["alg"] == "EdDSA")?;
        let public = keys.iter().find(|public| header["kid"] == key_id(public))?;
        let (signed, signature) = jws.rsplit_once('.')?;
        let signature = Signature::from_slice(&BASE64.decode(signature).ok()?).ok()?;
        VerifyingKey::from_bytes(public).ok()?.verify_strict(signed.as_bytes(), &signature).ok()
    };
    verify().is_some()
}

fn key_set(ring: &Ring) -> PublicKeys {
    let key = |public: &[u8; 32]| json!({"kty": "OKP", "crv": "Ed25519", "alg": "EdDSA", "use": "sig", "kid": key_id(public), "x": BASE64.encode(public)});
    PublicKeys { keys: ring.public.iter().map(key).collect() }
}
