// Stands in for `adapters/process.ts` and `which`: the programs that a job can start.
import { basename, resolve } from "node:path/posix";
import { tofu } from "../engine/tofu.js";
import { git } from "../git/git.js";
import { machine } from "./current.js";
import { notModelled } from "./not-modelled.js";

/** Each takes `{ job, args, cwd, env, input, onLine }`, and gives any of `{ code, stdout, stderr }`. */
const PROGRAMS = {
  git,
  tofu,
  true: () => ({}),
  echo: ({ args }) => ({ stdout: `${args.join(" ")}\n` }),
  cp: ({ job: { disk }, args: [from, to], cwd }) =>
    disk.find(resolve(cwd, from))
      ? (disk.write(resolve(cwd, to), disk.read(resolve(cwd, from))), {})
      : { code: 1, stderr: `cp: cannot stat '${from}': No such file or directory\n` },
  /** Only `test ! -e FILE`, which is the team's smoke test. */
  test({ job, args, cwd }) {
    const passed = !job.disk.find(resolve(cwd, args[2]));
    job.world.judge.smokeTested(job.lastApplied.get(cwd), passed);
    return { code: passed ? 0 : 1 };
  },
};

export async function run(program, args, options) {
  const { job } = machine;
  await job.alive();
  if (options.cancel?.aborted) return { code: null, stdout: Buffer.alloc(0), stderr: "The job was cancelled." };
  const start = PROGRAMS[basename(program)] ?? notModelled(`the program ${program}`);
  const { code = 0, stdout = "", stderr = "" } = await start({ ...options, job, args });
  if (options.outputFile) job.disk.write(options.outputFile, stdout);
  return { code, stdout: Buffer.from(options.outputFile ? "" : stdout), stderr };
}

export const runShort = run;

export default async function which(name) {
  return name in PROGRAMS ? `/usr/bin/${name}` : null;
}
