import { expect } from "@jest/globals";
import { scene } from "../../world/story.js";
import { addresses, apply, approvedPull, change, resource } from "./app.js";
import { expectRefusedApply, stateWrites } from "./refusal.js";

const PLAN_AGAIN = /`planlock plan`/;

const files = (world) =>
  Object.fromEntries(["app", "dns", "mail"].map((name) => [`${name}/backend.tf`, world.backend(name)]));

const planOf = (ledger, pull, stack) =>
  ledger.changes[`#${pull.number}`].stacks.find(({ name }) => name === stack).plan;

/** Each refusal must leave the plan usable, so the damage is undone for the next test. */
async function withDamagedArtifact(world, pull, damage, expected) {
  const { bundle } = planOf(world.ledger(), pull, "app");
  const artifact = world.artifacts.find(({ id }) => id === bundle.artifact);
  const intact = { ...artifact };
  damage(artifact, bundle.file);
  await expectRefusedApply(world, pull, { ...expected, remedy: PLAN_AGAIN }).finally(() =>
    Object.assign(artifact, intact),
  );
}

/** Points the ledger at another sealed plan, digest and all, so that only the manifest can tell. */
async function withBundleOf(world, pull, [owner, stack], expected) {
  const use = (bundle) => world.rewriteLedger((ledger) => void (planOf(ledger, pull, "app").bundle = bundle));
  const own = planOf(world.ledger(), pull, "app").bundle;
  use(planOf(world.ledger(), owner, stack).bundle);
  await expectRefusedApply(world, pull, { ...expected, remedy: PLAN_AGAIN }).finally(() => use(own));
}

/** Changes what the ledger says was published, while the sealed plan stays whole and is the stack's own. */
async function withPublished(world, pull, field) {
  const publish = (digest) =>
    world.rewriteLedger((ledger) => {
      const record = ledger.changes[`#${pull.number}`].stacks.find(({ name }) => name === "app");
      record.plan[field] = digest;
      record.shown.fingerprint = record.plan.fingerprint;
    });
  const own = planOf(world.ledger(), pull, "app")[field];
  publish("0".repeat(own.length));
  const cause = /plan of `app` makes other changes than those that were published/;
  await expectRefusedApply(world, pull, { cause, remedy: PLAN_AGAIN }).finally(() => publish(own));
}

scene(
  "a saved plan",
  { files, needs: ["tofu", "terraform"] },
  (world) => approvedPull(world, { ...change, "dns/main.tf": resource("zone") }),
  {
    "that is missing is refused": (world, pull) =>
      withDamagedArtifact(world, pull, (artifact) => artifact.remove(), { cause: /plan of `app` is missing/ }),

    "that has expired is refused": (world, pull) =>
      withDamagedArtifact(world, pull, (artifact) => artifact.expire(), { cause: /plan of `app` has expired/ }),

    "that was altered is refused": (world, pull) => {
      const flipLastBit = (artifact, file) => {
        const bytes = artifact.files[file];
        bytes[bytes.length - 1] ^= 1;
        artifact.replace({ [file]: bytes });
      };
      return withDamagedArtifact(world, pull, flipLastBit, { cause: /plan of `app` has been altered/ });
    },

    "of another stack is refused": (world, pull) =>
      withBundleOf(world, pull, [pull, "dns"], { cause: /made for another stack: `dns`/ }),

    "of another pull request is refused": async (world, pull) => {
      const other = await approvedPull(world, { "mail/main.tf": resource("relay") });
      await withBundleOf(world, pull, [other, "mail"], { cause: /made for another pull request: `#?2`/ });
    },

    "whose changes are not the published ones is refused": (world, pull) => withPublished(world, pull, "summary"),

    "whose values are not the published ones is refused": (world, pull) => withPublished(world, pull, "fingerprint"),

    "is refused under the wrong key": async (world, pull) => {
      await expectRefusedApply(world, pull, {
        inputs: { "encryption-key": "another-key-that-is-just-as-long-as-the-right-one" },
        cause: /sealed with the key `\w+`, and the encryption key here is another/,
        remedy: /Add the key that sealed it/,
      });
    },

    "is refused where its engine cannot be installed": async (world, pull) => {
      await expectRefusedApply(world, pull, {
        engine: "terraform",
        cause: /The saved plan needs tofu [\d.]+, which could not be installed/,
        remedy: /`engine-mirror`/,
      });
    },

    "is not applied by a token that could not report it": async (world, pull) => {
      await expectRefusedApply(world, pull, {
        permissions: { statuses: "read" },
        result: "error",
        cause: /lacks the `statuses: write` permission/,
        remedy: /Add `statuses: write` to the job's `permissions`/,
      });
    },

    "outlives those refusals, and is used only once": async (world, pull) => {
      const run = await apply(world, pull);
      expect(run.result).toBe("applied");
      expect([addresses(world), addresses(world, "dns")]).toEqual([["terraform_data.cache"], ["terraform_data.zone"]]);

      const writes = stateWrites(world);
      expect(await run.rerun()).toMatchObject({ code: 1, result: "refused" });
      expect(pull.replies.at(-1)).toMatch(/already been used[^]*`planlock plan`/);
      expect(stateWrites(world)).toBe(writes);
    },
  },
);
