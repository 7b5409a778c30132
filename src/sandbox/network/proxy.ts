import { lookup } from "node:dns/promises";
import { once } from "node:events";
import { createServer, type IncomingMessage, request, type Server, type ServerResponse } from "node:http";
import { connect, isIP, type LookupFunction, type Socket } from "node:net";
import type { Duplex } from "node:stream";
import { messageOf } from "../../protocol/errors.ts";
import { destinationOf, type Grants, isOffLimitsByName, nameOf } from "./hosts.ts";
import { splice } from "./splice.ts";

class Refusal extends Error {}

/** The address that is checked is the one that is connected to, so a name cannot change its answer in between. */
const checkedLookup: LookupFunction = (host, _, callback) => {
  lookup(host, { all: true }).then(
    (found) => {
      const addresses = found.filter(({ address }) => host === "localhost" || !isOffLimitsByName(address));
      callback(addresses.length > 0 ? null : new Refusal(`${host} leads to a local address`), addresses);
    },
    (error) => callback(error, []),
  );
};

/** An HTTP proxy that reaches only granted hosts. Others are not even looked up, since a name can carry data. */
export function createProxy(grants: Grants, onBlocked: (host: string) => void): Server {
  async function open(url: URL | null): Promise<Socket> {
    if (url?.protocol !== "http:") throw new Refusal("not an HTTP address");
    const destination = destinationOf(url);
    if (!grants.allows(destination)) {
      if (isIP(destination.host) || /^[\w.-]{1,253}$/.test(destination.host)) onBlocked(nameOf(destination));
      throw new Refusal(`${nameOf(destination)} is not granted`);
    }
    const socket = connect({ ...destination, lookup: checkedLookup, autoSelectFamily: true });
    await once(socket, "connect");
    return socket;
  }

  const statusOf = (error: unknown) => (error instanceof Refusal ? 403 : 502);

  async function relay(incoming: IncomingMessage, response: ServerResponse): Promise<void> {
    try {
      const url = URL.parse(incoming.url ?? "");
      const socket = await open(url);
      response.on("close", () => socket.destroy());
      // Another Host header would reach another site on the same address.
      const headers = { ...incoming.headers, host: url?.host };
      const outgoing = request(url ?? "", { method: incoming.method, headers, createConnection: () => socket });
      incoming.pipe(outgoing).on("error", () => response.destroy());
      const [answer] = (await once(outgoing, "response")) as [IncomingMessage];
      answer
        .on("error", () => response.destroy())
        .pipe(response.writeHead(answer.statusCode ?? 502, answer.rawHeaders));
    } catch (error) {
      response.writeHead(statusOf(error)).end(`${messageOf(error)}\n`);
    }
  }

  async function tunnel(incoming: IncomingMessage, client: Duplex, head: Buffer): Promise<void> {
    client.on("error", () => {});
    try {
      const socket = await open(URL.parse(`http://${incoming.url}`));
      client.write("HTTP/1.1 200 Connection Established\r\n\r\n");
      socket.write(head);
      splice(client, socket);
    } catch (error) {
      client.end(`HTTP/1.1 ${statusOf(error)} Not Connected\r\nContent-Length: 0\r\n\r\n`);
    }
  }

  return createServer({ requestTimeout: 0 }, relay).on("connect", tunnel);
}
