import { expect } from "@jest/globals";
import { story } from "../../world/story.js";
import { open } from "../locks/events.js";
import { apply } from "../spine/app.js";
import { installed } from "./installed.js";
import { addresses, appWith, resource } from "./stacks.js";

/** Prices each change at 150, and then spoils its copy of the plan. */
const ESTIMATOR = `const fs = require("node:fs");
const changes = JSON.parse(fs.readFileSync(process.argv[2])).resource_changes;
console.log(JSON.stringify({ currency: "USD", projects: [{}], diffTotalMonthlyCost: String(150 * changes.length) }));
fs.writeFileSync(process.argv[2], "spoilt");
`;

const plan = [
  { type: "init" },
  { type: "plan" },
  { type: "run", cmd: [process.execPath, "../estimate.cjs", "$PLANLOCK_PLAN_JSON"], report: "infracost" },
  { type: "run", cmd: ["tflint", "--format=sarif"], report: "sarif", ignore_errors: true },
  { type: "run", cmd: ["head", "-c", "11000000", "/dev/zero"], report: "markdown", ignore_errors: true },
];
const files = appWith(
  { workflows: [{ tag_query: "", plan }], apply_requirements: { checks: [{ approved: { cost_threshold: 100 } }] } },
  { "estimate.cjs": ESTIMATOR },
);

story(
  "steps report a cost from the plan's JSON and tflint's findings, and too large a report is refused",
  { files, needs: ["tofu", "tflint"], env: installed("tflint") },
  async (world) => {
    const pull = await open(world, { files: { "app/main.tf": `${resource("cache")}locals {\n  idle = 1\n}\n` } });
    expect(pull.comment).toContain("2 approvals (its monthly cost changes by +150.00 USD)");
    expect(pull.comment).toContain("It printed more than 10 MB");
    expect(pull.check.annotations).toContainEqual(
      expect.objectContaining({ path: "app/main.tf", start_line: 5, title: "terraform_unused_declarations" }),
    );

    for (const approver of ["tomas", "ines"]) pull.approve(approver);
    await apply(world, pull);
    expect(addresses(world)).toEqual(["terraform_data.cache"]);
  },
);
