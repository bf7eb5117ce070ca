// What people do to issues and pull requests, and what they see there.
import { BOT } from "../fake-github/model/hub.js";
import { addComment, setState } from "../fake-github/model/issues.js";
import { dequeue, enqueue } from "../fake-github/model/merge-queue.js";
import * as pulls from "../fake-github/model/pulls.js";
import * as shapes from "../fake-github/model/shapes.js";
import { latestStatuses, statusesOf } from "../fake-github/model/statuses.js";

const PLAN_MARKER = "<!-- planlock:plan";

/** Moves the clock on for one step of the story, taken by `login`. */
export function step(hub, login) {
  if (!(login in hub.people)) throw new Error(`Nobody is called ${login}. Add them to the world's \`people\`.`);
  hub.clock.step();
}

const showComment = ({ id, author, body, reactions }) => ({
  id,
  author,
  body,
  get reactions() {
    return reactions.map(({ content }) => content);
  },
});

function gateOn(hub, commit) {
  const status = statusesOf(hub, commit).find(({ context }) => context.startsWith("planlock/gate"));
  return status && { state: status.state, description: status.description };
}

export class Issue {
  #hub;

  constructor(hub, record) {
    this.#hub = hub;
    /** The fake's own object, for what this class does not cover. */
    this.record = record;
    this.number = record.number;
    this.author = record.author;
  }

  get title() {
    return this.record.title;
  }

  get body() {
    return this.record.body;
  }

  get labels() {
    return this.record.labels;
  }

  /** "open", "closed" or "merged". */
  get state() {
    return this.record.mergeCommit ? "merged" : this.record.state;
  }

  get comments() {
    return this.#hub.comments.filter(({ number }) => number === this.number).map(showComment);
  }

