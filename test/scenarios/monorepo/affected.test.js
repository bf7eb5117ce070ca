import { expect } from "@jest/globals";
import { story } from "../../world/story.js";
import { marker, markersIn } from "./marker.js";
import { stackTable } from "./stack-table.js";
import { approveAndApply, runNewest } from "./turns.js";

const call = (name, source) => `module "${name}" {\n  source = "${source}"\n}\n`;
const ABROAD = "東京 office/сеть";

story(
  "a module three calls deep reaches all its callers, in any script, and no other root",
  {
    files: (world) => ({
      "modules/service/main.tf": call("cluster", "../cluster"),
      "modules/cluster/main.tf": call("tags", "../общие tags"),
      "modules/общие tags/main.tf": marker("owner", '"nobody"'),
      "modules/bucket/main.tf": marker("bucket"),
      "api/main.tf": world.backend("api") + call("service", "../modules/service"),
      [`${ABROAD}/main.tf`]: world.backend("tokyo") + call("cluster", "../../modules/cluster"),
      // Neither was ever applied, so a plan of either would have a row.
      "api/assets/main.tf": world.backend("assets") + call("bucket", "../../modules/bucket"),
      "dns/main.tf": world.backend("dns") + marker("zone"),
    }),
  },
  async (world) => {
    const pull = world.openPull({ files: { "modules/общие tags/main.tf": marker("owner", '"platform"') } });
    await runNewest(world);
    expect(stackTable(pull)).toEqual({ api: "Saved", [ABROAD]: "Saved" });

    await approveAndApply(world, pull);
    expect(markersIn(world, "api")).toEqual({
      "module.service.module.cluster.module.tags.terraform_data.owner": "platform",
    });
    expect(markersIn(world, "tokyo")).toEqual({ "module.cluster.module.tags.terraform_data.owner": "platform" });
    expect([world.state("assets"), world.state("dns")]).toEqual([undefined, undefined]);
    expect(pull.gate.state).toBe("success");
    expect(pull.comment).toContain(`Applied \`${ABROAD}\``);
  },
);
