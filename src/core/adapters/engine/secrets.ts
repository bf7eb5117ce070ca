import type { Scrubber } from "../../domain/scrubber.js";

/** All that a job has learned to be secret. One stack's secret can turn up unmarked in another, or in a hook. */
export class Secrets {
  private readonly known = new Set<string>();
  private unused: string[] = [];

  constructor(private current: Scrubber) {}

  add(secrets: Iterable<string>): void {
    for (const secret of secrets) {
      if (!this.known.has(secret)) this.unused.push(secret);
      this.known.add(secret);
    }
  }

  get scrubber(): Scrubber {
    if (this.unused.length > 0) [this.current, this.unused] = [this.current.with(this.unused), []];
    return this.current;
  }
}