  get #botComments() {
    return this.comments.filter(({ author }) => author === BOT).map(({ body }) => body);
  }

  get comment() {
    const bodies = this.#botComments.filter((body) => body.includes(PLAN_MARKER));
    if (bodies.length > 1) throw new Error(`#${this.number} has ${bodies.length} plan comments.`);
    return bodies[0];
  }

  get replies() {
    return this.#botComments.filter((body) => !body.includes(PLAN_MARKER));
  }

  get reactions() {
    return this.comments.flatMap(({ reactions }) => reactions);
  }

  say(by, text) {
    step(this.#hub, by);
    return showComment(addComment(this.#hub, this.record, by, text));
  }

  close(by = this.author) {
    this.#setState("closed", by);
  }

  reopen(by = this.author) {
    this.#setState("open", by);
  }

  /** Locks the conversation. */
  lock() {
    this.record.locked = true;
  }

  #setState(state, by) {
    step(this.#hub, by);
    (this.record.isPull ? pulls.setPullState : setState)(this.#hub, this.record, state, by);
  }
}

export class Pull extends Issue {
  #hub;
  #resolveFiles;

  constructor(hub, record, resolveFiles) {
    super(hub, record);
    this.#hub = hub;
    this.#resolveFiles = resolveFiles;
  }

  get head() {
    return this.record.head;
  }

  get branch() {
    return this.record.branch;
  }

  get gate() {
    return gateOn(this.#hub, this.head);
  }

  /** The newest status of each context on the head. */
  get statuses() {
    const latest = latestStatuses(this.#hub, this.head);
    return Object.fromEntries(latest.map(({ context, state, description }) => [context, { state, description }]));
  }

  get check() {
    const check = this.#hub.checkRuns.findLast((it) => it.name === "planlock/plan" && it.head_sha === this.head);
    return check && { status: check.status, conclusion: check.conclusion, ...check.output };
  }

  push(files, { by = this.author, message = "Change more" } = {}) {
    step(this.#hub, by);
    const head = this.#hub.repository.commit({ parent: this.head, files: this.#resolveFiles(files), by, message });
    return this.#moveHead(head, by);
  }

  /** Force-pushes the whole change as one commit on the base's tip. */
  rebase({ by = this.author } = {}) {
    return this.#catchUp(by, []);
  }

  /** Merges the base into the branch, as the "Update branch" button does. */
  updateBranch({ by = this.author } = {}) {
    return this.#catchUp(by, [this.head]);
  }

  requestReview(reviewer) {
    this.record.requested = [...(this.record.requested ?? []), reviewer];
  }

  /** `commit` is the head that the reviewer's page had loaded. */
  approve(by, commit) {
    this.#review(by, "APPROVED", commit);
  }

  requestChanges(by) {
    this.#review(by, "CHANGES_REQUESTED");
  }

  dismissReview(reviewer) {
    step(this.#hub, reviewer);
    this.record.reviews.findLast(({ author }) => author === reviewer).state = "DISMISSED";
  }

  markReady(by = this.author) {
    this.#setDraft(false, by);
  }

  convertToDraft(by = this.author) {
    this.#setDraft(true, by);
  }

  retarget(base, by = this.author) {
    step(this.#hub, by);
    pulls.retarget(this.#hub, this.record, base, by);
  }

  /** Throws where GitHub would refuse, unless an administrator's `bypass` gets past the branch's rules. */
  merge(by = this.author, method = "merge", { bypass } = {}) {
    step(this.#hub, by);
    return pulls.mergePull(this.#hub, this.record, by, { method, bypass });
  }

  /** Adds it to GitHub's merge queue, and returns its group. */
  enqueue(by = this.author) {
    const hub = this.#hub;
    step(hub, by);
    const { commit } = enqueue(hub, this.record, by);
    return {
      commit,
      get gate() {
        return gateOn(hub, commit);
      },
    };
  }

  dequeue(by = this.author) {
    step(this.#hub, by);
    dequeue(this.#hub, this.record, by);
  }

  /** Archives it: it is closed, and the API answers 404 for it. */
  hide(by = this.author) {
    if (this.state === "open") this.close(by);
    this.record.hidden = true;
  }

  /** For this long, the API goes on giving the pull request as it is now. */
  lag(ms) {
    this.record.lag = { was: { ...this.record, lag: undefined }, until: this.#hub.clock.now() + ms };
  }

  /** Makes the next reads answer `mergeable: null`, as GitHub does while it computes. */
  delayMergeability(reads) {
    this.record.unknownReads = reads;
  }

  #catchUp(by, ownParents) {
    step(this.#hub, by);
    const { repository } = this.#hub;
    const { tree } = pulls.testMerge(this.#hub, this.record);
    if (!tree) throw new Error(`#${this.number} conflicts with its base. Push a resolution first.`);
    const parents = [...ownParents, repository.branch(this.record.base)];
    return this.#moveHead(repository.commitTree({ tree, parents, by, message: this.title }), by);
  }

  #moveHead(head, by) {
    if (this.record.fork) pulls.synchronize(this.#hub, this.record, head, by);
    else pulls.moveBranch(this.#hub, this.branch, head, by);
    return head;
  }

  #setDraft(draft, by) {
    step(this.#hub, by);
    this.record.draft = draft;
    pulls.announce(this.#hub, this.record, by, { action: draft ? "converted_to_draft" : "ready_for_review" });
  }

  #review(author, state, commit_id = this.head) {
    const hub = this.#hub;
    if (author === this.author) throw new Error("GitHub does not let authors review their own pull request.");
    step(hub, author);
    const review = { id: hub.stamp().id, author, state, body: "", commit_id, submitted_at: hub.clock.iso() };
    this.record.reviews.push(review);
    this.record.requested &&= this.record.requested.filter((login) => login !== author);
    const payload = { action: "submitted", review: { ...shapes.review(hub, review), state: state.toLowerCase() } };
    pulls.announce(hub, this.record, author, payload, "pull_request_review");
  }
}
