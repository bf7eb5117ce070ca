// Which inputs the repository's GitHub workflows plan pull requests with, as far as their files say.
import { basename, join } from "node:path/posix";
import { parse } from "yaml";
import * as z from "zod";
import { digestOf } from "../digest.js";
import type { Declared } from "../ledger/declared.js";
import { scopeFrom } from "../ledger/seating.js";
import type { Tree } from "../stacks/files/tree.js";
import { groupBy } from "../stacks/group-by.js";
import { memo } from "../stacks/memo.js";
import { asSetting } from "../stacks/state.js";
import { rowsOf, UNLISTED } from "./workflow-matrix.js";

const FOLDER = ".github/workflows";
/** As deep as GitHub lets workflows call each other. */
const MOST_LEVELS = 10;
const EXPRESSION = /\$\{\{(.*?)\}\}/gs;
/** Begins the stand-in for a value of a matrix that an expression fills. */
const FROM_UNLISTED = "${{unlisted";
const SCOPE_INPUTS = ["working-directory", "workspace", "var-files", "backend-config"];

const Values = z.record(z.string(), z.unknown()).catch({});
type Values = z.infer<typeof Values>;
const Call = z.object({ uses: z.string().catch(""), with: Values, env: Values, if: z.unknown().optional() });
type Call = z.infer<typeof Call>;
const Steps = z.array(Call).catch([]);
const Job = Call.extend({ steps: Steps, strategy: Values });
const Workflow = z.object({ on: z.unknown(), env: Values, jobs: z.record(z.string(), Job) });
const Composite = z.object({ inputs: Values, runs: z.object({ using: z.literal("composite"), steps: Steps }) });

/** What expressions can name, and the files that have led here. */
interface Context {
  inputs: Values;
  env: Values;
  matrix?: unknown;
  path: string[];
}

/** A step that plans, or one that `calls` another repository, as a job may too. `place` is the same for a matrix's rows. */
interface Use {
  place: string;
  given: Values;
  calls?: string;
}

/** `file` is the running workflow's, and `repository` the running action's, which a fork may have renamed. */
export function declaredIn(tree: Tree, running: { file: string; repository?: string }): Declared[] {
  const read = <Shape>(schema: z.ZodType<Shape>, path: string) => schema.safeParse(yamlIn(tree.text(path) ?? "")).data;

  function isPlanning(uses: string): boolean {
    const root = withoutRef(uses).replace(/\/actions\/plan$/, "");
    return basename(root) === "planlock" || root === running.repository?.toLowerCase();
  }

  function inSteps(steps: Call[], around: Context, place: string): Use[] {
    return steps.filter(mayRun).flatMap((step, index) => {
      const context = { ...around, env: { ...around.env, ...filled(step.env, around) } };
      const given = filled(step.with, context);
      const path = ["action.yml", "action.yaml"].map((name) => join(step.uses, name)).find((each) => tree.isFile(each));
      const action = step.uses.startsWith("./") && path && mayEnter(around, path) && read(Composite, path);
      if (action) {
        const inputs = { ...defaultsIn(action.inputs), ...given };
        return inSteps(action.runs.steps, { ...context, inputs, path: [...around.path, path] }, `${place} ${index}`);
      }
      const workspace = textOf(given.workspace) || context.env.TF_WORKSPACE;
      if (isPlanning(step.uses)) return { place: `${place} ${index}`, given: { ...given, workspace } };
      return mayWrap(step.uses) ? { place: `${place} ${index}`, given, calls: withoutRef(step.uses) } : [];
    });
  }

  function inWorkflow(path: string, caller: Context, place: string): Use[] {
    const workflow = mayEnter(caller, path) ? read(Workflow, path) : undefined;
    const declared = Values.parse(Values.parse(Values.parse(workflow?.on).workflow_call).inputs);
    const top = { inputs: { ...defaultsIn(declared), ...caller.inputs }, env: {}, path: [...caller.path, path] };
    const env = filled(workflow?.env ?? {}, top);
    return Object.entries(workflow?.jobs ?? {}).flatMap(([name, job]) =>
      (mayRun(job) ? rowsOf(job.strategy.matrix) : []).flatMap((matrix): Use[] => {
        const context = { ...top, matrix, env: { ...env, ...filled(job.env, { ...top, matrix }) } };
        const [here, given] = [`${place} ${name}`, filled(job.with, context)];
        if (job.uses.startsWith("./")) return inWorkflow(join(job.uses), { ...context, inputs: given }, here);
        return job.uses ? [{ place: here, given, calls: withoutRef(job.uses) }] : inSteps(job.steps, context, here);
      }),
    );
  }

  const files = tree.filesIn(FOLDER).filter((path) => /\.ya?ml$/.test(path));
  return files.flatMap((path) => {
    const [file, on] = [basename(path), read(Workflow, path)?.on];
    const events = eventsIn(on).filter((event) => /^pull_request(_target)?$/.test(event));
    if (events.length === 0) return [];
    const uses = inWorkflow(path, { inputs: {}, env: {}, path: [] }, "");
    const own = uses.filter(({ calls }) => calls === undefined);
    const found = own.length > 0 || !takesWakeUps(on) ? distinct(file, own) : wrappedIn(file, uses);
    const filters = events.map((event) => branchFilterIn(Values.parse(Values.parse(on)[event])));
    return filters.every((each) => each !== undefined) ? found.map((each) => ({ ...each, branches: filters })) : found;
  });
}

