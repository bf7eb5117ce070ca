import { expect } from "@jest/globals";
import { story } from "../../world/story.js";
import { command, sweep } from "../locks/events.js";
import { marker } from "../monorepo/marker.js";
import { contentsOf, pageOf, SANDBOXED } from "./workspaces.js";

const HOUR = 3_600_000;

// A destroy-time provisioner runs only from code that still declares it.
const STICKY = `resource "terraform_data" "bucket" {
  input = "files"

  provisioner "local-exec" {
    when    = destroy
    command = "test -z \\"$NOT_EMPTY\\""
  }
}
`;

story("the sweep destroys a sandbox that has outlived its time or its pull request", SANDBOXED, async (world) => {
  const woken = () => world.events.map(({ payload: { inputs } }) => `${inputs.command} ${inputs["pull-request"]}`);
  const old = world.openPull({ files: { "app/bucket.tf": STICKY } });
  const young = world.openPull({ files: { "app/cache.tf": marker("cache") } });
  expect((await command(world, old, "mira", "planlock sandbox")).result).toBe("applied");
  expect(contentsOf(world, "app", "pr-1")).toEqual({ bucket: "files", server: "tiny" });
  // This push is never heard of, and its code would destroy the bucket without the provisioner.
  old.push({ "app/bucket.tf": null });
  world.advance(3 * HOUR);

  // The other one's runner is lost before it can record what it has built.
  const isBuilt = () => contentsOf(world, "app", "pr-2")?.cache !== undefined;
  expect((await command(world, young, "mira", "planlock sandbox", { killAt: { match: isBuilt } })).killed).toBe(true);

  // The events that opened the pull requests were lost, so the sweep has them planned too.
  await sweep(world);
  expect(woken()).toEqual(["sandbox 1", "plan 1", "plan 2"]);
  expect(await world.next({ env: { NOT_EMPTY: "1" } })).toMatchObject({ code: 1, result: "apply-failed" });
  expect(contentsOf(world, "app", "pr-1")).toEqual({ bucket: "files" });
  expect(contentsOf(world, "app", "pr-2")).toHaveProperty("cache");
  expect(pageOf(old)).toContain("could not be destroyed");
  expect(world.issues).toMatchObject([{ title: "The sandbox of #1 could not be destroyed", state: "open" }]);
  expect(world.issues[0].body).toContain("planlock sandbox --destroy");

  // Its close event is lost too.
  young.close();
  world.deleteBranch(young.branch);
  await sweep(world);
  expect(woken()).toEqual(["sandbox 1", "sandbox 2", "plan 1"]);
  await world.settle();
  for (const pull of [old, young]) {
    expect(contentsOf(world, "app", `pr-${pull.number}`)).toBeUndefined();
    expect(pageOf(pull)).toContain("is destroyed");
  }
  expect(world.issues).toMatchObject([{ state: "closed" }]);
  expect(world.ledger().locks).toEqual({});
});
