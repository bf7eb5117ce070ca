// A pull request meets a rule that most histories lack, or its approval comes at a bad time.
import { MAIN } from "../../fake-github/model/hub.js";
import { CONFIG, configure } from "../team/code.js";
import { STRICT_RULES } from "../team/edits.js";
import { AUTHORS, issuesOf, proposeCommit, REVIEWERS } from "../team/people.js";
import { addTo, isMode, need } from "./stage.js";

const appliesByCommand = ({ config }) => config.mode !== "after-merge";
const askToApply = (stage, pull) => stage.command(pull, stage.config.mode === "train" ? "queue" : "apply");

/** Plays `part` while main has other rules, which are then taken back. */
async function underRule(stage, name, change, part) {
  const before = stage.files[CONFIG];
  stage.pushToMain(({ files }) => (configure(files, change), `adds a rule that ${name}`));
  const changed = stage.files[CONFIG];
  try {
    await stage.settle();
    await part();
  } finally {
    if (stage.files[CONFIG] === changed) stage.pushToMain(({ files }) => ((files[CONFIG] = before), "takes it back"));
  }
}

export const REVIEWS = {
  "a rule that cannot be met": {
    weight: 4,
    fits: appliesByCommand,
    play(stage) {
      const name = stage.random.pick(Object.keys(STRICT_RULES));
      const edit = stage.files["net/backend.tf"] && name.startsWith("promotes") ? addTo("net") : undefined;
      return underRule(stage, name, STRICT_RULES[name], async () => askToApply(stage, await stage.approved(edit)));
    },
  },
  "a review is awaited": {
    fits: appliesByCommand,
    play(stage) {
      const rule = (config) => (config.apply_requirements.checks[0].approved.require_completed_reviews = true);
      return underRule(stage, "waits for every review", rule, async () => {
        const pull = await stage.approved();
        pull.requestReview(REVIEWERS[1]);
        stage.tell(`${REVIEWERS[1]} is asked to review #${pull.number} again`);
        await askToApply(stage, pull);
      });
    },
  },
  "GitHub's own rules object": {
    weight: 2,
    fits: appliesByCommand,
    async play(stage) {
      const [pull, { settings }] = [await stage.planned(), stage.world.hub];
      const [before, objects] = [settings.requiredApprovals, stage.random.chance(0.5)];
      settings.requiredApprovals = 2;
      pull.approve(REVIEWERS[0]);
      if (objects) pull.requestChanges(REVIEWERS[1]);
      stage.tell(`The branch asks for 2 approvals. #${pull.number} gets one${objects ? ", and an objection" : ""}`);
      await askToApply(stage, pull);
      settings.requiredApprovals = before;
    },
  },
  "a push overtakes a command": {
    fits: isMode("before-merge"),
    async play(stage) {
      const { world } = stage;
      const pull = await stage.approved();
      stage.say(pull, "apply");
      const late = world.pending.splice(0);
      stage.push(pull, stage.freeEdit);
      await stage.overtake();
      stage.approve(pull);
      world.pending.push(...late);
    },
  },
  "a review is submitted after a push": {
    weight: 3,
    async play(stage) {
      const pull = await stage.planned();
      const [read, readAt] = [pull.head, stage.world.clock.ms];
      stage.push(pull, stage.freeEdit);
      await stage.settle();
      for (const reviewer of REVIEWERS) {
        pull.approve(reviewer, read);
        pull.record.reviews.at(-1).readAt = readAt;
      }
      stage.tell(`${REVIEWERS.join(" and ")} approve the earlier commit of #${pull.number}`);
      if (appliesByCommand(stage)) await askToApply(stage, pull);
    },
  },
  "planlock is switched off for a while": {
    weight: 3,
    async play(stage) {
      const pull = await stage.approved();
      await stage.settle();
      const off = (config) => (config.enabled = false);
      await underRule(stage, "switches planlock off", off, async () => {
        await askToApply(stage, pull);
        stage.move(stage.random.pick(["close", "checkDrift", "mergePastGate"]));
        await stage.world.sweep();
      });
    },
  },
  "a commit is proposed twice": {
    weight: 3,
    async play(stage) {
      const first = await stage.planned();
      const twin = proposeCommit(stage.world, `twin-of-${first.branch}`, first.head, AUTHORS[0]);
      stage.tell(`${AUTHORS[0]} opens #${twin.number} with the head of #${first.number}`);
      await stage.settle();
      const [kept, spare] = stage.random.chance(0.5) ? [first, twin] : [twin, first];
      stage.approve(kept);
      if (stage.config.mode === "before-merge") await askToApply(stage, kept);
      stage.close(spare);
    },
  },
  "GitHub lists a push late": {
    fits: appliesByCommand,
    async play(stage) {
      const { hub, clock } = stage.world;
      const pull = await stage.planned();
      stage.push(pull, stage.freeEdit, AUTHORS[1]);
      hub.unlistedUntil.set(hub.activity.at(-1).id, clock.ms + 10 * 60_000);
      stage.tell("GitHub takes ten minutes to list that push");
      stage.loseEvents();
      await stage.command(pull, "plan");
      pull.approve(AUTHORS[1]);
      stage.tell(`${AUTHORS[1]} approves #${pull.number}`);
      await askToApply(stage, pull);
    },
  },
  "an apply on an issue names no plan": {
    async play(stage) {
      const { world } = stage;
      stage.move("changeByHand");
      stage.move("checkDrift");
      await stage.settle();
      await stage.command(need(issuesOf(world).at(-1)), "apply");
    },
  },
  "a repair is opened into another branch": {
    fits: (stage) => isMode("before-merge")(stage) && !stage.hasScopes,
    play(stage) {
      const { repository } = stage.world.hub;
      const rule = (config) => (config.destination_branches = [MAIN, "release"]);
      return underRule(stage, "plans pull requests into release", rule, async () => {
        const dir = stage.anyDir();
        const applied = await stage.approved(addTo(dir));
        await stage.command(applied, "apply");
        stage.close(applied);
        repository.setRef("refs/heads/release", stage.world.tip);
        const repair = stage.open("readme");
        stage.retarget(repair, "release");
        await stage.command(repair, `adopt ${dir}`);
        stage.retarget(repair, MAIN);
      });
    },
  },
};
