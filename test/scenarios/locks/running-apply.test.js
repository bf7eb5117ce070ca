import { story } from "../../world/story.js";
import { approveAndApply, command, open, runNewest, woken } from "./events.js";
import { shownLocks } from "./shown-locks.js";
import { adding, objectsIn, stacks } from "./stacks.js";

const files = stacks(["app"]);

const backendLockers = (world) =>
  world.stateBackend.history.filter(({ type }) => ["lock", "conflict"].includes(type)).map(({ runId }) => runId);

story("no second apply, push or override disturbs a running apply", { files }, async (world) => {
  world.push("main", adding("old", "app"));
  world.seed("app", { old: {} });
  const pull = await open(world, { files: adding("first", "app") });

  // The slower run has backed the state up and passed every check, and its claim is on its way to the ledger.
  const backedUp = () => world.artifacts.some(({ name }) => name.includes("state-backup"));
  const claim = world.faults.pause(({ operation }) => operation === "git/push" && backedUp());
  const slower = approveAndApply(world, pull);
  await claim.reached;
  const write = world.faults.pause("state/write");
  const quicker = command(world, pull, "tomas", "planlock apply");
  const { runId } = await write.reached;

  claim.resume();
  expect((await slower).result).toBe("refused");
  expect(pull.replies.at(-1)).toContain(`Applying \`app\`, in run ${runId}`);
  expect(pull.gate).toEqual({ state: "pending", description: `Applying app, in run ${runId}.` });

  pull.push(adding("second", "app"));
  await runNewest(world);
  expect(pull.gate).toEqual({ state: "pending", description: `Applying app, in run ${runId}.` });

  const { ID } = world.stateBackend.lockOf("app");
  expect((await command(world, pull, "maya", `planlock unlock-state app ${ID} --reason slow`)).result).toBe("refused");
  expect(pull.replies.at(-1)).toContain(`Run ${runId} is applying \`app\``);
  expect(world.stateBackend.lockOf("app")).toMatchObject({ ID });

  write.resume();
  expect((await quicker).result).toBe("applied");
  expect(backendLockers(world)).toEqual([runId]);
  expect(objectsIn(world, "app")).toEqual(["first", "old"]);

  // What was pushed meanwhile is still to be planned.
  expect(pull.gate.state).toBe("pending");
  expect(woken(world)).toEqual([pull.number]);
  expect(shownLocks(world)).toEqual(["#1 holds the lock on app"]);
});
