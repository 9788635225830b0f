"""Verifies certificates with PyJWT and nothing of ours. Reads the keys and certificates as JSON."""

import hashlib
import json
import sys

import jwt
from jwt.utils import base64url_decode, base64url_encode

given = json.load(sys.stdin)
keys = jwt.PyJWKSet.from_dict(given["keys"])
signers = set()
for certificate in given["certificates"]:
    signer = jwt.get_unverified_header(certificate["jws"])["kid"]
    signers.add(signer)
    claims = jwt.decode(certificate["jws"], keys[signer].key, algorithms=["EdDSA"])
    assert claims["jti"] == certificate["id"]
    assert "secret" not in json.dumps(claims)
    salt = base64url_decode(certificate["salt"])
    for name, text in certificate["content"].items():
        assert (
            claims["digests"][name]
            == base64url_encode(hashlib.sha256(salt + text.encode()).digest()).decode()
        )
    print(claims["kind"])
assert len(signers) == len(given["certificates"])
