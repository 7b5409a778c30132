import { BlockList, isIP } from "node:net";
import { CallwrightError } from "../../protocol/errors.ts";

export interface Destination {
  /** In lower case, and without brackets. */
  host: string;
  /** In a grant: absent means 80 and 443, or every port of the loopback. */
  port?: number;
}

const WEB_PORTS = [80, 443];
const HOST = /^(?:\*|(?:\*\.)?[\w.-]+|\[[\da-f:.]+\])$/;

export function destinationOf(url: URL): Required<Destination> {
  const host = url.hostname.replace(/^\[|\]$|\.$/g, "");
  return { host, port: Number(url.port) || (url.protocol === "https:" ? 443 : 80) };
}

/** As a person is asked about it, and as they would grant it. */
export function nameOf({ host, port }: Required<Destination>): string {
  const name = isIP(host) === 6 ? `[${host}]` : host;
  return WEB_PORTS.includes(port) && !isLoopback(host) ? name : `${name}:${port}`;
}

function blockList(...subnets: string[]): (address: string) => boolean {
  const list = new BlockList();
  const family = (address: string) => (isIP(address) === 6 ? "ipv6" : "ipv4");
  for (const [network = "", prefix] of subnets.map((subnet) => subnet.split("/"))) {
    list.addSubnet(network, Number(prefix), family(network));
  }
  return (address) => list.check(address, family(address));
}

const isOwnAddress = blockList("127.0.0.0/8", "0.0.0.0/8", "::/127");
const isLinkLocal = blockList("169.254.0.0/16", "fe80::/10");

export function isLoopback(host: string): boolean {
  return host === "localhost" || isOwnAddress(host);
}

/** A granted name must not be a way to this machine's own services, or to a cloud's metadata. */
export function isOffLimitsByName(address: string): boolean {
  return isOwnAddress(address) || isLinkLocal(address);
}

/** The hosts that commands may reach. */
export class Grants {
  readonly #granted: Destination[] = [];

  /** Takes `example.com`, `example.com:8080`, `*.example.com`, `*`, or an address as a browser shows it. */
  add(text: string): void {
    const url = URL.parse(text.includes("://") ? text : `http://${text}`);
    if (!url || !HOST.test(url.hostname)) {
      throw new CallwrightError("USAGE", `${text} is not a host. Give one at a time, like example.com.`);
    }
    const { host, port } = destinationOf(url);
    this.#granted.push({ host, port: url.port || /:(?:80|443)\/?$/.test(text) ? port : undefined });
  }

  allows({ host, port }: Required<Destination>): boolean {
    return this.#granted.some((grant) => {
      if (isLoopback(host)) return isLoopback(grant.host) && (grant.port ?? port) === port;
      const isCovered = grant.host === "*" || (grant.host.startsWith("*.") && host.endsWith(grant.host.slice(1)));
      const isNamed = host === grant.host || (isCovered && !isIP(host));
      return isNamed && (grant.port ? grant.port === port : WEB_PORTS.includes(port));
    });
  }

  get reachLoopback(): boolean {
    return this.#granted.some(({ host }) => isLoopback(host));
  }
}
