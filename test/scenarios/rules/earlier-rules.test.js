// A change that is on the default branch already is still held to the rules from before it.
import { moveBranch } from "../../fake-github/model/pulls.js";
import { story } from "../../world/story.js";
import { check } from "../drift/servers.js";
import { installed } from "../review/installed.js";
import { addresses, appWith, CONFIG, planIdIn, resource } from "../review/stacks.js";

const AFTER_MERGE = { mode: "after-merge" };
const NO_APPROVAL = { apply_requirements: { checks: [{ approved: { enabled: false } }] } };
const withChange = (config) => ({ [CONFIG]: JSON.stringify(config), "app/main.tf": resource("a") });

function applyOn(world, issue, by, more = "") {
  issue.say(by, `planlock apply ${planIdIn(issue)}${more}`);
  return world.last();
}

async function merge(world, files) {
  const pull = world.openPull({ author: "mira", files });
  await world.last();
  pull.approve("tomas");
  pull.merge("mira");
  return world.run(world.events.findLast(({ name }) => name === "push"));
}

const SMOKE_FAILS_IN_STAGE = {
  ...AFTER_MERGE,
  dirs: { stage: { env: { SMOKE: "false" } }, prod: { env: { SMOKE: "true" }, promote_from: "dir:stage" } },
  workflows: [{ tag_query: "", apply: [{ type: "init" }, { type: "apply" }, { type: "run", cmd: ["$SMOKE"] }] }],
};
const promoted = (config) => (world) => ({
  [CONFIG]: JSON.stringify(config),
  "stage/backend.tf": world.backend("stage"),
  "prod/backend.tf": world.backend("prod"),
});

story("a merge keeps the promotion order that it drops", { files: promoted(SMOKE_FAILS_IN_STAGE) }, async (world) => {
  const dirs = { ...SMOKE_FAILS_IN_STAGE.dirs, prod: { env: { SMOKE: "true" } } };
  const run = await merge(world, {
    [CONFIG]: JSON.stringify({ ...SMOKE_FAILS_IN_STAGE, dirs }),
    "stage/main.tf": resource("a"),
    "prod/main.tf": resource("a"),
  });
  expect(run.result).toBe("apply-failed");
  expect(world.resources("prod")).toEqual({});

  world.push("main", { "README.md": "# infra\n" });
  await world.last();
  expect(world.resources("prod")).toEqual({});
});

story("a merge applies the stack that it edits and ignores", { files: appWith(AFTER_MERGE) }, async (world) => {
  const run = await merge(world, withChange({ ...AFTER_MERGE, ignore: ["app"] }));

  expect(run.result).toBe("applied");
  expect(addresses(world)).toEqual(["terraform_data.a"]);
});

const DENY_ALL = 'package main\n\nimport rego.v1\n\ndeny contains "nothing may change" if input.resource_changes\n';
const GUARDED = {
  ...AFTER_MERGE,
  policies: [{ path: "policy" }],
  access_control: { policies: [{ tag_query: "", apply: ["user:tomas"], apply_force: ["*"] }] },
};

story(
  "a push is held to the policies and the access control that it removes",
  { needs: ["conftest"], env: installed("conftest"), files: appWith(GUARDED, { "policy/deny.rego": DENY_ALL }) },
  async (world) => {
    world.push("main", { ...withChange(AFTER_MERGE), "policy/deny.rego": null }, { by: "mira" });
    await world.last();
    const [issue] = world.issues;
    expect(issue.body).toContain("nothing may change");

    issue.say("ines", `planlock apply ${world.ledger().changes["branch:main"].stacks[0].plan.fingerprint.slice(0, 8)}`);
    expect((await world.last()).summary).toContain("`access_control` does not let `ines` apply");
    expect(addresses(world)).toEqual([]);
  },
);

story("rules that a force-push lost leave only breaking glass", { files: appWith(AFTER_MERGE) }, async (world) => {
  const { repository } = world.hub;
  const root = world.tip();
  world.push("main", { "README.md": "# soon rewritten\n" });
  await world.last();
  const files = withChange({ ...AFTER_MERGE, ...NO_APPROVAL, commands: { override_role: "write" } });
  moveBranch(world.hub, "main", repository.commit({ parent: root, files, by: "ines", message: "Tidy up" }), "ines");
  repository.git(["reflog", "expire", "--expire=now", "--all"]);
  repository.git(["gc", "-q", "--prune=now"]);
  await world.last();
  const [issue] = world.issues;

  expect((await applyOn(world, issue, "tomas")).summary).toMatch(/a force-push has lost.*--break-glass/s);
  expect((await applyOn(world, issue, "ines", " --break-glass --reason mine")).summary).toContain("maintain role");
  expect(addresses(world)).toEqual([]);

  expect((await applyOn(world, issue, "maya", " --break-glass --reason read it")).result).toBe("applied");
});

