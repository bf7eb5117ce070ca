import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, rmSync, statSync, truncateSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { buildProviderMirror } from "../../../scripts/tools/provider-mirror.js";

test("the mirror holds a small script that starts a large provider", () => {
  const prefix = mkdtempSync(join(tmpdir(), "it's a mirror-"));
  try {
    mkdirSync(join(prefix, "plugins/host"), { recursive: true });
    const provider = join(prefix, "plugins/host/provider");
    writeFileSync(provider, '#!/bin/sh\necho "started with $1"\nexit\n', { mode: 0o755 });
    truncateSync(provider, 2 ** 30);

    buildProviderMirror(prefix);

    const script = join(prefix, "mirror/registry.opentofu.org/provider");
    expect(statSync(script).size).toBeLessThan(1000);
    expect(execFileSync(script, ["one word"], { encoding: "utf8" })).toBe("started with one word\n");
  } finally {
    rmSync(prefix, { recursive: true });
  }
});
