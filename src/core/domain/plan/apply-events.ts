// Reads the lines of `apply -json`.
import * as z from "zod";
import { documentIn } from "../json-document.js";
import { Scrubber } from "../scrubber.js";
import { scrubAddress, type Action } from "./json/changes.js";
import { failedToPersist } from "./state-version.js";
import type { PlanSummary } from "./summary.js";

const Addressed = z.object({ addr: z.string() });

const Event = z.object({
  "@message": z.string(),
  type: z.string().optional(),
  // `action` is a verb in a resource's event, and the subject of an invocation's.
  hook: z.object({ resource: Addressed.optional(), action: z.union([z.string(), Addressed]).optional() }).optional(),
  changes: z.object({ operation: z.string() }).optional(),
  diagnostic: z
    .object({
      severity: z.string(),
      detail: z.string().default(""),
      address: z.string().optional(),
      range: z.object({ filename: z.string(), start: z.object({ line: z.number() }) }).nullish(),
    })
    .optional(),
});
type Event = z.infer<typeof Event>;

const readEvent = (line: string): Event | undefined => Event.safeParse(documentIn(line)).data;

/** The text to print in the log for a line, if anything. The caller scrubs it. */
export function describeEvent(line: string): string | undefined {
  const event = readEvent(line);
  // An event that was cut short may be the one that carries the outputs' values.
  if (!event) return line.startsWith('{"@level"') ? undefined : line;
  return event.type === "outputs" ? undefined : describe(event);
}

/** The events whose messages hold no value but the object's id. */
const PROGRESS =
  /^(version|planned_change|resource_drift|change_summary|(apply|refresh|ephemeral_op)_\w+|(provision|action)_(start|complete|errored))$/;

/**
 * What the log may show of a line while the apply runs, and whether the line says more than that. Any value may be a
 * secret that the apply has just generated, which only the state afterwards tells.
 */
export function liveTextOf(line: string): { text?: string; saysMore: boolean } {
  const { type = "", "@message": message = "" } = readEvent(line) ?? {};
  if (PROGRESS.test(type)) return { text: message.replace(/ \[[\w-]+=.*/s, ""), saysMore: false };
  const provisioning = type === "provision_progress" ? /^\S+ \([\w-]+\): Executing/.exec(message) : null;
  return { text: provisioning?.[0], saysMore: Boolean(describeEvent(line)?.trim()) };
}

function describe({ "@message": message, diagnostic }: Event): string {
  if (!diagnostic) return message;
  const { address, range, detail } = diagnostic;
  const place = range && `  on ${range.filename} line ${range.start.line}`;
  return [message, address && `  with ${address}`, place, detail].filter(Boolean).join("\n");
}

/**
 * Whether the engine itself said that the apply is complete. A wrapper that runs the engine may hide a failure's exit
 * code.
 */
export function hasCompleted(lines: Iterable<string>): boolean {
  const last = [...lines]
    .flatMap((line) => readEvent(line) ?? [])
    .findLast(({ changes, diagnostic }) => changes !== undefined || diagnostic?.severity === "error");
  return last?.changes !== undefined && last.changes.operation !== "plan";
}

/** Whether the engine got as far as to change anything, in an object or in the state. */
export const hasBegun = (lines: string[]): boolean =>
  lines.some((line) => /^(apply_|action_|outputs)/.test(readEvent(line)?.type ?? "") || failedToPersist(line));

export interface ApplyProgress {
  done: string[];
  /** An address, with a remark in brackets where part of its change did happen. */
  failed: string[];
  notStarted: string[];
  errors: string;
}

/** Moves, imports, forgets and outputs change the state alone, and have no events of their own. */
const STEPS: Partial<Record<Action, string[]>> = {
  create: ["create"],
  update: ["update"],
  delete: ["delete"],
  replace: ["delete", "create"],
  invoke: ["invoke"],
};

/**
 * How far an apply got. `scrubber` must mask the same secrets as the summary's scrubber, or masked addresses will not
 * be recognised.
 */
export function applyProgress(lines: Iterable<string>, summary: PlanSummary, scrubber = new Scrubber()): ApplyProgress {
  const events = [...lines].flatMap((line) => readEvent(line) ?? []);
  const completed = completedSteps(events, scrubber);
  const errors = events.filter((event) => event.diagnostic?.severity === "error").map(describe);
  const progress: ApplyProgress = { done: [], failed: [], notStarted: [], errors: scrubber.scrub(errors.join("\n\n")) };

  for (const [address, planned] of plannedSteps(summary)) {
    const steps = completed.get(address);
    if (!steps) progress.notStarted.push(address);
    else if (steps.length >= planned.length) progress.done.push(address);
    else progress.failed.push(address + remark(planned, steps));
  }
  return progress;
}

/** By address alone, since events do not tell a deposed object from the current one. */
function plannedSteps({ changes }: PlanSummary): Map<string, string[]> {
  const planned = new Map<string, string[]>();
  for (const { address, action, keepsOld } of changes) {
    const steps = STEPS[keepsOld ? "create" : action];
    if (steps) planned.set(address, (planned.get(address) ?? []).concat(steps));
  }
  return planned;
}

/** Has an entry for every address on which work started. */
function completedSteps(events: Event[], scrubber: Scrubber): Map<string, string[]> {
  const completed = new Map<string, string[]>();
  for (const { type = "", hook } of events) {
    const [subject, step] = typeof hook?.action === "object" ? [hook.action, "invoke"] : [hook?.resource, hook?.action];
    if (!subject || !step || !/^(apply|action)_(start|complete|errored)$/.test(type)) continue;
    const address = scrubAddress(subject.addr, scrubber);
    const steps = completed.get(address) ?? [];
    if (type.endsWith("_complete")) steps.push(step);
    completed.set(address, steps);
  }
  return completed;
}

function remark(planned: string[], completed: string[]): string {
  if (planned.join() !== "delete,create" || completed.length === 0) return "";
  return completed.includes("delete")
    ? " (destroyed, but not created again)"
    : " (created, but the old object remains)";
}
