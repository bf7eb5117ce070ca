// A pull request edits the inputs of one of several workflows. Few histories have several, so these weigh more.
import { parse, stringify } from "yaml";
import { pathOf } from "../runner/workflows.js";
import { addTo } from "./stage.js";

const fits = ({ hasScopes }) => hasScopes;

/** The edit that gives `change` each planlock step's inputs and its job, in one workflow and its drift check. */
const editing =
  (stage, what, change, workflow = stage.world.workflows.main[0]) =>
  ({ files, tag }) => {
    for (const path of [workflow, workflow.drift].map(pathOf)) {
      const content = parse(files[path]);
      for (const job of Object.values(content.jobs))
        for (const step of job.steps) if (step.with?.["working-directory"]) change(step.with, job);
      files[path] = stringify(content);
      stage.world.workflows.edited.add(files[path]);
    }
    return `${what} in ${workflow.file}, and ${addTo(workflow.inputs["working-directory"])({ files, tag })}`;
  };

/** The author takes a mistake back at once, since the judge knows each workflow's stacks by its first inputs. */
async function tryOut(stage, edit, command) {
  // planlock can tell that a workflow is edited only if it has run before.
  await stage.world.sweep();
  const pull = await stage.approved(edit);
  await stage.command(pull, command);
  stage.rewrite(pull, "add");
}

export const WORKFLOWS = {
  "a workflow names its bucket": {
    weight: 6,
    fits,
    play(stage) {
      const name = (inputs) => (inputs["backend-config"] = `${inputs["backend-config"] ?? ""}\nbucket=state`.trim());
      return stage.approved(editing(stage, "names the bucket", name));
    },
  },
  "a directory is misspelt in a workflow": {
    weight: 6,
    fits,
    play(stage) {
      const misspell = (inputs) => (inputs["working-directory"] += "s");
      return tryOut(stage, editing(stage, "misspells the directory", misspell), "plan");
    },
  },
  "a workflow becomes a matrix": {
    weight: 6,
    fits,
    play(stage) {
      const spread = (inputs, job) => {
        job.strategy = { matrix: { include: [{ workspace: "eu" }, { workspace: "us" }] } };
        inputs.workspace = "${{ matrix.workspace }}";
      };
      return tryOut(stage, editing(stage, "adds a matrix of workspaces", spread), "status");
    },
  },
  "a workflow is given the other's state": {
    weight: 12,
    fits: ({ world }) => world.workflows.main[1]?.inputs["backend-config"],
    play(stage) {
      const [first, second] = stage.world.workflows.main;
      const copy = (inputs) => (inputs["backend-config"] = first.inputs["backend-config"]);
      return tryOut(stage, editing(stage, "pastes the other's `backend-config`", copy, second), "apply");
    },
  },
  "a stack is given the state of another workflow's": {
    weight: 12,
    fits: (stage) => stage.hasScopes && stage.files["net/backend.tf"],
    play(stage) {
      const copy = ({ files }) => ((files["net/backend.tf"] = files["app/backend.tf"]), "copies app's backend to net");
      return tryOut(stage, copy, "apply net");
    },
  },
};
