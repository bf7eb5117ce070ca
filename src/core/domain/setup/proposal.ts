import { renderDraft, type Contents } from "../config/draft.js";
import { formatProblem } from "../config/problem.js";
import { convertAtlantis } from "./atlantis/convert.js";
import { proposeEnvironments } from "./environments.js";

export interface FileBytes {
  path: string;
  bytes: Uint8Array;
}

export interface Proposal {
  text: string;
  /** Advice on what a person should check in the proposal. */
  review: string;
}

const CHECK_ENVIRONMENTS =
  "Check the proposed `environments`, which are guessed from the names of var files. " +
  "Each must name the workspace or backend that holds its state today, or its plan will create everything anew.";

const CHECK_SERVER =
  "Check the converted projects. What the Atlantis server's own configuration set, such as its default workflow, " +
  "requirements and hooks, is not in the repository and has not been carried over.";

/** A configuration for a repository that has none, if it needs one. */
export function proposeConfig(contents: Contents, atlantis: FileBytes | undefined): Proposal | undefined {
  if (atlantis) {
    const { draft, notes } = convertAtlantis(atlantis.path, atlantis.bytes, contents);
    const review = [CHECK_SERVER, ...notes.map((note) => `- ${formatProblem(note)}`)].join("\n");
    return { text: renderDraft(draft, `Converted from ${atlantis.path} by \`planlock init\`.`), review };
  }
  const dirs = proposeEnvironments(contents);
  if (Object.keys(dirs).length === 0) return undefined;
  return { text: renderDraft({ dirs }, "Proposed by `planlock init`."), review: CHECK_ENVIRONMENTS };
}
