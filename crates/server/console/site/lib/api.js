// Calling the server with the key that this browser keeps.

/** @typedef {any} Json A reply, whose shape docs/tools.md gives. */

const KEY = "cells.key";

export const key = {
  get: () => localStorage.getItem(KEY),
  /** @param {string} value */
  set: (value) => localStorage.setItem(KEY, value),
  forget: () => localStorage.removeItem(KEY),
};

export class Failure extends Error {
  /** @param {Json} detail The reply's `error`. */
  constructor(detail) {
    super(detail.message);
    this.detail = detail;
  }
}

/** A number that a double would change: a large integer, or a float such as 2.0, which in Prolog is not 2. */
export class Exact extends Number {
  /** @param {string} source */
  constructor(source) {
    super(source);
    this.source = source;
  }

  toString() {
    return this.source;
  }

  toJSON() {
    return /** @type {any} */ (JSON).rawJSON(this.source);
  }
}

/** @param {string} text @returns {Json} */
export function parse(text) {
  /** @type {(name: string, value: unknown, context?: {source: string}) => unknown} */
  const exact = (_, value, context) =>
    typeof value === "number" && context && context.source !== String(value) ? new Exact(context.source) : value;
  return JSON.parse(text, exact);
}

/** A GET, or with a body a POST. @param {string} path @param {Json} [body] @param {AbortSignal} [signal] */
export async function request(path, body, signal) {
  const headers = { authorization: `Bearer ${key.get()}`, "content-type": "application/json" };
  const sent = body === undefined ? {} : { method: "POST", body: JSON.stringify(body) };
  const response = await fetch(path, { headers, signal, ...sent }).catch((cause) => {
    throw signal?.aborted ? cause : new Failure({ code: "unreachable", message: "the server does not answer" });
  });
  if (response.status === 401) dispatchEvent(new Event("unauthorized"));
  const text = await response.text();
  if (!response.headers.get("content-type")?.includes("json")) {
    throw new Failure({ code: `HTTP ${response.status}`, message: "the reply is not from a Logic Cells server" });
  }
  if (!response.ok) throw new Failure(parse(text).error);
  return parse(text);
}

/** @param {string} tool @param {Json} input @param {AbortSignal} [signal] @returns {Promise<Json>} */
export const call = (tool, input = {}, signal) => request(`/v1/tools/${tool}`, input, signal);
