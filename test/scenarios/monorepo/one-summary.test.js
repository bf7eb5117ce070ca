import { story } from "../../world/story.js";
import { adding, remarkIn, stacks } from "../locks/stacks.js";
import { stackTable } from "./stack-table.js";

const QUIET = ["dns", "mail", "vpn"];

story(
  "quick pushes leave one current comment, with the unchanged stacks folded into a line",
  { files: stacks(["app", "db", ...QUIET]) },
  async (world) => {
    const pull = world.openPull({ files: Object.assign(adding("first", "app"), ...QUIET.map(remarkIn)) });
    await world.settle();

    for (const object of ["a", "b", "c", "d", "e"]) pull.push(adding(object, "db"));
    // The newest push's run comes first, and the oldest's after it.
    const [oldest] = world.events;
    await world.last();
    await world.run(oldest);

    expect(pull.comments).toHaveLength(1);
    expect(stackTable(pull)).toEqual({ app: "Saved", db: "Saved" });
    expect(pull.comment).toContain("db: 5 to add");
    expect(pull.comment).toContain("3 stacks unchanged");
    expect(pull.comment).toContain(pull.head.slice(0, 7));
  },
);
