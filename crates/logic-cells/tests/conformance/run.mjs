// Runs the general scenarios of the MCP conformance suite. Usage: node run.mjs URL KEY
import { execFile } from "node:child_process";
import { createServer, request } from "node:http";
import { fileURLToPath } from "node:url";

const [url, key] = process.argv.slice(2);
const suite = fileURLToPath(new URL("node_modules/.bin/conformance", import.meta.url));
const expected = fileURLToPath(new URL("fixtures.yml", import.meta.url));

// The others call fixtures that a product does not have, such as `test_simple_text`, or test optional features.
const SCENARIOS = {
  "2025-11-25": ["server-initialize", "ping", "tools-list", "resources-list", "dns-rebinding-protection"],
  "2026-07-28": [
    "server-stateless",
    "tools-list",
    "resources-list",
    "sep-2164-resource-not-found",
    "caching",
    "http-header-validation",
    "dns-rebinding-protection",
    "server-sse-multiple-streams",
  ],
};

// The suite cannot send a key, so this adds one, and passes all else as it came.
const proxy = createServer((incoming, outgoing) => {
  const headers = [...incoming.rawHeaders, "Authorization", `Bearer ${key}`];
  const onward = request(url + incoming.url, { method: incoming.method, headers }, (reply) => {
    outgoing.writeHead(reply.statusCode, reply.rawHeaders).flushHeaders();
    reply.pipe(outgoing);
  });
  onward.on("error", () => outgoing.destroy());
  outgoing.on("close", () => onward.destroy());
  incoming.pipe(onward);
});
await new Promise((listening) => proxy.listen(0, "127.0.0.1", listening));

let failed = false;
for (const [version, scenarios] of Object.entries(SCENARIOS)) {
  for (const scenario of scenarios) {
    const options = ["--scenario", scenario, "--spec-version", version, "--expected-failures", expected];
    const command = [suite, "server", "--url", `http://127.0.0.1:${proxy.address().port}/mcp`, ...options];
    await new Promise((done) =>
      execFile(process.execPath, command, (error, output, errors) => {
        console.log(version, scenario, error ? output + errors : output.match(/^Passed.*/m)?.[0]);
        failed ||= Boolean(error);
        done();
      }),
    );
  }
}
process.exit(failed ? 1 : 0);
