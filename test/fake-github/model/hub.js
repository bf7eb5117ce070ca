import { randomBytes } from "node:crypto";
import { Refusal } from "../refusal.js";
import { Budgets } from "./budgets.js";
import { Clock } from "./clock.js";
import { Repository } from "./repository.js";

export const BOT = "github-actions[bot]";
export const OWNER = "acme";
export const NAME = "infra";
export const REPO = `${OWNER}/${NAME}`;
export const REPO_ID = 7001;
export const MAIN = "main";
export const WORKFLOW = ".github/workflows/planlock.yml";

export const isBot = (login) => login.endsWith("[bot]");

/** Everything that GitHub knows about one repository. */
export class Hub {
  /** Set once the server listens. */
  url;
  serverUrl;
  settings = {
    issues: true,
    actionsOpenPulls: true,
    payloadEncodedTwice: false,
    requiredStatuses: [],
    /** Whether a ruleset requires those statuses, rather than classic protection. */
    rulesets: false,
    requiredApprovals: 0,
    mergeMethods: ["merge", "squash", "rebase"],
    /** A ruleset's other rules for every branch, as the API lists them. */
    rules: [],
    /** Whether that ruleset lets the client's token bypass it. */
    botBypasses: false,
    /** Of classic protection: `requiresLinearHistory`, `requiresConversationResolution` and `requiresSignatures`. */
    classic: {},
    /** For the REST API, and again for GraphQL. */
    hourlyBudget: 1000,
    /** Off by default, since a story packs hours of work into a minute. */
    contentLimits: false,
    /** In bytes. */
    artifactQuota: Infinity,
  };
  budgets = new Budgets(this);
  tokens = new Map();
  /** Further repositories, by `owner/name`. They serve git and Git LFS, for reading only. */
  others = new Map();
  /** The GitHub environments that require a review, by name: `{ approver, preventsSelfReview }`. The approver lets in every run. */
  environments = {};
  /** The organisation's teams: slugs to logins. */
  teams = {};
  /** Pull requests are issues too, and share their numbers. */
  issues = [];
  comments = [];
  labels = [];
  statuses = [];
  checkRuns = [];
  deployments = [];
  mergeQueue = [];
  activity = [];
  /** GitHub may list a move some time after it. This has that time, by the id of the move. */
  unlistedUntil = new Map();
  /** Every commit that a client's push left at the tip of a ref. */
  pushed = [];
  /** The commits that GitHub has signed. */
  signed = new Set();
  /** The files of the workflows that somebody has switched off. */
  disabledWorkflows = [];
  runs = [];
  /** Other workflows' runs that have no job. */
  joblessRuns = [];
  artifacts = [];
  caches = [];
  mirror = new Map();
  events = [];
  calls = [];
  violations = [];
  #lastId = 1000;

  /** `people` maps logins to roles, and `on` is the workflow's trigger block. The simulator brings a clock and a repository. */
  constructor({ dir, people, on, clock = new Clock(), repository = new Repository(dir, REPO, MAIN, clock) }) {
    this.clock = clock;
    this.repository = repository;
    this.people = { [BOT]: "none", ...people };
    this.on = on;
  }

  get pulls() {
    return this.issues.filter((issue) => issue.isPull);
  }

  /** The fields that every new object starts with. */
  stamp() {
    return { id: ++this.#lastId, created_at: this.clock.iso(), updated_at: this.clock.iso() };
  }

  canWrite(login) {
    return ["write", "maintain", "admin"].includes(this.people[login]);
  }

  /** `readers` are the tokens that may read it. Without them it is public. */
  addRepository(name, readers) {
    const repository = new Repository(this.repository.root, name, MAIN, this.clock);
    this.others.set(name, { repository, readers });
    return repository;
  }

  /** The runs that wait for a runner, as `{ event, path }`. The simulator keeps its own. */
  queuedRuns = () => this.events.map((event) => ({ event, path: WORKFLOW }));

  /** A job's token also ends with its job. */
  issueToken(permissions, job, lasts = Infinity) {
    const token = `ghs_${randomBytes(18).toString("hex")}`;
    const expires = this.clock.now() + lasts;
    this.tokens.set(token, { permissions: { metadata: "read", ...permissions }, job, expires });
    return token;
  }

  /** Undefined for a token that is unknown or has expired. */
  grantOf(token) {
    const grant = this.tokens.get(token);
    return grant?.expires <= this.clock.now() ? undefined : grant;
  }
}

/** `need` is written as in a workflow: "contents: write". */
export function allows(grant, need) {
  const [scope, level] = need.split(": ");
  return [level, "write"].includes(grant.permissions[scope]);
}

export function forbidden(needs) {
  const accepted = needs.map((need) => need.replace("-", "_").replace(": ", "=")).join("; ");
  return new Refusal(403, "Resource not accessible by integration", {
    headers: { "x-accepted-github-permissions": accepted },
  });
}
