// Asks a program for its version.
import { spawnSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

const QUESTIONS = {
  tofu: (path) => [[path, "version"], /^OpenTofu v(\d+\.\d+\.\d+)/m],
  terraform: (path) => [[path, "version"], /^Terraform v(\d+\.\d+\.\d+)/m],
  terragrunt: (path) => [[path, "--version"], /^terragrunt version v?(\d+\.\d+\.\d+)/m],
  // On every start act opens a socket to a public address to learn its own, so it gets no network.
  act: (path) => [["unshare", "-rn", path, "--version"], /^act version v?(\d+\.\d+\.\d+)/m],
  actionlint: (path) => [[path, "-version"], /^v?(\d+\.\d+\.\d+)/],
  zizmor: (path) => [[path, "--version"], /^zizmor (\d+\.\d+\.\d+)/],
  conftest: (path) => [[path, "--version"], /^Conftest: v?(\d+\.\d+\.\d+)/m],
  tflint: (path) => [[path, "--version"], /^TFLint version (\d+\.\d+\.\d+)/m],
  "git-lfs": (path) => [[path, "version"], /^git-lfs\/(\d+\.\d+\.\d+)/],
  node: (path) => [[path, "--version"], /^v(\d+\.\d+\.\d+)/],
  // moto_server has no version option, but the Python that it names knows.
  moto_server(path) {
    const python = /^#!(\S+\/python[\d.]*)\s/.exec(readFileSync(path, "latin1"))?.[1];
    return [python && [python, "-c", "import importlib.metadata as m; print(m.version('moto'))"], /^(\d+\.\d+\.\d+)/];
  },
};

/** The version of `program` at `path`, or undefined when it gives none. */
export function versionOf(program, path, env) {
  const [command, pattern] = QUESTIONS[program](path);
  if (!command) return undefined;
  // The tests run tools elsewhere and with a bare environment: a shim that needs more would fail there.
  const home = mkdtempSync(join(tmpdir(), "planlock-version-"));
  const { status, stdout } = spawnSync(command[0], command.slice(1), {
    cwd: home,
    env: { PATH: env.PATH, HOME: home, CHECKPOINT_DISABLE: "1" },
    encoding: "utf8",
    timeout: 120_000,
  });
  rmSync(home, { recursive: true, force: true });
  return status === 0 ? pattern.exec(stdout)?.[1] : undefined;
}
