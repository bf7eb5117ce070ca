// A token that is new at each read, and a resource that each apply replaces, in the modes that compare plans.
import { expect } from "@jest/globals";
import { story } from "../../world/story.js";
import { check } from "../drift/servers.js";
import { marker, markersIn } from "../monorepo/marker.js";
import { parent, unit } from "../monorepo/units.js";
import { apply, approvedPull } from "../spine/app.js";
import { planned, runTrain, seat, station } from "../train/station.js";
import { ALWAYS, PROVIDER, server, withCloud } from "./cluster.js";

const inMode = (mode) => ({ ".github/planlock.yml": `mode: ${mode}\n`, "app/provider.tf": PROVIDER });

async function verified(world, pull) {
  const group = pull.enqueue();
  await world.last();
  return group.gate.state;
}

story(
  "before the merge: the queue passes and there is no drift, until something real changes",
  station(inMode("before-merge")),
  withCloud(async (world, cloud) => {
    const pull = await approvedPull(world, { "app/always.tf": ALWAYS, ...server("web") });
    expect((await apply(world, pull)).result).toBe("applied");
    expect(await verified(world, pull)).toBe("success");
    pull.dequeue();

    cloud.servers["north/web"].size = 9;
    expect(await verified(world, pull)).toBe("failure");
    pull.dequeue();
    pull.merge("mira");
    await world.settle();
    expect((await check(world)).result).toBe("drifted");
    expect(world.issues[0].body).not.toContain("No outside change explains that");

    cloud.servers["north/web"].size = 1;
    expect((await check(world)).result).toBe("no-drift");
    expect(world.issues[0].state).toBe("closed");

    world.push("main", { "app/always.tf": ALWAYS.replace('"true"', '"echo never applied"') });
    expect((await check(world)).result).toBe("drifted");
    expect(world.issues[0].title).toBe("Unapplied changes in app");
  }),
);

story(
  "after the merge: the second of two open pull requests is applied too",
  { ...station(inMode("after-merge")), engine: "terraform" },
  withCloud(async (world, cloud) => {
    const merge = async (pull) => {
      pull.approve("tomas");
      pull.merge("mira");
      await world.settle();
    };
    await merge(...(await planned(world, { "app/always.tf": ALWAYS })));
    const [web, db] = await planned(world, server("web"), server("db"));
    expect(web.comment).toContain("as in every apply");
    web.enqueue();
    expect(await verified(world, db)).toBe("success");
    for (const pull of [db, web]) pull.dequeue();

    await merge(web);
    await merge(db);
    expect(Object.keys(cloud.servers)).toEqual(["north/web", "north/db"]);
    expect(world.issues).toEqual([]);
  }),
);

story(
  "after the merge: Terragrunt's `timestamp()` in an input holds nothing up, and is not drift",
  {
    needs: ["tofu", "terragrunt"],
    files: (world) => ({
      ".github/planlock.yml": "mode: after-merge\n",
      "live/root.hcl": parent(world),
      "modules/app/main.tf": `variable "deployed" {}\n${marker("app", "var.deployed")}`,
    }),
  },
  async (world) => {
    const inputs = 'inputs = { deployed = "at ${timestamp()}" }\n';
    const pull = await approvedPull(world, { "live/app/terragrunt.hcl": unit("app", inputs) });
    pull.merge("mira");
    await world.settle();
    expect(markersIn(world, "app")).toEqual({ "terraform_data.app": expect.stringMatching(/^at \d{4}-/) });
    expect((await check(world)).result).toBe("no-drift");

    world.push("main", { "live/app/terragrunt.hcl": unit("app", inputs.replace("at", "on")) });
    expect((await check(world)).result).toBe("drifted");
  },
);

const BROKEN = 'resource "terraform_data" "broken" {\n  provisioner "local-exec" {\n    command = "false"\n  }\n}\n';

story(
  "a train takes riders that all replace it, and rolls back safely",
  station(inMode("train")),
  withCloud(async (world, cloud) => {
    seat(world, ...(await planned(world, { "app/always.tf": ALWAYS })));
    await runTrain(world);
    const riders = await planned(world, server("web"), { "app/broken.tf": BROKEN });
    seat(world, ...riders);
    await runTrain(world);
    expect(riders.map(({ state }) => state)).toEqual(["merged", "open"]);
    expect(riders[1].replies.join()).toContain("Every apply of the last good commit does this");
    expect(Object.keys(cloud.servers)).toEqual(["north/web"]);
    expect(world.ledger().locks).toEqual({});
  }),
);
