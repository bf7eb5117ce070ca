// Stands in for `@actions/http-client`, through which notifications are sent.
import { machine } from "./current.js";

export class HttpClient {
  post(url, body, headers) {
    const { job } = machine;
    return job.call({ operation: "notification/post", write: true }, () => {
      const statusCode = job.world.receivers.take({ url, body, headers });
      return { message: { statusCode, destroy() {} } };
    });
  }
}
