// One field of a form: its control, and its value as JSON.

import { Failure, parse } from "../lib/api.js";
import { fill, h, uniqueId } from "../lib/dom.js";
import { label, text } from "../lib/format.js";
import { labelled, muted } from "../widgets/parts.js";
import { items } from "./displays.js";

/** @typedef {import("../lib/api.js").Json} Json */

/** `read` gives undefined for a field that is left empty. A field of choices has `offer`, and any other `write`.
 * @typedef {{element: HTMLElement, read: () => Json, write?: (value: Json) => void, offer?: (rows: Json[][]) => void}} Control */

/** @param {import("./panel.js").Panel} panel */
export const nameOf = ({ id, props }) => text(props.name ?? id);

/** An integer of any size stays exact. @param {string} typed */
const number = (typed) => (/^-?\d+$/.test(typed) ? parse(String(BigInt(typed))) : Number(typed));

/** @param {File} file */
async function contentOf(file) {
  const bytes = await file.arrayBuffer();
  try {
    return new TextDecoder("utf-8", { fatal: true }).decode(bytes);
  } catch {
    throw new Failure({ code: "invalid_file", message: `${file.name} is not UTF-8 text`, hint: "save it as UTF-8" });
  }
}

/** Each row has a value, and may have a label after it. @param {string} kind @param {string} title @param {Json} props @returns {Control} */
function choice(kind, title, props) {
  const [name, required] = [uniqueId(), props.required !== false];
  const holder = kind === "radio" ? h("div", { class: "row" }) : h("select", { required });
  /** @type {Json[][]} */
  let offered = [];
  const read = () =>
    offered[Number(/** @type {HTMLInputElement | null} */ (holder.querySelector(":checked"))?.value)]?.[0];
  /** @param {Json[][]} rows */
  function offer(rows) {
    const wanted = text(read() ?? props.default);
    const chosen = Math.max(
      0,
      rows.findIndex(([value]) => text(value) === wanted),
    );
    offered = rows;
    const option = (/** @type {Json[]} */ [value, shown = value], /** @type {number} */ index) =>
      kind === "radio"
        ? h(
            "label",
            { class: "check" },
            h("input", { type: "radio", name, value: index, checked: index === chosen }),
            text(shown),
          )
        : h("option", { value: index, selected: index === chosen }, text(shown));
    fill(holder, rows.map(option));
  }
  offer(items(props.options).map((option) => (Array.isArray(option) ? option : [option])));
  return {
    element: kind === "radio" ? h("fieldset", {}, h("legend", {}, title), holder) : labelled(title, holder),
    read,
    offer,
  };
}

/** @param {import("./panel.js").Panel} panel @returns {Control} */
export function control(panel) {
  const { kind, props } = panel;
  const title = text(props.label ?? props.title ?? label(nameOf(panel)));
  const common = { required: props.required !== false, placeholder: text(props.placeholder) || null };
  /** @param {HTMLInputElement | HTMLTextAreaElement} input @param {(typed: string) => Json} convert */
  const typed = (input, convert = String) => {
    const write = (/** @type {Json} */ value) => {
      input.value = text(value);
    };
    write(props.default);
    return {
      element: labelled(title, input),
      write,
      read: () => (input.value === "" ? undefined : convert(input.value)),
    };
  };
  switch (kind) {
    case "text_input":
      return typed(h("input", common));
    case "date_input":
      return typed(h("input", { ...common, type: "date" }));
    case "number_input": {
      const [min, max, step] = [props.min, props.max, props.step ?? "any"].map((it) => text(it) || null);
      return typed(h("input", { ...common, type: "number", min, max, step }), number);
    }
    case "textarea":
    case "rich_text":
      return typed(h("textarea", { ...common, rows: 4 }));
    case "dropdown":
    case "select":
    case "radio":
      return choice(kind, title, props);
    case "checkbox": {
      const input = h("input", { type: "checkbox", checked: props.default === true });
      const write = (/** @type {Json} */ value) => {
        input.checked = value === true;
      };
      return { element: h("label", { class: "check" }, input, title), read: () => input.checked, write };
    }
    case "file_upload": {
      const input = h("input", { ...common, type: "file" });
      return { element: labelled(title, input), read: () => input.files?.[0] && contentOf(input.files[0]) };
    }
    case "button":
      return { element: h("button", { type: panel.source_info ? "button" : "submit" }, title), read: () => undefined };
    default:
      return { element: muted(`The console does not draw “${kind}”.`), read: () => undefined };
  }
}
