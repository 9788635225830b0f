// A cell's commits, newest first, with its snapshots and a way back.

import { call } from "../lib/api.js";
import { h, successive } from "../lib/dom.js";
import { grouped, shortSource, time } from "../lib/format.js";
import { code } from "../lib/prolog.js";
import { href } from "../lib/routes.js";
import { badge, button, confirm, empty, labelled, load, muted, problem, row } from "../widgets/parts.js";

/** @typedef {import("../lib/api.js").Json} Json */

const [PAGE, MOST_LINES] = [25, 12];

/** @param {Json} change */
function difference({ added, removed, added_count: adds, removed_count: removes }) {
  const lines = (/** @type {"ins" | "del"} */ tag, /** @type {string[]} */ clauses) =>
    clauses.map((it) => h("div", {}, h(tag, {}, code(it))));
  const all = [...lines("del", removed), ...lines("ins", added)];
  const unlisted = adds + removes - all.length;
  const rest = [
    all.slice(MOST_LINES),
    unlisted > 0 && h("div", {}, muted(`and ${grouped(unlisted)} that are not listed`)),
  ];
  const more = adds + removes - MOST_LINES;
  return h(
    "div",
    { class: "difference" },
    all.slice(0, MOST_LINES),
    more > 0 ? h("details", {}, h("summary", {}, `${grouped(more)} more`), rest) : rest,
  );
}

/** @param {import("./cell.js").Cell} cell */
export async function historyTab(cell) {
  const { namespace } = cell;
  const [list, next] = [h("div", { class: "stack" }), successive(cell.signal)];
  const until = Number(cell.query.get("until")) || Number.POSITIVE_INFINITY;

  /** @param {number} revision */
  async function restore(revision) {
    const input = { namespace, name: String(revision) };
    try {
      const plan = await call("logic.restore", { ...input, dry_run: true });
      const body = [muted("This is a new commit, so it can be undone in the same way."), difference(plan)];
      confirm(`Restore revision ${revision}?`, body, "Restore", () =>
        call("logic.restore", { ...input, expected_revision: plan.revision }).then(cell.refresh),
      );
    } catch (error) {
      list.prepend(problem(error));
    }
  }

  function snapshot() {
    const name = h("input", { required: true, placeholder: "before-import" });
    confirm("Take a snapshot", labelled("Name", name), "Take", () =>
      call("logic.snapshot", { namespace, name: name.value }).then(show),
    );
  }

  /** The longest run of commits up to `last` that is still kept. @param {number} last @param {AbortSignal} signal */
  async function kept(last, signal) {
    for (let limit = Math.min(PAGE, last); limit > 0; limit = Math.floor(limit / 2)) {
      try {
        return (await call("logic.changes", { namespace, since: String(last - limit), limit }, signal)).changes;
      } catch (error) {
        if (/** @type {Json} */ (error).detail?.code !== "history_expired") throw error;
      }
    }
    return [];
  }

  async function show() {
    const signal = next();
    await load(list, signal, async () => {
      const head = cell.reflection.revision;
      const [changes, { snapshots }] = await Promise.all([
        kept(Math.min(until, head), signal),
        call("logic.snapshot", { namespace }, signal),
      ]);
      const asOf = (/** @type {string} */ moment) => href(["cells", namespace, "query"], { as_of: moment });
      const commit = (/** @type {Json} */ change) =>
        h(
          "li",
          { class: "stack" },
          row(
            h("strong", {}, `Revision ${change.revision}`),
            change.added_count > 0 && badge(`+${grouped(change.added_count)}`, "good"),
            change.removed_count > 0 && badge(`−${grouped(change.removed_count)}`, "bad"),
            muted(
              time(change.time),
              change.sources.map((/** @type {string} */ it) => ` · ${shortSource(it)}`),
            ),
            h("a", { class: "push", href: asOf(String(change.revision)) }, "Query as of this"),
            change.revision < head && button("Restore", () => restore(change.revision), "small"),
          ),
          difference(change),
        );
      const older = (changes[0]?.revision ?? 0) - 1;
      return [
        row(
          muted(snapshots.length ? "Snapshots" : "No snapshots"),
          snapshots.map((/** @type {Json} */ it) =>
            h("a", { class: "badge plain", href: asOf(it.name) }, `${it.name} · ${it.revision}`),
          ),
          button("Take a snapshot", snapshot, "push"),
        ),
        changes.length
          ? h("ol", { class: "timeline" }, changes.toReversed().map(commit))
          : empty(head ? "Older history is no longer kept." : "Nothing has been written yet."),
        row(
          until < head && h("a", { href: href(cell.path) }, "Newest"),
          older > 0 && h("a", { href: href(cell.path, { until: String(older) }) }, "Older"),
        ),
      ];
    });
  }

  if (until > cell.reflection.revision) cell.onChange = show;
  await show();
  return list;
}
