import { join } from "node:path";
import { expect } from "@jest/globals";
import { check, filesOf, withServers } from "../drift/servers.js";
import { command } from "../locks/events.js";
import { shownLocks } from "../locks/shown-locks.js";
import { acrossUpgrade, applyIn } from "./across.js";

const STACKS = { app: { web: { size: 2 } } };
const TWO_APPROVALS = "apply_requirements: { checks: [{ approved: { any_of_count: 2 } }] }\n";

acrossUpgrade(
  "a drift issue keeps its plan id and its first approval, and the second applies it",
  { files: (world) => ({ ...filesOf(world, STACKS), ".github/planlock.yml": TWO_APPROVALS }) },
  (world, upgrade, released) =>
    withServers(world, STACKS, async (live) => {
      live("web").size = 8;
      await check(world, {}, { action: join(released, "actions/drift-check") });
      const [issue] = world.issues;
      const approval = applyIn(issue.body);
      expect((await command(world, issue, "tomas", approval)).result).toBe("refused");
      const [firstSeen] = /First seen .*?UTC/.exec(issue.body);
      world.advance(3_600_000);

      upgrade();
      expect((await check(world)).result).toBe("drifted");
      expect(applyIn(issue.body)).toBe(approval);
      expect(issue.body).toContain(firstSeen);

      expect((await command(world, issue, "maya", approval)).result).toBe("applied");
      expect(live("web").size).toBe(2);
      expect(world.issues).toMatchObject([{ state: "closed" }]);
      expect(shownLocks(world)).toEqual([]);
    }),
);
