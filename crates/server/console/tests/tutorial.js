// Running a tutorial from its own text.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { ROOT } from "./support.js";

/** After `$ ` a command takes a here-document or its indented lines. What follows is its output. */
const STEP = /^\$ (.*<<'END'\n[\s\S]*?\nEND|.*(?:\n +.*)*)\n((?:[^$].*\n)*)/gm;

/** A function for each section, which runs its `console` blocks. In an output, `…` stands for any text. */
export function sections(path, server) {
  const text = readFileSync(join(ROOT, path), "utf8").replaceAll("http://127.0.0.1:7420", server.url);
  const assignments = [];
  const run = (section) => () => {
    const blocks = [...section.matchAll(/^```console\n([\s\S]*?)^```/gm)];
    for (const [, command, expected] of blocks.flatMap(([, block]) => [...block.matchAll(STEP)])) {
      const name = /^(\w+)=/.exec(command)?.[1];
      const output = server.shell([...assignments, command, name ? `declare -p ${name}` : ""].join("\n"));
      if (name) assignments.push(output);
      const pattern = expected
        .trim()
        .replace(/[.*+?^${}()|[\]\\]/g, "\\$&")
        .replaceAll("…", ".*");
      assert.match(name ? "" : output.trim(), new RegExp(`^${pattern}$`, "s"), `${command}\ngave ${output}`);
    }
  };
  return text.split(/^## /m).map(run);
}
