import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import pRetry from "p-retry";
import type { LedgerRef, Tip } from "../../adapters/git/ledger-ref.js";
import { Denied, Unreachable } from "../../adapters/git/remote.js";
import type { LockStore } from "../../adapters/github/lock-store.js";
import { comment, either } from "../../domain/advice.js";
import { Receiver } from "../../domain/config/operations.js";
import { auditMessage } from "../../domain/ledger/audit.js";
import { decide, type Decision } from "../../domain/ledger/decide.js";
import type { Event, Stamp } from "../../domain/ledger/events.js";
import type { Holder } from "../../domain/ledger/holder.js";
import { asStored } from "../../domain/ledger/seats.js";
import { emptyLedger, type Ledger } from "../../domain/ledger/state.js";
import { outdatedBy } from "../../domain/ledger/view.js";
import { oweStaleGates } from "../../domain/rules/owed-gates.js";
import { oweNotifications } from "../../domain/rules/owed-notifications.js";
import { UserError } from "../../domain/user-error.js";
import type { LedgerStore } from "../ports.js";

const MINUTE = 60_000;
const BACKOFF = { retries: Infinity, minTimeout: 150, maxTimeout: 10_000, randomize: true };
/** A token that has not written yet may simply lack the permission. */
const DENIALS_BEFORE_A_WRITE = 4;

/** An apply's result is in no other place, so it outwaits a longer outage. */
const patienceFor = ({ kind }: Event): number => (kind === "finished" ? 60 : 5) * MINUTE;

class Unsure extends Error {}

/** Keeps the ledger: reads its tip, asks for a decision, and pushes the result until it is known to have landed. */
export class GitLedger implements LedgerStore {
  private latest: Ledger | undefined;
  private hasWritten = false;
  private readonly outdated = new Set<Holder>();

  constructor(
    private readonly ref: LedgerRef,
    private readonly lockStore: LockStore,
    private readonly stamp: () => Omit<Stamp, "id">,
    /** Gives the stored ledger as this run's scope sees it. */
    private readonly seat: (stored: Ledger) => Promise<Ledger>,
    private readonly receivers: Receiver[],
    /** The result of a read that was made while the run started. */
    private readonly first?: { tip: Tip | undefined },
  ) {}

  async current(): Promise<Ledger> {
    return this.latest ?? this.load(await this.tip(this.first));
  }

  async read(): Promise<Ledger> {
    return this.load(await this.tip());
  }

  async commit(event: Event, by?: string): Promise<Decision> {
    const id = randomUUID().replaceAll("-", "").slice(0, 16);
    let decidedOn: Ledger | undefined;

    const attempt = async (tip: Tip | undefined): Promise<Decision> => {
      // A rebuild is for all scopes at once.
      const before = !tip && event.kind === "rebuilt" ? emptyLedger() : await this.seat(tip?.ledger ?? emptyLedger());
      // Deciding on a read that lags behind this run's own push would refuse what the ledger allows.
      if (before.sequence < (this.latest?.sequence ?? 0) && !before.recent.includes(id))
        throw new Unsure("it has gone back in time");
      this.saw(before);
      // A refused push may have landed all the same: git sends a request again when its reply is lost.
      if (decidedOn && before.recent.includes(id)) return this.landed(decidedOn, before);

      const stamp = this.stamp();
      const stamped = { ...event, ...stamp, by: by ?? stamp.by, id };
      const decision = decide(before, stamped);
      if (decision.kind !== "accepted") return decision;

      decidedOn = before;
      oweStaleGates(before, decision.ledger, stamped);
      oweNotifications(this.receivers, before, decision.ledger, stamped);
      const stored = asStored(decision.ledger);
      const push = await this.ref.append(tip?.commit, stored, auditMessage(stamped, before, decision.ledger));
      if (push.kind === "unsure") throw new Unsure(push.detail);
      return this.landed(before, await this.seat(stored));
    };

    // The tip has rarely moved since this run saw it, and a push that lands proves that it has not. Any other outcome needs a read.
    if (this.latest && event.kind !== "rebuilt") {
      const guess = await attempt(this.ref.lastSeen()).catch((error: unknown) => {
        if (!(error instanceof Unsure || error instanceof Denied)) throw error;
      });
      if (guess?.kind === "accepted") return guess;
    }
    const began = Date.now();
    let lostOn: string | undefined;
    // All who lose a race pause alike, so that no writer falls behind newcomers. Only an outage makes the pauses grow.
    const race = async (): Promise<Decision> => {
      const start = Date.now();
      const tip = event.kind === "rebuilt" ? await this.ref.read() : await this.tip();
      try {
        return await attempt(tip);
      } catch (error) {
        if (!(error instanceof Unsure) || tip?.commit === lostOn || start - began > patienceFor(event)) throw error;
        lostOn = tip?.commit;
        await sleep(Math.random() * 3 * Math.min(Date.now() - start, BACKOFF.maxTimeout));
        return race();
      }
    };
    const mayPass = (error: Error, attempts: number) =>
      error instanceof Denied
        ? this.hasWritten || attempts < DENIALS_BEFORE_A_WRITE
        : error instanceof Unsure || error instanceof Unreachable;
    return pRetry(race, {
      ...{ ...BACKOFF, maxRetryTime: patienceFor(event) },
      shouldRetry: ({ error, attemptNumber }) => mayPass(error, attemptNumber),
    }).catch((error: unknown) => {
      throw this.inWords(error, `The ledger could not be written for ${patienceFor(event) / MINUTE} minutes`);
    });
  }

  private inWords(error: unknown, problem: string): unknown {
    if (error instanceof Unsure)
      return new UserError(`${problem}: ${error.message}`, "Run this again once GitHub has recovered.");
    if (!(error instanceof Denied && this.hasWritten)) return error;
    return new UserError(
      `${problem}: GitHub refuses a token that it accepted earlier in this job. A GitHub App's token expires after an hour.`,
      "Give the job `contents: write`, so that its own token can take over.",
    );
  }

  takeOutdated(): Holder[] {
    const holders = [...this.outdated];
    this.outdated.clear();
    return holders;
  }

  private async load(tip: Tip | undefined): Promise<Ledger> {
    return this.saw(await this.seat(tip?.ledger ?? emptyLedger()));
  }

  private landed(before: Ledger, after: Ledger): Decision {
    this.hasWritten = true;
    for (const holder of outdatedBy(before, after, this.stamp().at)) this.outdated.add(holder);
    this.saw(after);
    return { kind: "accepted", ledger: after };
  }

  /** A read can lag behind this run's own push. */
  private saw(ledger: Ledger): Ledger {
    if (!this.latest || ledger.sequence >= this.latest.sequence) this.latest = ledger;
    return this.latest;
  }

  /** A missing ledger reads as "no locks, nothing dirty", which is true only of a repository without lock records. */
  private async tip(known?: { tip: Tip | undefined }): Promise<Tip | undefined> {
    const tip = known ? known.tip : await this.ref.read();
    if (tip) return tip;
    const records = await this.lockStore.list();
    if (!this.latest?.sequence && records.every(({ state }) => state === "retired")) return undefined;

    // Another run may have just created the ledger.
    const started = await this.ref.read();
    if (started) return started;
    throw new UserError(
      `The ledger \`${this.ref.name}\` is missing, although locks are held, so planlock cannot tell what has been applied.`,
      either("Push the ref back from a clone that has it", comment("rebuild")),
    );
  }
}
