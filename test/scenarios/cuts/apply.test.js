import { expect } from "@jest/globals";
import { adviceOn, stateUnlockOn } from "../../../scripts/soak/advice.js";
import { adding, cuts, holders } from "./cut.js";

/** At worst: plan, apply into the backend's orphaned lock, unlock-state, plan, apply. */
const MOST_COMMANDS = 5;

/** A sweep applies nothing, and a used plan is never used again, so a person gives the commands that planlock names. */
async function followAdvice(world, pull) {
  for (let given = 0; given < MOST_COMMANDS && pull.gate.state !== "success"; given++) {
    const unlock = stateUnlockOn(pull, world.stateBackend);
    if (!unlock) expect(adviceOn(pull)).toMatch(/^(plan|apply)$/);
    pull.say("maya", unlock ?? `planlock ${adviceOn(pull)}`);
    await world.settle();
  }
}

cuts({
  name: "apply",
  sample: {
    "with the backend locked and the state unwritten": { match: "state/write", when: "before", repair: "sweep" },
    "with the state written and the result unrecorded": { match: "state/unlock", when: "after", repair: "re-run" },
  },

  async prepare(world) {
    const pull = world.openPull({ files: adding("cache") });
    await world.settle();
    pull.approve("tomas");
    pull.say("mira", "planlock apply");
    return pull;
  },

  afterCut(world, pull) {
    const isApplied = "terraform_data.cache" in world.resources("app");
    expect(isApplied ? ["pending", "success"] : ["pending"]).toContain(pull.gate.state);
    expect(holders(world)).toEqual(["#1"]);
  },

  async afterRepair(world, pull) {
    await followAdvice(world, pull);
    expect(pull.gate.state).toBe("success");
    expect(adviceOn(pull)).toBe("merge");
    expect(holders(world)).toEqual(["#1"]);
    expect(world.stateBackend.lockOf("app")).toBeUndefined();

    const writes = world.stateBackend.history.filter(({ type }) => type === "write");
    const created = writes.flatMap(({ state }) => state.resources.map(({ instances }) => instances[0].attributes.id));
    expect([...new Set(created)]).toEqual([world.resources("app")["terraform_data.cache"].id]);
  },
});
