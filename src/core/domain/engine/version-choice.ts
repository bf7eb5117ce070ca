import compare from "semver/functions/compare.js";
import { CHECKOUT, isKnownText, UNKNOWN } from "../stacks/hcl/value.js";
import { ENGINES, type EngineName, type Stack } from "../stacks/stack.js";
import { engineCalled } from "../stacks/workflow.js";
import { quote } from "../text/quoting.js";
import { UserError } from "../user-error.js";

type Asking = Pick<Stack, "engine" | "versionFiles" | "requiredVersions">;

/** Which versions of an engine will do for a stack. */
export interface Wanted {
  /** The start of a sentence that says who asks for which version. */
  asked: string;
  /** Set where only one version will do, so that no list of releases is needed. */
  exact?: string;
  oldest?: boolean;
  admits: (version: string) => boolean;
  /**
   * Which version to install, if there is such a release. A constraint that the engine no longer enforces is still a
   * preference.
   */
  prefers?: (version: string) => boolean;
}

const WHOLE = /^\d+\.\d+\.\d+(-[a-z\d.]+)?$/i;
const RELEASE = /^(0|[1-9]\d*)(\.(0|[1-9]\d*)){2}$/;
/** Words of tfenv, tenv and asdf that leave the choice to `required_version`. */
const OPEN = /^(latest(-allowed|-stable|-pre)?|min-required|system)$/;
const CONSTRAINT = /^\s*(=|!=|[<>]=?|~>)?\s*v?(\d{1,9}(?:\.\d{1,9}){0,2})\s*$/;

/** One engine can leave a state that the other no longer reads, so planlock never guesses between them. */
export function engineNameOf({ engine, versionFiles }: Asking, onPath: EngineName[]): EngineName {
  if (engine.binary !== undefined) assertRunnable(engine.binary, engine.name);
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

/** planlock runs the engine itself, so a unit's `terraform_binary` can only choose between the two. */
function assertRunnable(binary: string, named: EngineName | undefined): void {
  const meant = engineCalled(binary);
  const setting = `The unit's \`terraform_binary\` is ${quote(binary.replace(CHECKOUT, ".").replaceAll(UNKNOWN, "*"))}`;
  if (meant && meant !== named) {
    throw new UserError(
      `${setting}, but the \`engine\` input or \`.github/planlock.yml\` chooses ${quote(named ?? "")}.`,
      "Remove one of the two, or make them agree.",
    );
  }
  if (!meant && isKnownText(binary)) {
    throw new UserError(
      `${setting}, and planlock runs only \`terraform\` or \`tofu\`.`,
      "Set it to one of those. A wrapper of that name on PATH is used, and `engine.version` chooses a version.",
    );
  }
  if (!named) {
    throw new UserError(
      "The unit's `terraform_binary` is not known without running the code.",
      "Name the engine with the `engine` input, or with `engine.name` in `.github/planlock.yml`.",
    );
  }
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
  const fitsPin = pin ? readPin(pin, file?.file) : () => true;
  if (!fitsPin) {
    throw new UserError(
      `${pinned ?? ""}, which is not a version.`,
      "Write it as `1.9.8`, `1.9`, `~> 1.9.0`, `latest` or `latest:^1.9`.",
    );
  }

  const constraints = readable(requiredVersions[name]);
  const later = name === "tofu" ? readable(requiredVersions.laterTofu) : constraints;
  const required = quote(constraints.map((each) => each.trim()).join(", "));
  if (!pinned && constraints.length === 0) return undefined;
  return {
    asked: pinned
      ? pinned + (constraints.length > 0 ? ` within ${required}` : "")
      : `\`required_version\` asks for ${name} ${required}`,
    oldest: /^min(-required$|:)/.test(pin ?? ""),
    admits: (version) => fitsPin(version) && meetsAll(version, meets(version, ">= 1.12") ? later : constraints),
    prefers: (version) => meetsAll(version, constraints),
  };
}

/** A constraint that cannot be parsed here is left to the engine, whose error names the line. */
const readable = (lists: string[]): string[] =>
  lists.flatMap((list) => list.split(",")).filter((each) => CONSTRAINT.test(each));

/** The forms of tfenv, tenv, asdf and mise that admit several versions. Undefined for anything else. */
function readPin(pin: string, file = ""): ((version: string) => boolean) | undefined {
  if (OPEN.test(pin)) return () => true;
  const prefix = file.endsWith(".tool-versions") ? pin.replace(/^(latest|prefix):/, "") : pin;
  if (/^\d+(\.\d+){0,2}$/.test(prefix)) return (version) => `${version}.`.startsWith(`${prefix}.`);
  const constraints = pin.split(",");
  if (constraints.every((each) => CONSTRAINT.test(each))) return (version) => meetsAll(version, constraints);

  const [, pattern] = /^(?:latest|min):(.{0,100})$/.exec(pin) ?? [];
  try {
    // tfenv hands the pattern to grep, where these characters are operators only after a backslash.
    const expression = pattern === undefined ? undefined : new RegExp(pattern.replace(/\\([+?(){}|])/g, "$1"));
    return expression && ((version) => expression.test(version));
  } catch {
    return undefined;
  }
}

/** A pre-release is installed only where it is asked for by name. */
export function bestOf(releases: string[], { admits, prefers = admits, oldest }: Wanted): string | undefined {
  const admitted = releases.filter((version) => RELEASE.test(version) && admits(version));
  const preferred = admitted.filter(prefers);
  return (preferred.length > 0 ? preferred : admitted).sort(compare).at(oldest ? 0 : -1);
}

const meetsAll = (version: string, constraints: string[]): boolean => constraints.every((each) => meets(version, each));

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
