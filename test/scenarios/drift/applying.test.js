import { expect } from "@jest/globals";
import { story } from "../../world/story.js";
import { check, commandIn, filesOf, server, withServers } from "./servers.js";

const STACKS = { app: { web: { size: 2 } } };
const files = (world) => filesOf(world, STACKS);

const FAILS_ON_DEMAND = `
workflows:
  - tag_query: ""
    apply:
      - type: init
      - { type: run, cmd: [sh, -c, "printenv BREAK && exit 1 || true"] }
      - type: apply
`;

function say(world, issue, text, options) {
  issue.say("tomas", text);
  return world.last(options);
}

story(
  "an issue applies only the plan that was named, never queues, and keeps what a failed apply left",
  { files: (world) => ({ ...files(world), ".github/planlock.yml": FAILS_ON_DEMAND }) },
  (world) =>
    withServers(world, STACKS, async (live) => {
      live("web").size = 8;
      await check(world);
      const [issue] = world.issues;
      const named = commandIn(issue);

      live("web").size = 9;
      expect((await say(world, issue, named)).result).toBe("refused");
      expect(issue.replies.at(-1)).toMatch(/is not the reviewed one.*size/);
      expect(issue.body).toContain("| `size` | `2` | `9` |");
      expect(commandIn(issue)).not.toBe(named);
      expect([live("web").size, world.ledger().locks, world.ledger().changes]).toEqual([9, {}, {}]);

      const pull = world.openPull({ files: { "app/cache.tf": server("cache", { size: 1 }) } });
      await world.last();
      expect(pull.comment).toContain(`would undo the drift in \`cloud_server.web\`, which #${issue.number} reports`);
      expect((await say(world, issue, commandIn(issue))).result).toBe("refused");
      expect(issue.replies.at(-1)).toContain(`in use by #${pull.number}`);
      expect(world.ledger().queue).toEqual([]);

      // The close event is lost, and the command finds that out for itself.
      pull.close("mira");
      expect((await say(world, issue, commandIn(issue), { env: { BREAK: "1" } })).result).toBe("apply-failed");
      expect(Object.values(world.ledger().locks)).toMatchObject([{ holder: "drift:main:app", dirty: {} }]);
      const skipping = await check(world);
      expect(skipping.stepSummary).toContain("Skipped: the drift issue of `app` is changing it");
      expect(issue.state).toBe("open");

      expect((await say(world, issue, commandIn(issue))).result).toBe("applied");
      expect([live("web").size, issue.state, world.ledger().locks]).toEqual([2, "closed", {}]);
      expect(world.deployments.filter(({ state }) => state !== "inactive")).toEqual([]);
    }),
);

story(
  "a refresh-only plan is reviewed like any other, and changes the state alone",
  { files, engine: "terraform" },
  (world) =>
    withServers(world, STACKS, async (live) => {
      live("web").etag = "v7";
      await check(world, { "refresh-only": "true" });
      const [issue] = world.issues;
      expect(issue.body).toContain('| `etag` | `"v1"` | `"v7"` | Record it |');

      live("web").size = 8;
      expect((await say(world, issue, "planlock plan --refresh-only")).result).toBe("drifted");
      expect(issue.body).toContain("| `size` | `2` | `8` | Record it |");

      // Its job dies holding the lock, before it has applied anything.
      const killAt = { write: 1, when: "before", match: "artifact/CreateArtifact" };
      expect((await say(world, issue, commandIn(issue), { killAt })).killed).toBe(true);
      expect(Object.values(world.ledger().locks)).toMatchObject([{ holder: "drift:main:app" }]);
      world.schedule();
      await world.last();
      expect(world.ledger().locks).toEqual({});

      expect((await say(world, issue, commandIn(issue))).result).toBe("applied");
      expect(world.resources("app")["cloud_server.web"]).toMatchObject({ size: 8, etag: "v7" });
      expect([live("web").size, issue.state]).toEqual([8, "closed"]);
      expect(Object.values(world.ledger().states)[0].lastGood).toBeUndefined();
    }),
);
