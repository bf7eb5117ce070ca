import { linkSync, mkdirSync, readdirSync, realpathSync, statSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";

// Each engine looks for hashicorp/NAME under its own default host, and conda-forge fills only Terraform's.
const HOSTS = ["registry.terraform.io", "registry.opentofu.org"];

/** An engine hashes a provider's files at every command, which for the AWS provider's 1.3 GB can take ten seconds. */
const LARGEST_LINKED = 100 * 2 ** 20;

/** Links each file, or puts a script that starts it in the place of a large one. */
function linkTree(from, to) {
  if (statSync(from).isDirectory()) {
    for (const name of readdirSync(from)) linkTree(join(from, name), join(to, name));
    return;
  }
  mkdirSync(dirname(to), { recursive: true });
  if (statSync(from).size <= LARGEST_LINKED) return linkSync(realpathSync(from), to);
  const program = `'${realpathSync(from).replaceAll("'", "'\\''")}'`;
  writeFileSync(to, `#!/bin/sh\nexec ${program} "$@"\n`, { mode: 0o755 });
}

/** Builds a filesystem mirror of the providers in a conda prefix, and returns the CLI configuration file for it. */
export function buildProviderMirror(prefix) {
  const plugins = join(prefix, "plugins");
  const mirror = join(prefix, "mirror");
  for (const source of readdirSync(plugins)) {
    for (const host of HOSTS) linkTree(join(plugins, source), join(mirror, host));
  }

  // With no direct block, a provider that the mirror lacks is an error instead of a download.
  const file = join(prefix, "mirror.tfrc");
  writeFileSync(
    file,
    `disable_checkpoint = true

provider_installation {
  filesystem_mirror {
    path = ${JSON.stringify(mirror)}
  }
}
`,
  );
  return file;
}
