// Runs a mission's `edit` command.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";

/**
 * @param {string} program
 * @param {string} plan
 * @param {string[]} flags
 */
export async function startEditor(program, plan, flags = []) {
  const child = spawn(program, ["edit", plan, "--no-open", ...flags]);
  const ended = once(child, "close");
  let complaints = "";
  child.stderr.on("data", (text) => (complaints += text));
  const [address] = await Promise.race([once(createInterface(child.stdout), "line"), ended]);
  assert.match(String(address), /^http:/, complaints);
  return { address: String(address), kill: () => (child.kill("SIGKILL"), ended) };
}
