import { expect } from "@jest/globals";
import { story } from "../../world/story.js";
import { check, filesOf, issueFor, withServers } from "./servers.js";

const STACKS = { app: { web: { size: 1 } } };

story("the check refreshes, though the team's plans do not", { files: (world) => filesOf(world, STACKS) }, (world) =>
  withServers(world, STACKS, async (live) => {
    live("web").size = 2;
    expect((await check(world, {}, { env: { TF_CLI_ARGS_plan: "-refresh=false" } })).result).toBe("drifted");
    expect(issueFor(world, "app").body).toContain("cloud_server.web");
  }),
);
