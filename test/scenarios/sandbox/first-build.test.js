import { expect } from "@jest/globals";
import { story } from "../../world/story.js";
import { command } from "../locks/events.js";
import { withCloud } from "../volatile/cluster.js";

const SERVER = `data "cloud_lookup" "token" {
  key = "token"
}

resource "cloud_server" "web" {
  name  = "web"
  token = data.cloud_lookup.token.value
}
`;

story(
  "a sandbox is built although a value in it is new at each read",
  {
    backend: "gcs",
    files: (world) => ({
      ".github/planlock.yml": "sandbox: { tag_query: dir:app }\n",
      "app/backend.tf": world.backend("app"),
    }),
  },
  withCloud(async (world, cloud) => {
    const pull = world.openPull({ files: { "app/main.tf": SERVER } });
    expect((await command(world, pull, "mira", "planlock sandbox")).result).toBe("applied");
    expect(Object.values(cloud.servers)).toMatchObject([{ name: "web" }]);
  }),
);
