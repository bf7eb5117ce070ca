// `planlock run`: a plan of the deployed branch, approved on an issue.
import { expect } from "@jest/globals";
import * as code from "../../simulator/team/code.js";
import {
  approved,
  dispatch,
  extra,
  failing,
  HOUR,
  inBothLayouts,
  landed,
  rebuild,
  runWith,
  serverStack,
  sweepAt,
  without,
} from "./steps.js";
import { config, planIdOn, server, stack, story, workflowFor } from "./story.js";

const REPLACE = "run app --replace terraform_data.server";
const serverId = (world) => world.cloud.state("app").resources["terraform_data.server"]?.id;
const approve = (world, issue, by = "tomas") => world.command(issue, by, `apply ${planIdOn(issue)}`);

async function start(world, text, by = "mira") {
  await dispatch(world, by, text);
  return world.issues.toSorted((a, b) => a.number - b.number).at(-1);
}

/** `app` has a server, which a pull request has applied. */
const deploy = (world, edits = {}, command = "apply") =>
  landed(world, { ...server("app", "small"), ...edits }, command);

for (const [mode, command] of [
  ["before-merge", "apply"],
  ["after-merge", ""],
  ["train", "queue"],
])
  inBothLayouts(
    `a server is replaced in ${mode} mode`,
    { files: { ...stack("app"), ...config({ mode }) } },
    async (world) => {
      await deploy(world, {}, command);
      const before = serverId(world);
      const issue = await start(world, REPLACE);
      expect(issue.title).toBe("Run on main: replace terraform_data.server in app");
      expect(issue.body).toContain(
        `A writer other than \`mira\` reads the plan and comments \`planlock apply ${planIdOn(issue)}\``,
      );

      expect(await approve(world, issue, "mira")).toContain("needs an approval");
      expect(await world.command(issue, "tomas", "apply")).toContain("Refused");
      expect(serverId(world)).toBe(before);
      await approve(world, issue);
      expect(serverId(world)).not.toBe(before);
      expect([issue.state, issue.body]).toEqual(["closed", expect.stringContaining("Applied: `app`")]);
      expect(await world.command(issue, "tomas", "status")).toContain("No stack is locked");
      expect(await world.command(issue, "tomas", "plan")).toContain("This run is over");
    },
  );

const files = stack("app");

story("a run with nothing to change ends at once", { files }, async (world) => {
  await deploy(world);
  expect((await dispatch(world, "mira", "run app")).result).toBe("no-changes");
  expect(world.issues).toEqual([]);
});

story("a targeted run leaves the rest as it is, and nothing locked", { files }, async (world) => {
  await deploy(world, extra("app"));
  world.cloud.objects.clear();
  const issue = await start(world, "run app --target terraform_data.server");
  await approve(world, issue);
  expect(Object.keys(world.cloud.live("app"))).toEqual(["terraform_data.server"]);
  expect([issue.state, await world.command(issue, "mira", "status")]).toEqual([
    "closed",
    expect.stringContaining("No stack is locked"),
  ]);
});

story("a comment on any issue starts a run, and one on a pull request does not", { files }, async (world) => {
  const pull = await deploy(world);
  expect(await world.command(pull, "mira", REPLACE)).toContain("not this pull request's code");
  const first = await start(world, REPLACE);
  await world.command(first, "mira", "unlock");
  expect([first.state, first.body]).toEqual(["closed", expect.stringContaining("The run was cancelled")]);
  expect(await world.command(first, "ines", REPLACE)).toContain(`The run is in issue #${world.issues[0].number}`);
  expect(await world.command(first, "rex", REPLACE)).toContain("lacks the write role");
});

inBothLayouts("a run waits for its turn, and then plans what was merged", { files }, async (world) => {
  await deploy(world);
  const pull = await approved(world, server("app", "large"));
  await world.command(pull, "mira", "apply");
  const issue = await start(world, REPLACE, "ines");
  expect(issue.body).toContain(`Waiting for the lock: #${pull.number} holds`);
  pull.merge("mira");
  await world.settle();
  await approve(world, issue);
  expect([issue.state, world.serverIn("app")]).toEqual(["closed", "large"]);
});

story(
  "an approval in the queue is for its own plan only",
  { files: { ...files, ...config({ locks: { take: "on-apply" } }) } },
  async (world) => {
    await deploy(world);
    const pull = await approved(world, server("app", "large"));
    await world.command(pull, "mira", "apply");
    const before = serverId(world);
    const issue = await start(world, REPLACE, "ines");
    expect(issue.body).toContain("would undo what");
    await approve(world, issue);
    pull.merge("mira");
    await world.settle();
    expect([issue.state, world.serverIn("app"), serverId(world)]).toEqual(["open", "large", before]);
    expect(await world.command(issue, "mira", "status")).toContain("No stack is locked");
  },
);

