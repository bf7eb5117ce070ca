/** The variables that every job has, for the entries of `notifications` to name. */
export const RECEIVERS_ENV = {
  SLACK_URL: "https://slack.invalid/services/ADDRESS-51ac",
  TEAMS_URL: "https://teams.invalid/workflows/ADDRESS-7ea5",
  HOOK_URL: "https://hook.invalid/ADDRESS-400c",
  HOOK_SECRET: "whsec_c2ltdWxhdGVkIHNlY3JldA==",
};

/** Slack, Teams and a webhook. */
export class Receivers {
  /** What they answer. */
  status = 200;
  /** `{ url, id, payload }` of each message that one has taken. */
  taken = [];

  constructor(world) {
    this.world = world;
  }

  take({ url, body, headers }) {
    this.world.judge.sent("a notification", body);
    if (this.status === 200) this.taken.push({ url, id: headers["webhook-id"], payload: JSON.parse(body) });
    return this.status;
  }

  /** The payloads that went to the address in a variable. */
  at(variable) {
    return this.taken.filter(({ url }) => url === RECEIVERS_ENV[variable]).map(({ payload }) => payload);
  }
}
