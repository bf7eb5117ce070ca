// GitHub's rate limits, which all of a repository's workflows share.
import { Refusal } from "../refusal.js";

const MINUTE = 60_000;
const HOUR = 60 * MINUTE;

/** How many requests may create or change content within each period. */
const CONTENT_LIMITS = [
  [80, MINUTE],
  [500, HOUR],
];

export class Budgets {
  #hub;
  /** `{ used, reset }` for "core", which is the REST API, and for "graphql". An hour begins with its first request. */
  #hours = {};
  #writes = [];

  constructor(hub) {
    this.#hub = hub;
  }

  /** Other workflows use the hour's budget up, but for `left` requests. */
  leave(left, resource = "core") {
    this.#hour(resource).used = this.#hub.settings.hourlyBudget - left;
  }

  /** Counts a request, and returns the headers of its answer. Throws if the request is past a limit. */
  spend(resource, isWrite) {
    const hour = this.#hour(resource);
    const { hourlyBudget, contentLimits } = this.#hub.settings;
    const headers = () => ({
      "x-ratelimit-limit": String(hourlyBudget),
      "x-ratelimit-remaining": String(hourlyBudget - hour.used),
      "x-ratelimit-reset": String(hour.reset / 1000),
      "x-ratelimit-resource": resource,
    });
    if (hour.used >= hourlyBudget)
      throw new Refusal(403, "API rate limit exceeded for installation.", { headers: headers() });
    if (isWrite && contentLimits) this.#write();
    hour.used += 1;
    return headers();
  }

  #hour(resource) {
    const now = this.#hub.clock.now();
    if (!(this.#hours[resource]?.reset > now)) this.#hours[resource] = { used: 0, reset: now + HOUR };
    return this.#hours[resource];
  }

  #write() {
    const now = this.#hub.clock.now();
    const wait = Math.max(...CONTENT_LIMITS.map(([most, period]) => (this.#writes.at(-most) ?? 0) + period - now));
    if (wait <= 0) return void this.#writes.push(now);
    const message = "You have exceeded a secondary rate limit and have been temporarily blocked from content creation.";
    throw new Refusal(403, message, { headers: { "retry-after": String(wait / 1000) } });
  }
}
