import { mkdir, mkdtemp, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { parseConftest, type PolicyVerdict } from "../../domain/plan/policy.js";
import { names } from "../../domain/render/prose.js";
import { UserError } from "../../domain/user-error.js";
import type { Git } from "../git/git.js";
import { listTree, readBlobs } from "../git/trees.js";
import { run, type Environment } from "../process.js";
import { ProgramFailed } from "./shell.js";

/** Runs outside the workspace and with the job's own environment, so that a pull request has no say in it. */
export class Conftest {
  private readonly folders = new Map<string, Promise<string>>();

  constructor(
    private readonly git: Git,
    /** The commit whose policies count. */
    private readonly commit: string,
    private readonly scratch: string,
    private readonly env: Environment,
  ) {}

  async judge(paths: string[], planJson: string): Promise<PolicyVerdict> {
    const folders = await Promise.all(paths.map((path) => this.folderOf(path)));
    const policies = folders.map((folder) => `--policy=${folder}`);
    const args = ["test", "--all-namespaces", "--no-color", "--output=json", "--parser=json", ...policies, "-"];
    const { stdout, stderr } = await run("conftest", args, { cwd: this.scratch, env: this.env, input: planJson });
    const verdict = parseConftest(stdout.toString());
    if (verdict) return verdict;
    throw new ProgramFailed(
      `\`conftest\` evaluated no rule of ${names(paths)}.`,
      stderr,
      "Mend the policies on the default branch. Their rules are named `deny` or `warn`.",
    );
  }

  private folderOf(path: string): Promise<string> {
    const folder = this.folders.get(path) ?? this.extract(path);
    this.folders.set(path, folder);
    return folder;
  }

  private async extract(path: string): Promise<string> {
    const isPolicy = (file: string) => file.endsWith(".rego") && (path === "." || file.startsWith(`${path}/`));
    const files = [...(await listTree(this.git, this.commit))].filter(([file]) => isPolicy(file));
    if (files.length === 0) {
      throw new UserError(`The default branch has no Rego file in ${names([path])}.`, "Correct `policies` there.");
    }
    const blobs = await readBlobs(
      this.git,
      files.map(([, { id }]) => id),
    );
    const folder = await mkdtemp(join(this.scratch, "policy-"));
    for (const [file, { id }] of files) {
      await mkdir(dirname(join(folder, file)), { recursive: true });
      await writeFile(join(folder, file), blobs.get(id) ?? "");
    }
    return folder;
  }
}
