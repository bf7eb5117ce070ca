import Ajv from "ajv";
import { parse } from "yaml";
import { readActions } from "../../../scripts/docs/actions.js";
import { errorsOf } from "../config/files.js";
import { filesIn, read, workflowBlocks, yamlBlocks } from "./pages.js";

const editorAccepts = new Ajv({ strict: false }).compile(JSON.parse(read("schema/planlock.schema.json")));
const actions = new Map(readActions().map((action) => [`OWNER/${action.uses}@v1`, action]));

test.each(yamlBlocks().filter(({ kind }) => kind === "configuration"))(
  "$where passes planlock and editors",
  ({ text, value }) => {
    expect(errorsOf(text)).toEqual([]);
    expect(editorAccepts(value)).toBe(true);
  },
);

const examples = filesIn("examples", ".yml").map((where) => ({ where, workflow: parse(read(where)) }));

test.each([...workflowBlocks(), ...examples])(
  "$where names only actions, inputs and outputs that exist",
  ({ workflow }) => {
    for (const job of Object.values(workflow.jobs)) {
      for (const { uses, id, with: given = {} } of (job.steps ?? []).filter(({ uses }) => uses?.includes("planlock"))) {
        expect([...actions.keys()]).toContain(uses);
        const { inputs, outputs } = actions.get(uses);
        const used = JSON.stringify(job).matchAll(new RegExp(String.raw`steps\.${id}\.outputs\.([\w-]+)`, "g"));
        expect(Object.keys(given).filter((name) => !(name in inputs))).toEqual([]);
        expect([...used].map(([, name]) => name).filter((name) => !(name in outputs))).toEqual([]);
      }
    }
  },
);
