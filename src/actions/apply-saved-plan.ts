import { runAction } from "./run-action.js";

await runAction("apply-saved-plan");
