import { execFileSync } from "node:child_process";
import { writeFileSync, mkdirSync } from "node:fs";
import { join } from "node:path";
import { expect } from "@jest/globals";
import { story } from "../../world/story.js";
import { laptop } from "../../world/laptop.js";

story("`planlock doctor` checks what needs no job, and says how to check the rest", { needs: [] }, async (world) => {
  const { planlock } = await laptop(world);
  const origin = world.hub.repository.dir;
  const refs = () => execFileSync("git", ["for-each-ref"], { cwd: origin, encoding: "utf8" });
  const before = refs();

  const bare = await planlock(["doctor"], { env: { PLANLOCK_KEY: "short" } });
  expect(bare.code).toBe(1);
  expect(bare.stdout).toMatch(/^FAILED +The workflow.*\n.*`planlock init`/m);
  expect(bare.stdout).toMatch(/^FAILED +The key.*\n.*openssl rand/m);

  expect((await planlock(["init", "--split"])).stdout).toContain("`*-apply` GitHub environments");
  const healthy = await planlock(["doctor"], { env: { PLANLOCK_KEY: world.key } });
  expect(healthy).toMatchObject({ code: 0, stdout: expect.stringContaining("3 checks passed, 0 failed, 1 skipped.") });
  expect(healthy.stdout).toContain("gh workflow run planlock.yml -f command=doctor");
  expect(refs()).toBe(before);

  mkdirSync(join(origin, "hooks"), { recursive: true });
  writeFileSync(join(origin, "hooks/pre-receive"), "#!/bin/sh\necho a rule forbids it\nexit 1\n", { mode: 0o755 });
  const forbidden = await planlock(["doctor", "--json"]);
  expect(forbidden.code).toBe(1);
  expect(JSON.parse(forbidden.stdout).flatMap(({ problems }) => problems)).toEqual([
    { cause: expect.stringContaining("a rule forbids it"), remedy: expect.stringContaining("`locks.ledger_ref`") },
  ]);
});
