import type { Conftest } from "../adapters/engine/conftest.js";
import type { Installer } from "../adapters/engine/installer.js";
import type { ProviderCache } from "../adapters/engine/provider-cache.js";
import type { Secrets } from "../adapters/engine/secrets.js";
import type { Authoring } from "../adapters/git/authoring.js";
import type { Workspace } from "../adapters/git/workspace.js";
import type { Checks } from "../adapters/github/checks.js";
import type { Comments } from "../adapters/github/comments.js";
import type { Deployments } from "../adapters/github/deployments.js";
import type { LabelledIssues } from "../adapters/github/issues.js";
import type { LockStore } from "../adapters/github/lock-store.js";
import type { Probes } from "../adapters/github/probes.js";
import type { Pulls } from "../adapters/github/pulls.js";
import type { Repository } from "../adapters/github/repository.js";
import type { Runs } from "../adapters/github/runs.js";
import type { Teams } from "../adapters/github/teams.js";
import type { Log } from "../adapters/log.js";
import type { Oidc } from "../adapters/oidc.js";
import type { Environment } from "../adapters/process.js";
import type { Artifacts } from "../adapters/vault/artifacts.js";
import type { Carrier } from "../adapters/vault/carrier.js";
import type { Keyring } from "../adapters/vault/keyring.js";
import type { Config } from "../domain/config/schema.js";
import type { Job } from "../domain/ledger/references.js";
import type { JobScope } from "../domain/rules/job-scope.js";
import type { Scrubber } from "../domain/scrubber.js";
import type { StackInputs } from "../domain/stacks/stack.js";
import type { LedgerStore } from "./sync/ledger-store.js";

/** The job that planlock runs in. */
export interface Runner {
  job: Job;
  /** `owner/name`. */
  slug: string;
  runUrl: (run: number) => string;
  issueUrl: (issue: number) => string;
  /** For the engine and users' steps: the job's environment, without the token or the key. */
  env: Environment;
  /** A private folder outside the workspace. */
  scratch: string;
  /** Whether the machine is thrown away after the job. */
  ephemeral: boolean;
  /** How many stacks run at once. */
  parallelism: number;
  /** What `init` alone gets, to fetch private modules. */
  modulesAccess: (env: Environment) => Environment;
  oidc: Oidc;
  cancel: AbortSignal;
  scrubber: Scrubber;
  log: Log;
}

export interface GitHub {
  /** GitHub's clock. */
  now: () => number;
  repository: Repository;
  pulls: Pulls;
  comments: Comments;
  checks: Checks;
  issues: LabelledIssues;
  runs: Runs;
  probes: Probes;
  deployments: Deployments;
  teams: Teams;
  artifacts: Artifacts;
}

/** What a flow works with. */
export interface Services extends Runner, GitHub {
  workspace: Workspace;
  authoring: Authoring;
  books: LedgerStore;
  secrets: Secrets;
  conftest: Conftest;
  installer: Installer;
  providers: ProviderCache;
  carrier: Carrier;
  lockStore: LockStore;
  keys: Keyring | undefined;
  inputs: StackInputs;
  /** Set where this job is for some of the stacks only. */
  share?: JobScope;
  /** With split jobs: what this job's token cannot do, and leaves to `actions/lock-release`. */
  defers?: "wake-ups" | "records and errands";
  defaultBranch: string;
  defaultCommit: string;
  /** The default branch's configuration: a change cannot judge itself. */
  rules: Config;
}
