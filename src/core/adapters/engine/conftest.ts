import { mkdir, mkdtemp, rm, writeFile } from "node:fs/promises";
import { dirname, extname, join } from "node:path";
import { stringify } from "csv-stringify/sync";
import { documentIn } from "../../domain/json-document.js";
import { parseConftest, type PolicyVerdict } from "../../domain/plan/policy.js";
import {
  pathInWorkspace,
  policyFilesOf,
  readSettings,
  settingsFileFor,
  type PolicyFiles,
  type Settings,
  type SettingsFile,
} from "../../domain/plan/policy-files.js";
import { names, quote } from "../../domain/text/quoting.js";
import { UserError } from "../../domain/user-error.js";
import type { Git } from "../git/git.js";
import { inspectTree } from "../git/snapshot.js";
import { runShort, type Environment, type Finished } from "../process.js";
import { ProgramFailed } from "../programs/shell.js";

/** These flags override conftest's settings file, so that the file cannot change the output's format. */
const TEST = [
  "test",
  "--all-namespaces",
  "--no-color",
  "--output=json",
  "--parser=json",
  "--quiet=false",
  "--trace=false",
];
const BAD_DATA = /load documents:|get documents store:/;

/** conftest reads these options as CSV. */
const listOption = (name: string, paths: string[]) =>
  paths.map((path) => `--${name}=${stringify([[path]], { quoted: true, eof: false })}`);

/** Runs outside the workspace and with the job's own environment, so that a pull request cannot affect it. */
export class Conftest {
  constructor(
    private readonly git: Git,
    /** The commit from which the policies are read. */
    private readonly commit: string,
    private readonly scratch: string,
    private readonly env: Environment,
  ) {}

  /** The policies of another commit. */
  at(commit: string): Conftest {
    return new Conftest(this.git, commit, this.scratch, this.env);
  }

  /** `paths` are the policy folders for this plan. `configured` are all policy folders in the configuration. */
  async judge(paths: string[], configured: string[], planJson: Buffer): Promise<PolicyVerdict> {
    const files = await inspectTree(this.git, this.commit, (tree) => paths.map((path) => settingsFileFor(tree, path)));
    const [denials, warnings] = [new Set<string>(), new Set<string>()];
    for (const file of new Map(files.map((file) => [file?.path, file])).values()) {
      const settings = await this.settingsIn(file);
      const own = paths.filter((_, index) => files[index]?.path === file?.path);
      const order = { paths: own, configured, file, settings };
      const policies = await inspectTree(this.git, this.commit, (tree) => policyFilesOf(tree, order));
      const verdict = verdictOf(await this.test(policies, planJson), own, policies);
      for (const denial of verdict.denials) denials.add(denial);
      for (const warning of verdict.warnings) (settings["fail-on-warn"] ? denials : warnings).add(warning);
      if (policies.dataRead.length > 0 && !policies.hasData && !settings.update?.length)
        warnings.add(withoutData(policies.dataRead));
    }
    return { denials: [...denials], warnings: [...warnings] };
  }

  private async settingsIn(file: SettingsFile | undefined): Promise<Settings> {
    const settings = readSettings(file ? await this.parse(file) : {}, this.env, file?.path);
    const path = pathInWorkspace(settings, this.git.cwd);
    if (path === undefined) return settings;
    throw new UserError(
      `conftest's settings name ${quote(path)}, where a pull request could change what judges it.`,
      "Write it as a relative path, which is read from the default branch.",
    );
  }

  private async parse({ path, text }: SettingsFile): Promise<object> {
    const args = ["parse", `--parser=${extname(path).slice(1).replace("yml", "yaml")}`, "-"];
    const { code, stdout, stderr } = await runShort("conftest", args, {
      cwd: this.scratch,
      env: this.env,
      input: text,
    });
    if (code === 0) return documentIn(stdout.toString()) ?? {};
    throw new ProgramFailed(`\`conftest\` cannot read ${quote(path)}.`, stderr, "Mend it on the default branch.");
  }

  /** Runs `conftest test` in a new folder each time, since conftest's `update` setting downloads into that folder. */
  private async test({ files, dir, policies, dataBeside, dataRead }: PolicyFiles, input: Buffer): Promise<Finished> {
    const root = await mkdtemp(join(this.scratch, "policy-"));
    try {
      for (const [path, text] of files) {
        await mkdir(dirname(join(root, path)), { recursive: true });
        await writeFile(join(root, path), text);
      }
      const options = { cwd: join(root, dir), env: this.env, input };
      const test = (data: string[]) =>
        runShort("conftest", [...TEST, ...listOption("policy", policies), ...listOption("data", data), "-"], options);
      const finished = await test(dataBeside);
      // Files beside the policies are often sample plans for their tests, which conftest cannot merge as data.
      const areSamples = BAD_DATA.test(finished.stderr) && dataBeside.length > 0 && dataRead.length === 0;
      return areSamples ? await test([]) : finished;
    } finally {
      await rm(root, { recursive: true, force: true });
    }
  }
}

function verdictOf({ stdout, stderr }: Finished, paths: string[], { dataBeside }: PolicyFiles): PolicyVerdict {
  const verdict = parseConftest(stdout.toString());
  if (verdict) return verdict;
  if (BAD_DATA.test(stderr)) {
    const or = dataBeside.length > 0 ? ", or list only the real ones under `data` in `conftest.toml`" : "";
    throw new ProgramFailed(
      `\`conftest\` cannot load the data files of ${names(paths)}.`,
      stderr,
      `Mend them on the default branch${or}.`,
    );
  }
  throw new ProgramFailed(
    `\`conftest\` evaluated no rule of ${names(paths)}.`,
    stderr,
    "Mend the policies on the default branch. Their rules are named `deny` or `warn`.",
  );
}

const withoutData = (read: string[]) =>
  `The policies read ${read.map((name) => `data.${name}`).join(", ")}, but have no data file. Put it beside them, or name it under data in conftest.toml.`;
