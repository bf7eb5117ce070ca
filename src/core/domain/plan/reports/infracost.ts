// Reads the JSON of Infracost 0.10, and that of Infracost 2's `scan --diff`.
import * as z from "zod";
import { toCents, type Cost, type WhyUnknown } from "../../cost.js";
import { isSameData } from "../../digest.js";

const Money = z
  .string()
  .regex(/^-?\d{1,15}(\.\d+)?$/)
  .transform(Number);
const Currency = z.string().regex(/^[A-Z]{3}$/);

/** Go writes an empty list as `null`, or leaves it out. */
const list = <Item extends z.ZodType>(item: Item) =>
  z
    .array(item)
    .nullish()
    .transform((items) => items ?? []);

const Component = z.looseObject({ monthlyCost: z.unknown().optional(), priceNotFound: z.boolean().optional() });
type Component = z.infer<typeof Component>;

interface Resource {
  name: string;
  costComponents: Component[];
  subresources: Resource[];
}
const Resource: z.ZodType<Resource> = z.lazy(() =>
  z.object({ name: z.string(), costComponents: list(Component), subresources: list(Resource) }),
);

const Breakdown = z.object({ resources: list(Resource), totalMonthlyCost: Money.nullish() }).nullish();
const Summary = z.object({ unsupportedResourceCounts: z.record(z.string(), z.number()).nullish() }).nullish();

const Project = z.object({
  metadata: z.object({ type: z.string().optional(), errors: list(z.object({ message: z.string() })) }).nullish(),
  pastBreakdown: Breakdown,
  breakdown: Breakdown,
  diff: Breakdown,
  summary: Summary,
});
type Project = z.infer<typeof Project>;

const Estimate = z.object({
  currency: Currency,
  projects: z.array(Project).min(1),
  diffTotalMonthlyCost: Money.nullish(),
  summary: Summary,
});

const ScanDiff = z.object({ currency: Currency, diff_total_monthly_cost: Money });
const Scan = z.object({ projects: z.array(z.object({ project_name: z.string() })).min(1) });

export type Estimated =
  | Extract<Cost, { kind: "known" }>
  /** `quoted` are the report's own words, not yet scrubbed. */
  | { kind: "unknown"; why: WhyUnknown; problem: string; quoted?: string[] };

const unreadable = (problem: string): Estimated => ({ kind: "unknown", why: "unreadable", problem });

/** `changedTypes` are the types of the resources that the plan creates or changes. */
export function readInfracost(document: unknown, changedTypes: string[]): Estimated {
  const diff = ScanDiff.safeParse(document).data;
  if (diff) return { kind: "known", currency: diff.currency, change: toCents(diff.diff_total_monthly_cost) };
  if (Scan.safeParse(document).success)
    return unreadable("It printed a scan by Infracost 2, which does not say what changes. Add `--diff`.");
  const estimate = Estimate.safeParse(document).data;
  if (!estimate) return unreadable("It did not print Infracost's JSON, with a currency and a project.");

  // Infracost gives zero for a project that failed, and for a price that it lacks.
  const { currency, projects } = estimate;
  const errors = projects.flatMap(({ metadata }) => metadata?.errors.map(({ message }) => message) ?? []);
  if (errors.length > 0 || projects.some(({ metadata }) => metadata?.type === "error"))
    return { kind: "unknown", why: "project-error", problem: "Infracost reported an error.", quoted: errors };

  const changed = projects.flatMap(changedIn);
  const unsupported = [estimate, ...projects].flatMap(({ summary }) =>
    Object.keys(summary?.unsupportedResourceCounts ?? {}),
  );
  const unpriced = [
    ...changed.filter((each) => componentsOf(each).some(({ priceNotFound }) => priceNotFound)).map(({ name }) => name),
    ...unsupported.filter((type) => changedTypes.includes(type)),
  ];
  if (unpriced.length > 0)
    return { kind: "unknown", why: "unpriced", problem: "Infracost lacks a price.", quoted: [...new Set(unpriced)] };

  const change =
    estimate.diffTotalMonthlyCost ?? projects.reduce((sum, { diff }) => sum + (diff?.totalMonthlyCost ?? NaN), 0);
  if (Number.isNaN(change)) return unreadable("Its report does not say what changes. Give Infracost the plan's JSON.");
  const plusUsage = changed.flatMap(componentsOf).some(({ monthlyCost }) => monthlyCost === null);
  return { kind: "known", currency, change: toCents(change), ...(plusUsage && { plusUsage }) };
}

/** A project's own `diff` may leave out a new resource that came to nothing. */
function changedIn({ pastBreakdown, breakdown, diff }: Project): Resource[] {
  const past = new Map(pastBreakdown?.resources.map((resource) => [resource.name, resource]));
  const changed = breakdown?.resources.filter((resource) => !isSameData(resource, past.get(resource.name) ?? {}));
  return changed?.length ? changed : (diff?.resources ?? []);
}

const componentsOf = ({ costComponents, subresources }: Resource): Component[] => [
  ...costComponents,
  ...subresources.flatMap(componentsOf),
];
