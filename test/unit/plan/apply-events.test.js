import { applyProgress, describeEvent, hasCompleted } from "../../../src/core/domain/plan/apply-events.js";
import { summarise } from "../../../src/core/domain/plan/summary.js";
import { Scrubber } from "../../../src/core/domain/scrubber.js";
import { ENGINES, fixture, planOf, recorded, resource, summaryOf } from "./plans.js";

const linesOf = (engine, name) => fixture(engine, `${name}.jsonl`).trim().split("\n");
const event = (type, addr, action) => JSON.stringify({ "@message": "", type, hook: { resource: { addr }, action } });

describe.each(ENGINES)("%s", (engine) => {
  test("the log tells the progress, and no output's value, even from a line cut short", () => {
    const lines = linesOf(engine, "applied");
    const log = [...lines, lines.at(-1).slice(0, -5)].map(describeEvent).join("\n");
    expect(lines.at(-1)).toContain("VALUE-1");
    expect(log).toContain("terraform_data.first: Creation complete");
    expect(log).not.toContain("VALUE-1");
  });

  test("an apply is complete only where the engine says so last", () => {
    const [applied, failed] = [linesOf(engine, "applied"), linesOf(engine, "failed-apply")];
    expect([applied, [...failed, ...applied]].map(hasCompleted)).toEqual([true, true]);
    expect([failed, [...applied, ...failed], applied.slice(0, 3), []].map(hasCompleted)).not.toContain(true);
  });

  test("a diagnostic has its place and its detail", () => {
    expect(linesOf(engine, "failed-apply").map(describeEvent).join("\n")).toContain(
      "Error: Create local file error\n  with local_file.broken\n  on main.tf line 3\nAn unexpected error",
    );
  });

  test("a failed apply lists what did and did not happen", () => {
    expect(applyProgress(linesOf(engine, "failed-apply"), summaryOf(recorded(engine, "failed-apply")))).toEqual({
      done: ["terraform_data.first"],
      failed: ["local_file.broken (destroyed, but not created again)"],
      notStarted: ["terraform_data.last"],
      errors: expect.stringMatching(/^Error: Create local file error.*not a directory$/s),
    });
  });
});

test.each(["panic: runtime error", "{ not JSON", '{"other":"JSON"}'])("%s passes into the log", (line) => {
  expect(describeEvent(line)).toBe(line);
});

test("invocations are followed too", () => {
  const { done } = applyProgress(linesOf("terraform", "action"), summaryOf(recorded("terraform", "action")));
  expect(done).toEqual(["action.local_command.x", "terraform_data.a"]);
});

test.each([
  ["create", event("apply_start", "a.b", "create"), "a.b"],
  ["delete,create", event("apply_complete", "a.b", "delete"), "a.b (destroyed, but not created again)"],
  ["create,delete", event("apply_complete", "a.b", "create"), "a.b (created, but the old object remains)"],
])("a %s that is interrupted has failed", (actions, line, failed) => {
  expect(applyProgress([line], summaryOf(planOf(resource("a.b", actions)))).failed).toEqual([failed]);
});

test("an address with a masked key is recognised", () => {
  const scrubber = new Scrubber(["SECRET"]);
  const summary = summarise(planOf(resource('a.b["SECRET"]', "create")), scrubber);
  const { done } = applyProgress([event("apply_complete", 'a.b["SECRET"]', "create")], summary, scrubber);
  expect(done).toEqual(['a.b["***"]']);
});
