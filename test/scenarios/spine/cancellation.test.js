import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "@jest/globals";
import { story } from "../../world/story.js";
import { activeLocks, addresses, approvedPull, files, resource } from "./app.js";
import { wrapEngine } from "./wrapped-engine.js";

const NEVER_ENDS = `${resource("network")}
resource "terraform_data" "slow" {
  depends_on = [terraform_data.network]

  provisioner "local-exec" {
    command = "exec sleep 600"
  }
}
`;

const RECORDS_SIGNALS = `#!/usr/bin/env node
const engine = require("node:child_process").spawn(process.env.REAL_ENGINE, process.argv.slice(2), { stdio: "inherit" });
for (const signal of ["SIGINT", "SIGTERM"]) {
  process.on(signal, () => {
    require("node:fs").appendFileSync(process.env.SIGNALS, signal + "\\n");
    engine.kill(signal);
  });
}
engine.on("exit", (code) => process.exit(code ?? 1));
`;

story(
  "a cancelled apply gets one SIGINT, is waited for and is recorded",
  { files, inputs: { engine: "tofu" } },
  async (world) => {
    const pull = await approvedPull(world, { "app/main.tf": NEVER_ENDS });
    const env = { ...wrapEngine(world, RECORDS_SIGNALS), SIGNALS: join(world.dir, "signals") };
    pull.say("mira", "planlock apply");
    const job = world.start(world.events[0], { env });
    await job.logged(/terraform_data\.slow.*Executing/);

    // The engine is held in the middle of its shutdown, which is when the runner's second signal comes.
    const unlocking = world.faults.pause("state/unlock", { when: "before" });
    job.signal("SIGINT");
    await unlocking.reached;
    job.signal("SIGTERM");
    unlocking.resume();

    expect((await job.finished).result).toBe("interrupted");
    expect(readFileSync(env.SIGNALS, "utf8")).toBe("SIGINT\n");
    expect(addresses(world)).toContain("terraform_data.network");
    expect(world.stateBackend.lockOf("app")).toBeUndefined();
    expect(pull.replies.at(-1)).toMatch(/was interrupted[^]*Done:\n- `terraform_data.network`/);
    expect(pull.gate.state).toBe("failure");
    expect(activeLocks(world)).toHaveLength(1);
  },
);
