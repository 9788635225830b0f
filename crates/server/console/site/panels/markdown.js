// Markdown as elements. Only marked's tokens are used, never its HTML, so HTML in the text stays text.

import { h } from "../lib/dom.js";
import { code } from "../lib/prolog.js";

/** @typedef {import("../lib/dom.js").Child} Child */

/** @type {Record<string, string>} */
const ENTITIES = { "&amp;": "&", "&lt;": "<", "&gt;": ">", "&quot;": '"', "&nbsp;": "\u00a0" };

/** @param {any[]} tokens @returns {Child[]} */
const all = (tokens) => tokens.map(one);

/** @param {any} token @returns {Child} */
function one(token) {
  const inner = () => all(token.tokens);
  switch (token.type) {
    case "heading":
      return h(token.depth === 1 ? "h2" : token.depth === 2 ? "h3" : "h4", {}, inner());
    case "paragraph":
      return h("p", {}, inner());
    case "blockquote":
    case "strong":
    case "em":
    case "del":
      return h(token.type, {}, inner());
    case "hr":
    case "br":
      return h(token.type);
    case "codespan":
      return h("code", {}, token.text);
    case "code":
      return h("pre", {}, token.lang === "prolog" ? code(token.text) : token.text);
    case "list":
      return h(token.ordered ? "ol" : "ul", { start: token.start || null }, all(token.items));
    case "list_item":
      return h("li", {}, inner());
    case "checkbox":
      return token.checked ? "☑ " : "☐ ";
    case "table": {
      const line = (/** @type {"th" | "td"} */ tag, /** @type {any[]} */ cells) =>
        h(
          "tr",
          {},
          cells.map((it) => h(tag, {}, all(it.tokens))),
        );
      const rows = token.rows.map((/** @type {any[]} */ cells) => line("td", cells));
      return h(
        "div",
        { class: "table" },
        h("table", {}, h("thead", {}, line("th", token.header)), h("tbody", {}, rows)),
      );
    }
    // An image would be fetched from outside, so it is a link.
    case "image":
    case "link": {
      const content = token.tokens ? inner() : token.text;
      return /^(https?:\/\/|mailto:|#\/)/i.test(token.href)
        ? h("a", { href: token.href, rel: "noreferrer" }, content)
        : content;
    }
    case "space":
    case "def":
      return null;
    case "escape":
      return token.text;
    case "text":
      return token.tokens ? inner() : token.text.replace(/&\w+;/g, (/** @type {string} */ it) => ENTITIES[it] ?? it);
    default:
      return token.block ? h("p", {}, token.raw) : token.raw;
  }
}

/** @param {string} source */
export async function markdown(source) {
  const { lexer } = await import("../vendor/marked.esm.js");
  return h("div", { class: "markdown" }, all(lexer(source)));
}
