//! Sealing bytes under a key, and naming things without revealing them.

use std::hash::Hasher;

use chacha20poly1305::{AeadInOut, KeyInit, XChaCha20Poly1305};
use sha2::{Digest, Sha256};
use siphasher::sip::SipHasher13;
use siphasher::sip128::{Hasher128, SipHasher24};

use crate::{Error, Result};

const NONCE: usize = 24;
const TAG: usize = 16;
/// What sealing adds to a text.
pub const SEAL: usize = NONCE + TAG;

/// What stands for a secret name in the database.
pub type Name = [u8; 16];

/// One secret, and the keys derived from it for each use.
#[derive(Clone)]
pub struct Key {
    secret: [u8; 32],
    cipher: XChaCha20Poly1305,
    naming: SipHasher24,
    hashing: SipHasher13,
}

impl Key {
    pub fn new(secret: [u8; 32]) -> Self {
        let short = derive(&secret, "hashing");
        let (halves, _) = short.as_chunks::<16>();
        Self {
            secret,
            cipher: XChaCha20Poly1305::new(&derive(&secret, "sealing").into()),
            naming: SipHasher24::new_with_key(&halves[0]),
            hashing: SipHasher13::new_with_key(&halves[1]),
        }
    }

    pub fn random() -> Self {
        Self::new(random())
    }

    pub fn secret(&self) -> &[u8; 32] {
        &self.secret
    }

    /// Encrypts in place. `place` says where the bytes belong, so that they open nowhere else.
    pub fn seal(&self, place: &[u8], mut bytes: Vec<u8>) -> Vec<u8> {
        let nonce: [u8; NONCE] = random();
        let tag = self.cipher.encrypt_inout_detached(&nonce.into(), place, bytes.as_mut_slice().into());
        bytes.reserve_exact(SEAL);
        bytes.extend_from_slice(&nonce);
        bytes.extend_from_slice(&tag.expect("what is sealed is far below the cipher's limit"));
        bytes
    }

    /// Decrypts in place.
    pub fn open(&self, place: &[u8], mut bytes: Vec<u8>) -> Result<Vec<u8>> {
        let length = bytes.split_last_chunk_mut::<TAG>().and_then(|(rest, tag)| {
            let (text, nonce) = rest.split_last_chunk_mut::<NONCE>()?;
            let length = text.len();
            self.cipher.decrypt_inout_detached(&(*nonce).into(), place, text.into(), &(*tag).into()).ok()?;
            Some(length)
        });
        bytes.truncate(length.ok_or_else(|| Error::damaged("encrypted data fails its check"))?);
        Ok(bytes)
    }

    /// Seals another key, which belongs to `owner`.
    pub fn wrap(&self, owner: i64, key: &Self) -> Vec<u8> {
        self.seal(&owner.to_be_bytes(), key.secret.into())
    }

    pub fn unwrap_key(&self, owner: i64, wrapped: &[u8]) -> Option<Self> {
        self.open(&owner.to_be_bytes(), wrapped.into()).ok()?.try_into().ok().map(Self::new)
    }

    pub fn name(&self, parts: &[&[u8]]) -> Name {
        let mut hasher = self.naming;
        for part in parts {
            hasher.write(&(part.len() as u64).to_be_bytes());
            hasher.write(part);
        }
        hasher.finish128().as_bytes()
    }

    /// A quick keyed hash, for indexes whose hits are checked.
    #[inline]
    pub fn hash(&self, bytes: &[u8]) -> u64 {
        self.hashing.hash(bytes)
    }
}

fn derive(secret: &[u8; 32], purpose: &str) -> [u8; 32] {
    Sha256::new().chain_update(secret).chain_update(purpose).finalize().into()
}

pub fn random<const N: usize>() -> [u8; N] {
    let mut bytes = [0; N];
    getrandom::fill(&mut bytes).expect("the operating system gives random bytes");
    bytes
}

/// A random number above zero.
pub fn random_id() -> i64 {
    (i64::from_le_bytes(random()) & i64::MAX).max(1)
}
