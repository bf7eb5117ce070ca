// Draws the manual's pictures from the demo's stories.
import { resolve } from "node:path";
import { playUntil } from "./demo/play-until.js";
import { setUp } from "./tools/set-up.js";

const inDocs = (name) => resolve(import.meta.dirname, "../docs", name);

await setUp(["tofu"]);
// A fresh clone has its packages only now.
const { draw } = await import("./demo/draw.js");

draw(await playUntil("main", (world) => world.pulls[0]?.comment), inDocs("comment.png"));
const dashboardIn = ({ issues }) => issues.find(({ body }) => body.includes("### Needs a person\n\n- "))?.body;
draw(await playUntil("audit", dashboardIn), inDocs("dashboard.png"));
