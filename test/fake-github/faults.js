import { createHash } from "node:crypto";
import { DROP, encode } from "./answer.js";

const REMEMBERED_ANSWERS = 4;

const failure = ({ status = 502 }) => ({ status, json: { message: "Server Error" } });

function rateLimit(call, { status = call.kind === "rest" || call.kind === "graphql" ? 403 : 429, retryAfter = 1 }) {
  const message = "You have exceeded a secondary rate limit. Please wait a few minutes before you try again.";
  return { status, headers: { "retry-after": String(retryAfter) }, json: { message } };
}

const KINDS = {
  "error-before": ({ options }) => failure(options),
  "error-after": ({ perform, options }) => perform().then(() => failure(options)),
  "lost-request": () => DROP,
  "lost-reply": ({ perform }) => perform().then(() => DROP),
  "rate-limit": ({ call, options }) => rateLimit(call, options),
  "stale-read": ({ perform, earlier }) => perform().then((answer) => earlier(answer) ?? answer),
};

/** A match is an operation's name, a RegExp for "METHOD /path", fields of the call, or a predicate. */
export function matches(match, call) {
  if (typeof match === "function") return match(call);
  if (typeof match === "string") return call.operation === match;
  if (typeof match.test === "function") return match.test(`${call.method} ${call.path}`);
  return Object.entries(match).every(([field, value]) => call[field] === value);
}

/** Stands between a request and its effect. */
export class Faults {
  #rules = new Set();
  #paused = new Set();
  #answers = new Map();
  /** How many requests have met a fault. */
  count = 0;

  /** Hands `times` matching requests, after the first `skip`, to `handle`. Returns a function that ends the rule. */
  intercept(match, handle, { times = 1, skip = 0 } = {}) {
    const rule = { match, handle, times, skip };
    this.#rules.add(rule);
    return () => void this.#rules.delete(rule);
  }

  inject(match, kind, options = {}) {
    if (!(kind in KINDS)) throw new Error(`"${kind}" is none of ${Object.keys(KINDS).join(", ")}.`);
    const applies = (call) => (kind !== "stale-read" || call.repeatable) && matches(match, call);
    return this.intercept(applies, (context) => this.#strike(kind, context, options), options);
  }

  /** Strikes a share of all requests. The same seed and order of requests give the same faults. */
  random({ seed, rate, kinds = Object.keys(KINDS), match = (call) => call.kind !== "state", ...options }) {
    let draws = 0;
    const draw = () => createHash("sha256").update(`${seed}:${draws++}`).digest().readUInt32BE() / 2 ** 32;
    const fitting = (call) => kinds.filter((kind) => kind !== "stale-read" || call.repeatable);
    const choose = (list) => list[Math.floor(draw() * list.length)];
    return this.intercept(
      (call) => matches(match, call) && fitting(call).length > 0 && draw() < rate,
      (context) => this.#strike(choose(fitting(context.call)), context, options),
      { times: Infinity },
    );
  }

  /** Holds the next matching request, "before" or "after" its effect. `reached` resolves with the call. */
  pause(match, { when = "before", skip } = {}) {
    let arrive, resume;
    const reached = new Promise((resolve) => (arrive = resolve));
    const resumed = new Promise((resolve) => (resume = resolve));
    const hold = async ({ call, perform }) => {
      const answer = when === "after" ? await perform() : undefined;
      arrive(call);
      await resumed;
      return answer ?? perform();
    };
    this.intercept(match, hold, { skip });
    this.#paused.add(resume);
    return { reached, resume };
  }

  /** Ends every rule and resumes every paused request. */
  clear() {
    this.#rules.clear();
    for (const resume of this.#paused) resume();
    this.#paused.clear();
  }

  #strike(kind, context, options) {
    this.count++;
    context.call.fault = kind;
    return KINDS[kind]({ ...context, options });
  }

  /** Every rule that matches gets its turn, the oldest outermost. */
  async pass(call, effect) {
    const key = call.repeatable && `${call.path}${call.query} ${call.body}`;
    const past = this.#answers.get(key) ?? [];
    const differs = (a, b) => a.status !== b.status || !a.body.equals(b.body);
    const earlier = (answer) => (answer === DROP ? undefined : past.findLast((old) => differs(old, encode(answer))));
    let perform = async () => {
      const answer = await effect();
      const isNew = key && [200, 404].includes(answer.status) && (past.length === 0 || differs(past.at(-1), answer));
      if (isNew) this.#answers.set(key, [...past, answer].slice(-REMEMBERED_ANSWERS));
      return answer;
    };
    for (const rule of [...this.#rules].reverse()) {
      if (!matches(rule.match, call) || rule.skip-- > 0) continue;
      if (--rule.times <= 0) this.#rules.delete(rule);
      const inner = perform;
      perform = async () => rule.handle({ call, perform: inner, earlier });
    }
    return perform();
  }
}
