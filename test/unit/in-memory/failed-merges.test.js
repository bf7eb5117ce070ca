// A merge's approval is for one apply, so a person has to ask for another.
import { expect } from "@jest/globals";
import { Fault } from "../../simulator/runner/fault.js";
import { config, server, stack, story } from "./story.js";

const files = { ...stack("app"), ...config({ mode: "after-merge" }) };

story("neither a push nor a sweep tries a failed apply again", { files }, async (world) => {
  const pull = world.openPull(server("app", "small"));
  await world.settle();
  pull.approve("tomas");
  pull.merge("mira");
  const merged = world.pending.find(({ event }) => event.name === "push");
  await world.finish(world.start(merged, { fault: new Fault("is refused by the cloud", { below: () => 0 }) }));
  await world.settle();

  world.push({ "README.md": "Hello" }, "ines");
  await world.sweep();
  const [issue] = world.issues;
  expect(world.serverIn("app")).toBeUndefined();
  expect(issue.body).toMatch(/The apply of `app` failed.*planlock plan/s);

  await world.command(issue, "mira", "plan");
  expect([world.serverIn("app"), world.issues]).toEqual(["small", []]);
});
