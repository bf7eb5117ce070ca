import { randomUUID } from "node:crypto";

const OPERATIONS = { GET: "read", POST: "write", DELETE: "delete", LOCK: "lock", UNLOCK: "unlock" };

/** The user name under which a job's engine talks to the backend, so that its requests can be told apart. */
export const stateUser = (job) => `job-${job.id}`;

/** Terraform's `http` backend, with locking. It knows nothing of GitHub but who is calling. */
export class StateBackend {
  type = "http";
  #hub;
  #states = new Map();
  #locks = new Map();
  /** Demanded of every request once set. */
  password;
  /** True, or the names of the states that cannot be written. */
  refuseWrites = false;
  /** `{ name, type: "lock" | "unlock" | "write" | "delete" | "conflict", at, runId, lock, state }`, oldest first. */
  history = [];

  constructor(hub) {
    this.#hub = hub;
  }

  address(name) {
    return `${this.#hub.url}/state/${name}`;
  }

  /** The arguments of a backend block. */
  settings(name) {
    const address = this.address(name);
    return { address, lock_address: address, unlock_address: address };
  }

  read(name) {
    return this.#states.has(name) ? JSON.parse(this.#states.get(name)) : undefined;
  }

  lockOf(name) {
    return this.#locks.get(name);
  }

  /** Replaces a state behind everyone's back. */
  write(name, state) {
    this.#states.set(name, JSON.stringify(state));
    this.#record(name, "write", undefined, { state });
  }

  /** Takes the lock as someone at a laptop would, and returns its id. */
  hold(name, who = "outsider@laptop") {
    const lock = { ID: randomUUID(), Operation: "OperationTypeApply", Who: who, Created: this.#hub.clock.iso() };
    if (this.#lock(name, lock).status !== 200) throw new Error(`The state ${name} is locked already.`);
    return lock.ID;
  }

  release(name, job) {
    this.#record(name, "unlock", job);
    this.#locks.delete(name);
  }

  #record(name, type, job, details) {
    const at = performance.timeOrigin + performance.now();
    this.history.push({ name, type, at, runId: job?.run.id, lock: this.lockOf(name), ...details });
  }

  #conflict(name, job, status) {
    this.#record(name, "conflict", job);
    return { status, json: this.lockOf(name) ?? {} };
  }

  #lock(name, lock, job) {
    if (this.#locks.has(name)) return this.#conflict(name, job, 423);
    this.#locks.set(name, lock);
    this.#record(name, "lock", job);
    return { status: 200 };
  }

  #perform(name, job, { method, url, raw }) {
    const held = this.lockOf(name);
    if (method === "GET")
      return this.#states.has(name) ? { status: 200, body: this.#states.get(name) } : { status: 404 };
    if (method === "LOCK") return this.#lock(name, JSON.parse(raw), job);
    if (method === "UNLOCK") {
      // Terraform's force-unlock sends no lock id.
      const id = raw.length > 0 && JSON.parse(raw).ID;
      if (held && id && id !== held.ID) return this.#conflict(name, job, 409);
      if (held) this.release(name, job);
      return { status: 200 };
    }
    if (!(method in OPERATIONS)) return { status: 405 };
    if (this.refuseWrites === true || this.refuseWrites?.includes?.(name)) return { status: 403 };
    if (held?.ID !== (url.searchParams.get("ID") ?? undefined)) return this.#conflict(name, job, 409);
    if (method === "POST") this.#states.set(name, String(raw));
    else this.#states.delete(name);
    this.#record(name, OPERATIONS[method], job, { state: this.read(name) });
    return { status: 200 };
  }

  service(request) {
    const name = decodeURIComponent(request.url.pathname.slice("/state/".length));
    const job = this.#hub.runs.flatMap(({ jobs }) => jobs).find((each) => stateUser(each) === request.user);
    return {
      kind: "state",
      operation: `state/${OPERATIONS[request.method]}`,
      write: ["POST", "DELETE"].includes(request.method),
      job,
      perform: () =>
        this.password && this.password !== request.secret ? { status: 401 } : this.#perform(name, job, request),
    };
  }
}
