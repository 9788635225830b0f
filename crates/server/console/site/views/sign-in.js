// Getting a key, from the user or from a link.

import { key } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { confirm, heading, labelled } from "../widgets/parts.js";

/** @param {string} refusal @param {() => void} done */
export function signInView(refusal, done) {
  const input = h("input", { type: "password", required: true, pattern: "\\s*[!-~]+\\s*", autocomplete: "off" });
  /** @param {Event} event */
  const onsubmit = (event) => {
    event.preventDefault();
    key.set(input.value.trim().replace(/^.*#key=/, ""));
    done();
  };
  const form = h(
    "form",
    { class: "card", onsubmit },
    h("img", { src: "/console/icon.svg", alt: "" }),
    heading("Sign in"),
    h(
      "p",
      {},
      "On the server, ",
      h("code", {}, "cells keys link"),
      " prints a link that signs you in. Or paste a key.",
    ),
    refusal && h("p", { class: "problem", role: "alert" }, refusal),
    labelled("Key", input),
    h("button", { class: "primary" }, "Sign in"),
  );
  return h("main", { class: "sign-in" }, form);
}

/** Whose a key is, if the server accepts it. @param {string | null} bearer */
async function ownerOf(bearer) {
  const headers = { authorization: `Bearer ${bearer}` };
  const response = bearer ? await fetch("/v1/me", { headers }).catch(() => null) : null;
  return response?.ok ? response.json() : undefined;
}

/** Takes the key of a link. Anyone can send a link, and what is typed afterwards goes to the key's owner, so
 * another tenant's key does not replace a good one unasked: for that, this gives the function that asks.
 * @param {string} linked */
export async function adopt(linked) {
  const held = key.get();
  if (held === linked) return undefined;
  const [before, after] = await Promise.all([held, linked].map(ownerOf));
  const take = async () => {
    key.set(linked);
    // The WebSocket was opened with the old key.
    if (held) location.reload();
  };
  if (!before || (before.user === after?.user && before.gateway === after?.gateway)) return void take();
  const warning = `You are signed in as ${before.user}. What you store afterwards goes to the other's cells.`;
  return after && (() => confirm(`Sign in as ${after.user}?`, h("p", {}, warning), "Switch", take));
}
