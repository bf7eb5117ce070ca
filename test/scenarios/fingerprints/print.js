import { join } from "node:path";
import { readPlanSource } from "../../../src/core/adapters/plan-source/read-plan-source.js";
import { fingerprint } from "../../../src/core/domain/plan/fingerprint.js";
import { parsePlan } from "../../../src/core/domain/plan/json/parse.js";
import { Scrubber } from "../../../src/core/domain/scrubber.js";

const KEY = { id: "k1", secret: new Uint8Array(32).fill(1) };

/** The fingerprint of a plan that has just been made, as the actions take it. */
export async function printOf(root, file) {
  return fingerprint(parsePlan(await root.show(file)), KEY, new Scrubber(), {
    source: await readPlanSource(join(root.dir, file), root.dir),
    envelope: { stack: "app", workspace: "default", backend: "local", engine: root.engine, flags: [] },
    volatileVariables: [],
  });
}
