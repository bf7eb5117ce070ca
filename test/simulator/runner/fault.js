// What can go wrong in a run.

const isWrite = ({ write }) => write;
const isAny = ({ operation }) => operation !== "sleep";
const isGitHubs = ({ operation }) => !/^(sleep|cloud\/|state\/)/.test(operation);
const is =
  (...operations) =>
  ({ operation }) =>
    operations.includes(operation);

/**
 * A fault begins at one of the first `within` requests that it `strikes`, and lasts for up to `lasts` of them.
 * With `before`, the request has no effect. A job that is neither killed nor cancelled gets an error.
 * One that `waits` is kept for the next run that it can strike.
 */
export const FAULTS = {
  "dies before a write": { strikes: isWrite, within: 14, before: true, kills: true },
  "dies after a write": { strikes: isWrite, within: 14, kills: true },
  "dies in an apply": { strikes: is("cloud/write", "state/write"), within: 2, kills: true, waits: true },
  "is cancelled": { strikes: isAny, within: 60, cancels: true },
  "is cancelled in an apply": { strikes: is("cloud/write"), within: 1, cancels: true, waits: true },
  "meets an outage of GitHub": { strikes: isGitHubs, within: 50, lasts: 12, before: true },
  "is refused by git for a moment": {
    strikes: is("git/fetch", "git/push"),
    within: 12,
    lasts: 2,
    before: true,
    status: 403,
  },
  "loses a reply": { strikes: (request) => isWrite(request) && isGitHubs(request), within: 12 },
  "is refused by the cloud": { strikes: is("cloud/write"), within: 2, before: true, waits: true },
  "cannot save the state": { strikes: is("state/write"), within: 1, before: true, waits: true },
  "cannot read a state": { strikes: is("state/read"), within: 5, before: true },
};

export class Fault {
  #skipped;
  #left;

  constructor(kind, random) {
    Object.assign(this, FAULTS[kind], { kind });
    this.#skipped = random.below(this.within);
    this.#left = 1 + random.below(this.lasts ?? 1);
  }

  /** Returns this fault if the request fails. */
  meet(request, job) {
    if (!this.strikes(request) || this.#skipped-- > 0 || this.#left-- <= 0) return undefined;
    if (!this.struck)
      job.world.faultStruck(this.kind, `Run ${job.run.record.id} ${this.kind}, at ${request.operation}.`);
    this.struck = true;
    return this.cancels ? job.cancel() : this;
  }
}
