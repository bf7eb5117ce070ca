import { closest, distance } from "fastest-levenshtein";
import * as z from "zod";
import { formatPath, type KeyPath, type Remark } from "./problem.js";

/** One way in which a file departs from its schema. */
export interface Finding extends Remark {
  kind: "unknown-key" | "unknown-step" | "invalid";
  /** The value of an unknown key, or the type of an unknown step. */
  value: unknown;
}

export type Checked<Output> = { kind: "valid"; output: Output } | { kind: "invalid"; findings: Finding[] };

type Issue = z.core.$ZodIssue;

const KINDS: Partial<Record<string, string>> = {
  string: "text",
  number: "text",
  boolean: "`true` or `false`",
  array: "a list",
  object: "a map",
  record: "a map",
};

const alternatives = (words: readonly string[]) =>
  new Intl.ListFormat("en-GB", { type: "disjunction" }).format(new Set(words));

const quote = (word: unknown) => `\`${String(word)}\``;

/** Checks a value against a schema, and says what is wrong in the words of someone who edits YAML. */
export function check<Schema extends z.ZodType>(schema: Schema, value: unknown): Checked<z.output<Schema>> {
  const result = schema.safeParse(value, { reportInput: true, error: listValidKeys });
  if (result.success) return { kind: "valid", output: result.data };
  return { kind: "invalid", findings: result.error.issues.flatMap((issue) => explain(issue, [])) };
}

/** A zod issue does not keep its schema, so the valid keys travel as its message. */
const listValidKeys: z.core.$ZodErrorMap = ({ code, inst }) =>
  code === "unrecognized_keys" && inst instanceof z.ZodObject ? Object.keys(inst.shape).join(" ") : undefined;

function explain(issue: Issue, parent: KeyPath): Finding[] {
  const path = [...parent, ...issue.path];
  const invalid = (complaint: string, value?: unknown): Finding => ({
    kind: "invalid",
    path,
    value,
    message: `${path.length > 0 ? quote(formatPath(path)) : "The file"} ${complaint}`.replace(/\.?$/, "."),
  });
  const expected = (words: string[], value: unknown) =>
    invalid(`${value === undefined ? "is missing: it " : ""}must be ${alternatives(words)}${instead(value)}`, value);

  switch (issue.code) {
    case "unrecognized_keys":
      return issue.keys.map((key) => unknownKey(path, key, issue.message.split(" "), issue.input?.[key]));
    case "invalid_type":
      return [expected([KINDS[issue.expected] ?? issue.expected], issue.input)];
    case "invalid_value":
      return [expected(issue.values.map(quote), issue.input)];
    case "invalid_key":
      return issue.issues.flatMap((inner) => explain(inner, path));
    case "too_small":
      return [invalid("cannot be empty")];
    case "too_big":
      return [invalid("is too long")];
    case "invalid_union": {
      if (issue.discriminator !== undefined) {
        const written = (issue.input as Record<string, unknown>)[issue.discriminator];
        const options = ("options" in issue ? (issue.options ?? []) : []).filter((option) => option !== undefined);
        const finding = expected(options.map(quote), written);
        const isStep = issue.discriminator === "type" && typeof written === "string";
        return [isStep ? { ...finding, kind: "unknown-step" } : finding];
      }
      // Of a setting's several forms, only the form that matches the value's type has a useful error.
      const kinds = issue.errors.map(wantedKinds);
      const meant = issue.errors.find((_, form) => kinds[form]?.length === 0);
      return meant ? meant.flatMap((inner) => explain(inner, path)) : [expected(kinds.flat(), issue.input)];
    }
    default:
      return [invalid(issue.message)];
  }
}

/** The kinds of value that a form wanted, if it failed for being given another kind. */
function wantedKinds(issues: Issue[]): string[] {
  return issues.flatMap((issue) => {
    if (issue.path.length > 0) return [];
    if (issue.code === "invalid_union") return issue.errors.flatMap(wantedKinds);
    return issue.code === "invalid_type" ? [KINDS[issue.expected] ?? issue.expected] : [];
  });
}

function instead(value: unknown): string {
  if (value === undefined) return "";
  if (typeof value === "object") return Array.isArray(value) ? ", not a list" : ", not a map";
  return `, not ${quote(value)}`;
}

function unknownKey(parent: KeyPath, key: string, valid: string[], value: unknown): Finding {
  const nearest = closest(key.toLowerCase(), valid);
  const isTypo = distance(key.toLowerCase(), nearest) <= Math.max(2, nearest.length / 3);
  const where = parent.length > 0 ? ` in ${quote(formatPath(parent))}` : "";
  const advice = isTypo ? `Did you mean ${quote(nearest)}?` : `The nearest valid key is ${quote(nearest)}.`;
  return {
    kind: "unknown-key",
    path: [...parent, key],
    value,
    message: `Unknown key ${quote(key)}${where}. ${advice}`,
  };
}
