import { once } from "node:events";
import { type AddressInfo, connect, createServer, type Server, type Socket } from "node:net";
import type { Channel } from "../commands/channel.ts";
import { listeningSockets } from "../commands/runner/processes.ts";
import type { Grants } from "./hosts.ts";
import { createProxy } from "./proxy.ts";
import { splice } from "./splice.ts";

const MAX_CONNECTIONS = 256;
/** macOS has no network namespaces, so there is nothing to carry between two loopbacks. */
const hasOwnLoopback = process.platform === "linux";

const portOf = (server: Server) => (server.address() as AddressInfo).port;

/** Every way in and out of one sandbox's network: the proxy, granted loopback ports, and its servers' ports. */
export class Network implements Disposable {
  readonly #channel: Channel;
  readonly #grants: Grants;
  readonly #sockets = new Set<Socket>();
  /** By their port inside the sandbox. */
  readonly #outward = new Map<number, Server>();
  readonly #inward = new Map<number, Promise<Server>>();

  constructor(channel: Channel, grants: Grants) {
    this.#channel = channel;
    this.#grants = grants;
  }

  /** Returns the variables that point programs to the proxy. */
  async openProxy(onBlocked: (host: string) => void): Promise<Record<string, string>> {
    const proxy = createProxy(this.#grants, onBlocked);
    const port = await this.#listenInside(0, (socket) => proxy.emit("connection", socket));
    const url = `http://127.0.0.1:${port}`;
    const names = { http_proxy: url, https_proxy: url, no_proxy: "localhost,127.0.0.1,::1,0.0.0.0" };
    const upper = Object.entries(names).map(([name, value]) => [name.toUpperCase(), value]);
    return { ...names, ...Object.fromEntries(upper), NODE_USE_ENV_PROXY: "1" };
  }

  /** Programs never send loopback to a proxy, so each granted service of the host gets its own port inside. */
  async bridgeLoopback(): Promise<void> {
    if (!hasOwnLoopback || !this.#grants.reachLoopback) return;
    const published = (await Promise.all(this.#inward.values())).map(portOf);
    for (const port of new Set(listeningSockets().values())) {
      if (this.#outward.has(port) || published.includes(port)) continue;
      if (!this.#grants.allows({ host: "localhost", port })) continue;
      // A server of the sandbox's own may have the port already.
      await this.#listenInside(port, (socket) => splice(socket, connect(port, "localhost"))).catch(() => {});
    }
  }

  /** Lets the user reach a server, on the host's loopback alone: on the same port if that is free. */
  async publish(port: number): Promise<string> {
    const hostPort = hasOwnLoopback
      ? portOf(await this.#inward.getOrInsertComputed(port, () => this.#forward(port)))
      : port;
    return `http://127.0.0.1:${hostPort}`;
  }

  withdraw(port: number): void {
    void this.#inward.get(port)?.then(
      (server) => server.close(),
      () => {},
    );
    this.#inward.delete(port);
  }

  [Symbol.dispose](): void {
    for (const port of this.#inward.keys()) this.withdraw(port);
    for (const server of this.#outward.values()) server.close();
    for (const socket of this.#sockets) socket.destroy();
  }

  async #listenInside(port: number, handle: (socket: Socket) => void): Promise<number> {
    const server = this.#serve(await this.#channel.ask<Server>({ type: "listen", port }), handle);
    this.#outward.set(portOf(server), server);
    return portOf(server);
  }

  async #forward(port: number): Promise<Server> {
    const server = this.#serve(createServer({ allowHalfOpen: true }), (socket) =>
      this.#channel.ask<Socket>({ type: "connect", port }).then(
        (inside) => splice(socket, inside),
        () => socket.destroy(),
      ),
    );
    const listen = (hostPort: number) => once(server.listen(hostPort, "127.0.0.1"), "listening");
    await listen(port).catch(() => listen(0));
    return server;
  }

  #serve(server: Server, handle: (socket: Socket) => void): Server {
    server.maxConnections = MAX_CONNECTIONS;
    return server
      .on("error", () => {})
      .on("connection", (socket) => {
        this.#sockets.add(socket);
        socket.on("error", () => {}).on("close", () => this.#sockets.delete(socket));
        handle(socket);
      });
  }
}
