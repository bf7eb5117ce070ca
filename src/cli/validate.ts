import { parseArgs } from "node:util";
import { inspectTree } from "../core/adapters/git/snapshot.js";
import { isVarFile } from "../core/domain/stacks/file-kinds.js";
import { layers } from "../core/domain/stacks/layers.js";
import { assertApart } from "../core/domain/stacks/promotion.js";
import { findStacks } from "../core/flows/stacks/find-stacks.js";
import { formatWarning, NO_INPUTS, openRepository } from "./repository.js";
import { configOnDisk } from "./working-tree.js";

const UNUSED = "No stack is given this var file, so a change to it holds the gate. List it in `var_files` or `ignore`.";

/** Checks the configuration as it is on disk, committed or not, against the code at `HEAD`. */
export async function validate(args: string[]): Promise<number> {
  parseArgs({ args });
  const { git, head, branch, defaultBranch } = await openRepository();
  const rules = await configOnDisk(git.cwd);
  const branches = { base: defaultBranch, head: branch };
  const layout = await findStacks(git, head, { rules, defaultCommit: head, branches, inputs: NO_INPUTS });
  const { stacks } = layout;
  const files = await inspectTree(git, head, (tree) => tree.dirs.flatMap((dir) => tree.filesIn(dir)).filter(isVarFile));
  const unused = files.filter((file) => layout.cover(file).kind === "var-file");
  const warnings = [...layout.warnings, ...unused.map((file) => ({ file, message: UNUSED }))];

  for (const warning of [...rules.refusals, ...rules.warnings, ...warnings]) console.error(formatWarning(warning));
  layers(stacks.map(({ name, dependsOn, promotedFrom }) => ({ name, dependsOn: [...dependsOn, ...promotedFrom] })));
  assertApart(stacks, stacks);
  if (rules.refusals.length > 0) {
    console.error("Nothing is applied while the file asks for safeguards that planlock cannot enforce.");
    return 1;
  }
  const verdict = rules.source ? `${rules.source} is valid.` : "There is no configuration file, and none is needed.";
  console.log(`${verdict} Found ${stacks.length} ${stacks.length === 1 ? "stack" : "stacks"}.`);
  return 0;
}
