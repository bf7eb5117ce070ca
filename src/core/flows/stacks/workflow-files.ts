import { inspectTree } from "../../adapters/git/snapshot.js";
import type { Declared } from "../../domain/ledger/declared.js";
import { declaredIn } from "../../domain/setup/workflow-files.js";
import type { Ports } from "../ports.js";

/** The sets of inputs with which a commit's workflows plan pull requests. */
export const declaredAt = ({ workspace, runs }: Ports<"runs" | "workspace">, commit: string): Promise<Declared[]> =>
  inspectTree(workspace.git, commit, (tree) => declaredIn(tree, { file: runs.workflow, repository: runs.action }));
