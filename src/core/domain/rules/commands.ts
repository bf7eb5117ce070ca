import { parseArgs } from "node:util";
import { closest, distance } from "fastest-levenshtein";
import { parseArgsStringToArgv } from "string-argv";
import type { Problem } from "../ledger/state.js";
import { isOverride } from "./access.js";
import type { Selector } from "./selection.js";

const MAX_COMMAND_BYTES = 4096;

interface Syntax {
  takes: "nothing" | "any stacks" | "some stacks" | "stack and id";
  options: string[];
  usage: string;
  does: string;
}

// prettier-ignore
export const COMMANDS = {
  plan: { takes: "any stacks", options: ["replace", "target", "refresh-only"], usage: "[STACKS] [--replace ADDRESS] [--target ADDRESS]", does: "Plans again, however fresh the plans are. A targeted plan can be applied, but never passes the gate. On a drift issue it takes `--refresh-only`." },
  apply: { takes: "any stacks", options: ["break-glass", "reason"], usage: "[STACKS or PLAN_ID] [--break-glass --reason WHY]", does: "Applies the saved plans, once they are approved. `--break-glass` does without approvals, other checks and policies." },
  lock: { takes: "any stacks", options: ["next", "reason"], usage: "[STACKS] [--next --reason WHY]", does: "Takes the lock or queues for it. `--next` goes to the front." },
  unlock: { takes: "any stacks", options: ["force", "reason"], usage: "[STACKS] [--force --reason WHY]", does: "Gives up the lock or the place in the queue. `--force` drops a dirty stack too, and opens an issue." },
  adopt: { takes: "some stacks", options: [], usage: "STACKS", does: "Takes over a dirty stack from a closed or merged pull request, to repair it." },
  destroy: { takes: "some stacks", options: [], usage: "STACKS", does: "Plans the destruction of a stack that this pull request deletes." },
  abandon: { takes: "some stacks", options: ["reason"], usage: "STACKS --reason WHY", does: "Lets a deleted stack pass the gate, and leaves what it built running." },
  rollback: { takes: "any stacks", options: [], usage: "[STACKS]", does: "Plans the last good commit of dirty stacks. A wholly safe rollback is applied; any other needs an approval." },
  queue: { takes: "nothing", options: ["leave"], usage: "[--leave]", does: "Puts an approved pull request in line for the train, or takes it out." },
  sandbox: { takes: "any stacks", options: ["destroy"], usage: "[STACKS or --destroy]", does: "Gives the pull request its own copy of stacks, or destroys the copies." },
  "unlock-state": { takes: "stack and id", options: ["reason"], usage: "STACK ID --reason WHY", does: "Frees the backend's own lock, which a killed apply leaves behind." },
  freeze: { takes: "nothing", options: ["reason"], usage: "--reason WHY", does: "Stops all applies in the repository." },
  unfreeze: { takes: "nothing", options: ["reason"], usage: "", does: "Lifts the freeze." },
  rebuild: { takes: "nothing", options: ["reason"], usage: "--reason WHY", does: "Starts a lost ledger again from the lock records." },
  sweep: { takes: "nothing", options: [], usage: "", does: "Runs the scheduled repair now." },
  doctor: { takes: "nothing", options: [], usage: "", does: "Checks the permissions, the key, the ledger, the lock store, artifacts, the triggers and the gate." },
  status: { takes: "nothing", options: [], usage: "", does: "Shows the holders, the queue and the freeze." },
  help: { takes: "nothing", options: [], usage: "", does: "Lists the commands." },
} satisfies Record<string, Syntax>;

export type CommandName = keyof typeof COMMANDS;

export interface Command {
  name: CommandName;
  selector: Selector;
  next: boolean;
  force: boolean;
  /** `queue --leave`, or `sandbox --destroy`. */
  undo: boolean;
  breakGlass: boolean;
  refreshOnly?: boolean;
  /** `-replace` and `-target`, as the engine takes them. */
  flags: string[];
  reason: string;
}

export type Reading = { kind: "command"; command: Command } | { kind: "invalid"; problem: Problem } | { kind: "prose" };

export const usageOf = (name: CommandName): string => `planlock ${name} ${COMMANDS[name].usage}`.trim();

const isName = (word: string): word is CommandName => Object.hasOwn(COMMANDS, word);
const invalid = (cause: string, remedy: string): Reading => ({ kind: "invalid", problem: { cause, remedy } });

