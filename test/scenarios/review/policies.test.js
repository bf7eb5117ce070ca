import { readFileSync } from "node:fs";
import { expect } from "@jest/globals";
import { story } from "../../world/story.js";
import { command, open } from "../locks/events.js";
import { expectRefusedApply } from "../spine/refusal.js";
import { installed } from "./installed.js";
import { addresses, appWith, resource } from "./stacks.js";

const EXAMPLE = new URL("../../../examples/policies/protected-databases/policy.rego", import.meta.url);
const PROTECTED = readFileSync(EXAMPLE, "utf8").replace("aws_db_instance", "terraform_data");
const NAMING = `package naming

import rego.v1

warn contains sprintf("%s has a vague name.", [resource.address]) if {
	some resource in input.resource_changes
	resource.name in data.vague
}
`;

const files = appWith(
  { policies: [{ path: "policy" }, { path: "absent", tag_query: "dir:elsewhere" }] },
  {
    "policy/protected.rego": PROTECTED,
    "policy/naming.rego": NAMING,
    "conftest.toml": 'data = ["lists"]\n',
    "lists/names.yaml": "vague: [thing]\n",
    "app/main.tf": `\n${resource("orders")}`,
  },
);

story(
  "the default branch's policies deny and warn, and only a maintainer's break-glass gets past",
  { files, needs: ["tofu", "conftest"], env: installed("conftest") },
  async (world) => {
    world.seed("app", { orders: { input: "orders" } });
    const pull = await open(world, {
      files: {
        "app/main.tf": resource("thing"),
        "policy/protected.rego": null,
        "conftest.toml": null,
        "lists/names.yaml": "vague: []\n",
      },
    });

    expect(pull.gate.state).toBe("failure");
    expect(pull.comment).toMatch(/Denied by policy[^]*orders is a database[^]*Warnings[^]*thing has a vague name/);
    const marks = pull.check.annotations.map(({ path, start_line, title }) => `${path}:${start_line} ${title}`);
    expect(marks.sort()).toEqual([
      "app/main.tf:1 Policy warning",
      "app/main.tf:2 Denied by policy",
      "app/main.tf:2 Will be destroyed",
    ]);

    pull.approve("tomas");
    await expectRefusedApply(world, pull, { cause: /A policy denies the plan of `app`/, remedy: /Change the code/ });
    pull.dismissReview("tomas");

    const breakGlass = 'planlock apply --break-glass --reason "Incident 12"';
    expect((await command(world, pull, "mira", breakGlass)).summary).toContain("lacks the maintain role");
    expect((await command(world, pull, "maya", breakGlass)).result).toBe("applied");
    expect(addresses(world)).toEqual(["terraform_data.thing"]);
    expect(pull.comment).toMatch(/@maya.*Incident 12/);
    expect(world.ledgerLog().join()).toContain("Incident 12");
  },
);
