import { check, type Finding } from "./check.js";
import { byLine, invalidFile, type KeyPath, type Remark } from "./problem.js";
import { Settings, type Config } from "./schema.js";
import { judgeOmission, type Omission } from "./unsupported.js";
import { readYaml } from "./yaml-file.js";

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

export const DEFAULT_CONFIG: Config = { ...Settings.parse({}), warnings: [], refusals: [] };

const StategraphSettings = Settings.transform((settings) => {
  const { triggers } = settings.commands;
  const commands = { ...settings.commands, triggers: triggers.length > 0 ? triggers : ["terrateam", "stategraph"] };
  return { ...settings, commands };
});

/** Throws a `UserError` that lists every error as `file:line: cause`. */
export function parseConfig(path: string, bytes: Uint8Array): Config {
  const { value = {}, locate } = readYaml(path, bytes);
  const isStategraph = isStategraphFile(path);
  const schema = isStategraph ? StategraphSettings : Settings;

  const asWritten = check(schema, value);
  if (asWritten.kind === "valid") return { ...asWritten.output, source: path, warnings: [], refusals: [] };

  const { findings } = asWritten;
  const errors = findings.flatMap(isStategraph ? errorsInStategraphFile : errorsInOwnFile);
  if (errors.length > 0) throw invalidFile(errors.map(locate));

  const supported = check(schema, omit(value, findings.map(omittedPath)));
  if (supported.kind === "invalid") throw invalidFile(supported.findings.map(locate));

  const omissions = findings.flatMap((finding) => judgeOmission(finding) ?? []);
  const having = (effect: Omission["effect"]) => byLine(omissions.filter((o) => o.effect === effect).map(locate));
  return { ...supported.output, source: path, warnings: having("lost"), refusals: having("unsafe") };
}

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
