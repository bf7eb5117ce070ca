import { printedForms, SHORTEST_SECRET } from "./printed-forms.js";

const MASK = "***";

/** Masks secrets by value. All text that leaves the process passes through one, before it is escaped or shortened. */
export class Scrubber {
  readonly #secrets: ReadonlySet<string>;
  readonly #forms: ReadonlySet<string>;
  /** The forms' lengths by how they open, longest first: most places in a text then cost one look-up. */
  readonly #lengths = new Map<string, number[]>();

  constructor(
    secrets: Iterable<string> = [],
    private readonly patterns: readonly RegExp[] = [],
  ) {
    this.#secrets = new Set(secrets);
    this.#forms = new Set([...this.#secrets].flatMap(printedForms));
    for (const form of [...this.#forms].sort((a, b) => b.length - a.length)) {
      const opening = form.slice(0, SHORTEST_SECRET);
      const lengths = this.#lengths.get(opening) ?? [];
      if (lengths.at(-1) !== form.length) lengths.push(form.length);
      this.#lengths.set(opening, lengths);
    }
  }

  with(secrets: Iterable<string>): Scrubber {
    return new Scrubber([...this.#secrets, ...secrets], this.patterns);
  }

  /** Also masks whatever these regular expressions match. */
  redacting(sources: readonly string[]): Scrubber {
    return new Scrubber(this.#secrets, [...this.patterns, ...sources.map((source) => new RegExp(source, "gm"))]);
  }

  scrub(text: string): string {
    // Matches are masked as values, since masking one secret first could hide the start of another that overlaps it.
    const matches = this.patterns.flatMap((pattern) => text.match(pattern) ?? []);
    const scrubbed = (matches.length > 0 ? new Scrubber([...this.#secrets, ...matches]) : this).#maskValues(text);
    return this.patterns.reduce((rest, pattern) => rest.replace(pattern, MASK), scrubbed);
  }

  #maskValues(text: string): string {
    if (this.#forms.size === 0) return text;
    let scrubbed = "";
    let consumed = 0;
    // The search goes on inside a match, since another secret may start there and reach further.
    for (let start = 0; start < text.length; start++) {
      const length = this.#longestAt(text, start);
      if (length === undefined) continue;
      if (start >= consumed) scrubbed += text.slice(consumed, start) + MASK;
      consumed = Math.max(consumed, start + length);
    }
    return scrubbed + text.slice(consumed);
  }

  #longestAt(text: string, start: number): number | undefined {
    return this.#lengths
      .get(text.slice(start, start + SHORTEST_SECRET))
      ?.find((length) => start + length <= text.length && this.#forms.has(text.slice(start, start + length)));
  }
}
