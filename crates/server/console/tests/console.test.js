// The console as its users meet it, in headless Chromium. The tests follow on from the tutorial's cell.

import assert from "node:assert/strict";
import { after, afterEach, test } from "node:test";
import { openPage, review, startBrowser, startServer } from "./support.js";
import { sections } from "./tutorial.js";

const server = await startServer();
const browser = await startBrowser().catch((error) => server.stop().then(() => Promise.reject(error)));
const { page, faults } = await openPage(browser, server);
after(() => Promise.all([browser.close(), server.stop()]));
afterEach(() => assert.deepEqual(faults.splice(0), []));

const visit = (address) => page.goto(`${server.url}/#/${address}`);
const shown = (text, within = page) =>
  within
    .getByText(text, { exact: typeof text === "string" })
    .filter({ visible: true })
    .first()
    .waitFor();
const press = (name, within = page) => within.getByRole("button", { name, exact: true }).first().click();
const field = (name) => page.getByLabel(name, { exact: true });
const publish = (panel) => server.call("smart_panel.publish", panel);

async function ask(goal, keys = "Enter") {
  await field("Goal").fill(goal);
  await field("Goal").press(keys);
}

test("a wrong key is refused, and the link signs in and leaves the address", async () => {
  await page.goto(server.url);
  await field("Key").fill("wrong");
  await press("Sign in");
  await shown(/does not accept that key/);
  await review(page, "sign-in");
  await page.goto(server.link);
  await shown("You have no cells yet.");
  assert.equal(page.url(), `${server.url}/`);
});

test("another tenant's link does not replace the key unasked", async () => {
  await page.goto(`${server.url}/#key=${server.shell("cells keys create --user stranger").trim()}`);
  await shown("Sign in as stranger?");
  await press("Cancel");
  await page.reload();
  await shown("local");
});

test("the tutorial takes the rulebook to a served application with a form", async () => {
  const steps = sections("docs/tutorial-pricing.md", server);
  for (const step of steps.slice(0, 7)) step();
  await visit("panels/sales");
  await shown("$240,310");
  await field("Customer").selectOption("birch");
  await field("Gross").fill("20000");
  await field("Units").fill("600");
  await field("prepaid").check();
  await press("Place the order");
  for (const value of ["o8", "26", "14,800"]) await shown(value, page.getByRole("form"));
  await shown("$255,110");
  await review(page, "dashboard");
  for (const step of steps.slice(7)) step();
  await shown("14400", page.getByRole("group", { name: "orders" }));
});

test("the keyboard alone finds a cell, completes a goal and runs it", async () => {
  await page.keyboard.press("Control+k");
  await page.keyboard.type("pric");
  await page.getByRole("option", { name: "pricing Cell", selected: true }).waitFor();
  await page.keyboard.press("Enter");
  await shown("Start from a predicate");
  await page.keyboard.type("final_");
  await page.keyboard.press("Tab");
  await page.keyboard.type("Order, Price), atom_len");
  await page.getByRole("option", { name: /atom_length/ }).waitFor();
  await page.keyboard.press("Tab");
  await page.keyboard.type("Order, _)\n");
  await shown("8 answers");
  assert.equal(await field("Goal").inputValue(), "final_price(Order, Price), atom_length(Order, _)");
  assert.deepEqual(await page.locator(".editor .token-variable").allTextContents(), ["Order", "Price", "Order", "_"]);
  await review(page, "query");
});

test("an answer, a failure and a what-if are explained in pictures", async () => {
  await ask("final_price(Order, Price)");
  await press("Why?", page.getByRole("row", { name: "o3" }));
  await page.getByRole("button", { name: /^tier\(cobalt, silver\)/ }).click();
  await shown(/tier\(C, silver\) :- /);
  await ask("capped_discount(o3, Percent)", "Control+Enter");
  await shown("Percent = 28");
  await review(page, "proof");
  await ask("component(o2, tier, P)");
  await shown("No");
  await press("Why not?");
  await page.getByRole("button", { name: /^tier_rate\(standard, _\)/ }).waitFor();
  await review(page, "why-not");
  await press("Outline");
  await shown(/no fact or rule matches/);
  await page.getByText("What if").click();
  await field("Assume these clauses").fill("tier_rate(standard, 2).");
  await press("Run");
  await shown("2", page.getByRole("group", { name: "Gained" }));
  await field("Assume these clauses").fill("");
});