story("a pull request waits behind a run, until its issue is closed", { files }, async (world) => {
  await deploy(world);
  const issue = await start(world, REPLACE);
  const pull = await approved(world, extra("app"));
  expect(pull.comment).toMatch(/Waiting for the lock: the run .* holds/);
  issue.close("mira");
  await world.sweep();
  expect([issue.state, pull.comment]).toEqual(["closed", expect.stringContaining("Plan: 1 to add")]);
});

story("a run that nobody approves is cancelled", { files }, async (world) => {
  await deploy(world);
  const issue = await start(world, REPLACE);
  await sweepAt(world, "2027-01-07T08:00Z");
  expect(issue.state).toBe("open");
  await sweepAt(world, "2027-01-07T10:00Z");
  expect(issue.state).toBe("closed");
});

story("a run whose plan fails keeps no lock from the fix", { files }, async (world) => {
  await deploy(world);
  world.push({ "app/broken.tf": code.resource("broken", "var.missing") });
  expect((await dispatch(world, "mira", "run app")).result).toBe("plan-failed");
  expect((await dispatch(world, "mira", "status")).summary).toContain("No stack is locked");
});

for (const record of ["has", "lacks"])
  story(
    `whoever pushed unapplied code cannot approve it, if the ledger ${record} a record`,
    { files },
    async (world) => {
      if (record === "has") await deploy(world);
      world.push(server("app", "pushed"), "tomas");
      const issue = await start(world, REPLACE, "ines");
      expect(await approve(world, issue, "tomas")).toContain("needs an approval");
      await approve(world, issue, "rana");
      expect(world.serverIn("app")).toBe("pushed");
    },
  );

story(
  "a run gives no environment code ahead of the one before it",
  { files: { ...stack("dev"), ...stack("prod"), ...config({ promotion: ["dev", "prod"] }) } },
  async (world) => {
    await landed(world, { ...server("dev", "small"), ...server("prod", "small") }, "apply");
    world.push({ ...server("dev", "large"), ...server("prod", "large") });
    expect((await dispatch(world, "mira", "run prod")).summary).toContain("`planlock run dev prod`");
    const issue = await start(world, "run dev prod");
    await world.command(issue, "tomas", `apply ${/apply ([0-9a-f ]+)`/.exec(issue.body)[1]}`);
    await world.command(issue, "tomas", `apply ${planIdOn(issue)}`);
    expect([world.serverIn("dev"), world.serverIn("prod")]).toEqual(["large", "large"]);
  },
);

story("a failed run keeps its lock until a pull request adopts it", { files }, async (world) => {
  await deploy(world);
  world.push(failing("app"));
  const issue = await start(world, "run app");
  await approve(world, issue);
  expect(issue.body).toContain("The apply of `app` failed");
  expect(await world.command(issue, "mira", "unlock")).toContain("planlock adopt app");
  expect(await world.command(issue, "mira", "rollback")).toContain("only plans and applies");

  const fix = await approved(world, without(failing("app")), "adopt app");
  expect(issue.state).toBe("closed");
  await world.command(fix, "mira", "apply");
  expect(fix.gate.state).toBe("success");
});

story("an interrupted run goes on only when somebody asks", { files }, async (world) => {
  await deploy(world);
  const issue = await start(world, REPLACE);
  issue.say("tomas", `planlock apply ${planIdOn(issue)}`);
  await runWith(world, "dies in an apply");
  await world.sweep();
  await world.sweep();
  expect(issue.body).toContain("was interrupted");
});

story("a rebuilt ledger keeps a run's lock, and ends the run by a plan", { files }, async (world) => {
  await deploy(world);
  const issue = await start(world, REPLACE);
  await rebuild(world, issue);
  expect([issue.state, await world.command(issue, "mira", "status")]).toEqual([
    "closed",
    expect.stringContaining("No stack is locked"),
  ]);
});

story(
  "an approved run waits for its window",
  { files: { ...serverStack("app"), ...config({ windows: [{ allow: "0 9 * * 2", duration: "8h" }] }) } },
  async (world) => {
    const issue = await start(world, "run app");
    expect(await approve(world, issue)).toContain("It next opens at 2027-01-05 09:00 UTC");
    await sweepAt(world, "2027-01-05T16:00Z");
    expect([issue.state, world.serverIn("app")]).toEqual(["closed", "small"]);
  },
);

inBothLayouts("a parked stack is no drift, and a run brings it back", { files }, async (world) => {
  await deploy(world);
  const parking = await start(world, "run app --destroy");
  expect(parking.body).toContain("1 to destroy");
  await approve(world, parking);
  expect([parking.body, world.serverIn("app")]).toEqual([expect.stringContaining("Parked: `app`"), undefined]);

  world.clock.advance(HOUR);
  await world.checkDrift();
  expect(world.runs.at(-1).jobs.at(-1).step.outputs).toMatchObject({
    result: "no-drift",
    summary: expect.stringContaining("Parked: `app`"),
  });
  // Its code is not new, so its author may approve.
  await approve(world, await start(world, "run app", "ines"), "mira");
  expect(world.serverIn("app")).toBe("small");
  expect((await dispatch(world, "mira", "status")).summary).not.toContain("parked");
});

story("parking closes a stack's drift issue", { files }, async (world) => {
  await deploy(world, extra("app"));
  world.cloud.objects.delete(serverId(world));
  await world.checkDrift();
  const [drift] = world.issues;
  await approve(world, await start(world, "run app --destroy"));
  expect(await approve(world, drift)).toContain("`app` is parked");
  await world.checkDrift();
  expect(drift.state).toBe("closed");
});

story("a pull request's apply brings a parked stack back, and says so first", { files }, async (world) => {
  await deploy(world);
  await approve(world, await start(world, "run app --destroy"));
  const pull = await approved(world, extra("app"));
  expect(pull.comment).toContain("This stack was parked");
  await world.command(pull, "mira", "apply");
  expect([world.serverIn("app"), await world.command(pull, "mira", "status")]).toEqual([
    "small",
    expect.not.stringContaining("parked"),
  ]);
});

const NET = { ...serverStack("net"), "net/output.tf": code.output("out") };
const READER = { "app/reads_net.tf": code.reader("reads_net", "net", "shared") };
const park = async (world, stacks) => (await dispatch(world, "mira", `run ${stacks} --destroy`)).summary;

story("a stack that is locked or dirty is not parked", { files }, async (world) => {
  await deploy(world);
  const pull = await approved(world, extra("app"));
  expect(await park(world, "app")).toContain(`#${pull.number} has its lock`);
  await world.command(pull, "mira", "apply");
  expect(await park(world, "app")).toContain(`#${pull.number} has applied changes`);
  expect(world.issues).toEqual([]);
});