/** A trigger's `branches`, or its `branches-ignore` in that form. */
function branchFilterIn({ branches, "branches-ignore": ignored }: Values): string[] | undefined {
  if (branches) return [branches].flat().map(textOf);
  return ignored ? ["**", ...[ignored].flat().map((pattern) => `!${textOf(pattern)}`)] : undefined;
}

/** Every workflow of planlock's has this trigger, even one whose steps are all in another repository. */
function takesWakeUps(on: unknown): boolean {
  const inputs = Values.parse(Values.parse(Values.parse(on).workflow_dispatch).inputs);
  return "command" in inputs && "pull-request" in inputs;
}

/** Any of the calls may be the one that runs planlock, so this goes by the one that is given the most sets of inputs. */
function wrappedIn(file: string, uses: Use[]): Declared[] {
  const byCall = [...groupBy(uses, ({ calls = "" }) => [calls]).values()].map((same) => distinct(file, same));
  const weightOf = (found: Declared[]) => (found.some(({ unlisted }) => unlisted) ? Number.MAX_VALUE : found.length);
  return byCall.toSorted((a, b) => weightOf(b) - weightOf(a))[0] ?? [];
}

/** Undefined for a file that cannot be read, which GitHub does not run either. */
const yamlIn = memo((text: string): unknown => {
  try {
    return parse(text, { logLevel: "error" });
  } catch {
    return undefined;
  }
});

const withoutRef = (uses: string) => uses.replace(/\/?(@.*)?$/, "").toLowerCase();
/** GitHub's own actions do not run planlock. */
const mayWrap = (uses: string) => uses !== "" && !uses.startsWith("actions/");
const mayRun = (call: Call) => !/^(\$\{\{)?\s*false\s*(\}\})?$/.test(textOf(call.if));
const mayEnter = ({ path }: Context, file: string) => path.length < MOST_LEVELS && !path.includes(file);
const isUnknown = (text: string) => text.includes("${{");

const textOf = (value: unknown): string =>
  typeof value === "string" ? value.trim() : typeof value === "number" || typeof value === "boolean" ? `${value}` : "";

const eventsIn = (on: unknown): string[] =>
  typeof on === "string" || Array.isArray(on) ? [on].flat().map(textOf) : Object.keys(Values.parse(on));

const defaultsIn = (inputs: Values): Values =>
  Object.fromEntries(Object.entries(inputs).map(([name, input]) => [name, Values.parse(input).default ?? ""]));

/** Puts in the values that expressions merely name. Any other expression stays, as a digest that tells it from others. */
function filled(values: Values, { inputs, env, matrix }: Context): Values {
  const fill = (_: string, expression: string) => {
    const words = expression.trim().split(".");
    const value = words.reduce<unknown>((from, name) => Values.parse(from)[name], { inputs, env, matrix });
    if (value !== undefined) return textOf(value);
    const row = /\bmatrix\b/.test(expression) && matrix;
    return `${row === UNLISTED ? FROM_UNLISTED : "${{"}${digestOf([words, row])}}}`;
  };
  return Object.fromEntries(
    Object.entries(values).map(([name, value]) => [name, textOf(value).replace(EXPRESSION, fill)]),
  );
}

function declaredBy(file: string, { given, calls }: Use): Declared {
  const lines = (name: string) => textOf(given[name]).split("\n").map(textOf).filter(Boolean);
  const [[workingDirectory], [workspace]] = [lines("working-directory"), lines("workspace")];
  const [varFiles, backendConfig] = [lines("var-files"), lines("backend-config")];
  const { id, ...inputs } = scopeFrom({ workingDirectory, workspace, varFiles, backendConfig }, (text) => text);
  // A backend setting's value chooses a state, and no file.
  const choosing = [
    workingDirectory,
    workspace,
    ...varFiles,
    ...backendConfig.map((each) => asSetting(each)?.[0] ?? each),
  ];
  const isKnown = calls === undefined && !choosing.some((each) => isUnknown(each ?? ""));
  const entry = digestOf([file, calls === undefined ? id : given]).slice(0, 8);
  const scoping = calls === undefined ? SCOPE_INPUTS.map((name) => given[name]) : Object.values(given);
  if (scoping.some((value) => textOf(value).includes(FROM_UNLISTED))) return { file, entry, unlisted: true };
  return isKnown ? { file, entry, id, inputs } : { file, entry };
}

/** Steps that an expression may give the same inputs count as one. */
function distinct(file: string, uses: Use[]): Declared[] {
  const isSure = ({ given }: Use) => !SCOPE_INPUTS.some((name) => isUnknown(textOf(given[name])));
  const differ = (a: Use, b: Use) =>
    a.place === b.place ||
    (isSure(a) && isSure(b)) ||
    ["working-directory", "workspace", "var-files"].some((name) => {
      const [one, other] = [textOf(a.given[name]), textOf(b.given[name])];
      return one !== other && !isUnknown(one + other);
    });
  const kept = uses.filter((use, index) => uses.slice(0, index).every((earlier) => differ(earlier, use)));
  return [...new Map(kept.map((use) => declaredBy(file, use)).map((each) => [each.entry, each])).values()];
}
