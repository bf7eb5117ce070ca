import { spawn, type ChildProcess } from "node:child_process";
import { subscribe } from "node:diagnostics_channel";
import { once } from "node:events";
import { createWriteStream } from "node:fs";
import { delimiter, resolve } from "node:path";
import { createInterface } from "node:readline";
import { finished } from "node:stream/promises";
import { exec } from "@actions/exec";
import which from "which";
import { UserError } from "../domain/user-error.js";

export type Environment = Readonly<Record<string, string | undefined>>;

interface ShortOptions {
  cwd: string;
  /** The child's whole environment: nothing is inherited. */
  env: Environment;
  input?: string | Buffer;
}

export interface RunOptions extends ShortOptions {
  /** On abort the child gets one SIGINT, and is then waited for. */
  cancel?: AbortSignal;
  /** Sends that SIGINT to the child's children too, as a terminal would. */
  group?: boolean;
  onLine?: (line: string) => void;
  /** Writes standard output to this file, and keeps none of it in memory. */
  outputFile?: string;
  /** Ends the child, and throws this, once its standard output passes that size. */
  limit?: { bytes: number; error: () => Error };
}

export interface Finished {
  /** Null when a signal ended the program. */
  code: number | null;
  stdout: Buffer;
  stderr: string;
}

const LONGEST_TIMER = 2 ** 31 - 1;

// A child that exits without reading its input causes an EPIPE, which would end this process. `exec` neither handles
// that error nor exposes its child, so the handler is added as each child starts. The exit code reports the failure.
subscribe("child_process", (message) => {
  const { process: child } = message as { process: ChildProcess };
  child.once("spawn", () => child.stdin?.on("error", () => undefined));
});

/** Runs git or another short command, silently and without a shell. A failing exit is a result, not an error. */
export async function runShort(program: string, args: readonly string[], options: ShortOptions): Promise<Finished> {
  const { cwd, env, input = "" } = options;
  const stdout: Buffer[] = [];
  const stderr: Buffer[] = [];
  const keepOutput = (chunk: Buffer) => {
    stdout.push(chunk);
    // `exec` goes on to split the chunk's text into lines, in quadratic time where there is no line break, as with
    // git's `-z`: seconds for 10 MB. Nothing reads those lines, so it is given no text.
    chunk.toString = () => "";
  };
  try {
    // `exec` would search this process's PATH, not the child's.
    const folders = env.PATH?.split(delimiter).map((folder) => resolve(cwd, folder));
    const file = which.sync(program, { path: folders?.join(delimiter) });
    // `exec` splits its first argument at spaces outside quotes.
    const code = await exec(`"${file.replaceAll('"', '\\"')}"`, [...args], {
      cwd,
      env: env as Record<string, string>,
      // Without an input, even an empty one, `exec` leaves the child's standard input open.
      input: typeof input === "string" ? Buffer.from(input) : input,
      silent: true,
      ignoreReturnCode: true,
      // By default `exec` stops reading 10 seconds after the exit, and returns the partial output as if it were whole.
      delay: LONGEST_TIMER,
      listeners: { stdout: keepOutput, stderr: (chunk) => stderr.push(chunk) },
    });
    return { code, stdout: Buffer.concat(stdout), stderr: Buffer.concat(stderr).toString() };
  } catch (cause) {
    throw notStarted(program, cause);
  }
}

/**
 * Like `runShort`, for the engines and users' steps. They need a forwarded signal or an output limit, and
 * `@actions/exec` can give neither, because it does not expose its child.
 */
export async function run(program: string, args: readonly string[], options: RunOptions): Promise<Finished> {
  const { cwd, env, input, cancel, group, onLine, outputFile, limit } = options;
  if (cancel?.aborted) return { code: null, stdout: Buffer.alloc(0), stderr: "The job was cancelled." };

  const child = spawn(program, args, { cwd, env, detached: group });
  const interrupt = () => (group && child.pid ? process.kill(-child.pid, "SIGINT") : child.kill("SIGINT"));
  cancel?.addEventListener("abort", interrupt);
  child.once("exit", () => cancel?.removeEventListener("abort", interrupt));

  const stdout: Buffer[] = [];
  const stderr: Buffer[] = [];
  const file = outputFile === undefined ? undefined : createWriteStream(outputFile, { mode: 0o600 });
  let size = 0;
  child.stdout.on("data", (chunk: Buffer) => {
    size += chunk.length;
    if (limit && size > limit.bytes) child.kill();
    else if (!file) stdout.push(chunk);
    else if (!file.write(chunk)) child.stdout.pause();
  });
  file?.on("drain", () => child.stdout.resume()).on("error", () => child.stdout.destroy());
  child.stderr.on("data", (chunk: Buffer) => stderr.push(chunk));
  if (onLine) createInterface(child.stdout).on("line", onLine);
  // A child may exit without reading its input. Its exit code reports the failure.
  child.stdin.on("error", () => undefined).end(input);

  try {
    await once(child, "close");
  } catch (cause) {
    cancel?.removeEventListener("abort", interrupt);
    throw notStarted(program, cause);
  } finally {
    file?.end();
  }
  if (file) await finished(file);
  if (limit && size > limit.bytes) throw limit.error();
  return { code: child.exitCode, stdout: Buffer.concat(stdout), stderr: Buffer.concat(stderr).toString() };
}

const notStarted = (program: string, cause: unknown) =>
  new UserError(`\`${program}\` could not be started.`, "Install it, and put it on PATH.", { cause });
