// Plans for the tests: those recorded from the real engines, and made-up ones for what the engines cannot produce.
import { readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { parsePlan } from "../../../src/core/domain/plan/json/parse.js";
import { buildReport } from "../../../src/core/domain/plan/report.js";
import { summarise } from "../../../src/core/domain/plan/summary.js";
import { Scrubber } from "../../../src/core/domain/scrubber.js";
import { NO_SOURCE } from "./context.js";

export const ENGINES = ["terraform", "tofu"];
export const KEY = { id: "k1", secret: new Uint8Array(32).fill(1) };
export const KEYED = { keys: [KEY], context: NO_SOURCE };
export const SEEDED = { seed: 20_261_225, numRuns: 150 };

export const fixturePath = (engine, file) =>
  fileURLToPath(new URL(`../../fixtures/plans/${engine}/${file}`, import.meta.url));
export const fixture = (engine, file) => readFileSync(fixturePath(engine, file), "utf8");
export const recorded = (engine, name) => parsePlan(fixture(engine, `${name}.json`));
export const recordedReport = (engine, name) =>
  buildReport(recorded(engine, name), fixture(engine, `${name}.txt`), new Scrubber(), KEYED);

export const summaryOf = (plan) => summarise(plan, new Scrubber());

export const planJson = (parts) => JSON.stringify({ format_version: "1.2", planned_values: {}, ...parts });
export const planWith = (parts) => parsePlan(planJson(parts));
export const planOf = (...resources) => planWith({ resource_changes: resources });

/** `actions` as in "delete,create". */
export const resource = (address, actions, change = {}, rest = {}) => ({
  address,
  mode: "managed",
  change: { actions: actions.split(","), ...change },
  ...rest,
});

/** The engine's text around some blocks. */
export const planText = (blocks) =>
  `OpenTofu will perform the following actions:\n\n${blocks.join("\n\n")}\n\nPlan: 1 to add, 0 to change, 0 to destroy.\n`;

export const block = (address, lines = []) =>
  [`  # ${address} will be changed`, '  ~ resource "a" "b" {', ...lines, "    }"].join("\n");

/** A stack whose resources each have a diff of the given lines. */
export function stackOf(name, resources, lines = []) {
  const text = planText(resources.map(({ address }) => block(address, lines)));
  return { name, report: buildReport(planWith({ resource_changes: resources }), text, new Scrubber(), undefined) };
}
