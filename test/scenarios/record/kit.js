import { writeFileSync } from "node:fs";
import { expect } from "@jest/globals";
import { laptop } from "../../world/laptop.js";
import { applied } from "../operations/layouts.js";

export const files = (world) => ({ "app/backend.tf": world.backend("app") });
export const IN_APP = { dir: "app" };

export async function landed(world, changed) {
  const pull = await applied(world, changed);
  pull.merge("mira");
  await world.settle();
  return pull;
}

/** Runs the engine in a fresh clone's `app`, with these files added to it. */
export async function byHand(world, args, added = {}) {
  const me = await laptop(world);
  for (const [name, text] of Object.entries(added)) writeFileSync(me.path("app", name), text);
  await me.engine(["init"], IN_APP);
  expect(await me.engine(args, IN_APP)).toMatchObject({ code: 0 });
}

export async function historyIn(world, ...args) {
  const { code, stdout, stderr } = await (await laptop(world)).planlock(["history", "--json", ...args]);
  expect([code, stderr]).toEqual([0, ""]);
  return JSON.parse(stdout);
}

export const briefly = (rows) =>
  rows.map(
    ({ outcome, changes }) => `${outcome}: ${changes.map(({ action, address }) => `${action} ${address}`).join(", ")}`,
  );

export const alarmsIn = (world) => world.issues.filter(({ title }) => title.endsWith("outside planlock"));

export const approvalIn = (reply) => /restore \S+ --approve [0-9a-f]{8} --reason/.exec(reply)[0] + " damaged";
