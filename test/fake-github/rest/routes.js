// Keyed by GitHub's operation ids. `needs` lists permissions of which one suffices; `handle` returns [status, body].
import { actionRoutes } from "./actions.js";
import { checkRoutes } from "./checks.js";
import { deploymentRoutes } from "./deployments.js";
import { gitDataRoutes } from "./git-data.js";
import { issueRoutes } from "./issues.js";
import { pullRoutes } from "./pulls.js";
import { repositoryRoutes } from "./repository.js";

export const routes = {
  ...repositoryRoutes,
  ...gitDataRoutes,
  ...pullRoutes,
  ...issueRoutes,
  ...checkRoutes,
  ...deploymentRoutes,
  ...actionRoutes,
};
