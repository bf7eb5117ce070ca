import { expect } from "@jest/globals";
import { story } from "../../world/story.js";
import { apply, approvedPull } from "../spine/app.js";
import { expectRefusedApply } from "../spine/refusal.js";
import { addresses, appWith, resource } from "./stacks.js";

const role = (name, comment = "") => ({ "app/locals.tf": `${comment}locals {\n  role = "${name}"\n}\n` });
const GRANT = { "app/main.tf": resource("user") + resource("grant", "${terraform_data.user.id}:${local.role}") };
const files = appWith({}, role("reader"));

story("a stale plan whose successor differs behind an unknown needs a new approval", { files }, async (world) => {
  const pull = await approvedPull(world, GRANT);
  world.push("main", role("admin"));

  await expectRefusedApply(world, pull, { cause: /terraform_data\.grant.*`local\.role`/, remedy: /new approval/ });
  await expectRefusedApply(world, pull, { cause: /`tomas` approved before/, remedy: /approve it/ });

  pull.approve("tomas");
  expect((await apply(world, pull)).result).toBe("applied");
  expect(world.resources("app")["terraform_data.grant"].input.value).toMatch(/:admin$/);
});

const SESSION = `variable "session" {
  type = string
}

resource "terraform_data" "call" {
  provisioner "local-exec" {
    command = "echo \${var.session} | grep -q tuesday"
  }
}
`;

story(
  "an approval survives a rebase that leaves the plan alone, and a volatile variable comes from the job that applies",
  { files: appWith({ volatile_variables: ["session"] }, role("reader")) },
  async (world) => {
    const on = (day) => ({ env: { TF_VAR_session: `${day}-4f1c9a` } });
    const pull = await approvedPull(world, { ...GRANT, "app/call.tf": SESSION }, on("sunday"));
    world.push("main", role("reader", "# Least privilege.\n"));
    pull.rebase();
    expect((await world.last(on("monday"))).result).toBe("planned");

    expect((await apply(world, pull, on("tuesday"))).result).toBe("applied");
    expect(addresses(world)).toContain("terraform_data.call");
    expect(pull.comment).toContain("approved by @tomas");
    expect(world.everythingSent()).not.toContain("4f1c9a");
  },
);
