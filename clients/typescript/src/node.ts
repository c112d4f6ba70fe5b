import type { SecureClientSessionOptions } from "node:http2";
import { createConnection } from "node:net";

import { createGrpcTransport } from "@connectrpc/connect-node";

import { baseUrl, type Client, type ClientOptions, clientOn } from "./client.js";

export * from "./index.js";

export interface NodeOptions extends ClientOptions {
  /** Such as other authorities, or a client certificate. It implies TLS. */
  tls?: SecureClientSessionOptions;
}

/**
 * A client for `HOST:PORT`, `https://HOST:PORT` or `unix:PATH`. It connects at the first call, and
 * does not keep the process alive while it is idle.
 */
export function connect(address: string, options: NodeOptions = {}): Client {
  const path = /^unix:(?:\/\/)?(.*)/.exec(address)?.[1];
  if (options.tls && (path !== undefined || address.startsWith("http://"))) {
    throw new TypeError(`TLS needs an https address, not ${address}`);
  }
  const secured = options.tls ? address.replace(/^(https:\/\/)?/, "https://") : address;
  const transport = createGrpcTransport({
    baseUrl: path === undefined ? baseUrl(secured, options) : "http://localhost",
    nodeOptions: path === undefined ? options.tls : { createConnection: () => createConnection({ path }) },
    // Compression costs more than a data centre's network does.
    acceptCompression: [],
    // So that a silent peer breaks a call that has no deadline.
    pingIntervalMs: 20_000,
  });
  return clientOn(transport, options);
}
