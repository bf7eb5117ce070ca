import { BOT, OWNER } from "../model/hub.js";
import { mergeability, mergePull } from "../model/pulls.js";
import * as shapes from "../model/shapes.js";
import { found } from "../refusal.js";
import { listThreads } from "./issues.js";

const pullOf = (hub, params) => found(hub.pulls.find(({ number }) => number === Number(params.pull_number)));

export const pullRoutes = {
  "pulls/get": {
    needs: ["pull-requests: read", "contents: read"],
    handle({ hub, params }) {
      const pull = pullOf(hub, params);
      return [200, shapes.pull(hub, pull, mergeability(hub, pull))];
    },
  },

  "pulls/list": {
    needs: "pull-requests: read",
    handle({ hub, query, page }) {
      const pulls = listThreads(hub.pulls, query)
        .filter(({ base }) => !query.base || base === query.base)
        // GitHub ignores a `head` that does not name its owner.
        .filter((it) => !query.head?.includes(":") || query.head === `${it.fork ? it.author : OWNER}:${it.branch}`);
      return [200, page(pulls).map((pull) => shapes.listedPull(hub, pull))];
    },
  },

  "pulls/list-reviews": {
    needs: "pull-requests: read",
    handle: ({ hub, params, page }) => [200, page(pullOf(hub, params).reviews).map((it) => shapes.review(hub, it))],
  },

  "pulls/merge": {
    needs: "contents: write",
    handle({ hub, params, body }) {
      const sha = mergePull(hub, pullOf(hub, params), BOT, { sha: body.sha, method: body.merge_method });
      return [200, { sha, merged: true, message: "Pull Request successfully merged" }];
    },
  },
};
