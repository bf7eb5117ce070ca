import * as z from "zod";
import { Action, changedOutputs, changedResources, objectName, riskiestFirst } from "./json/changes.js";
import type { Plan } from "./json/parse.js";

/**
 * The engine's own words for each change, riskiest first; or its whole text, where the changes could not be told apart.
 */
export const Diffs = z.discriminatedUnion("kind", [
  z.object({ kind: z.literal("cut"), blocks: z.array(z.object({ action: Action, text: z.string() })) }),
  z.object({ kind: z.literal("whole"), text: z.string() }),
]);
export type Diffs = z.infer<typeof Diffs>;

// A value can imitate any of these lines, but is always indented deeper. It can hold a raw CR: only LF ends a line.
const ACTIONS = /^(?:Terraform|OpenTofu) (?:will perform|planned) the following actions/;
const OUTPUTS = "Changes to Outputs:";
const HEADER = /^ {1,2}# (?!\()/;
/** A replacement's `-/+` starts in column 0 too, and so does the brace that closes OpenTofu's forget. */
const PROSE = /^[^\s+\-}]/;

const ADDRESS = String.raw`(?:[^ "]|"(?:[^"\\]|\\.)*")+`;
const SUBJECT = new RegExp(String.raw`^ +# (?:${ADDRESS} has moved to )?(${ADDRESS}(?: \(deposed object \w+\))?)`, "s");

/** Cuts the text of `plan -no-color` into a block for each change that the plan's JSON lists. */
export function cutDiffs(plan: Plan, text: string): Diffs {
  const lines = text.split("\n");
  const found = objectBlocks(lines);

  // An action that a resource triggers is printed in that resource's block.
  const invoked = plan.action_invocations.filter((invocation) => !invocation.lifecycle_action_trigger);
  const wanted = [
    ...changedResources(plan).map((resource) => ({ action: resource.action, text: found.get(objectName(resource)) })),
    ...invoked.map(({ address }) => ({ action: "invoke" as const, text: found.get(address) })),
    ...(changedOutputs(plan).length > 0 ? [{ action: "output" as const, text: outputsBlock(lines) }] : []),
  ];

  const blocks = wanted.flatMap(({ action, text }) => (text === undefined ? [] : { action, text }));
  if (blocks.length < wanted.length) return { kind: "whole", text: text.trim() };
  return { kind: "cut", blocks: blocks.sort(riskiestFirst) };
}

function objectBlocks(lines: string[]): Map<string, string | undefined> {
  const blocks = new Map<string, string | undefined>();
  // Changes made outside the engine come first, under headers with the same addresses.
  const start = lines.findIndex((line) => ACTIONS.test(line));
  if (start < 0) return blocks;

  lines.forEach((line, index) => {
    const name = index > start && HEADER.test(line) ? SUBJECT.exec(line)?.[1] : undefined;
    if (name === undefined) return;
    const block = blockAt(lines, index);
    // A block that is cut short, or appears twice, cannot be trusted to show the change.
    blocks.set(name, block.endsWith("}") && !blocks.has(name) ? block : undefined);
  });
  return blocks;
}

function outputsBlock(lines: string[]): string | undefined {
  const start = lines.lastIndexOf(OUTPUTS);
  return start < 0 ? undefined : blockAt(lines, start);
}

function blockAt(lines: string[], start: number): string {
  const endsBlock = (line: string | undefined) => line === undefined || HEADER.test(line) || PROSE.test(line);
  let end = start + 1;
  while (!endsBlock(lines[end])) end++;
  return lines.slice(start, end).join("\n").trimEnd();
}
