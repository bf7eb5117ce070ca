import { expect } from "@jest/globals";
import { isolated } from "../../world/isolated.js";

isolated(
  "examples/split-jobs.yml plans and applies under act",
  { script: new URL("under-act.js", import.meta.url), needs: ["act", "tofu"] },
  (seen) =>
    expect(seen).toEqual([
      { gate: "pending", resources: [] },
      { gate: "success", resources: ["terraform_data.cache"] },
    ]),
);
