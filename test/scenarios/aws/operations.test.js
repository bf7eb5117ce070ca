// Day-two operations through the real AWS provider, on moto.
import { readFileSync } from "node:fs";
import { expect } from "@jest/globals";
import { locateTools } from "../../../scripts/tools/locate.js";
import { story } from "../../world/story.js";
import { advanceTo, applied, command, open, sweep } from "../operations/layouts.js";

const NETWORK = readFileSync(
  new URL("../../../scripts/stories/aws/repository/network/main.tf", import.meta.url),
  "utf8",
);
const schedules = [{ tag_query: "dir:network", down: "0 20 * * *", up: "0 6 * * *" }];
const files = { ".github/planlock.yml": JSON.stringify({ schedules }) };

story(
  "a subnet is replaced, parked, restored and hotfixed",
  { files, backend: "s3", env: {}, needs: ["tofu", "moto", "aws-provider"] },
  async (world) => {
    world.defaults.env.TF_CLI_CONFIG_FILE = locateTools()["aws-provider"];
    const subnet = () => world.resources("network.tfstate")["aws_subnet.data"];
    advanceTo(world, 12);
    const pull = await applied(world, { "network/main.tf": NETWORK });
    expect(pull.comment).toMatch(/with its 2 objects.*\n\n- `aws_subnet.data`\n- `aws_vpc.main`/);
    pull.merge("mira");
    const first = subnet().id;

    world.dispatch({ command: "run network --replace aws_subnet.data" }, { by: "ines" });
    await world.settle();
    await command(world, world.issues[0], "tomas", /apply [0-9a-f]{8}/.exec(world.issues[0].body)[0]);
    expect(subnet().id).not.toBe(first);

    advanceTo(world, 21);
    await sweep(world);
    expect(subnet()).toBeUndefined();
    advanceTo(world, 7);
    await sweep(world);
    expect(subnet().cidr_block).toBe("10.0.1.0/24");

    const fix = await open(world, { "network/main.tf": NETWORK.replace("10.0.1.0", "10.0.2.0") });
    await command(world, fix, "maya", "apply network --break-glass --reason overlap");
    expect(subnet().cidr_block).toBe("10.0.2.0/24");
  },
);
