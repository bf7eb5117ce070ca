import { renderDraft, type Draft } from "../config/draft.js";
import { OWN_CONFIG_PATH, parseConfig } from "../config/parse.js";
import { formatProblem } from "../config/problem.js";
import type { Config } from "../config/schema.js";
import { layers } from "../stacks/layers.js";
import { assertApart } from "../stacks/promotion.js";
import type { Layout, Stack } from "../stacks/stack.js";
import { UserError } from "../user-error.js";
import { convertAtlantis } from "./atlantis/convert.js";
import type { Recognised } from "./layouts/recognise.js";
import { promotionAmong } from "./layouts/stages.js";
import { question, type Note } from "./layouts/survey.js";

export interface FileBytes {
  path: string;
  bytes: Uint8Array;
}

export interface Proposal {
  /** Undefined where the repository has a configuration already. */
  text?: string;
  config: Config;
  notes: Note[];
}

const CHECK_SERVER =
  "Check the converted projects. What the Atlantis server's own configuration set, such as its default workflow, " +
  "requirements and hooks, is not in the repository and has not been carried over";

function proposalOf(draft: Draft, comment: string, notes: Note[]): Proposal {
  const text = renderDraft({ ...draft, dashboard: true }, comment);
  return { text, config: parseConfig(OWN_CONFIG_PATH, Buffer.from(text)), notes };
}

export function fromAtlantis({ path, bytes }: FileBytes, files: string[], roots: string[]): Proposal {
  const { draft, notes } = convertAtlantis(path, bytes, { files, roots });
  const review = [`${CHECK_SERVER}.`, ...notes.map((note) => `- ${formatProblem(note)}`)].join("\n");
  return proposalOf(draft, `Converted from ${path} by \`planlock init\`.`, [question(review)]);
}

/** Throws where the stacks cannot be put in an order, or two environments of a chain have one state. */
export function assertOrderly(stacks: Stack[]): void {
  layers(stacks.map(({ name, dependsOn, promotedFrom }) => ({ name, dependsOn: [...dependsOn, ...promotedFrom] })));
  assertApart(stacks, stacks);
}

/** A configuration for a repository that has none. `layoutUnder` finds its stacks under any configuration. */
export async function proposeConfig(
  { draft, notes }: Recognised,
  layoutUnder: (config: Config) => Promise<Layout>,
): Promise<Proposal> {
  const comment = "Proposed by `planlock init`.";
  const plain = proposalOf(draft, comment, notes);

  // A root with `environments` has an order of its own.
  const { stacks } = await layoutUnder(plain.config);
  const order = promotionAmong(stacks.filter(({ dir }) => !draft.dirs?.[dir]?.environments).map(({ name }) => name));
  if (!order.settings) return plain;
  const { engine, ...rest } = draft;
  const ordered = proposalOf({ engine, ...order.settings, ...rest }, comment, [...notes, ...(order.notes ?? [])]);
  try {
    assertOrderly((await layoutUnder(ordered.config)).stacks);
    return ordered;
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    const text = `Environments apply in no order, since their names give one that cannot work. ${error.message} Set \`promote_from\` where you want one`;
    return { ...plain, notes: [...notes, question(text)] };
  }
}
