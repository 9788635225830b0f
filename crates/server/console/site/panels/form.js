// A form: its fields fill a goal's variables or a served rule's inputs, and what is left over is the result.

import { call } from "../lib/api.js";
import { debounced, fill, h, successive } from "../lib/dom.js";
import { grouped, label, text } from "../lib/format.js";
import { follow } from "../lib/live.js";
import { code, variables } from "../lib/prolog.js";
import { href } from "../lib/routes.js";
import { badge, certificateLink, figure, load, muted, problem, row } from "../widgets/parts.js";
import { table } from "../widgets/table.js";
import { tabular } from "./displays.js";
import { control, nameOf } from "./field.js";

/** @typedef {import("../lib/api.js").Json} Json */
/** @typedef {import("./panel.js").Panel} Panel */
/** @typedef {import("./field.js").Control & {panel: Panel}} Field */
/** @typedef {{namespace: string, query: string}} Source */

/** `company_name` fills `CompanyName`. @param {string} name */
const bare = (name) => name.replace(/[_\- ]/g, "").toLowerCase();

/** The served rule that a source names: by slug, by name, or as a goal of distinct variables alone.
 * @param {Source} source @param {Panel[]} fields @param {AbortSignal} signal */
async function exposureOf({ namespace, query }, fields, signal) {
  const [, name, arity, list] =
    /^\s*([\w-]+)(?:\/(\d+)|\(((?:\s*[A-Z]\w*\s*,?)+)\))?\.?\s*$/.exec(query.length < 200 ? query : "") ?? [];
  if (!name || (list && variables(list).length !== list.split(",").length)) return undefined;
  const [size, names] = [arity ?? list?.split(",").length, fields.map((it) => bare(nameOf(it)))];
  const fits = (/** @type {Json} */ { slug, rule, inputs }) =>
    (size ? rule === `${name}/${size}` : slug === name || rule.startsWith(`${name}/`)) &&
    (!list || names.length === 0 || inputs.every((/** @type {Json} */ it) => names.includes(bare(it.name))));
  return (await call("reactor.list", { namespace }, signal)).exposures.find(fits);
}

/** A form with no fields of its own has one for each input. @param {Json} input @returns {Panel} */
function fieldFor({ name, type }) {
  const kind = { integer: "number_input", number: "number_input", boolean: "checkbox" }[String(type)] ?? "text_input";
  return {
    id: name,
    kind,
    namespace: "",
    props: type === "integer" ? { step: 1 } : {},
    source_info: null,
    children: [],
  };
}

/** @param {string[]} names @param {Field[]} fields */
async function valuesFor(names, fields) {
  const find = (/** @type {string} */ name) => fields.find(({ panel }) => bare(nameOf(panel)) === bare(name));
  const pairs = await Promise.all(names.map(async (name) => [name, await find(name)?.read()]));
  return Object.fromEntries(pairs.filter(([, value]) => value !== undefined));
}

/** @param {string} tool @param {Source} source @param {Field[]} fields @param {AbortSignal} [signal] */
async function ask(tool, { namespace, query }, fields, signal) {
  return call(
    tool,
    { namespace, prolog: query, bindings: await valuesFor(variables(query), fields), limit: 200 },
    signal,
  );
}

/** @param {Json} reply */
function outcome({ results, complete, certificate }) {
  const { columns, rows } = tabular({ props: {} }, results);
  const single = rows.length === 1 && rows[0]?.map((value, index) => figure(columns[index] ?? "", grouped(value)));
  return [
    columns.length > 0 && (single ? h("div", { class: "metrics" }, single) : table("Result", columns, rows)),
    row(
      columns.length === 0 && (rows.length ? badge("Done", "good") : badge("No answer", "warn")),
      !complete && muted("There may be more."),
      certificateLink(certificate),
    ),
  ];
}

