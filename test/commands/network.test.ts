import { expect, test, vi } from "vitest";
import { hostsNamedBy } from "../../src/sandbox/commands/needed-hosts.ts";
import { destinationOf, Grants } from "../../src/sandbox/network/hosts.ts";
import { parseLine } from "../../src/shell/parse-line.ts";
import { loopbackServer, openScene } from "../support/sandbox.ts";

// No name is really looked up.
vi.mock("node:dns/promises", () => ({ lookup: async () => [{ address: "127.0.0.1", family: 4 }] }));

function granting(...hosts) {
  const grants = new Grants();
  for (const host of hosts) grants.add(host);
  return grants;
}

test.for([
  ["Registry.test", "https://registry.test./a", true],
  ["https://registry.test/", "http://registry.test", true],
  ["registry.test", "http://registry.test:22", false],
  ["registry.test", "http://a.registry.test", false],
  ["registry.test:8080", "http://registry.test:8080", true],
  ["*.registry.test", "https://a.registry.test", true],
  ["*.registry.test", "https://aregistry.test", false],
  ["*", "https://any.test", true],
  ["*", "http://192.0.2.1", false],
  ["*", "http://localhost", false],
  ["localhost", "http://127.0.0.1:4873", true],
  ["localhost:4873", "http://[::1]:4874", false],
])("a grant of %s, for %s: %s", ([grant, url, allowed]) => {
  expect(granting(grant).allows(destinationOf(new URL(url)))).toBe(allowed);
});

test("a fetch names its host before it runs", () => {
  const line = "curl https://a.test/x localhost:80 http://localhost:3000 https://b.test; echo https://c.test";
  expect(hostsNamedBy(parseLine(line), granting("b.test"))).toEqual(["a.test"]);
});

const throughProxy = (url) => ({
  "get.js": `const { port } = new URL(process.env.http_proxy);
    require("http").get({ host: "127.0.0.1", port, path: "${url}" }, (response) => response.pipe(process.stdout));`,
});

test("a blocked host is asked for by name, and then reached by proxy, by tunnel and directly", async () => {
  using service = await loopbackServer((_, response) => response.end("served"));
  const requests = [];
  const approve = ({ preview }) => requests.push(preview.needsPerson) && { verdict: "once" };
  await using scene = await openScene({ files: throughProxy(`${service.url}/a`), host: { approve } });
  const fetching = `node --no-warnings -e 'fetch("${service.url}/b").then((r) => r.text()).then(console.log)'`;

  expect(await scene.run("node get.js")).toContain(`Blocked: no network access to 127.0.0.1:${service.port}.`);
  expect([requests, service.requests]).toEqual([[], []]);
  expect(await scene.run("node get.js")).toBe("served");
  expect(await scene.run(`no_proxy= NO_PROXY= ${fetching}`)).toBe("served");
  expect(await scene.run(fetching)).toBe("served");
  expect(requests).toEqual([expect.stringContaining(`127.0.0.1:${service.port}`)]);
});

test("a granted name that leads to this machine is refused", async () => {
  using service = await loopbackServer((_, response) => response.end("served"));
  const host = `rebound.test:${service.port}`;
  await using scene = await openScene({ files: throughProxy(`http://${host}/`), permissions: { network: [host] } });
  expect(await scene.run("node get.js")).toBe("rebound.test leads to a local address");
  expect(service.requests).toEqual([]);
});
