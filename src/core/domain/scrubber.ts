import { printedForms, SHORTEST_SECRET } from "./printed-forms.js";

export const MASK = "***";

/** A run of the characters that make up a stack's name or a resource's address. */
const NAME = /[\w./@+-]*[\w+-]/g;
const LONGEST_NAME = 300;
/** A commit, short or whole, or a plan id. */
const ID = /^([0-9a-f]{7,8}|[0-9a-f]{40})$/;
/** What planlock's links add to the repository's address. */
const PAGE = /(\/(actions\/runs|artifacts|issues)\/\d+)+$/;

/** Whether the part of a text from `start` to `end` stays readable. */
type Keeps = (text: string, start: number, end: number) => boolean;

/**
 * Masks secrets by value. A job has one scrubber, which learns each secret as the job meets it, since one stack's
 * secret can turn up unmarked in another stack or in a hook. A program's or a plan's text passes `scrub` before it is
 * escaped or shortened, and all text passes `scrubOutgoing` as it leaves the process.
 */
export class Scrubber {
  readonly #secrets = new Set<string>();
  readonly #forms = new Set<string>();
  /**
   * The lengths of the secrets' printed forms, by their first characters, longest first: most places in a text then
   * cost one look-up.
   */
  readonly #lengths = new Map<string, number[]>();
  readonly #patterns: RegExp[] = [];
  readonly #publicNames = new Set<string>();
  #repository: string | undefined;
  #lacksSecrets = false;

  constructor(secrets: Iterable<string> = []) {
    this.learn(secrets);
  }

  learn(secrets: Iterable<string>): void {
    for (const secret of secrets) {
      if (this.#secrets.has(secret)) continue;
      this.#secrets.add(secret);
      for (const form of printedForms(secret)) this.#index(form);
    }
  }

  /** Notes that a state's secrets could not be learned. Any later program may print them, and none would be masked. */
  missSecrets(): void {
    this.#lacksSecrets = true;
  }

  get lacksSecrets(): boolean {
    return this.#lacksSecrets;
  }

  /** From now on, also masks whatever these regular expressions match. */
  redact(sources: readonly string[]): void {
    this.#patterns.push(...sources.map((source) => new RegExp(source, "gm")));
  }

  /** Names that `scrubOutgoing` keeps readable, although a sensitive value such as `prod` is part of them. */
  spare(names: Iterable<string>): void {
    for (const name of names) for (const part of name.match(NAME) ?? []) this.#publicNames.add(part);
  }

  /** `scrubOutgoing` also keeps the links to this repository's runs, artifacts and issues. */
  spareLinksTo(repositoryUrl: string): void {
    this.#repository = repositoryUrl.match(NAME)?.at(-1);
  }

  /** For a pure function that reads a plan's values: a copy that also knows these secrets. */
  with(secrets: Iterable<string>): Scrubber {
    const copy = new Scrubber();
    // A secret's printed forms are several times its size, so they are shared, and not worked out again.
    for (const secret of this.#secrets) copy.#secrets.add(secret);
    for (const form of this.#forms) copy.#forms.add(form);
    for (const [opening, lengths] of this.#lengths) copy.#lengths.set(opening, lengths);
    copy.learn(secrets);
    copy.#patterns.push(...this.#patterns);
    return copy;
  }

  scrub(text: string): string {
    return this.#mask(text, () => false);
  }

  /** For text that planlock composed. Masking its names, links or ids would break the commands that it offers. */
  scrubOutgoing(text: string): string {
    return this.#mask(text, (within, start, end) => {
      const name = nameAround(within, start, end);
      const isOwnLink = name.replace(PAGE, "") === this.#repository;
      return isOwnLink || this.#publicNames.has(name) || (ID.test(name) && !this.#forms.has(name));
    });
  }

  #mask(text: string, keeps: Keeps): string {
    // Matches are masked as values, since masking one secret first could hide the start of another that overlaps it.
    const matches = this.#patterns.flatMap((pattern) => text.match(pattern) ?? []);
    const scrubbed = (matches.length > 0 ? this.with(matches) : this).#maskValues(text, keeps);
    return this.#patterns.reduce((rest, pattern) => maskMatches(rest, pattern, keeps), scrubbed);
  }

  #index(form: string): void {
    this.#forms.add(form);
    const opening = form.slice(0, SHORTEST_SECRET);
    const lengths = new Set(this.#lengths.get(opening)).add(form.length);
    this.#lengths.set(
      opening,
      [...lengths].sort((a, b) => b - a),
    );
  }

  #maskValues(text: string, keeps: Keeps): string {
    if (this.#forms.size === 0) return text;
    let scrubbed = "";
    let consumed = 0;
    // The search goes on inside a match, since another secret may start there and reach further.
    for (let start = 0; start < text.length; start++) {
      const length = this.#longestAt(text, start);
      if (length === undefined || keeps(text, start, start + length)) continue;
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

function maskMatches(text: string, pattern: RegExp, keeps: Keeps): string {
  return text.replace(pattern, (match, ...groupsAndOffset: unknown[]) => {
    const start = groupsAndOffset.find((each) => typeof each === "number") ?? 0;
    return keeps(text, start, start + match.length) ? match : MASK;
  });
}

/** The name in a text that holds all from `start` to `end`. Empty if there is none. */
function nameAround(text: string, start: number, end: number): string {
  const from = Math.max(0, start - LONGEST_NAME);
  const names = [...text.slice(from, end + LONGEST_NAME).matchAll(NAME)];
  return names.find(({ index, 0: name }) => from + index <= start && from + index + name.length >= end)?.[0] ?? "";
}
