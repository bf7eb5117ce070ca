import { expect } from "@jest/globals";
import { story } from "../../world/story.js";
import { activeLocks, addresses, apply, change, files, resource } from "./app.js";
import { expectRefusedApply } from "./refusal.js";

story("only an independent writer's approval of what was shown permits an apply", { files }, async (world) => {
  const pull = world.openPull({ author: "mira", files: change, draft: true });
  pull.push({ "app/main.tf": resource("cache", "large") }, { by: "ines" });
  pull.approve("tomas");
  await world.last();
  expect(pull.comment).toContain("Speculative");
  expect(activeLocks(world)).toEqual([]);
  await expectRefusedApply(world, pull, { cause: /is a draft/, remedy: /Mark it ready for review/ });

  pull.markReady();
  await world.last();
  // GitHub takes no review from an author, so all that planlock owes the author is not to ask for one.
  expect(pull.comment).toContain("A writer other than `mira` and `ines` approves");
  pull.approve("ines");
  pull.approve("rex");
  pull.requestChanges("maya");
  const answer = await expectRefusedApply(world, pull, {
    cause: /needs an approval/,
    remedy: /Ask a writer who did not make the change/,
  });
  expect(answer).toContain("`tomas` approved before this diff and plan were shown");
  expect(answer).toContain("`ines` last changed the diff");
  expect(answer).toMatch(/`maya` requested changes.*have that review dismissed/);

  pull.approve("maya");
  await expectRefusedApply(world, pull, {
    by: "rex",
    cause: /`rex` lacks the write role/,
    remedy: /Ask somebody with write access/,
  });

  // A rebase that changes neither the diff nor the plan keeps the approval, even when the approver makes it.
  world.push("main", { "README.md": "# Infrastructure\n" });
  pull.rebase({ by: "maya" });
  await world.last();
  expect((await apply(world, pull)).result).toBe("applied");
  expect(addresses(world)).toEqual(["terraform_data.cache"]);
  expect(pull.comment).toContain("by @mira, approved by @maya,");
});
