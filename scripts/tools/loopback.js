// Keeps tests and demos off the network, in a namespace that has nothing but loopback.
import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { constants, networkInterfaces } from "node:os";

const BRING_UP = 'PATH="$PATH:/usr/sbin:/sbin" ip link set lo up && exec "$@"';
const UNSHARE = ["--map-root-user", "--net", "sh", "-c", BRING_UP, "sh"];

export const hasOnlyLoopback = () => Object.keys(networkInterfaces()).every((name) => name === "lo");

export const canIsolate = () => spawnSync("unshare", [...UNSHARE, "true"]).status === 0;

/** Runs Node with those arguments, in such a namespace where the machine allows one. Gives its exit code. */
export async function runOnLoopback(args, options) {
  const isolates = canIsolate();
  if (!isolates) console.error("This machine allows no network namespace, so a proxy alone keeps requests on it.\n");
  const [program, ...rest] = [...(isolates ? ["unshare", ...UNSHARE] : []), process.execPath, ...args];
  const child = spawn(program, rest, { stdio: "inherit", ...options });
  // Outliving the child lets the temporary product home be removed.
  for (const signal of ["SIGINT", "SIGTERM"]) process.on(signal, () => child.kill(signal));
  const [code, signal] = await once(child, "exit");
  return code ?? 128 + constants.signals[signal];
}
