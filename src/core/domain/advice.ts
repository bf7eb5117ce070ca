// What planlock tells people to do next. `rules/place.ts` fits it to where it is shown, and `text/advice.ts` words it.
import * as z from "zod";
import { Need } from "./quorum.js";

/** The commands that any writer may give. */
const ForWriters = z.enum([
  ...["plan", "plan --refresh-only", "apply", "destroy", "rollback", "unlock", "adopt", "queue"],
  ...["sandbox", "sandbox --destroy", "status", "help"],
] as const);
/** The commands that need `commands.override_role`. */
const ForMaintainers = z.enum([
  ...["apply --break-glass", "abandon", "lock --next", "unlock --force"],
  ...["unlock-state", "rebuild", "unfreeze"],
] as const);

export const Advised = z.enum([...ForWriters.options, ...ForMaintainers.options]);
export type Advised = z.infer<typeof Advised>;

export const roleToGive = (command: Advised): "writer" | "maintainer" =>
  ForMaintainers.safeParse(command).success ? "maintainer" : "writer";

const words = z.array(z.string());

/** `note` goes on the end of the step's phrase, such as "to try again". It says why or when, and never what to do. */
const step = <Kind extends string, Fields extends z.ZodRawShape>(kind: Kind, fields: Fields) =>
  z.object({ kind: z.literal(kind), note: z.string().optional() }).extend(fields);

/** Without a `pull`, a step is about the pull request on which it is shown. */
const Step = z.discriminatedUnion("kind", [
  step("comment", {
    command: Advised,
    words: words.optional(),
    /** A number is a pull request's. Absent means here, without saying so. */
    on: z.union([z.number(), z.enum(["here", "the pull request", "the issue"])]).optional(),
    /** Says that any writer may do it, where the step before is for certain people. */
    byAnyWriter: z.boolean().optional(),
  }),
  step("approve", {}),
  step("approve-as-other", { excluded: words }),
  step("approve-by-quorum", { excluded: words, needs: z.array(Need) }),
  /** Where there is no review, `apply` with a plan's id is the approval. Without `ids`, the reader looks them up. */
  step("approve-by-id", { ids: words, excluded: words }),
  step("merge", { pull: z.number().optional() }),
  /** `edit` says what to change, as in "remove the block". */
  step("push", { edit: z.string().optional() }),
  step("reopen", { pull: z.number().optional() }),
  step("retarget", { branch: z.string().optional() }),
  step("mark-ready", {}),
  step("open-pull", {}),
  step("open-pull-and-adopt", { stacks: words, into: z.string().optional() }),
  step("repeat-command", {}),
  step("wait", { for: z.string() }),
  step("nothing", { since: z.string() }),
]);
export type Step = z.infer<typeof Step>;
export type Comment = Extract<Step, { kind: "comment" }>;

/** A string is free text, for what is done outside pull requests and issues, such as installing a tool. */
export type Advice =
  | string
  | Step
  /** Alternatives, the best first. */
  | { kind: "either"; parts: Advice[] }
  | { kind: "in-order"; parts: Advice[] }
  /** `remark` is a sentence to read first, which asks for nothing. */
  | { kind: "remark"; remark: string; advice: Advice };

export const Advice: z.ZodType<Advice> = z.lazy(() =>
  z.union([
    z.string(),
    z.discriminatedUnion("kind", [
      Step,
      z.object({ kind: z.literal(["either", "in-order"]), parts: z.array(Advice) }),
      z.object({ kind: z.literal("remark"), remark: z.string(), advice: Advice }),
    ]),
  ]),
);

type Parts = (Advice | false | undefined)[];
const given = (parts: Parts): Advice[] => parts.filter((part) => part !== false && part !== undefined);

export const either = (...ways: Parts): Advice => ({ kind: "either", parts: given(ways) });
export const inOrder = (...steps: Parts): Advice => ({ kind: "in-order", parts: given(steps) });
export const withRemark = (remark: string, advice: Advice): Advice => ({ kind: "remark", remark, advice });

export const comment = (command: Advised, details: Omit<Comment, "kind" | "command"> = {}): Comment => ({
  kind: "comment",
  command,
  ...details,
});
export const push = (edit?: string): Step => ({ kind: "push", edit });
export const merge = (note?: string): Step => ({ kind: "merge", note });
export const openPull = (note?: string): Step => ({ kind: "open-pull", note });
export const waitFor = (what: string): Step => ({ kind: "wait", for: what });
export const nothingToDo = (since: string): Step => ({ kind: "nothing", since });
export const approveById = (ids: string[] = [], excluded: string[] = []): Step => ({
  kind: "approve-by-id",
  ids,
  excluded,
});
export const APPROVE: Step = { kind: "approve" };
export const REPEAT: Step = { kind: "repeat-command" };
