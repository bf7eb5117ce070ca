// The `git` program, as far as planlock uses it.
import { notModelled } from "../machine/not-modelled.js";
import { Clone, Fatal } from "./clone.js";
import { OBJECT_COMMANDS } from "./object-commands.js";
import { REMOTE_COMMANDS } from "./remote-commands.js";
import { WORK_TREE_COMMANDS } from "./work-tree-commands.js";

export const COMMANDS = { ...OBJECT_COMMANDS, ...REMOTE_COMMANDS, ...WORK_TREE_COMMANDS };
const TAKES_VALUE = ["-c", "-p", "-m"];

export async function git({ job, args, cwd, env, input = "" }) {
  const [name, ...words] = args.filter((arg, at) => !arg.startsWith("-") && !TAKES_VALUE.includes(args[at - 1]));
  const command = COMMANDS[name] ?? notModelled(`git ${args.join(" ")}`);
  const folder = args.find((arg) => arg.startsWith("--git-dir="))?.slice("--git-dir=".length, -"/.git".length) ?? cwd;
  const clone = Clone.at(job, folder);
  const has = (flag) => args.includes(flag);
  const valuesOf = (flag) =>
    args.flatMap((arg, at) =>
      args[at - 1] === flag ? arg : arg.startsWith(`${flag}=`) ? arg.slice(flag.length + 1) : [],
    );
  try {
    const result = await command({ job, clone, objects: clone.objects, words, has, valuesOf, env, input });
    return typeof result === "string" ? { stdout: result } : (result ?? {});
  } catch (error) {
    if (error instanceof Fatal) return { code: 128, stderr: `fatal: ${error.message}\n` };
    throw error;
  }
}
