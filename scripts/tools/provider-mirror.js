import { cpSync, readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";

// Each engine looks for hashicorp/NAME under its own default host, and conda-forge fills only Terraform's.
const HOSTS = ["registry.terraform.io", "registry.opentofu.org"];

/** Builds a filesystem mirror of the providers in a conda prefix, and returns the CLI configuration file for it. */
export function buildProviderMirror(prefix) {
  const plugins = join(prefix, "plugins");
  const mirror = join(prefix, "mirror");
  for (const source of readdirSync(plugins)) {
    for (const host of HOSTS) cpSync(join(plugins, source), join(mirror, host), { recursive: true, dereference: true });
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
