import { ABSENT } from "../../../../src/core/domain/ledger/state.js";
import { affected, affectedStacks } from "../events.js";

/** In dependency order. `new` is not on the base at first. */
export const STACKS = ["net", "app", "db", "new"];
export const UPSTREAM = { app: "net" };

const CONFLICT = { kind: "conflict", baseRef: "main", paths: ["main.tf"] };

/** What git and GitHub know. A stack's code is one word, which also serves as its inputs digest. */
export class Repository {
  base = { net: "v0", app: "v0", db: "v0", new: ABSENT };
  tip = 0;
  pulls = new Map();
  #version = 0;

  open() {
    const holder = `#${this.pulls.size + 1}`;
    this.pulls.set(holder, { state: "open", draft: false, edits: {} });
    this.push(holder, {});
    return holder;
  }

  change(holder, change) {
    Object.assign(this.pulls.get(holder), change, { version: ++this.#version });
  }

  /** An edit of `undefined` takes the stack out of the diff. */
  push(holder, edits, conflicted = false) {
    const all = Object.entries({ ...this.pulls.get(holder).edits, ...edits }).filter(([, code]) => code);
    this.change(holder, { edits: Object.fromEntries(all), conflicted, head: `head${this.#version}` });
  }

  moveBase(edits) {
    this.base = { ...this.base, ...edits };
    this.tip += 1;
  }

  merge(holder, at) {
    const changed = this.discover(holder, []).affected;
    this.moveBase(this.pulls.get(holder).edits);
    this.change(holder, { state: "merged", closedAt: at, atMerge: this.base, changed });
  }

  facts(holder) {
    const { head, version, draft } = this.pulls.get(holder);
    return { head, version, draft, base: `base${this.tip}` };
  }

  /** The stacks in the diff, those named `dirty`, and whatever depends on either. */
  discover(holder, dirty) {
    const { edits, conflicted, head } = this.pulls.get(holder);
    const where = { head, base: `base${this.tip}` };
    if (conflicted) return affectedStacks(holder, undefined, { ...where, problem: CONFLICT });

    const tree = { ...this.base, ...edits };
    const touched = (name) => tree[name] !== this.base[name] || dirty.includes(name);
    const names = STACKS.filter((name) => touched(name) || touched(UPSTREAM[name]));
    const stacks = names.map((name) => {
      const after = UPSTREAM[name] ? [UPSTREAM[name]] : [];
      const deleted = tree[name] === ABSENT;
      return affected(name, {
        ...{ after, dependsOn: after.filter((other) => names.includes(other)) },
        ...{ inputs: deleted ? `last ${this.base[name]}` : tree[name], baseInputs: [this.base[name]] },
        presence: deleted ? "deleted" : "present",
      });
    });
    return affectedStacks(holder, stacks, where);
  }

  /** How the stacks that the ledger knows of, and any others that were merged, stand on the base. */
  discoverClosed(holder, known) {
    const { atMerge, changed = [] } = this.pulls.get(holder);
    const all = [...known, ...changed.filter(({ name }) => !known.some((record) => record.name === name))];
    return all.map(({ name, dependsOn, upstream, presence, inputs }) =>
      affected(name, {
        ...{ dependsOn, upstream, presence, inputs: atMerge && presence === "present" ? atMerge[name] : inputs },
        baseInputs: [...new Set([atMerge ?? this.base, this.base].map((tree) => tree[name]))],
      }),
    );
  }
}
