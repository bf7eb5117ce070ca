// Short plays that lead the ledger through what the demo's stories never store. Each has a world of its own, which keeps
// its ledger small, and runs only the events that it needs.
import { check, filesOf, server, withServers } from "../../test/scenarios/drift/servers.js";
import { adding, stacks } from "../../test/scenarios/locks/stacks.js";
import { marker } from "../../test/scenarios/monorepo/marker.js";
import { installed } from "../../test/scenarios/review/installed.js";
import { app } from "../../test/scenarios/rollback/app.js";
import { SANDBOXED } from "../../test/scenarios/sandbox/workspaces.js";

const HOUR = 3_600_000;
const CONFIG = ".github/planlock.yml";
const LOCK_ONLY = { action: "lock-acquire" };
const KILLED_IN_APPLY = { killAt: { match: "state/write" } };
const OUTAGE = { env: { OUTAGE: "1" } };

const fragile = (when) => `resource "terraform_data" "fragile" {
  provisioner "local-exec" {
    when    = ${when}
    command = "test -z \\"$OUTAGE\\""
  }
}
`;

const DENY_ALL = `package main

import rego.v1

deny contains "Nothing may change." if input.resource_changes
`;

async function open(world, details, options) {
  const pull = world.openPull(details);
  await world.last(options);
  return pull;
}

function say(world, thread, text, { by = "maya", ...options } = {}) {
  thread.say(by, `planlock ${text}`);
  return world.last(options);
}

function apply(world, pull, options) {
  pull.approve("tomas");
  return say(world, pull, "apply", options);
}

function sweep(world) {
  world.schedule();
  return world.last();
}

function runOn(world, name, options) {
  return world.run(
    world.events.splice(0).findLast((event) => event.name === name),
    options,
  );
}

function rebuild(world) {
  world.deleteLedger();
  world.dispatch({ command: "rebuild --reason deleted by a mirror" }, { by: "maya" });
  return world.last();
}

const applyNamedIn = (text) => /planlock (apply [0-9a-f]{8})/.exec(text)[1];

