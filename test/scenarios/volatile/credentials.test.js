import { expect } from "@jest/globals";
import { story } from "../../world/story.js";
import { check } from "../drift/servers.js";
import { apply, approvedPull } from "../spine/app.js";
import { command } from "../train/station.js";
import { PROVIDER, server, withCloud } from "./cluster.js";

const files = (world) => ({ "app/backend.tf": world.backend("app"), "app/provider.tf": PROVIDER });

story(
  "a provider's token is read afresh for an apply, a rollback and a drift's revert",
  { files, engine: "terraform" },
  withCloud(async (world, cloud) => {
    const pull = await approvedPull(world, server("web"));
    cloud.lookups.token();
    expect((await apply(world, pull)).result).toBe("applied");
    expect(pull.comment).toContain("approved by @tomas");
    pull.merge("mira");
    await world.settle();

    cloud.servers["north/web"].size = 9;
    expect((await check(world)).result).toBe("drifted");
    const [issue] = world.issues;
    const [order] = /apply [\da-f]{8}/.exec(issue.body);
    expect((await command(world, issue, order, "tomas")).result).toBe("applied");
    expect(cloud.servers["north/web"].size).toBe(1);

    const removal = await approvedPull(world, { "app/web.tf": null });
    world.advance(25 * 3_600_000);
    expect((await apply(world, removal)).result).toBe("applied");
    await command(world, removal, "rollback");
    const [undo] = /apply [\da-f]{8}/.exec(removal.replies.at(-1));
    cloud.lookups.token();
    expect((await command(world, removal, undo, "tomas")).result).toBe("rolled-back");
    expect(Object.keys(cloud.servers)).toEqual(["north/web"]);
    expect(world.everythingSent()).not.toContain("bearer-");
  }),
);

const REPEATED = `data "cloud_lookup" "setting" {
  for_each = toset(["region", "token"])
  key      = each.key
}

provider "cloud" {
  alias  = "cluster"
  region = { north = "n1", south = "s1" }[data.cloud_lookup.setting["region"].value]
  token  = data.cloud_lookup.setting["token"].value
}
`;

story(
  "another instance of the token's data source counts, and the plan's own time does not",
  { files: (world) => ({ ...files(world), "app/provider.tf": REPEATED }) },
  withCloud(async (world, cloud) => {
    const stamped = server("web")["app/web.tf"].replace("}", "  tags     = { deployed = plantimestamp() }\n}");
    const pull = await approvedPull(world, { "app/web.tf": stamped });
    cloud.lookups.region = "south";
    expect((await apply(world, pull)).result).toBe("refused");

    cloud.lookups.region = "north";
    await command(world, pull, "plan");
    pull.approve("tomas");
    expect((await apply(world, pull)).result).toBe("applied");
    expect(Object.keys(cloud.servers)).toEqual(["n1/web"]);
  }),
);

story(
  "a sensitive value that chooses the region is part of what was reviewed",
  { files },
  withCloud(async (world, cloud) => {
    const pull = await approvedPull(world, server("web"));
    cloud.lookups.region = "south";
    expect(await apply(world, pull)).toMatchObject({
      result: "refused",
      summary: expect.stringContaining("in `data.cloud_lookup.region.value`."),
    });
    expect(cloud.servers).toEqual({});
  }),
);
