// How the engines say that a state does not exist yet. Only these count, so a denied read is never "no state".

/** These backends lock a state at `init` only once they have looked for it and found none, to write an empty one. */
const COULD_NOT_CREATE = [
  /writing "gs:\/\/[^"]+\.tflock" failed: googleapi: Error 403/,
  /failed to lock azure state: .*(\b403\b|AuthorizationPermissionMismatch)/i,
  /leases\.coordination\.k8s\.io (".+?" )?is forbidden/,
];

/** The engines wrap their errors at any space. */
const unwrapped = (errors: string) => errors.replace(/\s+/g, " ");

/** Whether `init` failed only because its role may not create the state, which does not exist. */
export const couldNotCreateState = (errors: string): boolean =>
  COULD_NOT_CREATE.some((pattern) => pattern.test(unwrapped(errors)));

/** Whether the backend listed its workspaces, and this one was not among them. */
export const lacksWorkspace = (errors: string, workspace: string): boolean =>
  [`Workspace "${workspace}" doesn't exist`, `Currently selected workspace "${workspace}" does not exist`].some(
    (sentence) => unwrapped(errors).includes(sentence),
  );
