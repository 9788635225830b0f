// The small parts that every view uses.

import { Failure } from "../lib/api.js";
import { fill, h, svg, uniqueId } from "../lib/dom.js";
import { href } from "../lib/routes.js";

/** @typedef {import("../lib/dom.js").Child} Child */

const ICONS = {
  cells: "M12 3l8 4.5v9L12 21l-8-4.5v-9z",
  panels: "M4 4h7v9H4zM15 4h5v5h-5zM15 13h5v7h-5zM4 17h7v3H4z",
  runs: "M7 4l12 8-12 8z",
  account: "M5 20V10M12 20V4M19 20v-7",
  search: "M17 11a6 6 0 1 1-12 0 6 6 0 0 1 12 0zM20 20l-4.5-4.5",
  seal: "M12 3l7 3v6c0 4-3 7.5-7 9-4-1.5-7-5-7-9V6zM9 12l2 2 4-4",
  theme: "M12 4a8 8 0 1 0 8 9 6.5 6.5 0 0 1-8-9z",
  leave: "M10 4H5v16h5M10 12h10M16 8l4 4-4 4",
};

/** @param {keyof typeof ICONS} name */
export const icon = (name) =>
  svg("svg", { class: "icon", viewBox: "0 0 24 24", "aria-hidden": "true" }, svg("path", { d: ICONS[name] }));

/** @param {Child} content @param {"good" | "bad" | "warn" | "plain"} tone */
export const badge = (content, tone = "plain") => h("span", { class: `badge ${tone}` }, content);

/** @param {string} name A termination class. */
export const termination = (name) => badge(name, ["datalog", "well_founded"].includes(name) ? "good" : "warn");

/** @param {Child} content @param {(event: MouseEvent) => unknown} onclick */
export const button = (content, onclick, style = "") => h("button", { type: "button", class: style, onclick }, content);

/** @param {Child[]} content */
export const muted = (...content) => h("span", { class: "muted" }, content);

/** @param {Child[]} content */
export const row = (...content) => h("div", { class: "row" }, content);

/** @param {Child} title @param {Child[]} content */
export const card = (title, ...content) => h("section", { class: "card" }, title && h("h2", {}, title), content);

/** @param {string} title @param {Child[]} beside */
export function heading(title, ...beside) {
  document.title = `${title} · Logic Cells`;
  return h("header", { class: "heading" }, h("h1", {}, title), beside);
}

/** @param {string} title @param {Child[]} advice */
export const empty = (title, ...advice) =>
  h("div", { class: "empty" }, h("strong", {}, title), advice.length > 0 && h("p", {}, advice));

/** @param {string} name @param {HTMLElement} control */
export function labelled(name, control) {
  const input = control.querySelector("textarea") ?? control;
  input.id ||= uniqueId();
  return h("div", { class: "field" }, h("label", { for: input.id }, name), control);
}

/** Names and values, without those that have no value. @param {[string, Child][]} pairs */
export function facts(pairs) {
  const given = pairs.filter(([, value]) => value != null && value !== false && value !== "");
  return h(
    "dl",
    { class: "pairs" },
    given.map(([name, value]) => [h("dt", {}, name), h("dd", {}, value)]),
  );
}

/** @param {string} name @param {Child} value */
export const figure = (name, value) => h("div", { class: "figure" }, h("strong", {}, value), muted(name));

/** @param {string} title @param {Child[]} content */
export const folded = (title, ...content) => h("details", {}, h("summary", {}, title), content);

/** @param {unknown} value */
export const json = (value) => h("pre", {}, JSON.stringify(value, null, 2));

/** @param {{id: string} | undefined} certificate */
export const certificateLink = (certificate) =>
  certificate && h("a", { class: "seal", href: href(["certificates", certificate.id]) }, icon("seal"), "Certificate");

/** An error, with its place and what to do next. @param {unknown} error */
export function problem(error) {
  const { code, message, hint, excerpt, column, reasons, certificate } =
    error instanceof Failure ? error.detail : /** @type {any} */ ({ code: "console", message: String(error) });
  return h(
    "div",
    { class: "problem", role: "alert" },
    row(badge(code, "bad"), h("span", {}, message)),
    excerpt && h("pre", {}, excerpt, column <= excerpt.length + 1 && `\n${" ".repeat(column - 1)}^`),
    hint && h("p", {}, hint),
    reasons && folded("Reasons", json(reasons)),
    certificateLink(certificate),
  );
}

/** Fills an element with what `work` gives, or with its error, unless that has been overtaken.
 * @template {HTMLElement} E @param {E} element @param {AbortSignal} signal @param {() => Promise<Child>} work */
export async function load(element, signal, work) {
  element.setAttribute("aria-busy", "true");
  const content = await work().catch(problem);
  if (signal.aborted) return;
  element.removeAttribute("aria-busy");
  fill(element, content);
}

/** Asks before something is changed. `action` runs on a yes, and its error stays in the dialog.
 * @param {string} title @param {Child} body @param {string} verb @param {() => Promise<unknown>} action */
export function confirm(title, body, verb, action) {
  const [failure, name] = [h("div"), uniqueId()];
  const submit = h("button", { class: "primary" }, verb);
  /** @param {Event} event */
  const onsubmit = (event) => {
    event.preventDefault();
    submit.disabled = true;
    action().then(
      () => dialog.close(),
      (error) => {
        submit.disabled = false;
        fill(failure, problem(error));
      },
    );
  };
  const buttons = h(
    "div",
    { class: "row end" },
    button("Cancel", () => dialog.close()),
    submit,
  );
  const form = h("form", { class: "stack", onsubmit }, h("h2", { id: name }, title), body, failure, buttons);
  /** @type {HTMLDialogElement} */
  const dialog = h("dialog", { "aria-labelledby": name, onclose: () => dialog.remove() }, form);
  document.body.append(dialog);
  dialog.showModal();
}
