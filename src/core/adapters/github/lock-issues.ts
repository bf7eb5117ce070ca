import { randomUUID } from "node:crypto";
import { decodeHolding, encodeHolding, type Holding, type LockRecord } from "../../domain/ledger/lock-records.js";
import { lockBody, lockTitle } from "../../domain/render/lock-record.js";
import { prose } from "../../domain/text/prose.js";
import type { Client } from "./client.js";
import type { Comments } from "./comments.js";
import { LabelledIssues } from "./issues.js";
import type { LockStore } from "./lock-store.js";

const LABEL = { name: "planlock:lock", description: "A pull request's lock on its stacks. Close it to unlock." };

/** One labelled issue per holder. */
export class LockIssues implements LockStore {
  private readonly issues: LabelledIssues;

  constructor(
    client: Client,
    private readonly comments: Comments,
  ) {
    this.issues = new LabelledIssues(client, LABEL, "lock");
  }

  async list(): Promise<LockRecord[]> {
    const records: LockRecord[] = [];
    for (const { number: id, open, marker } of await this.issues.list()) {
      const holding = decodeHolding(marker);
      if (!holding) continue;
      const closedBy = open ? undefined : await this.issues.closerOf(id);
      records.push(closedBy ? { ...holding, id, state: "closed", closedBy } : { ...holding, id, state: "open" });
    }
    return records;
  }

  async show(holding: Holding, _commit: string, outdated?: LockRecord): Promise<void> {
    const text = { title: lockTitle(holding), body: lockBody(holding) };
    if (outdated?.state === "open") return this.issues.rewrite(outdated.id, encodeHolding(holding), text);
    await this.issues.create(encodeHolding(holding), text);
    if (outdated) await this.retire(outdated);
  }

  async restore({ id }: LockRecord, reason: string): Promise<void> {
    await this.issues.setState(id, "open");
    await this.comments.reply(id, randomUUID(), prose(reason));
  }

  retire({ id, holder }: LockRecord): Promise<void> {
    return this.issues.retire(id, `This was the lock of ${holder}. It no longer locks anything.`);
  }
}
