import { onBothEngines } from "../../world/story.js";
import { chain, idOf, land, network } from "./chain.js";

onBothEngines("a chain is built, and its subnet replaced, with one approval each", {}, async (world) => {
  const first = await land(world, chain);
  expect(first).toMatch(/`dns` \|.*\| 1 \|.*Forecast: waits/);
  const [database, route] = [idOf(world, "database", "database"), idOf(world, "database", "route")];

  const second = await land(world, { "network/main.tf": network(world, "b") });
  expect(second).toMatch(
    /`terraform_data.database` in \*\*database\*\* will be destroyed.*follows from the output `subnet_id` of `network`\./,
  );
  expect(second).not.toContain("terraform_data.route");
  expect(idOf(world, "database", "database")).not.toBe(database);
  expect(idOf(world, "database", "route")).toBe(route);
  expect(world.resources("dns")["terraform_data.record"].input.value).toBe(
    `${idOf(world, "database", "database")}.example`,
  );
});
