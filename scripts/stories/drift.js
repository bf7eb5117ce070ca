// Somebody resizes a server by hand. The check opens an issue, a reviewed apply reverts it, and it comes back.
import { check, commandIn, filesOf, server, withServers } from "../../test/scenarios/drift/servers.js";

const STACKS = { app: { web: { size: 2 } } };

export const needs = ["tofu"];

export const files = (world) => ({ ...filesOf(world, STACKS), ".github/CODEOWNERS": "/app/ @tomas\n" });

export const play = (world, stage) =>
  withServers(world, STACKS, async (live) => {
    stage.step("Somebody resizes the web server in the cloud's console. That night, the drift check runs.");
    live("web").size = 8;
    await check(world);
    const [issue] = world.issues;
    stage.show(issue);
    stage.expect("an issue sets the declared value against the live one", issue.body, /`size` \| `2` \| `8`/);
    stage.expect("it names the owner", issue.body, /Owner:\*\* @tomas/);
    stage.expect("nothing was applied", live("web").size, 8);

    stage.step("Tomas reads the plan, and approves it by its id.");
    issue.say("tomas", commandIn(issue));
    await stage.settle();
    stage.expect("the server has its declared size again", live("web").size, 2);
    stage.expect("a clean plan has closed the issue", issue.state, "closed");
    stage.expect("no lock is left", world.ledger().locks, {});

    stage.step("It was no person: the next day the autoscaler resizes the server again.");
    world.advance(86_400_000);
    live("web").size = 6;
    await check(world);
    stage.show(issue);
    stage.expect("the same issue is open again", [world.issues.length, issue.state], [1, "open"]);
    stage.expect("it says that the attribute has two owners", issue.body, /Two owners.*cloud_server\.web\.size/);

    stage.step("Tomas hands the attribute over, with the snippet from the issue.");
    const [lifecycle] = /^lifecycle \{\n.*\n\}\n/m.exec(issue.body);
    world.push("main", { "app/web.tf": server("web", STACKS.app.web, lifecycle.replace(/^(?=.)/gm, "  ")) });
    const { result } = await check(world);
    stage.show(issue);
    stage.expect("the check is clean, and closes the issue", [result, issue.state], ["no-drift", "closed"]);
    stage.expect("the autoscaler has its way", live("web").size, 6);
  });
