import { check, type Finding } from "./check.js";
import { layOver, nameOfPin } from "./extends.js";
import { byLine, invalidFile, type KeyPath, type Remark } from "./problem.js";
import { Settings, type Config } from "./schema.js";
import { judgeOmission, type Omission } from "./unsupported.js";
import { strayVariants } from "./variant-text.js";
import { readYaml, type YamlFile } from "./yaml-file.js";

export const OWN_CONFIG_PATH = ".github/planlock.yml";

/** The first of these that exists is the configuration. */
export const CONFIG_PATHS: readonly string[] = [
  OWN_CONFIG_PATH,
  ".github/planlock.yaml",
  ".stategraph/config.yml",
  ".stategraph/config.yaml",
  ".terrateam/config.yml",
  ".terrateam/config.yaml",
];

export const isStategraphFile = (path: string): boolean => /^\.(stategraph|terrateam)\//.test(path);

// Compiling the schema for one use would slow every start.
export const DEFAULT_CONFIG: Config = { ...Settings.parse({}, { jitless: true }), warnings: [], refusals: [] };

const StategraphSettings = Settings.transform((settings) => {
  const { triggers } = settings.commands;
  const commands = { ...settings.commands, triggers: triggers.length > 0 ? triggers : ["terrateam", "stategraph"] };
  return { ...settings, commands };
});

/** Throws a `UserError` that lists every error as `file:line: cause`. `shared` is the file that `extends` names. */
export function parseConfig(path: string, bytes: Uint8Array, shared?: Uint8Array): Config {
  const own = readYaml(path, bytes);
  const alone = configIn(path, own);
  if (!alone.extends) return alone;
  if (!shared) return { ...alone, incomplete: true };

  const name = nameOfPin(alone.extends);
  const base = readYaml(name, shared);
  if (configIn(name, base).extends)
    throw invalidFile([base.locate({ path: ["extends"], message: "A shared file cannot extend another." })]);
  return configIn(path, { ...own, value: layOver(base.value, own.value) });
}

function configIn(path: string, { value = {}, locate }: YamlFile): Config {
  const isStategraph = isStategraphFile(path);
  const schema = isStategraph ? StategraphSettings : Settings;

  const stray = strayVariants(value);
  if (stray.length > 0) throw invalidFile(stray.map(locate));

  const asWritten = check(schema, value);
  if (asWritten.kind === "valid") return { ...asWritten.output, source: path, warnings: [], refusals: [] };

  const findings = asWritten.findings.map(unlessStategraphs);
  const errors = findings.flatMap(isStategraph ? errorsInStategraphFile : errorsInOwnFile);
  if (errors.length > 0) throw invalidFile(errors.map(locate));

  const supported = check(schema, omit(value, findings.map(omittedPath)));
  if (supported.kind === "invalid") throw invalidFile(supported.findings.map(locate));

  const omissions = findings.flatMap((finding) => judgeOmission(finding) ?? []);
  const having = (effect: Omission["effect"]) => byLine(omissions.filter((o) => o.effect === effect).map(locate));
  return { ...supported.output, source: path, warnings: having("lost"), refusals: having("unsafe") };
}

/** Stategraph's `notifications` is a map of settings for its comments, which planlock does not have. */
const unlessStategraphs = (finding: Finding): Finding =>
  finding.path.join() === "notifications" && finding.value instanceof Object && !("type" in finding.value)
    ? { ...finding, kind: "unknown-key" }
    : finding;

const errorsInStategraphFile = (finding: Finding): Remark[] => (judgeOmission(finding) ? [] : [finding]);

function errorsInOwnFile(finding: Finding): Remark[] {
  return judgeOmission(finding)?.filter(({ effect }) => effect !== "harmless") ?? [finding];
}

/** An unknown step is reported at its `type`, but the whole step is left out. */
const omittedPath = ({ kind, path }: Finding): KeyPath => (kind === "unknown-step" ? path.slice(0, -1) : path);

function omit(root: unknown, paths: KeyPath[]): unknown {
  const omitted = new Set(paths.map((path) => path.join("\0")));
  const copy = (value: unknown, path: KeyPath): unknown => {
    if (typeof value !== "object" || value === null) return value;
    const kept = Object.entries(value)
      .filter(([key]) => !omitted.has([...path, key].join("\0")))
      .map(([key, child]) => [key, copy(child, [...path, key])] as const);
    return Array.isArray(value) ? kept.map(([, child]) => child) : Object.fromEntries(kept);
  };
  return copy(root, []);
}
