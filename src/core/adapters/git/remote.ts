import pRetry from "p-retry";
import { urlOnServer } from "../../domain/stacks/checkout.js";
import { UserError } from "../../domain/user-error.js";
import type { Environment } from "../process.js";
import { Tokens } from "../tokens.js";
import { Git, gitSettings, type Setting } from "./git.js";

export interface Remote {
  url: string;
  /** The credentials. They reach git only through its environment, never through an argument or a file. */
  env: Environment;
  /** The remedy to show when the remote refuses those credentials. */
  ifDenied: string;
  /** Set where a refusal may pass, as GitHub's of a good token does. It may put other credentials in `env`. */
  refused?: () => void;
}

export const basicCredentials = (token: string): string => Buffer.from(`x-access-token:${token}`).toString("base64");

const SETTINGS: [string, string][] = [
  ["core.hooksPath", "/dev/null"],
  ["core.fsmonitor", "false"],
  ["safe.directory", "*"],
  // Otherwise a link is written as a file that holds its target's name.
  ["core.symlinks", "true"],
  // A job's objects need not survive a power cut.
  ["core.fsync", "none"],
  // Git would wait for ever on a connection that has stalled.
  ["http.lowSpeedLimit", "1"],
  ["http.lowSpeedTime", "300"],
];

/** The environment for planlock's own git commands: no prompts, no hooks, and of the machine's configuration only `network`. */
export const isolatedGit = (env: Environment, network: Setting[] = []): Environment => ({
  ...env,
  ...gitSettings([...network, ...SETTINGS]),
  GIT_TERMINAL_PROMPT: "0",
  GIT_CONFIG_GLOBAL: "/dev/null",
  GIT_CONFIG_NOSYSTEM: "1",
  GIT_LITERAL_PATHSPECS: "1",
  GIT_AUTHOR_NAME: "planlock",
  GIT_AUTHOR_EMAIL: "planlock@invalid",
  GIT_COMMITTER_NAME: "planlock",
  GIT_COMMITTER_EMAIL: "planlock@invalid",
});

/** Sends the token to addresses below `url`, and nowhere else. */
export const signIn = (url: string, token: string): Setting[] => [
  // The empty value clears a header that the checkout persisted: GitHub refuses a request with two.
  [`http.${url}/.extraheader`, ""],
  [`http.${url}/.extraheader`, `Authorization: Basic ${basicCredentials(token)}`],
];

/** The GitHub server that runs the job, and the tokens for its repositories. */
export interface Access {
  server: string;
  token: string;
  spareToken?: string;
  modulesToken?: string;
}

export interface Source {
  url: string;
  token?: string;
}

/** Git with the source's token. Without a token, git reads the runner's configuration, which may hold credentials. */
export const gitFor = (git: Git, { token }: Source, scope: string): Git =>
  token
    ? git.with(signIn(scope, token))
    : new Git(git.cwd, { ...git.env, GIT_CONFIG_GLOBAL: undefined, GIT_CONFIG_NOSYSTEM: undefined });

/** The sources to try for a repository: each token if it is on this server, then its URL as written, with no token. */
export function sourcesOf(written: string, { server, token, spareToken, modulesToken }: Access): Source[] {
  const url = urlOnServer(written, server);
  const signedIn = url
    ? [...new Set([token, spareToken, modulesToken])].flatMap((token) => (token ? { url, token } : []))
    : [];
  return [...signedIn, { url: written }];
}

export function githubRemote(
  server: string,
  repository: string,
  token: string,
  spareToken?: string,
  network: Setting[] = [],
): Remote {
  const tokens = new Tokens(token, spareToken);
  return {
    url: `${server}/${repository}.git`,
    get env() {
      return gitSettings([...network, ...SETTINGS, ...signIn(server, tokens.current)]);
    },
    refused: () => void tokens.refused(tokens.current),
    ifDenied: "Add `contents: write` to the job's `permissions`.",
  };
}

/** A push ruleset covers every ref, so only its own settings can let the ledger through. */
export const ALLOW_LEDGER =
  "If a push ruleset is the cause, let it allow the file `state.json`. If the rule is for some refs only, choose another with `locks.ledger_ref`.";

export const DENIED = /returned error: 40[134]|could not read Username|Authentication failed|repository .*not found/i;

export class Unreachable extends UserError {}

export class Denied extends UserError {}

/** Returns false if the remote has no such ref or commit. Every other failure throws. */
export function fetchFrom(
  git: Git,
  remote: Remote,
  options: string[],
  refspecs: string[],
  retries = 5,
): Promise<boolean> {
  const args = ["fetch", "-q", "--no-tags", "--no-recurse-submodules", "--no-auto-gc", ...options];
  const attempt = async () => {
    const { code, stderr } = await git.attempt([...args, "--", remote.url, ...refspecs], { env: remote.env });
    if (code === 0) return true;
    if (/couldn't find remote ref|not our ref/.test(stderr)) return false;
    const problem = `git could not fetch from the repository: ${stderr.trim()}`;
    if (!DENIED.test(stderr)) throw new Unreachable(problem, "Run this again once the repository can be reached.");
    remote.refused?.();
    throw new Denied(problem, remote.ifDenied);
  };
  const mayPass = (error: Error) => error instanceof Unreachable || (error instanceof Denied && !!remote.refused);
  return pRetry(attempt, { retries, minTimeout: 250, shouldRetry: ({ error }) => mayPass(error) });
}

/** Lets `init` fetch private modules from this GitHub, whether their sources say HTTPS or SSH. */
export function modulesAccess(server: string, token: string, env: Environment): Environment {
  const { hostname } = new URL(server);
  const settings: [string, string][] = [
    [`http.${server}/.extraheader`, `Authorization: Basic ${basicCredentials(token)}`],
    [`url.${server}/.insteadOf`, `ssh://git@${hostname}/`],
    [`url.${server}/.insteadOf`, `git@${hostname}:`],
  ];
  return gitSettings(settings, Number(env.GIT_CONFIG_COUNT ?? 0));
}
