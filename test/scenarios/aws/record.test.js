// Writes from outside, owners and versions through the real AWS provider, on moto.
import { readFileSync } from "node:fs";
import { expect } from "@jest/globals";
import { locateTools } from "../../../scripts/tools/locate.js";
import { onBothEngines } from "../../world/story.js";
import { command, open } from "../operations/layouts.js";
import { alarmsIn, approvalIn, briefly, byHand, historyIn, landed } from "../record/kit.js";

const NETWORK = readFileSync(
  new URL("../../../scripts/stories/aws/repository/network/main.tf", import.meta.url),
  "utf8",
);
const importing = (id) => `${NETWORK.slice(0, NETWORK.indexOf("resource ")).replace("network.tfstate", "other.tfstate")}
import {
  to = aws_vpc.adopted
  id = "${id}"
}
resource "aws_vpc" "adopted" {
  cidr_block = "10.0.0.0/16"
}
`;

onBothEngines(
  "an object that leaves a state by hand is noticed and restored, and a second owner is warned",
  { files: { ".github/planlock.yml": "dashboard: true" }, backend: "s3", env: {}, needs: ["moto", "aws-provider"] },
  async (world) => {
    world.defaults.env.TF_CLI_CONFIG_FILE = locateTools()["aws-provider"];
    await landed(world, { "app/main.tf": NETWORK });
    // This apply also saves what its refresh finds, such as empty tags.
    await landed(world, { "app/more.tf": 'resource "terraform_data" "more" {}\n' });
    expect(world.issues.map(({ body }) => body)).toEqual([
      expect.stringMatching(/\| provider \| `hashicorp\/aws` \| `\d/),
    ]);

    await byHand(world, ["state", "rm", "aws_subnet.data"]);
    const pull = await open(world, {
      "other/main.tf": importing(world.resources("network.tfstate")["aws_vpc.main"].id),
    });
    expect(pull.comment).toContain(
      "This plan imports `aws_vpc.adopted`, and `app` holds an object of the same type and id, as `aws_vpc.main`",
    );

    const request = await command(world, pull, "mira", "restore app");
    expect(alarmsIn(world)).toMatchObject([{ body: expect.stringContaining("- removed `aws_subnet.data`") }]);
    await command(world, pull, "maya", approvalIn(request));
    expect(Object.keys(world.resources("network.tfstate"))).toEqual([
      "aws_subnet.data",
      "aws_vpc.main",
      "terraform_data.more",
    ]);
    expect(briefly(await historyIn(world)).slice(2)).toEqual([
      "outside planlock: delete aws_subnet.data",
      "restored: create aws_subnet.data",
    ]);
  },
);
