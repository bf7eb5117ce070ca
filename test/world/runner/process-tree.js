import { readdirSync, readFileSync } from "node:fs";

/** Empty where there is no /proc, or once the process has gone. */
function childrenOf(pid) {
  try {
    const lists = readdirSync(`/proc/${pid}/task`).map((task) =>
      readFileSync(`/proc/${pid}/task/${task}/children`, "utf8"),
    );
    return lists.join(" ").split(" ").filter(Boolean).map(Number);
  } catch {
    return [];
  }
}

const descendantsOf = (pid) => childrenOf(pid).flatMap((child) => [child, ...descendantsOf(child)]);

function kill(pid) {
  try {
    process.kill(pid, "SIGKILL");
  } catch (error) {
    if (error.code !== "ESRCH") throw error;
  }
}

export const killGroup = (leader) => kill(-leader);

/** A lost runner takes everything with it, including an engine that was given a process group of its own. */
export function killTree(leader) {
  const descendants = descendantsOf(leader);
  killGroup(leader);
  for (const pid of descendants) kill(pid);
}
