import { expect } from "@jest/globals";
import { encryptionFile, PASSPHRASE } from "../../world/encryption.js";
import { story } from "../../world/story.js";
import { applied, command, inBothLayouts, liveIn, open, resource, twoStacks } from "../operations/layouts.js";
import { alarmsIn, approvalIn, briefly, files, historyIn, landed } from "./kit.js";

inBothLayouts(
  "an emptied state gets its backup back, once another person has approved that",
  { files: twoStacks({}) },
  async (world) => {
    await landed(world, { "prod/cache.tf": resource("cache", "new") });
    world.stateBackend.write("prod", { ...world.state("prod"), serial: 9, resources: [] });
    const pull = await open(world, { "prod/notes.tf": "# touched\n" });
    const [issue] = alarmsIn(world);

    const request = await command(world, issue, "maya", "restore prod");
    expect(request).toMatch(/would gain 2 objects and forget 0 objects[^]*Gains\*\*\n\n- `terraform_data.cache`/);
    expect(await command(world, issue, "maya", approvalIn(request))).toContain("may not approve it");
    expect(liveIn(world, "prod")).toEqual([]);

    await command(world, issue, "maya", approvalIn(await command(world, issue, "mira", "restore prod")));
    expect([liveIn(world, "prod"), issue.state]).toEqual([["new", "small"], "closed"]);
    expect(pull.comment).toContain("### No changes");
    expect((await historyIn(world)).at(-1)).toMatchObject({
      outcome: "restored",
      by: "mira",
      approvers: ["maya"],
      exception: "restore: damaged",
    });
  },
);

story("a first state that could not be saved is restored without a laptop", { files }, async (world) => {
  const pull = await open(world, { "app/a.tf": resource("a", "one") });
  pull.approve("tomas");
  world.stateBackend.refuseWrites = true;
  expect(await command(world, pull, "mira", "apply")).toContain("`planlock restore app`");
  const approval = approvalIn(await command(world, pull, "mira", "restore app"));
  expect(await command(world, pull, "maya", approval)).toMatch(/state push` failed[^]*give the command again/);

  world.stateBackend.refuseWrites = false;
  await command(world, pull, "maya", approval);
  await command(world, pull, "mira", "plan");
  expect([liveIn(world, "app"), pull.gate.state, alarmsIn(world)]).toEqual([["one"], "success", []]);
});

const ENCRYPTED = encryptionFile(["state", "plan"], { enforced: true });

story(
  "an unsaved state that OpenTofu has encrypted is restored without a laptop",
  { files, inputs: { "var-files": "prod.tfvars" } },
  async (world) => {
    await landed(world, {
      "app/a.tf": resource("a", "one"),
      "app/encryption.tf": `variable "key" {}\n${encryptionFile(["state"], { passphrase: "var.key" })}`,
      "app/prod.tfvars": `key = "${PASSPHRASE}"\n`,
    });
    const pull = await open(world, { "app/b.tf": resource("b", "two") });
    pull.approve("tomas");
    world.stateBackend.refuseWrites = true;
    await command(world, pull, "mira", "apply");
    world.stateBackend.refuseWrites = false;

    const request = await command(world, pull, "mira", "restore app");
    expect(request).toMatch(/would gain 1 object and forget 0[^]*Gains\*\*\n\n- `terraform_data.b`/);
    expect(await command(world, pull, "maya", approvalIn(request))).toContain("is restored");
    await command(world, pull, "mira", "plan");
    expect([pull.gate.state, alarmsIn(world)]).toEqual(["success", []]);
    expect(world.state("app")).toHaveProperty("encrypted_data");
  },
);

story(
  "a restore that dies after its push is found, and an encrypted state stays encrypted",
  { files },
  async (world) => {
    await landed(world, { "app/a.tf": resource("a", "one"), "app/encryption.tf": ENCRYPTED });
    const pull = await applied(world, { "app/b.tf": resource("b", "two") });
    const request = await command(world, pull, "mira", "restore app");
    expect(request).toMatch(/CAUTION[^]*Forgets\*\*\n\n- `terraform_data.b`/);
    pull.say("maya", `planlock ${approvalIn(request)}`);
    await world.last({ killAt: { write: 1, when: "after", match: "state/write" } });
    world.stateBackend.release("app");
    expect(pull.gate.state).toBe("failure");

    await command(world, pull, "mira", "plan");
    expect(pull.comment).toContain("### Plan: 1 to add");
    expect(world.state("app")).toHaveProperty("encrypted_data");
    expect(briefly(await historyIn(world)).at(-1)).toBe("restored: delete terraform_data.b");
  },
);

const KEYED = `variable "name" {
  sensitive = true
}
resource "terraform_data" "user" {
  for_each = toset([nonsensitive(var.name), "plain"])
}
`;

story("a restore, which has no plan, shows only the keys that a plan has shown", { files }, async (world) => {
  await landed(world, { "app/a.tf": resource("a", "one") });
  const pull = await landed(world, { "app/users.tf": KEYED, "app/secret.auto.tfvars": 'name = "hunter2-hunter2"\n' });
  expect(await command(world, pull, "mira", "restore app")).toContain(
    '- `terraform_data.user["***"]`\n- `terraform_data.user["plain"]`',
  );
  expect(JSON.stringify(world.ledger()) + world.everythingSent()).not.toContain("hunter2");
});
