import { expect } from "@jest/globals";
import { laptop } from "../../world/laptop.js";
import { story } from "../../world/story.js";
import { applied, command, open, resource } from "../operations/layouts.js";
import { acrossUpgrade } from "../upgrade/across.js";
import { alarmsIn, briefly, files, historyIn, landed } from "./kit.js";

const SECRET = "hunter2-hunter2";
const KEYED = `variable "name" {
  sensitive = true
}
resource "terraform_data" "user" {
  for_each = toset([nonsensitive(var.name), "plain"])
  input    = "a-value-of-the-code"
}
`;
const FAILS = `resource "terraform_data" "fails" {
  depends_on = [terraform_data.b]
  provisioner "local-exec" {
    command = "exit 1"
  }
}
${resource("never", "after-${terraform_data.fails.id}")}`;

story(
  "the history has what each apply changed, and code that can be checked out",
  { files, env: { TF_VAR_name: SECRET } },
  async (world) => {
    const first = await applied(world, { "app/a.tf": resource("a", "one"), "app/users.tf": KEYED });
    const [early, base] = [first.head, world.tip("main")];
    first.push({ "app/a.tf": resource("a", "two") });
    await world.settle();
    first.approve("tomas");
    await command(world, first, "mira", "apply");
    expect((await historyIn(world)).at(-1)).toMatchObject({ commit: first.head, base });
    first.merge("mira", "squash");
    await world.settle();

    const second = await open(world, { "app/b.tf": resource("b", "one"), "app/fails.tf": FAILS });
    await command(world, second, "maya", 'apply --break-glass --reason "=1+1, she said"');
    const rows = await historyIn(world, "app");
    expect(briefly(rows)).toEqual([
      'applied: create terraform_data.a, create terraform_data.user["***"], create terraform_data.user["plain"]',
      "applied: update terraform_data.a",
      "failed: create terraform_data.b, create terraform_data.fails",
    ]);
    expect(rows).toMatchObject([
      { commit: early, base },
      {
        commit: world.tip("main"),
        base: null,
        pull: 1,
        by: "mira",
        approvers: ["tomas"],
        exception: null,
        rule: { kind: "reviews", needs: "an approval", commit: base },
      },
      { by: "maya", exception: "break-glass: =1+1, she said", changes: [{ action: "create" }, { unsure: true }] },
    ]);
    expect(JSON.stringify([world.ledger(), world.ledgerLog()])).not.toMatch(/hunter2|a-value-of-the-code/);
    expect(alarmsIn(world)).toEqual([]);

    expect(await historyIn(world, "--address", "terraform_data.user")).toEqual([rows[0]]);
    expect(await historyIn(world, "--since", rows[1].at, "--until", `${rows[1].at.slice(0, 19)}Z`)).toEqual([rows[1]]);
    const { planlock } = await laptop(world);
    const { stdout } = await planlock(["history", "--csv"]);
    expect(stdout).toContain(',maya,,"break-glass: =1+1, she said",');
    expect((await planlock(["history", "--address", "terraform_data.*"])).stderr).toContain("is no address");
    expect(await planlock(["history", "ap"])).toMatchObject({
      code: 1,
      stderr: expect.stringContaining("No stack here matches `ap`"),
    });
  },
);

story("no cell of the CSV file is a formula", {}, async (world) => {
  await applied(world, { "=sum/backend.tf": world.backend("sum"), "=sum/a.tf": resource("a", "one") });
  expect((await (await laptop(world)).planlock(["history", "--csv"])).stdout).toMatch(
    /^at,since,stack,.*\n[^,]+,,'=sum,,applied,1,/,
  );
});

for (const [mode, finish] of [
  ["after-merge", (world, pull) => (pull.merge("mira"), world.settle())],
  ["train", (world, pull) => command(world, pull, "mira", "queue")],
])
  story(
    `in ${mode} mode a row has its pull request and its merge`,
    { files: (world) => ({ ...files(world), ".github/planlock.yml": `mode: ${mode}` }) },
    async (world) => {
      const pull = await open(world, { "app/a.tf": resource("a", "one") });
      pull.approve("tomas");
      await finish(world, pull);
      expect(await historyIn(world)).toMatchObject([
        { pull: pull.number, commit: world.tip("main"), base: null, approvers: ["tomas"] },
      ]);
    },
  );

acrossUpgrade(
  "an earlier version's applies are listed with what is known of them",
  { files },
  async (world, upgrade) => {
    await landed(world, { "app/a.tf": resource("a", "one") });
    upgrade();
    await landed(world, { "app/a.tf": resource("a", "two") });
    expect(await historyIn(world)).toMatchObject([
      {
        outcome: "applied",
        pull: 1,
        approvers: ["tomas"],
        changes: [],
        note: expect.stringContaining("recorded no addresses"),
      },
      { outcome: "applied", pull: 2, changes: [{ action: "update" }], note: null },
    ]);
  },
);
