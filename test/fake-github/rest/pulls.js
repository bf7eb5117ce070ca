import { allows, BOT, OWNER } from "../model/hub.js";
import { editIssue } from "../model/issues.js";
import { mergeability, mergePull, openPull, pullsAsRead, testMerge, workflowEditIn } from "../model/pulls.js";
import * as shapes from "../model/shapes.js";
import { found, limit, Refusal } from "../refusal.js";
import { listThreads } from "./issues.js";

const pullIn = (pulls, params) =>
  found(pulls.find(({ number, hidden }) => number === Number(params.pull_number) && !hidden));
const pullOf = (hub, params) => pullIn(hub.pulls, params);

/** No job's token has the `workflows` permission. */
function refuseWorkflowEdit(hub, pull, grant) {
  const merged = pull.state === "open" && !allows(grant, "workflows: write") && testMerge(hub, pull).sha;
  const path = merged && workflowEditIn(hub, hub.repository.branch(pull.base), merged);
  if (!path) return;
  throw new Refusal(
    403,
    `refusing to allow a GitHub App to create or update workflow \`${path}\` without \`workflows\` permission`,
  );
}

export const pullRoutes = {
  "pulls/get": {
    needs: ["pull-requests: read", "contents: read"],
    handle({ hub, params }) {
      const pull = pullIn(pullsAsRead(hub), params);
      return [200, shapes.pull(hub, pull, hub.pulls.includes(pull) ? mergeability(hub, pull) : {})];
    },
  },

  "pulls/list": {
    needs: "pull-requests: read",
    handle({ hub, query, page }) {
      const pulls = listThreads(pullsAsRead(hub), query)
        .filter(({ base }) => !query.base || base === query.base)
        // GitHub ignores a `head` that does not name its owner.
        .filter((it) => !query.head?.includes(":") || query.head === `${it.fork ? it.author : OWNER}:${it.branch}`);
      return [200, page(pulls).map((pull) => shapes.listedPull(hub, pull))];
    },
  },

  "pulls/create": {
    needs: "pull-requests: write",
    handle({ hub, body: { title, body, head: branch, base, draft = false } }) {
      if (!hub.settings.actionsOpenPulls) {
        throw new Refusal(403, "GitHub Actions is not permitted to create or approve pull requests.");
      }
      limit("title", title, 256);
      const [head, tip] = [hub.repository.branch(branch), hub.repository.branch(base)];
      if (!head || !tip) throw new Refusal(422, `Validation Failed: ${head ? "base" : "head"} is invalid`);
      if (hub.repository.isAncestor(head, tip)) throw new Refusal(422, `No commits between ${base} and ${branch}`);
      if (hub.pulls.some((it) => it.state === "open" && it.branch === branch && it.base === base)) {
        throw new Refusal(422, `A pull request already exists for ${OWNER}:${branch}.`);
      }
      const pull = openPull(hub, { author: BOT, title, body, branch, base, head, draft, fork: false });
      return [201, shapes.pull(hub, pull)];
    },
  },

  "pulls/update": {
    needs: "pull-requests: write",
    handle({ hub, params, body }) {
      const pull = pullOf(hub, params);
      if (body.state || body.base) throw new Error("The fake changes only a pull request's title and body here.");
      editIssue(hub, pull, body);
      return [200, shapes.pull(hub, pull, mergeability(hub, pull))];
    },
  },

  "pulls/list-reviews": {
    needs: "pull-requests: read",
    handle: ({ hub, params, page }) => [200, page(pullOf(hub, params).reviews).map((it) => shapes.review(hub, it))],
  },

  "pulls/merge": {
    needs: "contents: write",
    handle({ hub, params, body, grant }) {
      const pull = pullOf(hub, params);
      if (pull.stacked) throw new Refusal(403, "Stacked pull requests must be merged with the asynchronous merge API.");
      refuseWorkflowEdit(hub, pull, grant);
      // GitHub takes a moment to see whether the others still merge, and declines them meanwhile.
      if (pull.state === "open" && pull.baseJustMoved) {
        pull.baseJustMoved = false;
        throw new Refusal(405, "Base branch was modified. Review and try the merge again.");
      }
      const sha = mergePull(hub, pull, BOT, { sha: body.sha, method: body.merge_method });
      for (const other of hub.pulls) other.baseJustMoved ||= other.base === pull.base;
      return [200, { sha, merged: true, message: "Pull Request successfully merged" }];
    },
  },
};
