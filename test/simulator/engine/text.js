// A plan as the engine prints it.
import { isTriggered } from "./plan.js";

const UNKNOWN = "(known after apply)";
const HIDDEN = "(sensitive value)";
const NEWLY_HIDDEN = [
  "      # Warning: this attribute value will be marked as sensitive and will not",
  "      # display in UI output after applying this change.",
];

const shown = (value, sensitive) => (sensitive ? HIDDEN : value === undefined ? UNKNOWN : JSON.stringify(value));

/** Rows are `[marker, name, value]`. */
function aligned(rows, indent) {
  const width = Math.max(...rows.map(([, name]) => name.length));
  return rows.map(([marker, name, value]) => `${indent}${marker} ${name.padEnd(width)} = ${value}`);
}

function triggerRows({ action, before, after }) {
  const [was, will] = [before, after].map((side) => side && shown(side.triggers, side.sensitive));
  const [had, has] = [before, after].map((side) => Boolean(side) && side.triggers !== null);
  if (!had) return has ? [["+", "triggers_replace", will]] : [];
  if (!has) return [["-", "triggers_replace", `${was} -> null`]];
  const isShown = action === "replace" && before.triggers !== after.triggers;
  const note = after.triggers === undefined || after.sensitive ? " # forces replacement" : "";
  return isShown ? [["~", "triggers_replace", (will === HIDDEN ? HIDDEN : `${was} -> ${will}`) + note]] : [];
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

function headingOf(change, { destroy }) {
  const { address, action, before } = change;
  if (isTriggered(change)) return ["must be replaced", "-/+"];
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
  const warned = (row) => (before && !before.sensitive && row.includes(HIDDEN) ? [...NEWLY_HIDDEN, row] : row);
  const isHidden = action === "replace" && before.input === after.input && after.input !== null;
  return [
    `  # ${address} ${fate}`,
    `${marker} resource "terraform_data" "${address.split(".").at(-1)}" {`,
    ...aligned([...rowsOf(change), ...triggerRows(change)], "      ").flatMap(warned),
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
