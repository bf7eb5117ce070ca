import { basename, dirname, relative } from "node:path/posix";
import { compact, type Contents, type DirDraft } from "../config/draft.js";
import { groupBy } from "../stacks/group-by.js";

/** Words that name an environment, in the order in which a change usually passes through them. */
const STAGES = [
  /\b(sandbox|dev|develop|development)\d*\b/,
  /\b(test|testing|tst|qa|integration)\d*\b/,
  /\b(uat|stage|staging|stg|pre-?prod|non-?prod)\d*\b/,
  /\b(prod|production|prd|live)\d*\b/,
];
const ENVIRONMENTS_FOLDER = /^(envs?|environments?|workspaces)\//i;
/** Words in a path that say what a file is, not whom it is for. */
const FILLER =
  /(^|[._-])(terraform|tf|main|(tf)?vars?|variables|values|backends?|configs?|envs?|environments?|workspaces)(?=$|[._-])/gi;
const SHARED = /^(common|shared|global|base)$/i;
const NOT_AN_ENVIRONMENT = /\b(auto|example|sample|template|secrets?)\b|^(examples?|tests|modules)\//i;
const SETTINGS_FILE = /\.(tfvars(\.json)?|tfbackend|hcl|conf|config)$/;
const VAR_FILE = /\.tfvars(\.json)?$/;
const MAX_DEPTH = 3;

const isBackendFile = (path: string) => /backend/i.test(path);
const stageOf = (name: string) => STAGES.findIndex((stage) => stage.test(name.toLowerCase().replaceAll("_", "-")));

/** `envs/prod/backend.hcl`, `backend-prod.hcl` and `terraform.prod.tfvars` are all for `prod`. */
function environmentOf(path: string): string | undefined {
  const parts = [basename(path).replace(SETTINGS_FILE, ""), basename(dirname(path))];
  return parts
    .map((part) =>
      part
        .replace(/[\s@]/g, "-")
        .replace(FILLER, "")
        .replace(/^[._-]+/, ""),
    )
    .find(Boolean);
}

function propose(files: string[]): DirDraft | undefined {
  const byName = groupBy(files, (file) => [environmentOf(file) ?? []].flat());
  const varFilesOf = (name: string) => byName.get(name)?.filter((f) => VAR_FILE.test(f) && !isBackendFile(f)) ?? [];
  const withVariables = [...byName.keys()].filter((name) => varFilesOf(name).length > 0);
  const names = withVariables
    .filter((name) => !SHARED.test(name))
    .filter((name) => stageOf(name) >= 0 || varFilesOf(name).some((file) => ENVIRONMENTS_FOLDER.test(file)))
    .sort((a, b) => stageOf(a) - stageOf(b));
  if (names.length < 2) return undefined;

  const environments = names.map((name) => {
    const backend_config = byName.get(name)?.filter(isBackendFile) ?? [];
    // With neither a backend nor a workspace of its own, each environment would overwrite the others' state.
    const workspace = backend_config.length > 0 ? undefined : name;
    return [name, compact({ workspace, var_files: varFilesOf(name), backend_config })] as const;
  });
  const shared = withVariables.filter((name) => SHARED.test(name)).flatMap(varFilesOf);
  return compact({ var_files: shared, environments: Object.fromEntries(environments) });
}

/** The `dirs` entries for those roots that have var files for several environments. */
export function proposeEnvironments({ roots, files }: Contents): Record<string, DirDraft> {
  const isRoot = new Set(roots);
  const ownerOf = (path: string): string[] => {
    const dir = dirname(path);
    if (isRoot.has(dir)) return [dir];
    return dir === "." ? [] : ownerOf(dir);
  };
  const settingsFiles = files.filter((file) => SETTINGS_FILE.test(file));

  const entries = [...groupBy(settingsFiles, ownerOf)].flatMap(([root, owned]) => {
    const candidates = owned
      .map((file) => relative(`/${root}`, `/${file}`))
      .filter((file) => file.split("/").length <= MAX_DEPTH && !NOT_AN_ENVIRONMENT.test(file));
    const dir = propose(candidates);
    return dir ? [[root, dir] as const] : [];
  });
  return Object.fromEntries(entries);
}
