import { onBothEngines, story } from "../../world/story.js";
import { noEngine, octokitFor, probe, repo } from "./clients.js";

const resultOf = (run) => JSON.parse(run.result);

story("a run starts on the test merge, and a fork's gets no key", noEngine, async (world) => {
  const look = probe(({ exec, core }) => ({
    log: exec("git", "log", "--format=%s"),
    files: exec("git", "ls-files"),
    key: core.getInput("encryption-key"),
  }));
  world.openPull({ files: { "a.txt": "a" } });
  world.openPull({ author: "rex", fork: true, files: { "b.txt": "b" } });
  const [own, fork] = (await world.settle(look)).map(resultOf);
  expect(own).toEqual({
    log: expect.stringMatching(/^Merge \w+ into \w+$/),
    files: "README.md\na.txt",
    key: world.key,
  });
  expect(fork).toMatchObject({ files: "README.md\nb.txt", key: "" });
});

story("output is read as the runner reads it", noEngine, async (world) => {
  const print = probe(({ core }) => {
    const lines = ["early hush", "  ::add-mask::hush", "late hush", "text ##[warning]legacy"];
    for (const line of [...lines, "::stop-commands::t", "::error::defused", "::t::", "::notice::heard"])
      console.log(line);
    core.setOutput("summary", "two\nlines");
    core.setOutput("empty", "");
  });
  const run = await world.run(world.schedule(), print);
  expect(run.commands.map(({ name }) => name)).toEqual(["add-mask", "warning", "stop-commands", "notice"]);
  expect(run.log).toContain("early hush\nlate ***");
  expect(run.outputs).toEqual({ summary: "two\nlines", empty: "", result: "null" });
});

story("the real artifact client uploads, and downloads in another run", noEngine, async (world) => {
  const upload = probe(async ({ artifacts }) =>
    (await artifacts()).uploadArtifact("plan", ["a.txt"], ".", { retentionDays: 2 }),
  );
  const download = probe(async ({ artifacts, core, exec }) => {
    const { ID, RUN, DIGEST } = process.env;
    const findBy = {
      token: core.getInput("github-token"),
      workflowRunId: RUN,
      repositoryOwner: "acme",
      repositoryName: "infra",
    };
    const client = await artifacts();
    const { artifacts: listed } = await client.listArtifacts({ findBy });
    const { digestMismatch } = await client.downloadArtifact(ID, {
      findBy,
      path: "out",
      expectedHash: `sha256:${DIGEST}`,
    });
    return { listed: listed.length, digestMismatch, text: exec("cat", "out/a.txt") };
  });
  world.openPull({ files: { "a.txt": "planted" } });
  const first = await world.next(upload);
  const { id, digest } = resultOf(first);
  const env = { ID: id, RUN: first.id, DIGEST: digest };
  const fetched = async () => resultOf(await world.run(world.schedule(), { ...download, env }));
  expect(await fetched()).toEqual({ listed: 1, digestMismatch: false, text: "planted" });
  world.artifacts[0].replace({ "a.txt": "altered" });
  expect(await fetched()).toMatchObject({ digestMismatch: true, text: "altered" });
  expect(world.everythingSent()).toContain("planted");

  world.advance(3 * 24 * 3_600_000);
  const { actions } = octokitFor(world).rest;
  const address = { ...repo, artifact_id: id };
  expect((await actions.getArtifact(address)).data.expired).toBe(true);
  await expect(actions.downloadArtifact({ ...address, archive_format: "zip" })).rejects.toMatchObject({ status: 410 });
});

story("a run dies at its nth write, and a re-run is a new attempt", noEngine, async (world) => {
  const writeTwice = probe(async ({ octokit }) => {
    const { issues, actions } = (await octokit()).rest;
    await issues.create({ owner: "acme", repo: "infra", title: "first" });
    await actions.createWorkflowDispatch({ owner: "acme", repo: "infra", workflow_id: "planlock.yml", ref: "main" });
  });
  const { actions } = octokitFor(world).rest;
  const run = await world.run(world.schedule(), { ...writeTwice, killAt: { write: 2 }, staysInProgress: true });
  const attempt = { ...repo, run_id: run.id, attempt_number: 1 };
  const job = async () => (await actions.listJobsForWorkflowRunAttempt(attempt)).data.jobs[0];
  expect([run.code, world.issues.length, world.events.length]).toEqual([137, 1, 0]);
  expect(await job()).toMatchObject({ status: "in_progress", completed_at: null });
  run.complete();
  expect(await job()).toMatchObject({ status: "completed", conclusion: "failure" });

  await run.rerun({ killAt: { write: 2, when: "after" } });
  expect(world.events).toMatchObject([{ name: "workflow_dispatch", payload: { inputs: { command: "plan" } } }]);
  expect((await actions.getWorkflowRun({ ...repo, run_id: run.id })).data.run_attempt).toBe(2);
});

story("a cancelled job runs only its always() steps", noEngine, async (world) => {
  const wait = probe(() => new Promise((resolve) => (console.log("waiting"), setTimeout(resolve, 60_000))));
  const job = world.start(world.schedule(), { steps: [wait, probe(() => 1), probe(() => 2, { always: true })] });
  await job.logged("waiting");
  job.signal("SIGINT");
  expect((await job.finished).steps).toMatchObject([{ code: 130 }, { result: "2" }]);
});

const files = (world) => ({ "main.tf": `${world.backend("app")}resource "terraform_data" "a" { count = 1 }\n` });

onBothEngines("the state backend locks, and knows which run wrote", { files }, async (world) => {
  const env = { ENGINE: world.engine };
  const engine = ({ exec }) =>
    process.env.COMMANDS.split(";").map((line) => exec(process.env.ENGINE, ...line.split(" ")));
  const run = (commands) =>
    world.run(world.schedule(), probe(engine, { env: { ...env, COMMANDS: `init;${commands}` } }));
  const id = world.stateBackend.hold("app");
  const plan = "../../../../saved.plan";
  expect((await run(`plan -lock=false -out=${plan};apply ${plan}`)).log).toContain(id);
  const applied = await run(`force-unlock -force ${id};apply ${plan}`);
  expect(Object.keys(world.resources("app"))).toEqual(["terraform_data.a[0]"]);
  const own = world.stateBackend.history.filter(({ runId }) => runId === applied.id).map(({ type }) => type);
  expect(own.join()).toMatch(/^unlock,lock,(write,)+unlock$/);
});
