import { parse as parseYaml, stringify } from "yaml";
import { recognise } from "../../../src/core/domain/setup/layouts/recognise.js";
import { surveyOf } from "../../../src/core/domain/setup/layouts/survey.js";
import { linesOf } from "../../../src/core/domain/setup/notes.js";
import { proposeConfig } from "../../../src/core/domain/setup/proposal.js";
import { readinessOf } from "../../../src/core/domain/setup/readiness.js";
import { NONE_KNOWN } from "../../../src/core/domain/stacks/known.js";
import { layoutOf } from "../../../src/core/domain/stacks/layout.js";
import { commitOf, CONFIG, layout, touching } from "../stacks/in-memory.js";

const VIEW = { branches: { base: "main", head: "main" }, inputs: { varFiles: [], backendConfig: [] } };

/** A GitHub workflow with one job. */
export const workflow = (name, job, top = {}) => ({
  [`.github/workflows/${name}.yml`]: stringify({ on: "push", ...top, jobs: { deploy: job } }),
});

export const surveyed = (files) => surveyOf(commitOf(files)[0], layout(files));

/** What `validate` finds, as lines. `own` is the text of planlock's workflow. */
export function readiness(files, own = "") {
  const { tree, layout, jobs } = surveyed(files);
  const found = readinessOf(tree, layout, "terraform", own, jobs);
  return Object.fromEntries(Object.entries(found).map(([kind, notes]) => [kind, linesOf(notes)]));
}

/** What `init` proposes, and what the repository is like once that is committed. */
export async function moveIn(files) {
  const survey = surveyed(files);
  const { text, notes } = await proposeConfig(recognise(survey), async (config) =>
    layoutOf(survey.tree, config, VIEW, NONE_KNOWN),
  );
  const after = { ...files, [CONFIG]: text ?? null };
  const stacks = Object.fromEntries(layout(after).stacks.map((stack) => [stack.name, stack]));
  const said = (kind) => linesOf(notes.filter((note) => note.kind === kind)).join("\n");
  const { dashboard, ...settings } = parseYaml(text);
  return {
    dashboard,
    /** What the layout needs. */
    config: Object.keys(settings).length > 0 ? settings : undefined,
    stacks,
    names: Object.keys(stacks),
    touching: (path) => touching(after, path),
    guesses: said("guess"),
    questions: said("question"),
    ...readiness(after),
  };
}
