import { expect } from "@jest/globals";
import { story } from "../../world/story.js";
import { change, files, resource } from "./app.js";
import { expectRefusedApply } from "./refusal.js";
import { wrapEngine } from "./wrapped-engine.js";

/** Opens a pull request that cannot be planned, and expects to be told why, with a red gate and nothing to apply. */
async function expectBlocked(world, changed, { cause, remedy, ...options }) {
  const pull = world.openPull({ files: changed });
  const run = await world.last(options);

  expect(run.code).toBe(1);
  expect(pull.comment).toMatch(cause);
  expect(pull.comment).toMatch(remedy);
  expect(pull.comment).not.toMatch(/no changes/i);
  expect(pull.gate.state).toBe("failure");
  expect(pull.check.conclusion).toBe("failure");
  expect(world.artifacts.flatMap((artifact) => Object.keys(artifact.files)).join()).not.toContain(".sealed");
  return pull;
}

story("a fork's code is never run", { files }, async (world) => {
  const pull = world.openPull({ author: "rex", fork: true, files: change });
  const run = await world.last();
  expect(run).toMatchObject({ code: 1, result: "refused", writes: [] });
  expect(run.stepSummary).toMatch(/comes from a fork[^]*`planlock plan`[^]*push its commits to a branch/);

  // A comment's run has the key and a token that writes.
  pull.approve("tomas");
  await expectRefusedApply(world, pull, { cause: /comes from a fork/, remedy: /push its commits to a branch/ });
  pull.say("tomas", "planlock plan");
  expect((await world.last()).result).toBe("refused");
  expect(pull.gate.state).toBe("failure");

  const docs = world.openPull({ author: "rex", fork: true, files: { "README.md": "Mended.\n" } });
  await world.settle();
  docs.say("tomas", "planlock plan");
  expect((await world.last()).result).toBe("no-changes");
  expect(docs.gate.state).toBe("success");
  expect(world.calls.filter(({ kind }) => kind === "state")).toEqual([]);
});

story("a token that cannot write the ledger is told which permission it lacks", { files }, async (world) => {
  const pull = world.openPull({ files: change });
  const run = await world.last({ permissions: { contents: "read" } });

  expect(run).toMatchObject({ code: 1, result: "error" });
  expect(pull.replies).toEqual([expect.stringContaining("Add `contents: write` to the job's `permissions`")]);
  expect(pull.gate.state).toBe("error");
});

story("a merge conflict is named", { files }, async (world) => {
  const pull = world.openPull({ files: change });
  world.push("main", { "app/main.tf": resource("queue") });
  pull.approve("tomas");

  await expectRefusedApply(world, pull, {
    cause: /conflicts with `main` in `app\/main.tf`/,
    remedy: /resolve the conflict, and push/,
  });
  expect(pull.gate.state).toBe("failure");
});

story("invalid HCL is shown with its file and line", { files }, async (world) => {
  const unclosed = { "app/main.tf": '\nresource "terraform_data" "cache" {\n' };
  await expectBlocked(world, unclosed, { cause: /main\.tf(:| line )2/, remedy: /Fix .*push/ });
});

const FAILS_HALFWAY = `${resource("cache")}
resource "terraform_data" "checked" {
  lifecycle {
    precondition {
      condition     = terraform_data.cache.input == "large"
      error_message = "The cache is too small."
    }
  }
}
`;

story("an errored plan is not applied, although the engine saved it", { files }, async (world) => {
  const pull = await expectBlocked(
    world,
    { "app/main.tf": FAILS_HALFWAY },
    { cause: /The cache is too small/, remedy: /Fix the error and push/ },
  );
  pull.approve("tomas");
  await expectRefusedApply(world, pull, { cause: /plan of `app` failed/, remedy: /Fix the error and push/ });
});

// No released engine has an action that planlock lacks, so one is renamed in the real engine's JSON.
const FUTURE_ENGINE = `#!/bin/sh
[ "$1" = show ] || exec "$REAL_ENGINE" "$@"
"$REAL_ENGINE" "$@" | sed 's/"create"/"teleport"/g'
`;

story("an unknown plan action is flagged", { files }, async (world) => {
  await expectBlocked(world, change, {
    env: wrapEngine(world, FUTURE_ENGINE),
    inputs: { engine: "tofu" },
    cause: /terraform_data\.cache has the unknown action \[teleport\]/,
    remedy: /Upgrade planlock/,
  });
});

story("local state is refused, since the runner would lose it", {}, async (world) => {
  const local = { ...change, "app/backend.tf": 'terraform {\n  backend "local" {}\n}\n' };
  await expectBlocked(world, local, { cause: /local file, which would be lost/, remedy: /Give it a remote `backend`/ });
});

story("a root without a backend is not passed as unaffected", {}, async (world) => {
  await expectBlocked(world, change, { cause: /no directory has a `backend`/, remedy: /Add one/ });
});
