import { randomUUID } from "node:crypto";
import pRetry from "p-retry";
import type { LedgerRef, Tip } from "../../adapters/git/ledger-ref.js";
import { Unreachable } from "../../adapters/git/remote.js";
import type { LockStore } from "../../adapters/github/lock-store.js";
import { comment, either } from "../../domain/advice.js";
import { auditMessage } from "../../domain/ledger/audit.js";
import { decide, type Decision } from "../../domain/ledger/decide.js";
import type { Event, Stamp } from "../../domain/ledger/events.js";
import type { Holder } from "../../domain/ledger/holder.js";
import { asStored } from "../../domain/ledger/seats.js";
import { emptyLedger, type Ledger } from "../../domain/ledger/state.js";
import { outdatedBy } from "../../domain/ledger/view.js";
import { UserError } from "../../domain/user-error.js";
import type { LedgerStore } from "../ports.js";

const CONTENTION = {
  retries: Infinity,
  maxRetryTime: 5 * 60_000,
  minTimeout: 150,
  maxTimeout: 10_000,
  randomize: true,
};

class Unsure extends UserError {
  constructor(detail: string) {
    super(`The ledger could not be written for five minutes: ${detail}`, "Run this again once GitHub has recovered.");
  }
}

/** Keeps the ledger: reads its tip, asks for a decision, and pushes the result until it is known to have landed. */
export class GitLedger implements LedgerStore {
  private latest: Ledger | undefined;
  private readonly outdated = new Set<Holder>();

  constructor(
    private readonly ref: LedgerRef,
    private readonly lockStore: LockStore,
    private readonly stamp: () => Omit<Stamp, "id">,
    /** Gives the stored ledger as this run's scope sees it. */
    private readonly seat: (stored: Ledger) => Promise<Ledger>,
  ) {}

  async current(): Promise<Ledger> {
    return this.latest ?? this.read();
  }

  async read(): Promise<Ledger> {
    return this.saw(await this.seat((await this.tip())?.ledger ?? emptyLedger()));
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
      const stored = asStored(decision.ledger);
      const push = await this.ref.append(tip?.commit, stored, auditMessage(stamped, before, decision.ledger));
      if (push.kind === "unsure") throw new Unsure(push.detail);
      return this.landed(before, await this.seat(stored));
    };

    // The tip has rarely moved since this run saw it, and a push that lands proves that it has not. Any other outcome needs a read.
    if (this.latest && event.kind !== "rebuilt") {
      const guess = await attempt(this.ref.lastSeen()).catch((error: unknown) => {
        if (!(error instanceof Unsure)) throw error;
      });
      if (guess?.kind === "accepted") return guess;
    }
    const afterReading = async () => attempt(event.kind === "rebuilt" ? await this.ref.read() : await this.tip());
    // Giving up early on an outage would lose the result of an apply.
    return pRetry(afterReading, {
      ...CONTENTION,
      shouldRetry: ({ error }) => error instanceof Unsure || error instanceof Unreachable,
    });
  }

  takeOutdated(): Holder[] {
    const holders = [...this.outdated];
    this.outdated.clear();
    return holders;
  }

  private landed(before: Ledger, after: Ledger): Decision {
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
  private async tip(): Promise<Tip | undefined> {
    const tip = await this.ref.read();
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
