import { publicNamesIn } from "../../../src/core/domain/plan/summary.js";
import { Scrubber } from "../../../src/core/domain/scrubber.js";

describe("a job's one scrubber", () => {
  // prettier-ignore
  test.each([
    ["learns a secret beside the first", { learn: ["hunter2"] }, "prod hunter2", "*** ***"],
    ["learns a longer secret that opens alike", { learn: ["prod-key"] }, "prod-key prod", "*** ***"],
    ["redacts every match of each pattern", { redact: ["tok_\\d+", "^id .*$"] }, "tok_1 tok_2\nid 7", "*** ***\n***"],
    ["redacts a match that overlaps a secret", { redact: ["od-\\d+"] }, "prod-12", "***"],
    ["spares a stack's name", { spare: ["envs/prod"] }, "Planned `envs/prod` and envs/prod.", "Planned `envs/prod` and envs/prod."],
    ["does not spare the secret alone", { spare: ["envs/prod"] }, 'envs/prod = "prod"', 'envs/prod = "***"'],
    ["does not spare a longer name", { spare: ["envs/prod"] }, "envs/prod2 my-envs/prod", "envs/***2 my-envs/***"],
    ["does not spare a secret that reaches beyond the name", { spare: ["envs/prod"], learn: ["prod key"] }, "envs/prod key", "envs/***"],
    ["spares a name from a pattern", { spare: ["1234/app"], redact: ["(\\d)\\d+"] }, "1234/app 1234 56", "1234/app *** ***"],
    ["spares a link into the repository, and no other", {}, "//host/prod/infra/issues/1 //host/prod/other/1", "//host/prod/infra/issues/1 //host/***/other/1"],
    ["does not spare a password in such a link", {}, "https://me:prod@host/prod/infra/issues/1", "https://me:***@host/***/infra/issues/1"],
    ["spares a plan id from a pattern", { redact: ["[0-9a-f]{8,}"] }, "apply 0a1b2c3d, not 0a1b2c3d4e", "apply 0a1b2c3d, not ***"],
    ["spares a commit that spells a secret by chance", { learn: ["5432"] }, "ab5432c 5432", "ab5432c ***"],
    ["does not spare a secret that looks like a commit", { learn: ["a1".repeat(20)] }, "a1".repeat(20), "***"],
  ])("%s", (_, { learn = [], redact = [], spare = [] }, text, expected) => {
    const scrubber = new Scrubber(["prod"]);
    scrubber.spare(spare);
    scrubber.spareLinksTo("https://host/prod/infra");
    scrubber.learn(learn);
    scrubber.redact(redact);
    expect(scrubber.scrubOutgoing(text)).toBe(expected);
  });

  test("spares nothing in what a program printed", () => {
    const scrubber = new Scrubber(["postgres"]);
    scrubber.spare(["postgres"]);
    scrubber.redact(["[0-9a-f]{8}"]);
    expect(scrubber.scrub("password postgres, key 0a1b2c3d")).toBe("password ***, key ***");
  });

  test("gives a copy that keeps its secrets and patterns, and teaches it nothing", () => {
    const scrubber = new Scrubber(["prod"]);
    scrubber.spare(["envs/prod"]);
    scrubber.redact(["tok_\\d+"]);
    expect(scrubber.with(["hunter2"]).scrub("envs/prod tok_1 hunter2")).toBe("envs/*** *** ***");
    expect(scrubber.scrubOutgoing("envs/prod tok_1 hunter2")).toBe("envs/prod *** hunter2");
  });

  test.each([
    ["aws_db.prod", "aws_db.prod"],
    ["aws_db.prod[0]", "aws_db.prod[0]"],
    ['aws_db.prod["prod"]', 'aws_db.prod["***"]'],
    ['module.prod["prod"].aws_db.prod', 'module.prod["***"].aws_db.prod'],
    ['aws_db.main["a]prod"]', 'aws_db.main["a]***"]'],
    ['aws_db.main["a].prod"]', 'aws_db.main["a].***"]'],
  ])("spares the address %s, but not its keys", (address, expected) => {
    const scrubber = new Scrubber(["prod"]);
    scrubber.spare(publicNamesIn({ changes: [{ address }] }));
    expect(scrubber.scrubOutgoing(address)).toBe(expected);
  });
});
