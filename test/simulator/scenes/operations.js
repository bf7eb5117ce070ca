// Operating without a pull request: a hotfix, a parked stack, and the night.
import { isNight } from "../judge/operations.js";
import { dirsOf } from "../team/code.js";
import { follow } from "../team/follow.js";
import { EDITS } from "../team/moves.js";
import { AUTHORS, dispatch, issuesOf } from "../team/people.js";
import { addTo, need } from "./stage.js";

async function run(stage, text) {
  const { world } = stage;
  stage.tell(dispatch(world, undefined, AUTHORS[0], `planlock run ${text}`));
  await stage.settle();
  const issue = need(issuesOf(world).find(({ title }) => title.startsWith("Run on")));
  stage.tell(need(follow(world, issue, new Map())));
}

export const OPERATIONS = {
  "a hotfix passes a colleague": {
    weight: 4,
    async play(stage) {
      const [theirs, ours] = need(dirsOf(stage.files).length > 1) && dirsOf(stage.files);
      const colleague = await stage.approved(addTo(theirs));
      await stage.command(colleague, "apply");
      const fix = await stage.planned((step) => `${addTo(theirs)(step)}, and ${addTo(ours)(step)}`);
      stage.say(fix, `apply ${ours} --break-glass --reason outage`);
      if (stage.random.chance(0.3)) stage.setTrap(stage.random.pick(["dies in an apply", "is refused by the cloud"]));
    },
  },
  "a drifted stack is parked": {
    weight: 3,
    async play(stage) {
      stage.move("changeByHand");
      stage.move("checkDrift");
      await stage.settle();
      const drift = need(issuesOf(stage.world).find(({ body }) => body.includes("holder-drift")));
      await run(
        stage,
        `${decodeURIComponent(/holder-(\S+)/.exec(drift.body)[1]).replace(/^drift:\w+:|~.*/g, "")} --destroy`,
      );
      await stage.settle();
      await stage.command(drift, "plan");
    },
  },
  "a stack is parked and brought back": {
    weight: 2,
    async play(stage) {
      const dir = stage.anyDir();
      await run(stage, `${dir} --destroy`);
      if (stage.random.chance(0.3)) stage.setTrap(stage.random.pick(["dies in an apply", "is refused by the cloud"]));
      await stage.settle();
      await run(stage, dir);
    },
  },
  "a half parked stack gets a reader": {
    weight: 3,
    async play(stage) {
      const edited = { ...stage.files };
      const what = need(EDITS.addDependency({ files: edited, tag: stage.random.hex(4), random: stage.random }));
      const [, dir] = need(/ of (\S+) in /.exec(what));
      await run(stage, `${dir} --destroy`);
      stage.setTrap("is refused by the cloud");
      await stage.settle();
      const issue = need(issuesOf(stage.world).find(({ title }) => title.includes(`park ${dir}`)));
      stage.pushToMain(({ files }) => (Object.assign(files, edited), what));
      await stage.settle();
      await stage.command(issue, "plan");
    },
  },
  "a state is restored": {
    weight: 3,
    async play(stage) {
      const dir = stage.anyDir();
      const pull = await stage.approved(addTo(dir));
      await stage.command(pull, "apply");
      await stage.command(pull, `restore ${dir}`);
      stage.say(pull, need(/restore \S+ --approve \w+ --reason WHY/.exec(pull.replies.at(-1)))[0]);
      if (stage.random.chance(0.5))
        return stage.setTrap(stage.random.pick(["dies in an apply", "cannot save the state"]));
      need(await stage.runUntil("write a state"));
      stage.say(pull, `restore ${dir}`);
      await stage.overtake();
    },
  },
  "night falls, or ends": {
    weight: 30,
    fits: ({ config }) => config.schedules,
    play(stage) {
      const { world } = stage;
      const was = isNight(world.clock.ms);
      while (isNight(world.clock.ms) === was) world.clock.advance(3_600_000);
      stage.tell(was ? "It is morning, and the sweep is due" : "It is evening, and the sweep is due");
      world.schedule(world.workflows.main);
      if (stage.random.chance(0.3))
        stage.setTrap(stage.random.pick(["dies in an apply", "is refused by the cloud", "dies after a write"]));
    },
  },
};
