// The frame around every view: the key, the navigation, the theme, and which view an address names.

import { call, key, request } from "./lib/api.js";
import { fill, h, successive } from "./lib/dom.js";
import { current, href, redraw } from "./lib/routes.js";
import { accountView } from "./views/account.js";
import { cellView } from "./views/cell.js";
import { cellsView } from "./views/cells.js";
import { certificateView } from "./views/certificate.js";
import { panelsView } from "./views/panels.js";
import { runsView } from "./views/runs.js";
import { adopt, signInView } from "./views/sign-in.js";
import { openPalette } from "./widgets/palette.js";
import { badge, button, empty, heading, icon, load, muted } from "./widgets/parts.js";

/** @typedef {import("./lib/api.js").Json} Json */
/** @typedef {import("./lib/routes.js").Route} Route */

const SECTIONS = /** @type {const} */ ([
  ["cells", "Cells"],
  ["panels", "Panels"],
  ["runs", "Runs"],
  ["account", "Credits and audit"],
]);

/** The sidebar lists this many cells. The first page and the palette have them all. */
const MOST_CELLS = 30;

const main = h("main", { tabindex: -1 });
const [cells, who] = [h("div", { class: "cell-list" }), h("div", { class: "who" })];
const offline = h("div", { role: "status" });
const nextVisit = successive(new AbortController().signal);

const places = SECTIONS.map(([name, title]) => ({ title, detail: "Page", address: href([name]) }));

function switchTheme() {
  const { dataset } = document.documentElement;
  const isDark = dataset.theme ? dataset.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  dataset.theme = isDark ? "light" : "dark";
  localStorage.setItem("cells.theme", dataset.theme);
  dispatchEvent(new Event("theme"));
}

function signOut() {
  key.forget();
  location.reload();
}

/** @param {"theme" | "leave"} name @param {string} title @param {() => void} onclick */
const tool = (name, title, onclick) => h("button", { class: "quiet", title, "aria-label": title, onclick }, icon(name));

const sidebar = h(
  "header",
  { class: "sidebar" },
  h("a", { class: "brand", href: "#/" }, h("img", { src: "/console/icon.svg", alt: "" }), "Logic Cells"),
  button(
    [icon("search"), h("span", {}, "Go to…"), h("kbd", {}, /Mac/.test(navigator.platform) ? "⌘K" : "Ctrl K")],
    () => openPalette(places),
    "search",
  ),
  h(
    "nav",
    { "aria-label": "Main" },
    SECTIONS.map(([name, title]) => h("a", { href: href([name]) }, icon(name), title)),
    cells,
  ),
  h(
    "div",
    { class: "foot" },
    offline,
    who,
    tool("theme", "Switch between light and dark", switchTheme),
    tool("leave", "Sign out", signOut),
  ),
);

/** Marks the link that leads nearest to the current address. */
function markPlace() {
  const links = [...sidebar.querySelectorAll("nav a")];
  const here = `${href(current().path.length ? current().path : ["cells"])}/`;
  const nearest = links.findLast((link) => here.startsWith(`${link.getAttribute("href")}/`));
  for (const link of links) link.ariaCurrent = link === nearest ? "page" : null;
}

/** @param {Json[]} worlds */
function listCells(worlds) {
  const own = worlds.filter(({ namespace }) => !namespace.startsWith("_")).slice(0, MOST_CELLS);
  fill(
    cells,
    own.map(({ namespace }) => h("a", { href: href(["cells", namespace]) }, namespace)),
  );
  markPlace();
}

// The view says what is wrong, if this fails.
const refreshCells = () =>
  call("logic.worlds").then(
    ({ namespaces }) => listCells(namespaces),
    () => {},
  );

async function identify() {
  const { user, rights } = await request("/v1/me");
  fill(who, h("strong", {}, user), muted({ read: "read only", facts: "facts only" }[String(rights)] ?? "all rights"));
  if (current().path.length > 0 && current().path[0] !== "cells") await refreshCells();
}

/** @param {Route} route */
async function view(route) {
  switch (route.path[0] ?? "cells") {
    case "cells":
      // A cell may have been made since the sidebar was filled.
      if (route.path[1] && !cells.querySelector("[aria-current]")) refreshCells();
      return route.path[1] ? cellView(route) : cellsView(route, listCells);
    case "panels":
      return panelsView(route);
    case "runs":
      return runsView(route);
    case "account":
      return accountView(route);
    case "certificates":
      return certificateView(route);
    default:
      return [heading("Not found"), empty("There is no such page.", h("a", { href: "#/" }, "See your cells"))];
  }
}

async function draw(refusal = "") {
  // The key leaves the address at once, so that it stays out of the history and of shared links.
  const linked = /^#key=([!-~]+)$/.exec(location.hash)?.[1];
  if (linked || location.pathname !== "/") {
    history.replaceState(null, "", location.pathname === "/" ? "/" : `/#${location.pathname}`);
  }
  const stranger = linked && (await adopt(linked));
  const signal = nextVisit();
  if (!key.get()) {
    fill(document.body, signInView(refusal, redraw));
    return document.querySelector("input")?.focus();
  }
  if (!main.isConnected) {
    fill(
      document.body,
      button("Skip to the content", () => main.focus(), "skip"),
      sidebar,
      main,
    );
    // The view says what is wrong, if the server cannot be reached.
    identify().catch(() => {});
  }
  await load(main, signal, () => {
    markPlace();
    return view({ ...current(), signal });
  });
  if (signal.aborted) return;
  if (stranger) return stranger();
  scrollTo(0, 0);
  /** @type {HTMLElement} */ (main.querySelector("[data-first]") ?? main).focus({ preventScroll: true });
}

addEventListener("hashchange", () => draw());
addEventListener("unauthorized", () => {
  if (!key.get()) return;
  key.forget();
  draw("The server does not accept that key. It may have been revoked, or have expired.");
});
addEventListener("connected", (event) => {
  fill(offline, !(/** @type {CustomEvent} */ (event).detail) && badge("Reconnecting", "warn"));
});
addEventListener("keydown", (event) => {
  const isTyping = /** @type {Element} */ (event.target).matches("input, textarea, select");
  if (
    !main.isConnected ||
    !((event.key === "k" && (event.ctrlKey || event.metaKey)) || (event.key === "/" && !isTyping))
  )
    return;
  event.preventDefault();
  openPalette(places);
});

const theme = localStorage.getItem("cells.theme");
if (theme) document.documentElement.dataset.theme = theme;
draw();
