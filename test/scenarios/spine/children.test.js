import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "@jest/globals";
import { scene } from "../../world/story.js";
import { apply, approvedPull, files } from "./app.js";

const TALKS_TO_THE_RUNNER = `resource "terraform_data" "noisy" {
  input = <<-TEXT
    ::error::modern-from-the-plan
    and ##[error]legacy-from-the-plan
  TEXT

  provisioner "local-exec" {
    command = "env > \\"$ENV_DUMP\\"; cat commands.txt"
  }
}
`;

const COMMANDS = "::set-output name=forged::modern-from-the-apply\n##[warning]legacy-from-the-apply\n";

scene(
  "the engine and its children",
  { files },
  async (world) => {
    const pull = await approvedPull(world, { "app/main.tf": TALKS_TO_THE_RUNNER, "app/commands.txt": COMMANDS });
    const env = { ENV_DUMP: join(world.dir, "env"), KEY_BY_ANOTHER_NAME: world.key, CLOUD_REGION: "north" };
    expect((await apply(world, pull, { env })).result).toBe("applied");
    return readFileSync(env.ENV_DUMP, "utf8");
  },
  {
    "are shown in the log, but issue no workflow command": ({ runs: [plan, applied] }) => {
      expect(plan.log).toMatch(/::error::modern-from-the-plan[^]*legacy-from-the-plan/);
      expect(applied.log).toMatch(/modern-from-the-apply[^]*legacy-from-the-apply/);
      expect([...plan.commands, ...applied.commands].filter(({ message }) => message.includes("-from-the-"))).toEqual(
        [],
      );
      expect(Object.keys(applied.outputs)).toEqual(["result", "summary", "stacks"]);
    },

    "get the job's environment without the tokens, the key or the runner's command files": (world, environment) => {
      const [{ token, runtimeToken }] = world.hub.runs.at(-1).jobs;
      expect(environment).toContain("CLOUD_REGION=north");
      for (const secret of [token, runtimeToken, world.key]) expect(environment).not.toContain(secret);
      expect(environment).not.toMatch(/^(INPUT_|GITHUB_(OUTPUT|ENV|PATH|STEP_SUMMARY)=)/m);
    },
  },
);