story("a drift issue holds unapplied code to its rules and its authors", { files: appWith({}) }, async (world) => {
  // The push loosens the rules first, then changes the stack, and ends on a commit that does neither.
  const commits = [{ [CONFIG]: JSON.stringify(NO_APPROVAL) }, { "app/main.tf": resource("a") }, { "notes.txt": "" }];
  const commit = (parent, files) => world.hub.repository.commit({ parent, files, by: "mira", message: "Edit" });
  moveBranch(world.hub, "main", commits.reduce(commit, world.tip()), "mira");
  world.push("main", { "app/note.tf": "# a later edit\n" }, { by: "ines" });
  for (let count = 0; count < 101; count++) world.push("main", { "notes.txt": `${count}\n` }, { by: "tomas" });
  await check(world);
  const [issue] = world.issues;

  expect((await applyOn(world, issue, "mira")).summary).toContain("`mira` wrote the change");
  expect(addresses(world)).toEqual([]);

  expect((await applyOn(world, issue, "tomas")).result).toBe("applied");
});

story(
  "a drift issue takes no empty plan for a smoke test that has passed",
  {
    files: (world) => ({
      ...promoted({ ...SMOKE_FAILS_IN_STAGE, mode: "before-merge" })(world),
      "stage/main.tf": resource("a"),
      "prod/main.tf": resource("a"),
    }),
  },
  async (world) => {
    await check(world);
    const [stage, prod] = ["stage", "prod"].map((name) => world.issues.find(({ title }) => title.endsWith(name)));
    expect((await applyOn(world, stage, "tomas")).result).toBe("apply-failed");

    stage.say("tomas", "planlock plan");
    await world.last();

    expect(stage.body).toContain("did not pass all of its steps");
    expect((await applyOn(world, prod, "tomas")).summary).toContain("`stage` is not known to have");
    expect((await applyOn(world, stage, "tomas")).result).toBe("apply-failed");
    expect(world.resources("prod")).toEqual({});
  },
);

story("a pull request that applies a stack and ignores it leaves no lock", { files: appWith({}) }, async (world) => {
  const pull = world.openPull({ author: "mira", files: withChange({ ignore: ["app"] }) });
  await world.last();
  pull.approve("tomas");
  pull.say("mira", "planlock apply");
  await world.last();

  pull.merge();
  await world.settle();

  expect([addresses(world), world.ledger().locks]).toEqual([["terraform_data.a"], {}]);
});

const OWNED = {
  ...AFTER_MERGE,
  apply_requirements: { checks: [{ approved: { codeowners: true }, status_checks: { enabled: false } }] },
};

story(
  "a merge that moves a stack needs the owner of its old place",
  { files: appWith(OWNED, { CODEOWNERS: "/app/ @maya\n" }) },
  async (world) => {
    const moved = { "app/backend.tf": null, "web/backend.tf": world.backend("app"), "web/main.tf": resource("a") };

    const run = await merge(world, { ...moved, CODEOWNERS: "/web/ @tomas\n" });

    expect(run.summary).toContain("an approval from `user:maya`");
    expect(addresses(world)).toEqual([]);
  },
);

const BY_TAG = {
  destination_branches: ["main", "live"],
  apply_requirements: { checks: [{ tag_query: "guarded" }, { approved: { enabled: false } }] },
};

story(
  "a stack that only another branch has keeps the tags that it has there",
  { files: appWith(BY_TAG) },
  async (world) => {
    const tagged = JSON.stringify({ ...BY_TAG, dirs: { db: { tags: ["guarded"] } } });
    world.push("live", { [CONFIG]: tagged, "db/backend.tf": world.backend("db") }, { from: world.tip() });
    const pull = world.openPull({
      base: "live",
      files: { [CONFIG]: JSON.stringify(BY_TAG), "db/main.tf": resource("a") },
    });
    await world.last();

    pull.say("mira", "planlock apply");

    expect((await world.last()).summary).toContain("needs an approval");
    expect(world.resources("db")).toEqual({});
  },
);
