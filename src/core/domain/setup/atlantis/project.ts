import { join } from "node:path/posix";
import { compact, type DirDraft, type WorkflowDraft } from "../../config/draft.js";
import type { KeyPath } from "../../config/problem.js";
import type { EngineName } from "../../stacks/stack.js";
import { noteOtherKeys, Project, type AtlantisFile, type Note } from "./file.js";
import { convertWorkflow } from "./workflow.js";

export interface Surroundings {
  atlantis: AtlantisFile;
  files: ReadonlySet<string>;
  directories: ReadonlySet<string>;
  /** Every `execution_order_group` in use, ascending. */
  groups: number[];
  note: Note;
}

export interface ConvertedProject {
  project: Project;
  /** The project's entry in `dirs`, or in its directory's variants. */
  settings: DirDraft;
  engine: { name?: EngineName; version?: string };
  /** Only the steps that differ from the default workflow. */
  steps: Pick<WorkflowDraft, "plan" | "apply">;
}

/** A stack reads these files without being told to. */
const OWN_FILES = /^(\.\/)?(\*\.(tf|tfvars|tofu)(\*|\.json)?|\.terraform\.lock\.hcl|terragrunt\.hcl)$/;

export function convertProject(project: Project, path: KeyPath, around: Surroundings): ConvertedProject {
  const { atlantis, files, groups, note } = around;
  noteOtherKeys(project, Object.keys(Project.shape), path, note);
  if (project.apply_requirements.includes("mergeable")) {
    note(
      [...path, "apply_requirements"],
      "`mergeable` also waits for other checks. For that, add an entry under `apply_requirements.checks`.",
    );
  }

  const name = project.workflow ?? "default";
  const workflow = project.workflow === undefined ? {} : atlantis.workflows[name];
  if (!workflow && name !== "default") {
    note([...path, "workflow"], `The workflow \`${name}\` is defined on the Atlantis server. Carry it over by hand.`);
  }
  const { plan, apply, ...settings } = convertWorkflow(workflow ?? {}, project, ["workflows", name], note);
  const isPlain = (steps: object[]) => steps.length === 2 && steps.every((step) => Object.keys(step).length === 1);

  // Atlantis passes this file by convention, and last.
  const conventional = [`env/${project.workspace}.tfvars`].filter((file) => files.has(join(project.dir, file)));
  return {
    project,
    settings: compact({
      tags: [
        // `-p NAME` in a comment finds the stack by this tag.
        ...(project.name === undefined ? [] : [project.name]),
        ...(groups.length > 1 ? [`group:${project.execution_order_group}`] : []),
      ],
      ...settings,
      var_files: [...new Set([...settings.var_files, ...conventional])],
      when_modified: {
        ...(project.autoplan.enabled ? {} : { autoplan: false }),
        ...compact({ file_patterns: filePatterns(project, around), depends_on: dependencies(project, groups) }),
      },
    }),
    engine: compact({
      name: project.terraform_distribution === "opentofu" ? ("tofu" as const) : ("terraform" as const),
      version: project.terraform_version,
    }),
    steps: compact({ plan: isPlain(plan) ? [] : plan, apply: isPlain(apply) ? [] : apply }),
  };
}

/** Atlantis's patterns start at the project, and one that names a directory covers all of it. */
function filePatterns({ dir, autoplan }: Project, { directories }: Surroundings): string[] {
  const others = autoplan.when_modified.filter((pattern) => !OWN_FILES.test(pattern));
  if (others.every((pattern) => pattern.startsWith("!"))) return [];
  return others.map((pattern) => {
    const sign = pattern.startsWith("!") ? "!" : "";
    const path = join(dir, pattern.slice(sign.length).replace(/\/$/, ""));
    return sign + (directories.has(path) ? join(path, "**") : path);
  });
}

/** In Atlantis both kinds of dependency only order the projects that have changed. */
function dependencies({ depends_on, execution_order_group }: Project, groups: number[]) {
  const previous = groups.findLast((group) => group < execution_order_group);
  const tags = [...depends_on, ...(previous === undefined ? [] : [`group:${previous}`])];
  return tags.length > 0 ? { tag_query: tags.map(asTerm).join(" or "), prune_on_no_change: true } : undefined;
}

export const asTerm = (tag: string): string => (/[\s()"']|^(and|or|not|in)$/i.test(tag) ? JSON.stringify(tag) : tag);