story("a stack is parked only with its readers, and restored before them", { files }, async (world) => {
  await landed(world, NET, "apply");
  const reader = await approved(world, READER);
  await world.command(reader, "mira", "apply");
  expect(await park(world, "net")).toContain("to a stack that reads it");
  reader.merge("mira");
  await world.settle();
  expect(await park(world, "net")).toContain("it is read by `app`");

  const approveAll = async (issue) => {
    for (let left = 3; issue.state === "open" && left > 0; left--)
      await world.command(issue, "tomas", `apply ${/planlock apply ([0-9a-f ]+)`/.exec(issue.body)[1]}`);
  };
  await approveAll(await start(world, "run app net --destroy"));
  expect(world.cloud.objects.size).toBe(0);
  await approveAll(await start(world, "run app net"));
  expect(world.cloud.live("app")).toEqual({ "terraform_data.reads_net": "out" });
});

story(
  "a reader in another workflow keeps a stack up",
  { files: { ...files, ...NET, ...READER }, workflows: [workflowFor("app"), workflowFor("net")] },
  async (world) => {
    await world.sweep();
    const pull = world.openPull({ "README.md": "" });
    pull.close("mira");
    const issue = await start(world, "run net");
    expect(world.issues).toHaveLength(1);
    await approve(world, issue);
    expect(await world.command(issue, "mira", "run net --destroy")).toContain("it is read by `app`");
  },
);

story(
  "with split jobs, a run keeps to one GitHub environment",
  {
    example: "split-jobs.yml",
    files: { ...serverStack("app"), ...serverStack("db"), ...config({ dirs: { db: { github_environment: "prod" } } }) },
  },
  async (world) => {
    expect((await dispatch(world, "mira", "run app db")).summary).toContain("different GitHub environments");
    await approve(world, await start(world, "run db"));
    expect(world.serverIn("db")).toBe("small");
  },
);

story("a stack with nothing to destroy is parked only with an approval", { files }, async (world) => {
  await deploy(world);
  world.cloud.objects.clear();
  const issue = await start(world, "run app --destroy");
  expect(issue.body).toContain("There is nothing to destroy");
  expect((await dispatch(world, "mira", "status")).summary).not.toContain("parked");
  await approve(world, issue);
  expect((await dispatch(world, "mira", "status")).summary).toContain("`app` is parked");
});