test("errors say where, values stay exact, and a goal writes only when allowed", async () => {
  await ask("tier(acme");
  await shown("syntax_error");
  await ask("X is 2^70 + 1");
  await shown("1180591620717411303425");
  await ask("member(X, [a-b, 2.0]), atomic(X). % a float");
  await shown("2.0", page.getByRole("group", { name: "Answers" }));
  await ask("member(X, ['a-b', a-b]), callable(X).");
  await page.getByRole("button", { name: "Why?" }).nth(1).click();
  await page.getByRole("button", { name: /^callable\(a-b\)/ }).waitFor();
  await ask("between(1, 150, X)");
  await press("More answers");
  await shown("150 answers");
  await ask("assertz(partner(delta))");
  await page.getByRole("alert").waitFor();
  await field("Allow writes").check();
  await press("Run");
  await shown("Written");
});

test("clauses are browsed, added, edited and forgotten, and history brings one back", async () => {
  await visit("cells/pricing/clauses?predicate=tier/2");
  await shown("4 rules");
  await review(page, "clauses");
  await press("Add facts and rules");
  await field("Prolog").fill("direct(C) :- tier(C, _), \\+ partner(C).");
  await press("Store");
  await shown("1 rule");
  await press("Edit");
  await field("Prolog").fill("direct(C) :- tier(C, gold), \\+ partner(C).");
  await press("Store");
  await shown(/tier\(C, gold\)/, page.locator(".clauses"));
  await press("Forget");
  await press("Forget", page.getByRole("dialog"));
  await page.getByRole("dialog").waitFor({ state: "detached" });
  await page.getByRole("link", { name: "History" }).click();
  await page.locator("del").first().waitFor();
  await review(page, "history");
  await press("Restore");
  await press("Restore", page.getByRole("dialog"));
  await page.getByRole("dialog").waitFor({ state: "detached" });
  const { results } = await server.call("logic.ask", { namespace: "pricing", prolog: "direct(C)" });
  assert.deepEqual(results, [{ C: "birch" }]);
});

test("the graph shows which rules call which, and what is served is listed", async () => {
  await visit("cells/pricing/graph");
  await page.getByRole("button", { name: /^tier\/2/ }).click();
  assert.equal(await page.locator(".arrow.negation").count(), 1);
  await review(page, "graph");
  await press("Focus on it");
  await page.getByRole("button", { name: /^partner\/1/ }).waitFor({ state: "detached" });
  await server.call("triggers.set", {
    namespace: "pricing",
    name: "large",
    when: "order_rec(O, _, _, 9999, _, _)",
    then: "true",
  });
  await visit("cells/pricing/served");
  await shown("/r/price");
  await shown("large");
});

test("a viewer_url verifies its certificate, follows its chain, and shows a revocation", async () => {
  const { certificate } = await server.call("logic.ask", { namespace: "pricing", prolog: "direct(C)" });
  await page.goto(certificate.viewer_url);
  for (const text of ["Valid", "This browser verified the Ed25519 signature", "The texts match their signed digests"])
    await shown(text);
  await press("Replay");
  await shown("Identical");
  await review(page, "certificate");
  await page.getByRole("link", { name: /^direct\(C\)/ }).click();
  await press("Revoke");
  await press("Revoke", page.getByRole("dialog"));
  await shown("Not valid");

  const other = (await server.call("logic.ask", { namespace: "pricing", prolog: "tier(acme, T)" })).certificate;
  const genuine = await server.call("certs.get", { id: other.id });
  await page.route("**/certs.get", (route) => route.fulfill({ json: { ...genuine, content: { goal: "altered" } } }));
  await page.goto(other.viewer_url);
  await shown("The texts do not match their signed digests");
  await shown("Not valid");
  await page.unrouteAll();
});

test("a governed run shows its steps, spend and outcome, and the audit log its calls", async () => {
  const checks = [{ name: "rates_in_range", goal: "forall(tier_rate(_, R), R =< 20)" }];
  const { lease } = await server.call("run.start", {
    run: "bronze",
    namespace: "pricing",
    effects: ["logic.assert"],
    checks,
  });
  const step = (operation, input) =>
    server.call(`run.${operation}`, { run: "bronze", lease, step: `${operation}_1`, ...input });
  const { candidate } = await step("call", { tool: "logic.assert", arguments: { facts: ["tier_rate(bronze, 2)"] } });
  await step("admit", { candidate, evidence: (await step("check", { candidate })).evidence });
  await visit("runs");
  await page.getByRole("link", { name: "bronze" }).click();
  for (const text of ["Accepted", "3 of 100", "rates_in_range: passed", "admit_1"]) await shown(text);
  await review(page, "run");
  await visit("account");
  await field("Tool").fill("run.admit");
  await shown("1 call");
  await review(page, "account");
});

