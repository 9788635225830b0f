// Keeping what is shown up to date: every watch of the page shares one WebSocket, which reconnects by itself.

import { key, parse } from "./api.js";

/** @typedef {import("./api.js").Json} Json */
/** @typedef {{params: Json, notify: (change: Json) => void}} Watch */

/** The least time between two readings of one thing, and the longest before a reconnect. */
const [PAUSE, LONGEST_WAIT] = [300, 15_000];

/** @type {Map<number, Watch>} */
const watches = new Map();
/** @type {WebSocket | undefined} */
let socket;
let [lastId, failures] = [0, 0];

/** @param {Json} message */
function send(message) {
  if (socket?.readyState === WebSocket.OPEN) socket.send(JSON.stringify({ jsonrpc: "2.0", ...message }));
}

/** @param {number} id */
const start = (id) => send({ id, method: "watch", params: watches.get(id)?.params });

/** @param {boolean} detail */
const announce = (detail) => dispatchEvent(new CustomEvent("connected", { detail }));

/** @param {MessageEvent} event */
function receive({ data }) {
  const { id, params, error } = parse(data);
  watches.get(params?.id)?.notify(params);
  const failed = error && watches.get(id);
  if (!failed) return;
  // A goal that cannot be watched, as one with too many answers, is read again at any change of its cell.
  const wait = failed.params.prolog ? 0 : LONGEST_WAIT;
  failed.params = { namespace: failed.params.namespace };
  const asked = socket;
  setTimeout(() => socket === asked && watches.has(id) && start(id), wait);
}

function connect() {
  if (socket || watches.size === 0) return;
  socket = new WebSocket(`${location.origin.replace("http", "ws")}/ws`, ["cells.v1", `bearer.${key.get()}`]);
  socket.onmessage = receive;
  socket.onopen = () => {
    failures = 0;
    announce(true);
    for (const id of watches.keys()) start(id);
  };
  socket.onclose = ({ code }) => {
    socket = undefined;
    announce(false);
    if (code === 1008) dispatchEvent(new Event("unauthorized"));
    else setTimeout(connect, Math.min(500 * 2 ** failures++, LONGEST_WAIT));
  };
}

/** Runs `read` now, and again after each change to a cell or to a goal's answers. A hidden page reads nothing.
 * @param {{namespace: string, prolog?: string}} params @param {AbortSignal} signal
 * @param {() => Promise<number | undefined>} read Shows its own errors, and gives the revision that it read. */
export async function follow(params, signal, read) {
  let shown = await read();
  if (signal.aborted) return;
  let [latest, isReading] = [shown, false];
  async function catchUp() {
    if (isReading) return;
    isReading = true;
    while (latest !== shown && !document.hidden && !signal.aborted) {
      shown = latest;
      await read();
      await new Promise((resolve) => setTimeout(resolve, PAUSE));
    }
    isReading = false;
  }
  const id = ++lastId;
  watches.set(id, {
    params,
    notify({ revision }) {
      latest = revision;
      catchUp();
    },
  });
  document.addEventListener("visibilitychange", catchUp, { signal });
  signal.addEventListener("abort", () => {
    watches.delete(id);
    send({ method: "cancel", params: { id } });
  });
  start(id);
  connect();
}
