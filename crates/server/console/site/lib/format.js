// Values, counts and times as people read them.

import { Exact } from "./api.js";
import { h } from "./dom.js";

/** @param {unknown} value @returns {value is number | Exact} */
export const isNumber = (value) => typeof value === "number" || value instanceof Exact;

/** A value exactly as it is. @param {unknown} value @returns {string} */
export function text(value) {
  if (Array.isArray(value)) return `[${value.map(text).join(", ")}]`;
  return typeof value === "object" && value !== null ? JSON.stringify(value) : String(value === undefined ? "" : value);
}

/** A value for display, in which a number has its digits grouped. @param {unknown} value */
export function grouped(value) {
  if (!isNumber(value)) return text(value);
  if (/^-?\d+$/.test(String(value))) return BigInt(String(value)).toLocaleString();
  return value.toLocaleString(undefined, { maximumSignificantDigits: 15 });
}

/** @param {number} count @param {string} noun */
export const counted = (count, noun) => `${grouped(count)} ${noun}${count === 1 ? "" : "s"}`;

/** `company_name` and `CompanyName` are both "Company name". @param {string} name */
export function label(name) {
  const words = name
    .replace(/(\p{Ll})(\p{Lu})/gu, "$1 $2")
    .replaceAll("_", " ")
    .toLowerCase();
  return words.charAt(0).toUpperCase() + words.slice(1);
}

/** @param {number} micros */
export function duration(micros) {
  if (micros >= 1e6) return `${(micros / 1e6).toFixed(2)} s`;
  return `${(micros / 1e3).toFixed(micros < 1e4 ? 1 : 0)} ms`;
}

/** @param {string | number} moment RFC 3339 text, or microseconds since 1970. */
export function time(moment) {
  const date = new Date(typeof moment === "number" ? moment / 1000 : moment);
  if (Number.isNaN(date.getTime())) return h("span", {}, moment);
  const shown = date.toLocaleString(undefined, { dateStyle: "medium", timeStyle: "medium" });
  return h("time", { datetime: date.toISOString(), title: date.toISOString() }, shown);
}

/** The last part of a source that is a path. @param {string} source */
export const shortSource = (source) => (source.startsWith("/") ? source.slice(source.lastIndexOf("/") + 1) : source);