test("every kind of panel draws, and users' text stays text", async () => {
  const markup = "<img src=x onerror=alert(1)><script>alert(2)</script>";
  const rows = [
    [markup, 3, 4],
    ["b", 5, 1],
  ];
  await publish({ id: "all", kind: "dashboard", props: { title: markup } });
  const charts = ["bar_chart", "line_chart", "area_chart", "pie_chart", "scatter", "funnel"];
  for (const kind of ["metric", "gauge", "table", "list", "timeline", "heatmap", ...charts]) {
    await publish({ id: kind, kind, rows, props: { parent: "all" } });
  }
  const odd = ["panel(odd, constructor, default)", "panel_prop(odd, parent, all)"];
  await server.call("logic.assert", { namespace: "_panels", facts: odd });
  const content = `# Notes\n\n**Bold** ${markup} [bad](javascript:alert(3)) ![far](https://example.com/x.png)`;
  await publish({ id: "notes", kind: "markdown", props: { parent: "all", content } });
  for (const [id, parent] of ["xy", "yx"]) await publish({ id, kind: "dashboard", props: { parent } });
  await visit("panels/all");
  await shown("Bold");
  await shown("The console does not draw “constructor”.");
  assert.equal(
    await page.evaluate(() => Object.values(window.Chart.instances).filter((it) => it.data.datasets.length).length),
    charts.length,
  );
  await review(page, "panels");
  const links = await page.locator(".markdown a").evaluateAll((all) => all.map((it) => it.href));
  assert.deepEqual(links, ["https://example.com/x.png"]);
  await server.call("logic.assert", { namespace: markup, facts: [`'${markup}'('${markup}')`], source: markup });
  const cell = `cells/${encodeURIComponent(markup)}`;
  for (const address of ["panels/all", "panels", "cells", `${cell}/clauses`, `${cell}/history`, "account"]) {
    await visit(address);
    await page.reload();
    await shown(/<script>alert\(2\)/, page.locator("main"));
    assert.equal(await page.locator("main :is(img, script)").count(), 0, address);
  }
});

test("a form's fields fill a goal's variables as data, and only its button writes", async () => {
  await server.call("logic.constrain", {
    namespace: "atlas",
    prolog: "city(fr, paris). city(jp, kyoto). :- dynamic note/2.",
  });
  const fields = [
    { id: "country", kind: "dropdown", props: { options: "fr, jp" } },
    { id: "home_city", kind: "dropdown", inputs: ["country"], source: { query: "city(Country, City)" } },
    { id: "remark", kind: "textarea" },
    {
      id: "sly",
      kind: "text_input",
      props: { required: false },
      trigger: { type: "auto" },
      source: { query: "assertz(note(sly, sly))" },
    },
  ];
  await publish({
    id: "visit",
    kind: "form",
    namespace: "atlas",
    fields,
    source: { query: "assertz(note(HomeCity, Remark))" },
  });
  await visit("panels/visit");
  await page.getByRole("alert").waitFor();
  await field("Country").selectOption("jp");
  await field("Home city").selectOption("kyoto");
  await field("Remark").fill("it's), halt");
  await press("Submit");
  await shown("Done");
  const { results } = await server.call("logic.ask", { namespace: "atlas", prolog: "note(City, Remark)" });
  assert.deepEqual(results, [{ City: "kyoto", Remark: "it's), halt" }]);
});

test("a field computes from others, a file must be UTF-8, and a button runs its own goal", async () => {
  const fields = [
    { id: "count", kind: "number_input", props: { default: 2 } },
    {
      id: "twice",
      kind: "number_input",
      inputs: ["count"],
      trigger: { type: "auto", event: "change" },
      source: { query: "Twice is 2 * Count" },
    },
    { id: "urgent", kind: "checkbox" },
    { id: "file", kind: "file_upload" },
    {
      id: "save",
      kind: "button",
      emit: "redirection",
      source: { query: "assertz(saved(Twice, Urgent, File)), Next = visit" },
    },
  ];
  await publish({ id: "upload", kind: "form", namespace: "atlas", fields });
  await visit("panels/upload");
  await field("Count").fill("21");
  await field("Urgent").check();
  for (let tries = 0; tries < 200 && (await field("Twice").inputValue()) !== "42"; tries++)
    await page.waitForTimeout(50);
  const upload = (encoding) =>
    field("File").setInputFiles({ name: "a.txt", mimeType: "text/plain", buffer: Buffer.from("\ufeffcafé", encoding) });
  await upload("utf16le");
  await press("Save");
  await shown("a.txt is not UTF-8 text");
  await upload("utf8");
  await press("Save");
  await field("Remark").waitFor();
  const { results } = await server.call("logic.ask", { namespace: "atlas", prolog: "saved(N, Urgent, Text)" });
  assert.deepEqual(results, [{ N: 42, Urgent: true, Text: "café" }]);
});
