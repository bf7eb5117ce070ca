// In a merge group, a stack seems deleted where only opening the others can show that it has moved.
import { expect } from "@jest/globals";
import { backendByVariable } from "../../simulator/team/code.js";
import { planIdOn, server, story } from "./story.js";

const at = (dir) => ({ [`${dir}/backend.tf`]: backendByVariable("app"), ...server(dir, "small") });

for (const example of ["one-job.yml", "split-jobs.yml"]) {
  story(`${example}: a group that moves a stack passes`, { files: at("app"), example }, async (world) => {
    await world.checkDrift();
    await world.command(world.issues[0], "tomas", `apply ${planIdOn(world.issues[0])}`);
    const pull = world.openPull({ "app/backend.tf": null, "app/server.tf": null, ...at("new") });
    await world.settle();
    const group = pull.enqueue("mira");
    await world.settle();
    expect([group.gate.state, world.serverIn("app")]).toEqual(["success", "small"]);
  });

  story(
    `${example}: a group that slips a deletion in fails`,
    { files: { ...at("app"), "README.md": "" }, example },
    async (world) => {
      await world.checkDrift();
      await world.command(world.issues[0], "tomas", `apply ${planIdOn(world.issues[0])}`);
      const pull = world.openPull({
        "app/backend.tf": null,
        "app/server.tf": null,
        "new/backend.tf": backendByVariable("new"),
      });
      await world.settle();
      world.hub.settings.requiredStatuses = [];
      const group = pull.enqueue("mira");
      await world.settle();
      expect([group.gate.state, world.serverIn("app")]).toEqual(["failure", "small"]);
    },
  );
}
