// One story that both the scenario world and the simulator can play, and all that people see of it.
import * as code from "../../simulator/team/code.js";

export const FILES = {
  [code.CONFIG]: JSON.stringify({
    apply_requirements: { checks: [{ tag_query: "", approved: { enabled: true, any_of_count: 1 } }] },
  }),
  "net/backend.tf": code.backend('"net"'),
  "app/backend.tf": code.backend('"app"'),
};

/** Ids, times, addresses and the order of the engine's messages differ from one world to the next. */
const comparable = (text) =>
  text
    .replace(/<!--.*?-->|\(https?:[^)]*\)|```\n[^]*?```/g, "")
    .replace(/[0-9a-f]{8}-[0-9a-f-]{27}|\b[0-9a-f]{7,12}\b/g, "ID")
    .replace(/\d{4}-\d\d-\d\d \d\d:\d\d/g, "TIME");

/** `world` has `hub`, `openPull(author, files)`, and `settle()`, which gives the results of the jobs that it ran. */
export async function playShared(world) {
  const seen = [];
  async function settle(...pulls) {
    const results = await world.settle();
    const threads = pulls.map(({ state, gate, comment, replies }) => [
      state,
      gate,
      ...[comment, ...replies].map(comparable),
    ]);
    seen.push({ results, threads, locks: world.hub.deployments.map(({ description }) => description) });
  }

  const first = world.openPull("mira", {
    "net/secret.tf": code.secretOutput,
    "app/reads.tf": code.reader("reads", "net", "password"),
  });
  const second = world.openPull("ines", { "net/fails.tf": code.failingResource("fails", "now") });
  await settle(first, second);
  first.say("mira", "planlock apply");
  await settle(first);
  first.approve("tomas");
  first.say("mira", "planlock apply net");
  await settle(first);
  first.close();
  second.say("ines", "planlock adopt net");
  await settle(first, second);
  second.approve("tomas");
  second.say("ines", "planlock apply");
  await settle(second);
  return { seen, issues: world.hub.issues.map(({ title, state }) => [title.replace(/^change.*/i, ""), state]) };
}
