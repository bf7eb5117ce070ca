import { readdirSync } from "node:fs";
import { marked } from "marked";
import { story } from "../../world/story.js";
import { apply } from "./app.js";

// Every word that must stay text has "odd" in it.
const DIRECTORY = "@odd <b>odd | **odd** `odd` $(touch odd-ran); ##[error]odd";
const BRANCH = "@odd/<b>odd</b>|`odd`;$(>odd-ran)";
const VALUE =
  "```\n</details><img src=odd>\n# odd\n@odd [odd](//odd) | $(touch odd-ran)\n::error::odd\n##[error]odd\n```";

const resource = `resource "terraform_data" "note" {
  for_each         = toset([${JSON.stringify(VALUE)}, "plain"])
  triggers_replace = ${JSON.stringify(VALUE)}
}
`;

/** What GitHub would act on: markup, and mentions outside code. */
function liveParts(markdown) {
  const html = marked.parse(markdown).replace(/<code[^>]*>[^<]*<\/code>/g, "");
  return html.match(/<[^>]*odd[^>]*>|<(b|strong|h1|a [^>]*)>odd|@odd/g) ?? [];
}

story(
  "names and values full of Markdown, HTML, mentions, workflow commands and shell characters stay text",
  {
    files: (world) => ({
      ".github/planlock.yml": "locks: { store: issues }\n",
      [`${DIRECTORY}/backend.tf`]: world.backend("app"),
    }),
  },
  async (world) => {
    world.seed("app", { note: { triggers_replace: "before" } });
    const pull = world.openPull({ branch: BRANCH, title: DIRECTORY, files: { [`${DIRECTORY}/main.tf`]: resource } });
    expect((await world.last()).result).toBe("planned");
    const shown = [pull.comment, pull.check.summary, pull.check.text ?? ""];
    expect(pull.comment).toContain("touch odd-ran");

    expect((await apply(world, pull)).result).toBe("refused");
    pull.approve("tomas");
    expect((await apply(world, pull)).result).toBe("applied");
    expect(Object.values(world.resources("app")).map((note) => note.triggers_replace.value)).toEqual([VALUE, VALUE]);

    expect(world.issues).toHaveLength(1);
    shown.push(...[...world.issues, ...pull.comments].map(({ body }) => body));
    shown.push(...world.runs.map(({ stepSummary }) => stepSummary));
    expect(liveParts(DIRECTORY)).toEqual(["@odd", "<b>odd", "<strong>odd"]);
    expect(shown.flatMap(liveParts)).toEqual([]);
    for (const { commands, workspace } of world.runs) {
      expect(commands.filter(({ name, message }) => name === "error" && message.startsWith("odd"))).toEqual([]);
      expect(readdirSync(workspace, { recursive: true }).filter((path) => /(^|\/)odd-ran$/.test(path))).toEqual([]);
    }
  },
);
