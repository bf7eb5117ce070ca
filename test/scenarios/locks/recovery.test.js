import { writeFileSync } from "node:fs";
import { story } from "../../world/story.js";
import { approveAndApply, command, open, sweep, woken } from "./events.js";
import { laptop } from "../../world/laptop.js";
import { shownLocks } from "./shown-locks.js";
import { adding, objectsIn, stacks } from "./stacks.js";

const files = stacks(["app"], { apply: { lock_timeout: "2s" } });
const HELD = ["#1 holds the lock on app"];
const inApp = { dir: "app" };

/** Downloads an artifact and unzips it into the stack's directory. Returns its file names. */
function download(me, artifact) {
  for (const [name, bytes] of Object.entries(artifact.files)) writeFileSync(me.path("app", name), bytes);
  return Object.keys(artifact.files);
}

story("a state that the backend refused is restored as the comment says", { files }, async (world) => {
  world.push("main", adding("old", "app"));
  const me = await laptop(world);
  await me.engine(["init"], inApp);
  world.seed("app", { old: {} });
  const withKey = { ...inApp, env: { PLANLOCK_KEY: world.key } };

  const pull = await open(world, { files: adding("first", "app") });
  world.stateBackend.refuseWrites = true;
  expect((await approveAndApply(world, pull)).result).toBe("apply-failed");
  const report = pull.replies.at(-1);
  world.stateBackend.refuseWrites = false;
  // Every state has this key, so it would give away one that was sent unsealed.
  expect(world.everythingSent().includes('"instances"')).toBe(false);

  const [backup] = download(
    me,
    world.artifacts.find(({ name }) => name.startsWith("planlock-state-backup")),
  );
  expect(await me.planlock(["unseal", backup], inApp)).toEqual({
    code: 1,
    stdout: "",
    stderr: expect.stringContaining("`PLANLOCK_KEY` is not set"),
  });

  await command(world, pull, "mira", "planlock plan");
  expect(pull.gate).toEqual({ state: "failure", description: expect.stringContaining("could not save its state") });
  expect(shownLocks(world)).toEqual([...HELD, "An unsaved state blocks app"]);

  const [, id] = /\/artifacts\/(\d+)\)/.exec(report);
  const [, sealed, plain] = /^planlock unseal (\S+) > (\S+)$/m.exec(report);
  const [, pushed] = /^(?:terraform|tofu) state push (\S+)/m.exec(report);
  download(
    me,
    world.artifacts.find((artifact) => artifact.id === Number(id)),
  );
  writeFileSync(me.path("app", plain), (await me.planlock(["unseal", sealed], withKey)).stdout);
  expect(await me.engine(["state", "push", pushed], inApp)).toMatchObject({ code: 0 });
  expect(objectsIn(world, "app")).toEqual(["first", "old"]);

  expect((await command(world, pull, "mira", "planlock plan")).result).toBe("no-changes");
  expect(pull.gate.state).toBe("success");
  expect(shownLocks(world)).toEqual(HELD);

  // The runbook's way back to the state before the apply.
  writeFileSync(me.path("app", "backup.tfstate"), (await me.planlock(["unseal", backup], withKey)).stdout);
  expect(await me.engine(["state", "push", "-force", "backup.tfstate"], inApp)).toMatchObject({ code: 0 });
  expect(objectsIn(world, "app")).toEqual(["old"]);
});

for (const engine of ["tofu", "terraform"])
  story(`so is a stack's first state, on ${engine}`, { files, engine }, async (world) => {
    const pull = await open(world, { files: adding("first", "app") });
    world.stateBackend.refuseWrites = true;
    await approveAndApply(world, pull);
    world.stateBackend.refuseWrites = false;
    expect(pull.replies.at(-1)).toContain("Restore its state first");

    const me = await laptop(world);
    const [sealed] = download(
      me,
      world.artifacts.find(({ name }) => name.startsWith("planlock-errored-state")),
    );
    const { stdout } = await me.planlock(["unseal", sealed], { ...inApp, env: { PLANLOCK_KEY: world.key } });
    writeFileSync(me.path("app", "errored.tfstate"), stdout);
    await me.engine(["init"], inApp);
    expect(await me.engine(["state", "push", "errored.tfstate"], inApp)).toMatchObject({ code: 0 });
    expect((await command(world, pull, "mira", "planlock plan")).result).toBe("no-changes");
  });

story(
  "a killed apply is found, and the backend lock that it left is reported and freed",
  { files, engine: "terraform" },
  async (world) => {
    const pull = await open(world, { files: adding("first", "app") });
    const killed = await approveAndApply(world, pull, { killAt: { match: "state/write" } });
    const { ID } = world.stateBackend.lockOf("app");

    expect((await sweep(world)).result).toBe("interrupted");
    expect(pull.replies.at(-1)).toContain(`Run ${killed.id} ended while it was applying \`app\``);
    expect(pull.gate).toEqual({ state: "failure", description: expect.stringContaining("used up its plan") });
    expect(shownLocks(world)).toEqual(HELD);

    // The first approval still counts, since only reviewed changes are left.
    await command(world, pull, "mira", "planlock plan");
    expect((await command(world, pull, "mira", "planlock apply")).result).toBe("apply-failed");
    expect(world.stateBackend.history.filter(({ type }) => type === "conflict").length).toBeGreaterThan(1);
    const remedy = `planlock unlock-state app ${ID} --reason WHY`;
    expect(pull.replies.at(-1)).toContain(remedy);

    expect((await command(world, pull, "maya", remedy)).result).toBe("done");
    expect(world.stateBackend.lockOf("app")).toBeUndefined();
    expect(world.ledgerLog().at(-1)).toMatch(new RegExp(`"by":"maya".*"reason":"WHY".*backend lock ${ID} forced`));
  },
);

story("a missing ledger is refused and rebuilt, and a newer one is not read", { files }, async (world) => {
  const pull = await open(world, { files: adding("first", "app") });
  world.deleteLedger();
  expect((await approveAndApply(world, pull)).result).toBe("error");
  expect(pull.replies.at(-1)).toMatch(/is missing, although locks are held.*planlock rebuild --reason WHY/);
  expect([world.ledger(), world.state("app")]).toEqual([undefined, undefined]);

  expect((await command(world, pull, "maya", "planlock rebuild --reason deleted by a mirror")).result).toBe("done");
  expect(shownLocks(world)).toEqual(HELD);
  expect(woken(world)).toEqual([pull.number]);
  const { planlock } = await laptop(world);
  expect((await planlock(["status"])).stdout).toMatch(/^#1 holds `app` since .*: dirty\.$/m);

  world.rewriteLedger((ledger) => ({ ...ledger, format: ledger.format + 1 }));
  expect(await planlock(["status"])).toMatchObject({ code: 1, stderr: expect.stringContaining("newer version") });
});
