// Addresses. All that names a cell or a goal stands after `#`, which a browser does not send.

/** What a view is given. It is aborted when the user leaves.
 * @typedef {{path: string[], query: URLSearchParams, signal: AbortSignal}} Route */

/** @param {string[]} path @param {Record<string, string | undefined>} query */
export function href(path, query = {}) {
  const given = /** @type {[string, string][]} */ (Object.entries(query).filter(([, value]) => value));
  return `#/${path.map(encodeURIComponent).join("/")}${given.length ? `?${new URLSearchParams(given)}` : ""}`;
}

/** @param {string} part */
function decoded(part) {
  try {
    return decodeURIComponent(part);
  } catch {
    return part;
  }
}

export function current() {
  const [path = "", query = ""] = location.hash.replace(/^#\/?/, "").split(/\?(.*)/s);
  return { path: path.split("/").filter(Boolean).map(decoded), query: new URLSearchParams(query) };
}

/** Puts a view's state in its address, without drawing it again. @param {Record<string, string | undefined>} query */
export function remember(query) {
  history.replaceState(null, "", href(current().path, query));
}

/** Draws the current address again. */
export const redraw = () => dispatchEvent(new Event("hashchange"));
