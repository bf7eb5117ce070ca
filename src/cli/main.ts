#!/usr/bin/env node
import { readFileSync } from "node:fs";
import { closest, distance } from "fastest-levenshtein";
import { renderAdvice } from "../core/domain/text/advice.js";
import { UserError } from "../core/domain/user-error.js";

type Run = (args: string[]) => Promise<number>;

// prettier-ignore
const COMMANDS = new Map<string, { usage: string; does: string; load: () => Promise<Run> }>([
  ["init", { usage: "[--split]", does: "Recognise the layout, and write its configuration and the workflows", load: async () => (await import("./init.js")).init }],
  ["stacks", { usage: "[--changed-since REF] [--query Q] [--dest-branch B --branch H] [--json]", does: "List the stacks at HEAD", load: async () => (await import("./stacks.js")).stacks }],
  ["validate", { usage: "[--all]", does: "Check the configuration, the stacks' backends and recent commits", load: async () => (await import("./validate.js")).validate }],
  ["doctor", { usage: "[--workflow FILE] [--json]", does: "Check the workflow's triggers, and race two pushes on `origin`", load: async () => (await import("./doctor.js")).doctor }],
  ["render", { usage: "PLAN.json [--json]", does: "Summarise the output of `show -json` for a reviewer", load: async () => (await import("./render.js")).render }],
  ["compare", { usage: "REVIEWED... --with NEW [--engine tofu|terraform] [--json]", does: "Say whether a plan file makes exactly the changes of the reviewed ones", load: async () => (await import("./compare.js")).compare }],
  ["status", { usage: "[CLONE...] [--json]", does: "Show what needs a person, the locks, the queue, and what each stack runs", load: async () => (await import("./status.js")).status }],
  ["history", { usage: "[STACKS] [--address ADDRESS] [--since 7d|2026-03-01] [--until 7d|2026-03-31] [--json | --csv]", does: "List each apply with what it changed, and each write from outside", load: async () => (await import("./history.js")).history }],
  ["log", { usage: "[--stack NAME] [--since 7d|DATE] [--json]", does: "Show the audit trail", load: async () => (await import("./log.js")).log }],
  ["unseal", { usage: "FILE", does: "Open a downloaded plan or state with the key in PLANLOCK_KEY", load: async () => (await import("./unseal.js")).unseal }],
]);

const help = (names: string[]) =>
  [...COMMANDS]
    .filter(([name]) => names.includes(name))
    .map(([name, { usage, does }]) => `planlock ${name} ${usage}`.trim() + `\n    ${does}.\n`)
    .join("");

async function main([name = "help", ...args]: string[]): Promise<number> {
  const names = [...COMMANDS.keys()];
  const command = COMMANDS.get(name);
  if (["help", "--help", "-h"].includes(name) || (command && args.some((arg) => arg === "--help" || arg === "-h"))) {
    process.stdout.write(help(command ? [name] : args[0] && COMMANDS.has(args[0]) ? [args[0]] : names));
    return 0;
  }
  if (["version", "--version", "-v"].includes(name)) {
    // The bundler writes this file beside the bundle.
    const { version } = JSON.parse(readFileSync(new URL("package.json", import.meta.url), "utf8")) as {
      version: string;
    };
    console.log(`planlock ${version}`);
    return 0;
  }
  if (!command) {
    if (Object.hasOwn((await import("../core/domain/rules/commands.js")).COMMANDS, name))
      throw new UserError(
        `\`${name}\` is a command for GitHub.`,
        "Write it as a comment on a pull request or an issue.",
      );
    const nearest = closest(name, names);
    const hint = distance(name, nearest) <= nearest.length / 2 ? `Did you mean \`${nearest}\`? ` : "";
    throw new UserError(`There is no command \`${name}\`.`, `${hint}\`planlock help\` lists them.`);
  }
  return (await command.load())(args);
}

// A reader such as `head` may stop listening.
process.stdout.on("error", () => process.exit());

try {
  process.exitCode = await main(process.argv.slice(2));
} catch (error) {
  process.exitCode = 1;
  if (error instanceof UserError) process.stderr.write(`${error.message}\n${renderAdvice(error.remedy)}\n`);
  else if (error instanceof Error && "code" in error && String(error.code).startsWith("ERR_PARSE_ARGS")) {
    process.stderr.write(`${error.message}\n${help(process.argv.slice(2, 3))}`);
  } else throw error;
}
