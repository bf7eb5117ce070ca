// What each version of an engine, or of Terragrunt, can do.
import coerce from "semver/functions/coerce.js";
import gte from "semver/functions/gte.js";
import type { EngineName } from "../stacks/stack.js";
import { UserError } from "../user-error.js";

export interface Release {
  name: EngineName;
  version: string;
}

export const OLDEST = { terraform: "1.5", tofu: "1.9", terragrunt: "0.79" };
export const TITLES = { terraform: "Terraform", tofu: "OpenTofu", terragrunt: "Terragrunt" };

/** A pre-release counts as the release that it leads to. */
export const isAtLeast = (version: string, bound: string): boolean =>
  gte(coerce(version) ?? "0.0.0", coerce(bound) ?? "0.0.0");

export const tooOld = (name: keyof typeof OLDEST, version?: string): UserError =>
  new UserError(
    `${version ? `${TITLES[name]} ${version}` : `This ${TITLES[name]}`} is too old: planlock needs ${OLDEST[name]} or newer.`,
    "Install a newer version, and raise any setting or version file that asks for this one.",
  );

/** The version from which each command takes `-var` and `-var-file`, and has a use for them. */
const TAKES_VARIABLES: Record<EngineName, Record<string, string | undefined>> = {
  terraform: {
    ...{ test: "1.6", apply: "1.10", init: "1.15", validate: "1.15", show: "1.15" },
    ...{ "state pull": "1.15", "state push": "1.15" },
  },
  tofu: {
    ...{ init: "1.8", validate: "1.8", test: "1.8", show: "1.8", output: "1.8", "force-unlock": "1.8" },
    ...{ "state pull": "1.8", "state push": "1.8", "state list": "1.8" },
    ...{ "workspace select": "1.8", "workspace new": "1.8", "workspace delete": "1.8" },
    apply: "1.11",
  },
};

export function takesVariables({ name, version }: Release, command: string): boolean {
  const since = TAKES_VARIABLES[name][command];
  return since !== undefined && isAtLeast(version, since);
}

/** Whether an apply reads the variables again, and stops at one that differs from its saved plan's. */
export const rereadsVariables = ({ name, version }: Release): boolean =>
  name === "tofu" ? isAtLeast(version, "1.11") : isAtLeast(version, "1.10") && !isAtLeast(version, "1.10.2");