/** By name: the options of a world, and `play`. */
export const PLAYS = {
  idle: {
    files: stacks(["app"], { locks: { idle_timeout: "1d" } }),
    async play(world) {
      await open(world, { files: adding("first", "app") }, LOCK_ONLY);
      const waiter = await open(world, { files: adding("second", "app") });
      await say(world, waiter, "freeze --reason moving the bucket");
      world.advance(25 * HOUR);
      await sweep(world);
      world.advance(12 * HOUR);
      await sweep(world);
      waiter.merge();
      await runOn(world, "pull_request");
    },
  },

  dirty: {
    files: stacks(["app", "db"], { dirs: { app: { tags: ["env:prod"] } } }),
    async play(world) {
      const pull = await open(world, { files: adding("first", "app") });
      await say(world, pull, "apply --break-glass --reason an outage");
      await open(world, { files: adding("wide", "app", "db") }, LOCK_ONLY);
      pull.push(adding("first", "db"));
      await world.last(LOCK_ONLY);
      pull.close();
      await world.last();
      await say(world, pull, "unlock --force --reason repaired by hand");
    },
  },

  failed: {
    files: stacks(["app"], { dirs: { app: { tags: ["env:prod"] } } }),
    async play(world) {
      const pull = await open(world, { files: adding("first", "app") });
      await apply(world, pull, KILLED_IN_APPLY);
      await sweep(world);
      world.stateBackend.release("app");
      await say(world, pull, "plan");
      world.stateBackend.refuseWrites = true;
      await apply(world, pull);
    },
  },

  speculative: {
    files: stacks(["app"]),
    inputs: { "working-directory": "app", workspace: "default" },
    async play(world) {
      const pull = await open(world, { files: adding("first", "app"), draft: true });
      pull.markReady();
      await say(world, pull, "plan", { inputs: { "encryption-key": "" } });
      pull.convertToDraft();
      await world.last({ ...LOCK_ONLY, inputs: { workspace: "other" } });
      world.push("main", { "app/first.tf": marker("conflicting") });
      pull.push({ "README.md": "Words\n" });
      await say(world, pull, "plan");
    },
  },

  reviewed: {
    files: (world) => ({
      ...stacks(["app", "broken", "old", "older"], {
        apply_requirements: { checks: [{ approved: { any_of_count: 2 } }] },
        policies: [{ path: "policy", tag_query: "dir:app" }],
        volatile_variables: ["token"],
      })(world),
      "policy/deny.rego": DENY_ALL,
    }),
    env: { ...installed("conftest"), TF_VAR_token: "short-lived" },
    async play(world) {
      const pull = await open(world, {
        files: {
          "app/main.tf": `variable "token" {}\n\n${marker("cache")}`,
          "broken/main.tf": marker("broken", 'file("absent")'),
          "old/backend.tf": null,
          "older/backend.tf": null,
        },
      });
      await say(world, pull, "destroy old");
      await say(world, pull, "abandon older --reason handed over");
      await say(world, pull, "plan app --target terraform_data.cache");
    },
  },

  stranded: {
    files: stacks(["app"], { destination_branches: [{ branch: "main" }, { branch: "feature" }] }),
    async play(world) {
      const pull = await open(world, { files: adding("first", "app") });
      await apply(world, pull);
      world.push("feature", { "app/backend.tf": world.backend("elsewhere") });
      pull.retarget("feature");
      await runOn(world, "pull_request", LOCK_ONLY);
    },
  },

  layers: {
    example: "split-jobs.yml",
    files: stacks(["dev", "prod"], {
      dirs: {
        dev: { github_environment: "dev" },
        prod: { promote_from: "dir:dev", when_modified: { depends_on: "dir:dev" } },
      },
    }),
    async play(world) {
      const pull = world.openPull({ files: adding("first", "dev", "prod") });
      await world.start(world.events.splice(0).at(-1)).finished;
      await apply(world, pull);
    },
  },

  merges: {
    files: stacks(["app"], { mode: "after-merge" }),
    async play(world) {
      const pull = await open(world, { files: { "app/fragile.tf": fragile("create") } });
      pull.approve("tomas");
      pull.merge();
      await runOn(world, "push", OUTAGE);
      const [issue] = world.issues;
      await say(world, issue, "rollback");

      world.push("main", {
        [CONFIG]: "mode: after-merge\ndirs: { app: { when_modified: { depends_on: 'dir:app' } } }\n",
      });
      await world.last();
      world.push("main", { [CONFIG]: "mode: after-merge\n", ...adding("pushed", "app") });
      await world.last();
      await say(world, issue, applyNamedIn(issue.body), { by: "tomas" });
    },
  },

  turns: {
    files: stacks(["dev", "prod"], {
      mode: "after-merge",
      dirs: { dev: { github_environment: "dev" }, prod: { github_environment: "prod", promote_from: "dir:dev" } },
    }),
    example: "split-jobs.yml",
    async play(world) {
      const pull = world.openPull({ files: adding("first", "dev", "prod") });
      await world.start(world.events.splice(0).at(-1)).finished;
      pull.approve("tomas");
      pull.merge();
      await runOn(world, "push");

      // A second job finds the first at work.
      world.push("main", { "README.md": "Words\n" });
      const push = world.events.splice(0).at(-1);
      await world.start(push, { ...KILLED_IN_APPLY, staysInProgress: true }).finished;
      await world.start(push).finished;
    },
  },

  line: {
    files: stacks(["app"], { mode: "train" }),
    async play(world) {
      const pulls = [];
      for (const name of ["first", "second"]) pulls.push(await open(world, { files: { "app/main.tf": marker(name) } }));
      for (const pull of pulls) {
        pull.approve("tomas");
        await say(world, pull, "queue");
      }
      // The second conflicts with the first, whose merge GitHub declines.
      world.settings.mergeMethods = ["squash"];
      world.dispatch({ command: "apply" });
      await world.last();
      pulls[0].merge("mira", "squash");
      await runOn(world, "pull_request");
    },
  },

  derailed: {
    ...app("mode: train\n"),
    async play(world) {
      const pull = await open(world, { files: { "app/database.tf": null, "app/fragile.tf": fragile("create") } });
      pull.approve("tomas");
      await say(world, pull, "queue");
      await world.last(OUTAGE);
      const [issue] = world.issues;
      await say(world, issue, applyNamedIn(issue.replies.at(-1)), { by: "ines" });
      await world.settle();
    },
  },

  undone: {
    ...app(),
    async play(world) {
      const pull = await open(world, { files: { "app/database.tf": null } });
      await apply(world, pull);
      await say(world, pull, "rollback", { by: "mira" });
      await say(world, pull, applyNamedIn(pull.replies.at(-1)), { by: "tomas" });
    },
  },

  teardown: {
    ...SANDBOXED,
    async play(world) {
      const pull = world.openPull({ files: { "app/fragile.tf": fragile("destroy") } });
      await say(world, pull, "sandbox");
      await say(world, pull, "sandbox --destroy", OUTAGE);
      await say(world, pull, "sandbox --destroy");
    },
  },

  checks: {
    files: (world) => filesOf(world, { app: { web: { size: 2 } } }),
    play: (world) =>
      withServers(world, { app: { web: { size: 2 } } }, async (live) => {
        await check(world);
        live("web").size = 8;
        await check(world);
        const [issue] = world.issues;
        const applyFromIssue = (options) => say(world, issue, applyNamedIn(issue.body), { by: "tomas", ...options });
        await applyFromIssue();

        world.push("main", { "app/web.tf": server("web", { size: 3 }) });
        await check(world);
        world.push("main", { "app/error.tf": 'output "a" {\n  value = var.undeclared\n}\n' });
        await check(world);

        world.push("main", { "app/error.tf": null });
        live("web").etag = "v7";
        await check(world, { "refresh-only": "true" });
        await applyFromIssue(KILLED_IN_APPLY);
        await sweep(world);
      }),
  },

  // A rebuilt ledger knows only who holds which lock, so each record lacks even what its kind otherwise always has.
  "rebuilt-pull": {
    ...SANDBOXED,
    async play(world) {
      const pull = await open(world, { files: adding("first", "app") }, LOCK_ONLY);
      await say(world, pull, "sandbox");
      await rebuild(world);
    },
  },

  "rebuilt-branch": {
    files: stacks(["app"], { mode: "after-merge" }),
    async play(world) {
      world.push("main", adding("pushed", "app"));
      await world.last();
      await rebuild(world);
    },
  },

  "rebuilt-train": {
    files: stacks(["app"], { mode: "train" }),
    async play(world) {
      const pull = await open(world, { files: adding("first", "app") });
      pull.approve("tomas");
      await say(world, pull, "queue");
      await world.last(KILLED_IN_APPLY);
      await rebuild(world);
    },
  },

  "rebuilt-drift": {
    files: (world) => ({ ...stacks(["app"])(world), ...adding("unapplied", "app") }),
    async play(world) {
      await check(world);
      const [issue] = world.issues;
      await say(world, issue, applyNamedIn(issue.body), { by: "tomas", ...KILLED_IN_APPLY });
      await rebuild(world);
    },
  },
};
