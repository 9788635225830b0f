// Governed runs: each one's contract, steps, spend and outcome.

import { call } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { counted, grouped, label, time } from "../lib/format.js";
import { code } from "../lib/prolog.js";
import { href, redraw } from "../lib/routes.js";
import {
  badge,
  button,
  card,
  confirm,
  empty,
  facts,
  figure,
  folded,
  heading,
  json,
  muted,
  row,
} from "../widgets/parts.js";
import { table } from "../widgets/table.js";

/** @typedef {import("../lib/api.js").Json} Json */

/** @type {Record<string, "good" | "bad" | "warn">} */
const TONES = { accepted: "good", done: "good", stopped: "bad", failed: "bad", blocked: "warn", unknown: "warn" };

/** @param {string} name */
const state = (name) => badge(name, TONES[name]);

/** @param {string} name @param {number} used @param {number} most */
const spent = (name, used, most) =>
  figure(name, [
    `${grouped(used)} of ${grouped(most)}`,
    h("meter", { value: used, max: most || 1, "aria-label": name }),
  ]);

/** @param {string} run @param {Json} step */
function stepItem(run, { step, operation, state: now, time: moment, credits, summary, result, error }) {
  /** @param {Json} check */
  const verdict = (check) =>
    badge(`${check.name}: ${check.passed ? "passed" : "failed"}`, check.passed ? "good" : "bad");
  return h(
    "li",
    { class: "stack" },
    row(
      h("strong", {}, step),
      badge(operation),
      state(now),
      summary,
      h("span", { class: "muted push" }, credits > 0 && `${counted(credits, "credit")} · `, time(moment)),
    ),
    Array.isArray(result?.checks) && row(result.checks.map(verdict)),
    error && h("p", { class: "problem" }, error.message),
    now === "unknown" &&
      h(
        "p",
        {},
        "This call may or may not have happened. Say which with ",
        h("code", {}, `cells runs reconcile ${run} ${step}`),
        ".",
      ),
    (result ?? error) && folded(error ? "Error" : "Result", json(result ?? error)),
  );
}

/** @param {string} run @param {AbortSignal} signal */
async function oneRun(run, signal) {
  const { status, namespace, agent, started, deadline, spend, budget, outcome, contract, steps } = await call(
    "run.get",
    { run },
    signal,
  );
  const cancel = () =>
    confirm(`Cancel ${run}?`, muted("It stops for good."), "Cancel the run", () =>
      call("run.cancel", { run }).then(redraw),
    );
  const checks = contract.checks.map((/** @type {Json} */ it) =>
    h("div", {}, it.name, it.goal && [": ", code(it.goal)]),
  );
  return [
    heading(run, state(status), button("Refresh", redraw, "push"), !outcome && button("Cancel the run", cancel)),
    outcome && h("div", { class: `verdict ${TONES[status]}` }, h("strong", {}, label(outcome.reason)), outcome.message),
    h(
      "div",
      { class: "figures" },
      spent("Credits spent", spend.credits, budget.credits),
      spent("Steps taken", spend.steps, budget.steps),
      figure("Credits reserved", grouped(spend.reserved)),
    ),
    card(
      "Steps",
      steps.length
        ? h(
            "ol",
            { class: "timeline" },
            steps.map((/** @type {Json} */ it) => stepItem(run, it)),
          )
        : muted("None yet."),
    ),
    card(
      "Contract",
      facts([
        ["Cell", h("a", { href: href(["cells", namespace, "history"]) }, namespace)],
        ["Agent", agent],
        ["Started", time(started)],
        ["Deadline", time(deadline)],
        ["Effects", contract.effects.join(", ") || "none"],
        ["Dependencies", contract.dependencies.join(", ") || "none"],
        ["Checks", checks.length ? checks : "none"],
      ]),
    ),
  ];
}

/** @param {import("../lib/routes.js").Route} route */
export async function runsView({ path, query, signal }) {
  if (path[1]) return oneRun(path[1], signal);
  const { runs, cursor } = await call("run.list", { cursor: query.get("cursor") }, signal);
  const line = (/** @type {Json} */ { run, status, namespace, started, spend, outcome }) => [
    h("a", { href: href(["runs", run]) }, run),
    state(status),
    namespace,
    time(started),
    spend.steps,
    spend.credits,
    outcome?.message ?? "",
  ];
  return [
    heading("Runs", button("Refresh", redraw, "push")),
    runs.length
      ? table("Runs", ["Run", "Status", "Cell", "Started", "Steps", "Credits", "Outcome"], runs.map(line))
      : empty(
          "No runs yet.",
          "A run starts with ",
          h("code", {}, "run.start"),
          ", or with the promotion of a release.",
        ),
    cursor && h("a", { href: href(["runs"], { cursor }) }, "Older"),
  ];
}
