import { rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "@jest/globals";
import { story } from "../../world/story.js";
import { activeLocks, addresses, apply, approvedPull, files, resource } from "./app.js";

// The report cannot be written while a file sits where its folder should be.
const chain = (folder) => `${resource("network")}
resource "local_file" "report" {
  filename = "${folder}/report.txt"
  content  = terraform_data.network.input
}

resource "terraform_data" "service" {
  depends_on = [local_file.report]
}
`;

story(
  "a failed apply keeps the lock, says how far it got, and is retried on the same approval",
  { files, needs: ["tofu", "providers"] },
  async (world) => {
    const folder = join(world.dir, "reports");
    const pull = await approvedPull(world, { "app/main.tf": chain(folder) });
    writeFileSync(folder, "");

    expect(await apply(world, pull)).toMatchObject({ code: 1, result: "apply-failed" });
    expect(addresses(world)).toEqual(["terraform_data.network"]);
    expect(pull.replies.at(-1)).toContain("not a directory");
    expect(pull.replies.at(-1)).toContain(
      "Done:\n- `terraform_data.network`\n\nFailed:\n- `local_file.report`\n\nNot started:\n- `terraform_data.service`",
    );
    expect(pull.comment).toMatch(/failed, which used up its plan\s+.*`planlock plan`/);
    expect(pull.gate.state).toBe("failure");
    expect(activeLocks(world)).toHaveLength(1);
    expect(world.stateBackend.lockOf("app")).toBeUndefined();

    rmSync(folder);
    pull.say("mira", "planlock plan");
    await world.last();
    expect(pull.comment).toContain("Plan: 2 to add");
    expect((await apply(world, pull)).result).toBe("applied");
    expect(addresses(world)).toEqual(["local_file.report", "terraform_data.network", "terraform_data.service"]);
    expect(pull.comment).toMatch(/- Applied `app`.*approved by @tomas.*\n- Failed to apply `app`/);
    expect(pull.gate.state).toBe("success");
  },
);
