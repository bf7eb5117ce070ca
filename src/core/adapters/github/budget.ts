/** This share of each hourly budget is kept for gates, applies and new plans. */
const RESERVE = 0.2;

/** What GitHub's answers say of the hourly budgets, which all of a repository's workflows share. */
export class Budget {
  /** The share that is left, for the REST API and for GraphQL. */
  private readonly left = new Map<unknown, number>();

  note(headers: Record<string, string | number | undefined>): void {
    const share = Number(headers["x-ratelimit-remaining"]) / Number(headers["x-ratelimit-limit"]);
    if (!Number.isNaN(share)) this.left.set(headers["x-ratelimit-resource"], share);
  }

  get isLow(): boolean {
    return [...this.left.values()].some((share) => share < RESERVE);
  }
}
