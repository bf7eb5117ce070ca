import { parseArgs } from "node:util";
import { listTree } from "../core/adapters/git/trees.js";
import { CONFIG_PATHS, DEFAULT_CONFIG, OWN_CONFIG_PATH, parseConfig } from "../core/domain/config/parse.js";
import type { Config } from "../core/domain/config/schema.js";
import { ATLANTIS_PATHS } from "../core/domain/setup/atlantis/file.js";
import { checklist } from "../core/domain/setup/checklist.js";
import { renderWorkflow, WORKFLOW_PATHS } from "../core/domain/setup/github-workflow.js";
import { proposeConfig } from "../core/domain/setup/proposal.js";
import { UserError } from "../core/domain/user-error.js";
import { findStacks } from "../core/flows/stacks/find-stacks.js";
import { NO_INPUTS, openRepository } from "./repository.js";
import { createFile, readFirst } from "./working-tree.js";

/** Writes the workflow and, where the layout needs one, a configuration. It asks nothing and overwrites nothing. */
export async function init(args: string[]): Promise<number> {
  const { split } = parseArgs({ args, options: { split: { type: "boolean" } } }).values;
  const { git, head, branch, defaultBranch } = await openRepository();
  const view = { defaultCommit: head, branches: { base: defaultBranch, head: branch }, inputs: NO_INPUTS };
  const stacksUnder = async (rules: Config) => (await findStacks(git, head, { ...view, rules })).stacks;
  const propose = async () => {
    const files = [...(await listTree(git, head)).keys()];
    const roots = (await stacksUnder(DEFAULT_CONFIG)).map(({ dir }) => dir);
    return proposeConfig({ files, roots }, await readFirst(git.cwd, ATLANTIS_PATHS));
  };

  // Every check comes before the first write, so that a failed `init` leaves no file behind.
  const existing = await readFirst(git.cwd, CONFIG_PATHS);
  const proposal = existing ? undefined : await propose();
  const file = proposal ? { path: OWN_CONFIG_PATH, bytes: Buffer.from(proposal.text) } : existing;
  const config = file ? parseConfig(file.path, file.bytes) : DEFAULT_CONFIG;
  const stacks = await stacksUnder(config);
  const workflow = await readFirst(git.cwd, WORKFLOW_PATHS);
  if (workflow && split && !Buffer.from(workflow.bytes).includes("actions/discover")) {
    throw new UserError(
      `${workflow.path} exists, and \`init\` overwrites nothing.`,
      "Delete it, and run `planlock init --split` again.",
    );
  }

  if (!workflow) await createFile(git.cwd, WORKFLOW_PATHS[0], renderWorkflow(config, defaultBranch, split, stacks));
  if (proposal) await createFile(git.cwd, OWN_CONFIG_PATH, proposal.text);

  console.log(workflow ? `Kept ${workflow.path} as it is.` : `Wrote ${WORKFLOW_PATHS[0]}.`);
  if (file) console.log(proposal ? `Wrote ${file.path}.` : `Kept ${file.path} as it is.`);
  console.log(
    `Found ${stacks.length} ${stacks.length === 1 ? "stack" : "stacks"}. Files that are not committed are not read.\n\nLeft to do by hand:`,
  );
  const tasks = checklist({ config, stacks, defaultBranch, review: proposal?.review, split });
  for (const [index, task] of tasks.entries()) {
    console.log(`${index + 1}. ${task.replaceAll("\n", "\n   ")}`);
  }
  return 0;
}
