// The tables of docs/reference.md.

const row = (cells) => `| ${cells.map((cell) => cell.replaceAll("|", "\\|")).join(" | ")} |`;
const table = (heads, rows) => [heads, heads.map(() => "-"), ...rows].map(row).join("\n");
const code = (...words) => `\`${words.join(" ").trim()}\``;

/** The inputs or outputs, each once for every meaning that it has, with the actions that have it. */
function fields(actions, side) {
  const found = new Map();
  for (const { uses, [side]: declared } of actions) {
    for (const [name, { description, default: value }] of Object.entries(declared)) {
      const meaning = value === undefined ? description : `${description} Default: ${code(value)}.`;
      const key = `${name} ${meaning}`;
      if (!found.has(key)) found.set(key, { name, meaning, owners: [] });
      found.get(key).owners.push(uses === "planlock" ? "root" : uses.split("/").at(-1));
    }
  }
  return [...found.values()]
    .sort((a, b) => a.name.localeCompare(b.name, "en"))
    .map(({ name, meaning, owners }) => [
      code(name),
      owners.length === actions.length ? "all" : owners.join(", "),
      meaning,
    ]);
}

export function referenceTables({ actions, commands, cli, results }) {
  return [
    "## Comment commands",
    table(
      ["Command", "Does"],
      Object.entries(commands).map(([name, { usage, does }]) => [code("planlock", name, usage), does]),
    ),
    "## The command line",
    table(
      ["Command", "Does"],
      cli.map(({ name, usage, does }) => [code("planlock", name, usage), does]),
    ),
    "## Actions",
    table(
      ["`uses: OWNER/…@v1`", "Does"],
      actions.map(({ uses, description }) => [code(uses), description]),
    ),
    "### Inputs",
    table(["Input", "Actions", "Meaning"], fields(actions, "inputs")),
    "### Outputs",
    table(["Output", "Actions", "Meaning"], fields(actions, "outputs")),
    "### Result codes",
    table(
      ["`result`", "The step", "Meaning"],
      Object.entries(results).map(([name, { fails, means }]) => [code(name), fails ? "fails" : "passes", means]),
    ),
  ].join("\n\n");
}
