// A list of choices that the arrow keys move through, while the focus stays in a text field.

import { fill, h, uniqueId } from "../lib/dom.js";

/** @typedef {{title: import("../lib/dom.js").Child, detail?: string, choose: () => void}} Choice */

/** @param {HTMLElement} input @param {string} name */
export function choices(input, name) {
  const element = h("div", { class: "choices", role: "listbox", id: uniqueId(), "aria-label": name, hidden: true });
  /** @type {Choice[]} */
  let shown = [];
  let active = 0;
  input.setAttribute("aria-autocomplete", "list");
  input.setAttribute("aria-controls", element.id);

  /** @param {number} index */
  function activate(index) {
    active = index;
    input.removeAttribute("aria-activedescendant");
    for (const [place, option] of [...element.children].entries()) {
      option.setAttribute("aria-selected", String(place === index));
      if (place !== index) continue;
      input.setAttribute("aria-activedescendant", option.id);
      option.scrollIntoView({ block: "nearest" });
    }
  }

  return {
    element,
    /** @param {Choice[]} list */
    show(list) {
      shown = list;
      element.hidden = list.length === 0;
      const option = (/** @type {Choice} */ { title, detail, choose }) =>
        h(
          "div",
          { role: "option", id: uniqueId(), onmousedown: (event) => event.preventDefault(), onclick: choose },
          h("span", {}, title),
          h("small", {}, detail),
        );
      fill(element, list.map(option));
      activate(0);
    },
    /** Whether the list took the key. @param {KeyboardEvent} event @param {string[]} accepting */
    takes(event, accepting) {
      const step = { ArrowDown: 1, ArrowUp: shown.length - 1 }[event.key];
      if (shown.length === 0 || event.shiftKey || !(step !== undefined || accepting.includes(event.key))) return false;
      event.preventDefault();
      if (step === undefined) shown[active]?.choose();
      else activate((active + step) % shown.length);
      return true;
    },
  };
}
