// Prolog's tokens, for colour and completion. The server is the only parser.

import { h } from "./dom.js";

const KINDS = {
  comment: /%.*|\/\*[\s\S]*?(?:\*\/|$)/u,
  number: /0'(?:\\.|''|[^\n])|0x[\da-fA-F]+|\d[\d_]*(?:\.\d+)?(?:[eE][+-]?\d+)?/u,
  quoted: /'(?:\\[\s\S]|[^'\\])*'?|"(?:\\[\s\S]|[^"\\])*"?|`(?:\\[\s\S]|[^`\\])*`?/u,
  variable: /[\p{Lu}_][\p{L}\p{N}_]*/u,
  functor: /\p{L}[\p{L}\p{N}_]*(?=\()/u,
  operator: /[-+*/\\^<>=~:?@#&$!;|]+|(?:is|mod|rem|div|xor)(?![\p{L}\p{N}_])/u,
  atom: /\p{L}[\p{L}\p{N}_]*/u,
  plain: /\s+|[\s\S]/u,
};
const NAMES = Object.keys(KINDS);
const TOKEN = new RegExp(
  Object.values(KINDS)
    .map((kind) => `(${kind.source})`)
    .join("|"),
  "gu",
);

/** Longer texts are shown without colour. */
const LONGEST = 50_000;

/** @param {string} source */
export function tokens(source) {
  return Array.from(source.matchAll(TOKEN), (match) => {
    const kind = NAMES[match.indexOf(match[0], 1) - 1];
    return { kind, text: match[0], start: match.index };
  });
}

/** @param {string} source */
export function coloured(source) {
  if (source.length > LONGEST) return [source];
  return tokens(source).map(({ kind, text }) =>
    kind === "plain" || kind === "atom" ? text : h("span", { class: `token-${kind}` }, text),
  );
}

/** @param {string} source */
export const code = (source) => h("code", {}, coloured(source));

/** A goal's named variables, in order. @param {string} goal */
export function variables(goal) {
  const named = tokens(goal).filter(({ kind, text }) => kind === "variable" && !text.startsWith("_"));
  return [...new Set(named.map(({ text }) => text))];
}

/** The most general goal of a predicate, as `logic.reflect` lists it. @param {import("./api.js").Json} predicate */
export function generalGoal({ predicate, arguments: described = [], samples = [] }) {
  const slash = predicate.lastIndexOf("/");
  const [name, arity] = [predicate.slice(0, slash).replace(/^\((.+)\)$/, "$1"), Number(predicate.slice(slash + 1))];
  // A rule's head suggests names, where its arguments are plain.
  const written = /^[^(]+\(([^()[\]'"]*)\)\s*:-/.exec(samples[0] ?? "")?.[1]?.split(", ") ?? [];
  const used = new Set();
  const names = Array.from({ length: arity }, (_, index) => {
    const own = String(described[index] ?? "").replace(/(?:^|[^\p{L}\p{N}]+)(.?)/gu, (_, it) => it.toUpperCase());
    const choices = [own, written[index] ?? "", String.fromCharCode(65 + index)];
    const chosen = choices.find((it) => /^\p{Lu}[\p{L}\p{N}_]*$/u.test(it) && !used.has(it)) ?? `X${index + 1}`;
    used.add(chosen);
    return chosen;
  });
  return arity ? `${name}(${names.join(", ")})` : name;
}
