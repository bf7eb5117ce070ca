/** A GitHub App's token expires after an hour, and the job's own does not. So one may have to stand in for the other. */
export class Tokens {
  private readonly all: string[];

  constructor(first: string, spare?: string) {
    this.all = spare && spare !== first ? [first, spare] : [first];
  }

  get current(): string {
    return this.all[0] ?? "";
  }

  /** Turns to the other token, unless a request beside this one has done so. Returns whether there is another. */
  refused(token: string): boolean {
    if (token === this.current) this.all.reverse();
    return this.all.length > 1;
  }
}