/** @param {Panel} panel @param {AbortSignal} signal */
export async function form(panel, signal) {
  const source = panel.source_info;
  const exposure = source && (await exposureOf(source, panel.children, signal));
  const declared = panel.children.length || !exposure ? panel.children : exposure.inputs.map(fieldFor);
  /** @type {Field[]} */
  const fields = declared.map((/** @type {Panel} */ it) => ({ ...control(it), panel: it }));
  const result = h("div", { class: "stack", role: "status" });
  const onSubmit = /** @type {(() => Promise<unknown>)[]} */ ([]);

  /** Only a press of a button may write. All that runs by itself only reads. @param {Field} field @param {Source} goal */
  function wire(field, goal) {
    const { kind, inputs = [], trigger, emit } = field.panel;
    const [isButton, next] = [kind === "button", successive(signal)];
    const others = fields.filter((it) => it !== field && (inputs.length ? inputs.includes(it.panel.id) : !field.offer));
    async function fire() {
      const current = next();
      try {
        const reply = await (isButton ? ask("logic.query", goal, others) : ask("logic.ask", goal, others, current));
        const rows = reply.results.map(Object.values);
        const before = text(field.read());
        if (field.offer) field.offer(rows);
        else if (emit === "redirection" && isButton && rows.length) location.assign(href(["panels", text(rows[0][0])]));
        else if (field.write && (emit ?? "replacement") === "replacement") field.write(rows[0]?.[0]);
        else fill(result, outcome(reply));
        if (text(field.read()) !== before) field.element.dispatchEvent(new Event("input"));
        if (emit === "trigger" && isButton && rows.length) element.requestSubmit();
        return reply.revision;
      } catch (error) {
        if (!current.aborted) fill(result, problem(error));
      }
    }
    const event = trigger?.event ?? "change";
    if (isButton) {
      field.element.title = goal.query;
      return field.element.addEventListener("click", fire);
    }
    if (event === "submit") onSubmit.push(fire);
    if (event === "focus") field.element.addEventListener("focusin", fire, { once: trigger?.type === "once" });
    if (event === "change") for (const other of others) other.element.addEventListener("input", debounced(fire, 150));
    if (field.offer || ["always", "repeat"].includes(trigger?.type ?? "")) {
      return follow(
        { namespace: goal.namespace, prolog: inputs.length || !field.offer ? undefined : goal.query },
        signal,
        fire,
      );
    }
    return ["once", "asap", "auto"].includes(trigger?.type ?? "") && event !== "focus" ? fire() : undefined;
  }

  /** @param {Event} event */
  async function onsubmit(event) {
    event.preventDefault();
    if (result.ariaBusy) return;
    // Leaving the page does not cancel a write.
    await load(result, signal, async () => {
      for (const fire of onSubmit) await fire();
      if (!source) return [...result.children];
      if (!exposure) return outcome(await ask("logic.query", source, fields));
      const inputs = await valuesFor(
        exposure.inputs.map((/** @type {Json} */ it) => it.name),
        fields,
      );
      return outcome(await call("reactor.call", { slug: exposure.slug, inputs }));
    });
  }

  const [buttons, inputs] = [true, false].map((wanted) =>
    fields.filter((it) => (it.panel.kind === "button") === wanted),
  );
  const hasSubmit = buttons?.some((it) => !it.panel.source_info);
  const submit = source && !hasSubmit && h("button", { class: "primary" }, text(panel.props.submit ?? "Submit"));
  // Whoever presses the button can see what it does.
  const origin =
    source && h("small", { class: "muted" }, "Runs ", code(exposure?.rule ?? source.query), ` in ${source.namespace}`);
  const element = h(
    "form",
    { class: "stack", "aria-label": text(panel.props.title ?? label(panel.id)), onsubmit },
    h(
      "div",
      { class: "columns" },
      inputs?.map((it) => it.element),
    ),
    row(
      submit,
      buttons?.map((it) => it.element),
      origin,
    ),
    result,
  );
  for (const field of fields) if (field.panel.source_info) await wire(field, field.panel.source_info);
  return element;
}
