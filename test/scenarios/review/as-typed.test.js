import { expect } from "@jest/globals";
import { story } from "../../world/story.js";
import { command, open } from "../locks/events.js";
import { addresses, resource } from "./stacks.js";

const NODES = 'resource "terraform_data" "node" {\n  for_each = toset(["a", "it\'s two", "spared"])\n}\n';
const files = (world) => ({ "east/backend.tf": world.backend("east"), "west/backend.tf": world.backend("west") });

story("keys in addresses reach the engine, and a command is never carried out in part", { files }, async (world) => {
  const pull = await open(world, { files: { "east/main.tf": NODES, "west/main.tf": resource("cache") } });
  const say = (text) => command(world, pull, "mira", text);
  const targets = `--target='terraform_data.node["a"]' --target terraform_data.node["it's two"]`;
  expect((await say(`planlock plan east ${targets}`)).result).toBe("planned");
  pull.approve("tomas");

  expect((await say("planlock apply -d east -d west")).summary).toContain("takes one value");
  expect((await say("planlock apply east\nplanlock apply west")).summary).toContain("one line only");
  expect([...addresses(world, "east"), ...addresses(world, "west")]).toEqual([]);

  await say("planlock apply east west");
  expect(addresses(world, "east")).toEqual(['terraform_data.node["a"]', 'terraform_data.node["it\'s two"]']);
  expect(addresses(world, "west")).toEqual(["terraform_data.cache"]);
});
