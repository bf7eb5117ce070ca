import { branchTags } from "../config/branches.js";
import type { Config, Workflow } from "../config/schema.js";
import { phaseSteps } from "../config/steps.js";
import { matchesQuery, parseTagQuery, type Tagged, type TagQuery } from "../config/tag-query.js";
import { ENGINES, type EngineChoice, type EngineName, type Stack } from "./stack.js";

export interface Branches {
  base: string;
  head: string;
}

export interface Choice {
  workflow?: Workflow;
  /** The tags that the two branches add. */
  tags: string[];
  /** The destination's label, where it decides the workflow. */
  destination?: string;
  /**
   * The workflow for each head branch that there could be. Anything that must not depend on the head is computed from
   * these.
   */
  possible: (Workflow | undefined)[];
  /** The workflows that the stack has under any destination branch. */
  anywhere: () => Workflow[];
}

const DEFAULT_STEPS = { plan: phaseSteps("plan").parse(undefined), apply: phaseSteps("apply").parse(undefined) };

export function workflowChooser(config: Config, branches: Branches): (stack: Tagged) => Choice {
  const queries = config.workflows.map((workflow): [TagQuery, Workflow] => [
    parseTagQuery(workflow.tag_query),
    workflow,
  ]);
  const tags = branchTags(config, branches);
  const destinations = tags.filter((tag) => tag.startsWith("dest_branch:"));
  const heads = [[], ...Object.keys(config.tags.branch).map((label) => [`branch:${label}`])];
  const bases = [[], ...Object.keys(config.tags.dest_branch).map((label) => [`dest_branch:${label}`])];

  return (stack) => {
    const choose = (added: string[]) =>
      queries.find(([query]) => matchesQuery(query, { dir: stack.dir, tags: [...stack.tags, ...added] }))?.[1];
    const possible = heads.map((head) => choose([...destinations, ...head]));
    const decides = heads.some((head, index) => choose(head) !== possible[index]);
    const destination = decides ? destinations[0]?.slice("dest_branch:".length) : undefined;
    const anywhere = () => bases.flatMap((base) => heads.flatMap((head) => choose([...base, ...head]) ?? []));
    return { workflow: choose(tags), tags, destination, anywhere, possible: [...new Set(possible)] };
  };
}

export const stepsOf = (workflow: Workflow | undefined): Stack["steps"] =>
  workflow ? { plan: workflow.plan, apply: workflow.apply } : DEFAULT_STEPS;

/**
 * A unit always runs through Terragrunt, and no other stack can, so the directory alone decides whether Terragrunt is
 * used.
 */
export function engineOf(
  config: Config,
  workflow: Workflow | undefined,
  isUnit: boolean,
  input?: EngineName,
): EngineChoice {
  const { name, version, tf_cmd, tf_version } = workflow?.engine ?? config.engine;
  const own = name === "terragrunt" ? { name: tf_cmd, version: tf_version } : { name, version };
  const pinned = workflow?.engine
    ? (own.version ?? workflow.terraform_version)
    : (workflow?.terraform_version ?? own.version);
  // A version belongs to the engine that it was written for.
  const overruled = input !== undefined && own.name !== undefined && input !== own.name;
  return {
    name: input ?? own.name,
    version: overruled ? undefined : (pinned ?? config.default_tf_version),
    terragrunt: isUnit,
  };
}

/** The engine that a Terragrunt unit's `terraform_binary` means, wherever it is installed. */
export const engineCalled = (binary: string): EngineName | undefined =>
  ENGINES.find((name) => binary.replace(/^.*[/\\]|\.exe$/g, "") === name);

/** Where the inputs or the configuration name another engine, `engineNameOf` refuses the stack. */
export const withBinary = (engine: EngineChoice, binary: string): EngineChoice => ({
  ...engine,
  name: engine.name ?? engineCalled(binary),
  binary,
});
