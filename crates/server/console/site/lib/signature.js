// Checking a certificate in the browser, against the server's public keys alone.

import { request } from "./api.js";

/** @typedef {import("./api.js").Json} Json */

/** @param {string} text In base64url. */
const bytes = (text) => Uint8Array.from(atob(text.replaceAll("-", "+").replaceAll("_", "/")), (it) => it.charCodeAt(0));

/** @param {string} part */
const decoded = (part) => JSON.parse(new TextDecoder().decode(bytes(part)));

/** Whether the signature is good, and whether each text is the one that was signed.
 * It is undefined where the browser cannot tell: that takes Ed25519, and HTTPS or loopback.
 * @param {Json} certificate From `certs.get`. @param {AbortSignal} signal */
export async function check({ id, jws, salt, content }, signal) {
  const [header, payload, signature] = jws.split(".");
  const { keys } = await request("/.well-known/jwks.json", undefined, signal);
  const { kid } = decoded(header);
  const known = keys.find((/** @type {Json} */ it) => it.kid === kid);
  if (!known) return { kid, isSigned: false, isWhole: false };
  const key = await crypto.subtle
    ?.importKey("raw", bytes(known.x), "Ed25519", false, ["verify"])
    .catch(() => undefined);
  if (!key) return undefined;
  const [encoder, claims] = [new TextEncoder(), decoded(payload)];
  const verifies = await crypto.subtle.verify("Ed25519", key, bytes(signature), encoder.encode(`${header}.${payload}`));
  const matches = Object.entries(content).map(async ([name, text]) => {
    const salted = await new Blob([bytes(salt), text]).arrayBuffer();
    return (
      new Uint8Array(await crypto.subtle.digest("SHA-256", salted)).join() === bytes(claims.digests[name] ?? "").join()
    );
  });
  return { kid, isSigned: verifies && claims.jti === id, isWhole: (await Promise.all(matches)).every(Boolean) };
}
