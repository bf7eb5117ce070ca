import { linkSync, mkdirSync, readdirSync, realpathSync, statSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";

// Each engine looks for hashicorp/NAME under its own default host, and conda-forge fills only Terraform's.
const HOSTS = ["registry.terraform.io", "registry.opentofu.org"];

/** Copies would do, but the AWS provider is over a gigabyte. */
function linkTree(from, to) {
  if (statSync(from).isDirectory()) {
    for (const name of readdirSync(from)) linkTree(join(from, name), join(to, name));
    return;
  }
  mkdirSync(dirname(to), { recursive: true });
  linkSync(realpathSync(from), to);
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
