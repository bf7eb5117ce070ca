import compare from "semver/functions/compare.js";
import { quote } from "./render/prose.js";
import { ENGINES, type EngineName, type Stack } from "./stacks/stack.js";
import { UserError } from "./user-error.js";

type Asking = Pick<Stack, "engine" | "versionFiles" | "requiredVersions">;

/** Which versions of an engine will do for a stack. */
export interface Wanted {
  /** Who asks for what, to start a sentence. */
  asked: string;
  /** Set where only one will do, so that no list of releases is needed. */
  exact?: string;
  oldest?: boolean;
  admits: (version: string) => boolean;
}

const WHOLE = /^\d+\.\d+\.\d+(-[a-z\d.]+)?$/i;
const RELEASE = /^(0|[1-9]\d*)(\.(0|[1-9]\d*)){2}$/;
/** Words of tfenv, tenv and asdf that leave the choice to `required_version`. */
const OPEN = /^(latest(-allowed|-stable)?|min-required|system)$/;
const CONSTRAINT = /^\s*(=|!=|[<>]=?|~>)?\s*v?(\d{1,9}(?:\.\d{1,9}){0,2})\s*$/;

/** One engine can leave a state that the other no longer reads, so planlock never guesses between them. */
export function engineNameOf({ engine, versionFiles }: Asking, onPath: EngineName[]): EngineName {
  const pinned = ENGINES.filter((name) => versionFiles.some((file) => file.engine === name));
  const name = engine.name ?? [onPath, pinned].find(({ length }) => length === 1)?.[0];
  if (name) return name;
  throw onPath.length > 0
    ? new UserError("Both `terraform` and `tofu` are on PATH.", "Choose one with the `engine` input.")
    : new UserError(
        "Neither `terraform` nor `tofu` is on PATH.",
        "Install one in a step before planlock's, or give `engine` a `name` and a `version` in `.github/planlock.yml`.",
      );
}

export const exactly = (version: string, asked: string): Wanted => ({
  asked,
  exact: WHOLE.test(version) ? version : undefined,
  admits: (other) => other === version,
});

/** Undefined where nothing asks for a version. */
export function wantedBy({ engine, versionFiles, requiredVersions }: Asking, name: EngineName): Wanted | undefined {
  const file = engine.version ? undefined : versionFiles.find((each) => each.engine === name);
  const pin = (engine.version ?? file?.version)?.replace(/^v(?=\d)/, "");
  const pinned = pin && `${file ? quote(file.file) : "The configuration"} asks for ${name} ${quote(pin)}`;
  if (pinned && WHOLE.test(pin)) return exactly(pin, pinned);
  if (pinned && !OPEN.test(pin) && !/^\d+(\.\d+)?$/.test(pin))
    throw new UserError(`${pinned}, which is not a version.`, "Write it as `1.9.8`, `1.9` or `latest`.");

  // What cannot be read here is left to the engine, whose error names the line.
  const constraints = requiredVersions[name].flatMap((list) => list.split(",")).filter((each) => CONSTRAINT.test(each));
  const required = quote(constraints.map((each) => each.trim()).join(", "));
  if (!pinned && constraints.length === 0) return undefined;
  return {
    asked: pinned
      ? pinned + (constraints.length > 0 ? ` within ${required}` : "")
      : `\`required_version\` asks for ${name} ${required}`,
    oldest: pin === "min-required",
    admits: (version) =>
      (!pin || OPEN.test(pin) || version.startsWith(`${pin}.`)) && constraints.every((each) => meets(version, each)),
  };
}

/** A pre-release is installed only where it is asked for by name. */
export function bestOf(releases: string[], { admits, oldest }: Wanted): string | undefined {
  const admitted = releases.filter((version) => RELEASE.test(version) && admits(version));
  return admitted.sort(compare).at(oldest ? 0 : -1);
}

/** Terraform's operators, which differ from npm's: `1.9` is 1.9.0 alone, and `~> 1.9` admits 1.10. */
function meets(version: string, constraint: string): boolean {
  const [, operator = "=", bound = ""] = CONSTRAINT.exec(constraint) ?? [];
  const parts = bound.split(".").map(Number);
  const core = version.replace(/[-+].*/, "");
  const order = compare(core, [...parts, 0, 0].slice(0, 3).join("."));
  if (operator === "~>")
    return order >= 0 && parts.slice(0, -1).every((part, at) => Number(core.split(".")[at]) === part);
  if (operator === "!=") return order !== 0;
  return operator.includes(order === 0 ? "=" : order < 0 ? "<" : ">");
}
