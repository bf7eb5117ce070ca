import { expect } from "@jest/globals";
import { story } from "../../world/story.js";
import { check } from "../drift/servers.js";
import { addresses, apply, approvedPull, files, resource } from "../spine/app.js";

const PASSWORD = 'ephemeral "random_password" "admin" {\n  length = 20\n}\n';

story(
  "an ephemeral resource, which OpenTofu lists in every plan, is neither a change nor drift",
  { files, needs: ["tofu", "providers"] },
  async (world) => {
    const pull = await approvedPull(world, { "app/main.tf": PASSWORD + resource("cache") });
    expect((await apply(world, pull)).result).toBe("applied");
    expect(addresses(world)).toContain("terraform_data.cache");
    pull.merge("mira");
    await world.settle();
    expect((await check(world)).result).toBe("no-drift");
  },
);
