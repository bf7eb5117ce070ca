import {
  decodeHolding,
  encodeHolding,
  writtenAt,
  type Holding,
  type LockRecord,
} from "../../domain/ledger/lock-records.js";
import { lockTitle } from "../../domain/render/lock-record.js";
import { marker, markerIn } from "../../domain/render/markers.js";
import { shortLine } from "./checks.js";
import { ONCE, undefinedIfCommitIsGone, undefinedOn, type Client } from "./client.js";
import type { LockStore } from "./lock-store.js";
import { loginOf, type Actor } from "./pulls.js";

const ENVIRONMENT = "planlock";
const RETIRED = "Released by planlock";

const DEPLOYMENTS = `query ($owner: String!, $repo: String!, $cursor: String) {
  repository(owner: $owner, name: $repo) {
    deployments(environments: ["${ENVIRONMENT}"], first: 100, after: $cursor) {
      pageInfo { hasNextPage endCursor }
      nodes { databaseId payload latestStatus { state description creator { login __typename } } }
    }
  }
}`;

interface Deployment {
  databaseId: number;
  payload: string | null;
  latestStatus: { state: string; description: string | null; creator: Actor } | null;
}

/** One deployment per holder. It never gets the status `success`, which could satisfy a required-deployments rule. */
export class LockDeployments implements LockStore {
  constructor(
    private readonly client: Client,
    private readonly defaultBranch: string,
  ) {}

  async list(): Promise<LockRecord[]> {
    const { octokit, repo } = this.client;
    const { repository } = await this.writing(() =>
      octokit.graphql.paginate<{ repository: { deployments: { nodes: Deployment[] } } }>(DEPLOYMENTS, repo),
    );
    return repository.deployments.nodes.flatMap(toRecord);
  }

  async show(holding: Holding, commit: string, outdated?: LockRecord): Promise<void> {
    const { octokit, repo } = this.client;
    const description = this.describe(lockTitle(holding));
    const create = async (ref: string) => {
      const { data } = await octokit.rest.repos.createDeployment({
        ...{ ...repo, ref, description, ...ONCE },
        environment: ENVIRONMENT,
        task: ENVIRONMENT,
        payload: { holder: holding.holder, marker: marker("lock", encodeHolding(holding)) },
        auto_merge: false,
        required_contexts: [],
        production_environment: false,
      });
      if (!("id" in data)) throw new Error(`GitHub created no deployment: ${data.message ?? ""}`);
      return data;
    };
    const find = async () =>
      (await this.list()).find(
        (record) =>
          record.holder === holding.holder && writtenAt(record) === writtenAt(holding) && record.id !== outdated?.id,
      );
    const createOn = (ref: string) =>
      this.writing(() => this.client.createOnce<{ id: number }>(() => create(ref), find));
    const { id } = (await createOn(commit).catch(undefinedIfCommitIsGone)) ?? (await createOn(this.defaultBranch));
    await this.setStatus(id, "in_progress", description);
    // A deployment's payload cannot be edited, so the new deployment replaces the outdated one.
    if (outdated) await this.retire(outdated);
  }

  restore({ id }: LockRecord, reason: string): Promise<void> {
    return this.setStatus(id, "in_progress", this.describe(reason.replaceAll("`", "")));
  }

  async retire({ id }: LockRecord): Promise<void> {
    const { octokit, repo } = this.client;
    await this.setStatus(id, "inactive", RETIRED);
    // Deleting keeps the listing short. The ledger has the history.
    await this.writing(() =>
      octokit.rest.repos.deleteDeployment({ ...repo, deployment_id: id }).catch(undefinedOn(404, 422)),
    );
  }

  private async setStatus(
    deployment_id: number,
    state: "in_progress" | "inactive",
    description: string,
  ): Promise<void> {
    const { octokit, repo } = this.client;
    const status = { ...repo, deployment_id, state, description, auto_inactive: false };
    // Another run may have deleted the deployment already.
    await this.writing(() => octokit.rest.repos.createDeploymentStatus(status).catch(undefinedOn(404)));
  }

  private describe(text: string): string {
    return shortLine(this.client.scrubber.scrubOutgoing(text));
  }

  private writing<T>(call: () => Promise<T>): Promise<T> {
    return this.client.needing("deployments: write", call);
  }
}

function toRecord({ databaseId: id, payload, latestStatus }: Deployment): LockRecord[] {
  // GraphQL gives the payload as JSON text, in which the marker reads the same however often that is quoted.
  const found = /planlock:lock v\d+ [\w-]+/.exec(payload ?? "");
  const holding = found && decodeHolding(markerIn(`<!-- ${found[0]} -->`, "lock") ?? "");
  if (!holding) return [];
  if (latestStatus?.state !== "INACTIVE") return [{ ...holding, id, state: "open" }];
  if (latestStatus.description === RETIRED) return [{ ...holding, id, state: "retired" }];
  return [{ ...holding, id, state: "closed", closedBy: loginOf(latestStatus.creator) }];
}
