// Where every world's `engine-mirror` points, so that no test reaches a real host. It is empty until a test fills it.
import { found } from "../refusal.js";

export const mirrorService = (hub, { url }) => ({
  kind: "mirror",
  operation: "mirror/download",
  perform: () => ({ status: 200, body: found(hub.mirror.get(url.pathname.slice("/mirror/".length))) }),
});
