// Finds where a Terragrunt unit's files use the outputs of its dependencies.
import type { Mention } from "../../domain/forecast/unit-inputs.js";
import { loadGrammar, type Node } from "../hcl/grammar.js";
import { HclFile, type Traversal } from "./syntax.js";

/** These nodes, and calls of these functions, hand a string on without looking into it. */
const CARRIES =
  /^(attribute|block|body|expression|collection_value|tuple|object|object_elem|function_arguments|template_expr|(quoted|heredoc)_template|template_interpolation)$/;
const CARRYING = /^(merge|concat|flatten|tolist|tomap|tostring|values|element|join|jsonencode)$/;

/** A file that cannot be parsed may do anything with the outputs. */
const ANYTHING: Mention = { within: "", isPassedOn: false };

export async function mentionsIn(texts: string[]): Promise<Mention[]> {
  const grammar = await loadGrammar();
  return texts
    .filter((text) => text.includes("outputs"))
    .flatMap((text) => {
      const { root, broken } = grammar(text);
      const file = new HclFile(text, root);
      return broken ? ANYTHING : file.traversals().flatMap((traversal) => mentionAt(file, traversal) ?? []);
    });
}

function mentionAt(file: HclFile, { steps, around }: Traversal): Mention | undefined {
  const names = steps.map(({ name }) => name);
  // An included or a read configuration gives its dependencies too, as in `include.root.dependency.vpc.outputs`.
  const at = names.indexOf("dependency");
  if (at < 0 || (names[at + 2] ?? "outputs") !== "outputs") return undefined;

  const carries = (node: Node) =>
    node.type === "function_call" ? CARRYING.test(firstIn(file, node)) : CARRIES.test(node.type);
  const within = around[0] ? (file.headerOf(around[0])[0] ?? "") : "";
  const element = around.findIndex(({ type }) => type === "object_elem");
  const entry = within === "inputs" && around.slice(0, element).every(carries) ? around[element] : undefined;
  const [, input] = /^"?([\w-]+)"?$/.exec(entry ? firstIn(file, entry) : "") ?? [];
  return { dependency: names[at + 1], output: names[at + 3], within, input, isPassedOn: around.every(carries) };
}

const firstIn = (file: HclFile, { children: [first] }: Node): string => (first ? file.textOf(first) : "");
