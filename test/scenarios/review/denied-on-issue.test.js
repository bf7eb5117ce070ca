import { expect } from "@jest/globals";
import { story } from "../../world/story.js";
import { installed } from "./installed.js";
import { addresses, appWith, resource } from "./stacks.js";

const NEVER = 'package main\n\nimport rego.v1\n\ndeny contains "Nothing may change." if input.resource_changes\n';
const files = appWith({ mode: "after-merge", policies: [{ path: "policy" }] }, { "policy/never.rego": NEVER });

story(
  "a branch's issue gives the command that breaks glass on a denied plan",
  { files, needs: ["tofu", "conftest"], env: installed("conftest") },
  async (world) => {
    world.push("main", { "app/main.tf": resource("thing") });
    await world.settle();
    const [issue] = world.issues;
    const [command, id] = /planlock apply ([0-9a-f]{8}) --break-glass --reason WHY/.exec(issue.body);
    expect(issue.body).toContain(`**Denied by policy** as \`${id}\``);

    issue.say("tomas", `planlock apply ${id}`);
    expect((await world.last()).summary).toContain("A policy denies");
    issue.say("maya", command);
    expect((await world.last()).result).toBe("applied");
    expect([addresses(world), issue.state]).toEqual([["terraform_data.thing"], "closed"]);
  },
);
