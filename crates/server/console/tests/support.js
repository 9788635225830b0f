// A server in an empty home, a browser that is signed in to it, and the checks that every page must pass.

import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";
import axe from "axe-core";
import { chromium } from "playwright-core";

export const ROOT = fileURLToPath(new URL("../../../..", import.meta.url));

export async function startServer() {
  const [binary, home] = [
    resolve(process.env.CELLS ?? join(ROOT, "target/debug/cells")),
    mkdtempSync(join(tmpdir(), "cells-")),
  ];
  const { CELLS_DATABASE_URL: _database, CELLS_MASTER_KEY: _key, ...inherited } = process.env;
  const env = { ...inherited, CELLS_HOME: home, PATH: `${dirname(binary)}:${process.env.PATH}`, no_proxy: "127.0.0.1" };
  const child = spawn(binary, ["serve", "--listen", "127.0.0.1:0"], { env, stdio: ["ignore", "pipe", "ignore"] });
  let link;
  for await (const line of createInterface({ input: child.stdout })) {
    link = /http\S+#key=\S+/.exec(line)?.[0];
    if (link) break;
  }
  assert(link, "the server printed no link");
  const [url, key] = link.split("/#key=");
  return {
    url,
    link,
    shell: (script) => execFileSync("bash", ["-euc", script], { env, cwd: ROOT, encoding: "utf8", stdio: "pipe" }),
    async call(tool, input) {
      const headers = { authorization: `Bearer ${key}` };
      const response = await fetch(`${url}/v1/tools/${tool}`, { method: "POST", headers, body: JSON.stringify(input) });
      const reply = await response.json();
      assert(response.ok, JSON.stringify(reply));
      return reply;
    },
    async stop() {
      child.kill("SIGKILL");
      await once(child, "exit");
      rmSync(home, { recursive: true, force: true });
    },
  };
}

export function startBrowser() {
  const name = process.env.CHROMIUM ?? "chromium";
  const executablePath = execFileSync("sh", ["-c", 'command -v "$0"', name], { encoding: "utf8" }).trim();
  return chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic"] });
}

/** A page, and the list of all that went wrong in it: errors, breaches of the policy, and requests to outside. */
export async function openPage(browser, server) {
  const page = await (await browser.newContext({ viewport: { width: 1280, height: 800 }, locale: "en-US" })).newPage();
  page.setDefaultTimeout(30_000);
  const faults = [];
  page.on("pageerror", (error) => faults.push(error.stack));
  page.on("dialog", (dialog) => faults.push(`a script ran: ${dialog.message()}`));
  page.on("request", (request) => request.url().startsWith(server.url) || faults.push(`fetched ${request.url()}`));
  page.on("console", (message) => {
    if (message.type() === "error" && !/status of 4/.test(message.text())) faults.push(message.text());
  });
  return { page, faults };
}

/** Checks a page for accessibility, and that it fits a phone. With `SCREENSHOTS` set to a folder, keeps pictures of it. */
export async function review(page, name) {
  const folder = process.env.SCREENSHOTS;
  const picture = (look) => folder && page.screenshot({ path: join(folder, `${name}-${look}.png`) });
  await page.locator("[aria-busy]").waitFor({ state: "detached" });
  if (!(await page.evaluate("'axe' in window"))) await page.evaluate(axe.source);
  for (const [colorScheme, options] of [
    ["dark", { runOnly: ["color-contrast"] }],
    ["light", {}],
  ]) {
    await page.emulateMedia({ colorScheme });
    await picture(colorScheme);
    const { violations } = await page.evaluate(
      (it) => window.axe.run({ ...it, preload: false, resultTypes: ["violations"] }),
      options,
    );
    assert.deepEqual(
      violations.flatMap(({ id, nodes }) => nodes.map(({ html }) => `${name}, ${colorScheme}: ${id}: ${html}`)),
      [],
    );
  }
  await page.setViewportSize({ width: 390, height: 844 });
  // Charts take a frame or two to follow their box.
  await page.evaluate(async () => {
    for (let frame = 0; frame < 3; frame++) await new Promise(requestAnimationFrame);
  });
  await picture("phone");
  assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 390, `${name} is wider than a phone`);
  await page.setViewportSize({ width: 1280, height: 800 });
}
