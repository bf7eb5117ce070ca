// A plan as the engine prints it.

const UNKNOWN = "(known after apply)";
const HIDDEN = "(sensitive value)";

const shown = (value, sensitive) => (sensitive ? HIDDEN : value === undefined ? UNKNOWN : JSON.stringify(value));

/** Rows are `[marker, name, value]`. */
function aligned(rows, indent) {
  const width = Math.max(...rows.map(([, name]) => name.length));
  return rows.map(([marker, name, value]) => `${indent}${marker} ${name.padEnd(width)} = ${value}`);
}

function rowsOf({ action, before, after }) {
  const [was, will] = [before, after].map((side) => side && shown(side.input, side.sensitive));
  const hasInput = (side) => side.input !== null;
  if (action === "create")
    return [
      ["+", "id", UNKNOWN],
      ...(hasInput(after)
        ? [
            ["+", "input", will],
            ["+", "output", UNKNOWN],
          ]
        : []),
    ];
  // The copy in `output` has no sensitive mark.
  const [id, output] = [shown(before.id), shown(before.input)];
  if (action === "delete") {
    const rows = [
      ["id", id],
      ...(hasInput(before)
        ? [
            ["input", was],
            ["output", output],
          ]
        : []),
    ];
    return rows.map(([name, value]) => ["-", name, `${value} -> null`]);
  }
  return [
    action === "replace" ? ["~", "id", `${id} -> ${UNKNOWN}`] : [" ", "id", id],
    ...(before.input === after.input
      ? []
      : [["~", "input", [was, will].includes(HIDDEN) ? HIDDEN : `${was} -> ${will}`]]),
    ...(hasInput(before) ? [["~", "output", `${output} -> ${UNKNOWN}`]] : []),
  ];
}

function headingOf({ address, action, before }, { destroy }) {
  if (action === "replace")
    return [before.tainted ? "is tainted, so it must be replaced" : "will be replaced, as requested", "-/+"];
  if (action !== "delete")
    return action === "create" ? ["will be created", "  +"] : ["will be updated in-place", "  ~"];
  const why = `\n  # (because ${address.replace(/^module\.\w+\./, "")} is not in configuration)`;
  return [`will be destroyed${destroy ? "" : why}`, "  -"];
}

function blockOf(change, plan) {
  const [fate, marker] = headingOf(change, plan);
  const { address, action, before, after } = change;
  const isHidden = action === "replace" && before.input === after.input && after.input !== null;
  return [
    `  # ${address} ${fate}`,
    `${marker} resource "terraform_data" "${address.split(".").at(-1)}" {`,
    ...aligned(rowsOf(change), "      "),
    ...(isHidden ? ["        # (1 unchanged attribute hidden)"] : []),
    "    }\n",
  ].join("\n");
}

function outputRow({ name, action, before, after }) {
  const [was, will] = [before, after].map((side) => side && shown(side.value, side.sensitive));
  if (action === "update") return ["~", name, was === HIDDEN ? HIDDEN : `${was} -> ${will}`];
  return action === "create" ? ["+", name, will] : ["-", name, `${was} -> null`];
}

export function planText(plan) {
  const [changes, outputs] = [plan.changes, plan.outputs].map((all) => all.filter(({ action }) => action !== "no-op"));
  const count = (...actions) => changes.filter(({ action }) => actions.includes(action)).length;
  const parts = [
    changes.length > 0 && [
      "OpenTofu will perform the following actions:\n",
      ...changes.map((change) => blockOf(change, plan)),
      `Plan: ${count("create", "replace")} to add, ${count("update")} to change, ${count("delete", "replace")} to destroy.\n`,
    ],
    outputs.length > 0 && ["Changes to Outputs:", ...aligned(outputs.map(outputRow), "  "), ""],
  ];
  return parts.filter(Boolean).flat().join("\n") || "No changes. Your infrastructure matches the configuration.\n";
}