/** Splits a comment's first line into its first word, which may be a trigger, and the rest. */
export function openingOf(body: string): { trigger: string; rest: string } {
  const unfenced = body.trim().replace(/^```\w*[ \t]*\r?\n/, "");
  const [line = ""] = unfenced.trim().split(/[\r\n]/, 1);
  // Only backticks around the whole line are decoration: "`planlock apply` failed" talks about a command.
  const bare = /^`+([^`]*)`+$/.exec(line.trim())?.[1] ?? line;
  const [first = ""] = bare.trim().split(/\s/, 1);
  return { trigger: first.toLowerCase().replace(/^\//, ""), rest: bare.trim().slice(first.length).trim() };
}

/** Reads what follows the trigger word. */
export function readCommand(text: string): Reading {
  if (Buffer.byteLength(text) > MAX_COMMAND_BYTES) {
    return invalid("The command is longer than the limit of 4 KiB.", "Choose stacks with a glob or a tag query.");
  }
  // Phones and word processors curl quotes and join hyphens.
  const plain = text
    .replace(/[“”]/g, '"')
    .replace(/[‘’]/g, "'")
    .replace(/(?<=\s)[—–](?=\w)/g, "--")
    .replace(/\s/g, " ");
  // A reason is prose, so it runs to the next option without needing quotes.
  const reason = /\s--reason(?:[ =]+("[^"]*"|.*?))?(?= +--\w| *$)/i.exec(plain);
  const [word = "help", ...args] = parseArgsStringToArgv(reason ? plain.replace(reason[0], "") : plain);
  const name = word.toLowerCase();

  if (!isName(name)) {
    const nearest = closest(name, Object.keys(COMMANDS));
    const looksMistyped = name.length > 2 && distance(name, nearest) <= 2 && args.length < 3;
    if (args.length > 0 && !looksMistyped) return { kind: "prose" };
    return invalid(
      "That is not a planlock command.",
      `Did you mean \`planlock ${nearest}\`? \`planlock help\` lists them all.`,
    );
  }
  return readArguments(
    name,
    args,
    reason
      ? (reason[1] ?? "")
          .trim()
          .replace(/^(["'])(.*)\1$/, "$2")
          .trim()
      : undefined,
  );
}

const OPTIONS = {
  next: { type: "boolean" },
  force: { type: "boolean" },
  leave: { type: "boolean" },
  destroy: { type: "boolean" },
  "break-glass": { type: "boolean" },
  "refresh-only": { type: "boolean" },
  replace: { type: "string", multiple: true },
  target: { type: "string", multiple: true },
  dir: { type: "string", short: "d" },
  workspace: { type: "string", short: "w" },
  project: { type: "string", short: "p" },
} as const;

function readArguments(name: CommandName, args: string[], reason: string | undefined): Reading {
  const { takes, options }: Syntax = COMMANDS[name];
  const misused = (cause: string) => invalid(cause, `Write it as \`${usageOf(name)}\`.`);

  let parsed;
  try {
    const lowered = args.map((arg) => arg.replace(/^--?[a-z-]+/i, (option) => option.toLowerCase()));
    parsed = parseArgs({ args: lowered, options: OPTIONS, allowPositionals: true });
  } catch {
    return misused(`\`planlock ${name}\` was given an option that it does not know, or one without its value.`);
  }
  const {
    next = false,
    force = false,
    "break-glass": breakGlass = false,
    replace,
    target,
    leave,
    destroy,
    "refresh-only": refreshOnly,
    ...where
  } = parsed.values;
  const words = parsed.positionals;
  const stray = Object.entries({
    next,
    force,
    "break-glass": breakGlass,
    replace,
    target,
    leave,
    destroy,
    reason,
    "refresh-only": refreshOnly,
  }).find(([option, given]) => given && !options.includes(option));
  if (stray) return misused(`\`planlock ${name}\` has no \`--${stray[0]}\`.`);

  const selects = words.length > 0 || Object.keys(where).length > 0;
  if (takes === "nothing" && selects) return misused(`\`planlock ${name}\` takes no stacks.`);
  if (takes === "some stacks" && !selects) return misused(`\`planlock ${name}\` needs the stacks to act on.`);
  if (takes === "stack and id" && words.length !== 2)
    return misused(`\`planlock ${name}\` needs a stack and a lock id.`);

  const flags = [
    ...(replace ?? []).map((address) => `-replace=${address}`),
    ...(target ?? []).map((address) => `-target=${address}`),
  ];
  const command = {
    name,
    selector: { words, ...where },
    next,
    force,
    breakGlass,
    undo: leave ?? destroy ?? false,
    refreshOnly,
    flags,
    reason: reason ?? "",
  };
  if (isOverride(command) && !reason) return misused("An override is recorded with its reason, and none was given.");
  return { kind: "command", command };
}
