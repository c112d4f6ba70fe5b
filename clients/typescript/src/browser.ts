import { createConnectTransport } from "@connectrpc/connect-web";

import { baseUrl, type Client, type ClientOptions, clientOn } from "./client.js";

export * from "./index.js";

/** A client for `HOST:PORT` or a URL. The server must allow the page's origin. */
export function connect(address: string, options: ClientOptions = {}): Client {
  const transport = createConnectTransport({ baseUrl: baseUrl(address, options), useBinaryFormat: true });
  return clientOn(transport, options);
}
