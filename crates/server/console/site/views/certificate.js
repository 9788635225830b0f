// The page behind every `viewer_url`: what a certificate says, whether it is good, and what it rests on.

import { call } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { counted, label, time } from "../lib/format.js";
import { code } from "../lib/prolog.js";
import { href, redraw } from "../lib/routes.js";
import { check } from "../lib/signature.js";
import {
  badge,
  button,
  card,
  confirm,
  facts,
  folded,
  heading,
  json,
  load,
  muted,
  problem,
  row,
  termination,
} from "../widgets/parts.js";

/** @typedef {import("../lib/api.js").Json} Json */

/** Each link of a chain is a call, so a long one is read in parts. */
const PAGE = 25;

/** @param {string} status */
const standing = (status) => badge(status, status === "current" ? "good" : status === "revoked" ? "bad" : "plain");

/** @param {string} title @param {string[] | undefined} ids @param {AbortSignal} signal */
async function chain(title, ids, signal) {
  if (!ids?.length) return undefined;
  const rest = ids.toSorted((a, b) => a.localeCompare(b, "en", { numeric: true }));
  const [list, more] = [h("ul", { class: "clauses" }), button("Show more", extend)];
  /** @param {string} id */
  async function link(id) {
    const found = await call("certs.get", { id }, signal).catch((error) => ({ failure: error.message }));
    const { rule, goal, call: made } = found.content ?? {};
    const marks = found.failure
      ? muted(found.failure)
      : [found.termination && termination(found.termination), standing(found.status)];
    return h("li", {}, h("a", { href: href(["certificates", id]) }, code(rule ?? goal ?? made ?? id)), row(marks));
  }
  async function extend() {
    list.append(...(await Promise.all(rest.splice(0, PAGE).map(link))));
    more.hidden = rest.length === 0;
  }
  await extend();
  return h("section", { class: "stack" }, row(h("h2", {}, title), muted(ids.length)), list, row(more));
}

/** @param {Json} certificate */
function claims({ kind, content, iat, revision, answers, complete, what_if: whatIf, engine, confinement, effects }) {
  const { rule, goal, namespace, findings: analysis, ...others } = content;
  const findings = analysis ? JSON.parse(analysis) : {};
  const listed = (/** @type {Json[] | undefined} */ items) =>
    !!items?.length && items.map((it) => h("div", {}, it.message ?? String(it)));
  return facts([
    ["Goal", goal && code(goal)],
    ["Rule", rule && code(rule)],
    ...Object.entries(others).map(([name, text]) => /** @type {[string, Node]} */ ([label(name), code(text)])),
    [
      "Cell",
      namespace && [
        h("a", { href: href(["cells", namespace]) }, namespace),
        revision !== undefined && ` at revision ${revision}`,
      ],
    ],
    [
      "Answers",
      kind === "query" &&
        `${answers}${complete ? "" : ", and there may be more"}${whatIf ? ", under assumptions" : ""}`,
    ],
    ["Termination", findings.termination && [termination(findings.termination.class), " ", findings.termination.basis]],
    ["Effects", effects?.join(", ")],
    ["Reaches", findings.reaches?.length > 0 && code(findings.reaches.join(", "))],
    ["Warnings", listed(findings.warnings)],
    ["Refused because", listed(findings.reasons)],
    ["Issued", time(iat * 1e6)],
    ["Engine", engine && `${engine}, confined by ${confinement.map(label).join(", ").toLowerCase()}`],
  ]);
}

/** @param {boolean} passed @param {string} yes @param {string} no */
const finding = (passed, yes, no) => h("li", { class: passed ? "passed" : "failed" }, passed ? yes : no);

/** @param {import("../lib/routes.js").Route} route */
export async function certificateView({ path: [, id = ""], signal }) {
  const [certificate, verdict] = await Promise.all([
    call("certs.get", { id }, signal),
    call("certs.verify", { id }, signal),
  ]);
  const { kind, status, validated, supersedes, superseded_by: successor, jws } = certificate;
  const [own, ...chains] = await Promise.all([
    check(certificate, signal),
    chain("Rules that the proof exercised", certificate.rules, signal),
    chain("Queries in other cells", certificate.certificates, signal),
    chain("Tool calls", certificate.receipts, signal),
    chain("Supersedes", supersedes && [supersedes], signal),
    chain("Superseded by", successor && [successor], signal),
  ]);
  const outcome = h("div", { role: "status" });
  const replay = () =>
    load(outcome, signal, async () => {
      const { identical, revision, answers } = await call("certs.replay", { id }, signal);
      return row(
        identical ? badge("Identical", "good") : badge("Different", "bad"),
        `${counted(answers, "answer")} at revision ${revision}`,
      );
    });
  const revoke = () =>
    confirm(
      "Revoke this rule?",
      [
        h("pre", {}, code(certificate.content.rule)),
        muted("It leaves its cell, and every query that used it is no longer valid."),
      ],
      "Revoke",
      () => call("certs.revoke", { id }).then(redraw),
    );
  const copy = async () => {
    try {
      await navigator.clipboard.writeText(jws);
      fill(outcome, muted("Copied."));
    } catch (error) {
      fill(outcome, problem(error));
    }
  };
  const isValid = verdict.valid && (!own || (own.isSigned && own.isWhole));
  const title = { query: "Query certificate", admission: "Rule certificate" }[String(kind)] ?? "Receipt of a call";
  const summary =
    validated === false
      ? "It records that the rule was refused."
      : "It was signed here, is unaltered, and rests on no revoked rule.";
  return [
    heading(title, standing(status), h("code", { class: "muted" }, id)),
    h(
      "div",
      { class: `verdict ${isValid ? "good" : "bad"}` },
      h("strong", {}, isValid ? "Valid" : "Not valid"),
      isValid ? summary : verdict.reasons?.join("; "),
    ),
    h(
      "div",
      { class: "sides" },
      card("What it says", claims(certificate)),
      card(
        "Verification",
        h(
          "ul",
          { class: "findings" },
          finding(verdict.authentic, "The server finds it authentic", "The server does not find it authentic"),
          own
            ? [
                finding(own.isSigned, "This browser verified the Ed25519 signature", "The signature does not verify"),
                finding(
                  own.isWhole,
                  "The texts match their signed digests",
                  "The texts do not match their signed digests",
                ),
              ]
            : h("li", {}, "This browser cannot check signatures here"),
          finding(
            status !== "revoked",
            "Nothing that it rests on is revoked",
            "It is revoked, or a rule that it used is",
          ),
        ),
        row(
          kind === "query" && button("Replay", replay),
          navigator.clipboard && button("Copy the JWS", copy),
          validated && status === "current" && button("Revoke", revoke),
        ),
        outcome,
      ),
    ),
    chains,
    folded("As JSON", json(certificate)),
  ];
}
