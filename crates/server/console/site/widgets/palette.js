// Going anywhere by typing its name.

import { call } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { current, href } from "../lib/routes.js";
import { choices } from "./choices.js";

/** @typedef {import("../lib/api.js").Json} Json */
/** @typedef {{title: string, detail: string, address: string}} Place */

/** @param {Place[]} fixed */
export function openPalette(fixed) {
  if (document.querySelector("dialog")) return;
  const name = "Go to a cell, predicate, panel or certificate";
  const input = h("input", { "aria-label": name, placeholder: `${name}…`, autocomplete: "off" });
  const list = choices(input, "Places");
  /** @type {HTMLDialogElement} */
  const dialog = h(
    "dialog",
    { class: "palette", "aria-label": "Go to", onclose: () => dialog.remove() },
    input,
    list.element,
  );
  const places = [...fixed];

  function show() {
    const typed = input.value.trim();
    const rank = (/** @type {Place} */ place) => place.title.toLowerCase().indexOf(typed.toLowerCase());
    const found = places.filter((place) => rank(place) >= 0).sort((a, b) => rank(a) - rank(b));
    const id = /(?:^|\/)([a-z]+_[\da-f]{32}\w*)$/.exec(typed)?.[1];
    if (id) found.unshift({ title: id, detail: "Certificate", address: href(["certificates", id]) });
    const choice = (/** @type {Place} */ { title, detail, address }) => ({
      title,
      detail,
      choose() {
        dialog.close();
        location.hash = address;
      },
    });
    list.show(found.slice(0, 10).map(choice));
  }

  /** What this key may not list is left out. @param {string} tool @param {Json} input @param {(reply: Json) => Place[]} read */
  async function offer(tool, input, read) {
    places.push(...(await call(tool, input).then(read, () => [])));
    show();
  }
  /** @param {string} title @param {string} detail @param {string} address */
  const place = (title, detail, address) => ({ title, detail, address });
  offer("logic.worlds", {}, ({ namespaces }) =>
    namespaces.map((/** @type {Json} */ it) => place(it.namespace, "Cell", href(["cells", it.namespace]))),
  );
  offer("smart_panel.list", {}, ({ panels }) =>
    panels
      .filter((/** @type {Json} */ it) => !it.props.parent)
      .map((/** @type {Json} */ it) => place(String(it.props.title ?? it.id), "Panel", href(["panels", it.id]))),
  );
  const [section, namespace] = current().path;
  if (section === "cells" && namespace) {
    offer("logic.reflect", { namespace, full: true, samples: 0 }, ({ predicates }) =>
      predicates.map((/** @type {Json} */ { predicate }) =>
        place(predicate, `Predicate of ${namespace}`, href(["cells", namespace, "clauses"], { predicate })),
      ),
    );
  }

  input.addEventListener("input", show);
  input.addEventListener("keydown", (event) => list.takes(event, ["Enter"]));
  dialog.addEventListener("click", (event) => event.target === dialog && dialog.close());
  document.body.append(dialog);
  dialog.showModal();
  show();
}
