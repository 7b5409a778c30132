import { once } from "node:events";
import { get } from "node:http";
import { delimiter, join } from "node:path";
import { expect, test } from "vitest";
import { findChromium } from "../../src/app/window.ts";
import { writeFiles } from "../support/sandbox.ts";
import { openApp } from "./harness.ts";

const post = (url, headers, body = "{}") => fetch(url, { method: "POST", headers, body });

test("the API needs this launch's token", async () => {
  await using app = await openApp();
  const url = `${app.origin}/api/agents.list`;
  expect((await post(url, app.headers())).status).toBe(200);
  expect((await post(url, {})).status).toBe(401);
  expect((await fetch(`${app.origin}/api/runs/any`)).status).toBe(401);
  await using another = await openApp({ home: app.home });
  expect((await post(url, another.headers())).status).toBe(401);
});

test("a foreign Host or Origin is refused, token or not", async () => {
  await using app = await openApp();
  for (const origin of ["https://example.com", "http://127.0.0.1:1", "null"])
    expect((await post(`${app.origin}/api/agents.list`, { ...app.headers(), origin })).status).toBe(403);
  const [response] = await once(get(app.origin, { headers: { ...app.headers(), host: "example.com" } }), "response");
  expect(response.resume().statusCode).toBe(403);
});

test("a ticket is good for the token once, and for nothing else", async () => {
  await using app = await openApp();
  const { address, ticketAddress } = app.running();
  const ticket = { authorization: `Bearer ${ticketAddress.split("=")[1]}` };
  expect((await post(`${app.origin}/api/agents.list`, ticket)).status).toBe(401);
  expect(await (await post(`${app.origin}/ticket`, ticket)).text()).toBe(address.split("=")[1]);
  expect((await post(`${app.origin}/ticket`, ticket)).status).toBe(401);
});

test("each of the page's addresses gets the page, under a strict policy", async () => {
  await using app = await openApp();
  for (const path of ["/", "/runs/abc", "/..%2fhome%2fstore.db"]) {
    const response = await fetch(`${app.origin}${path}`);
    expect(await response.text()).toBe("<title>Callwright</title>");
    expect(response.headers.get("content-security-policy")).toMatch(/^default-src 'self';.*frame-ancestors 'none'/);
  }
  expect((await fetch(`${app.origin}/assets/gone.js`)).status).toBe(404);
});

test("a bad request is told what is wrong with it", async () => {
  await using app = await openApp();
  await expect(app.begin(" ")).rejects.toMatchObject({
    status: 400,
    message: expect.stringContaining("Say what you want done"),
  });
  await expect(app.call("runs.files", { id: "nope" })).rejects.toMatchObject({ status: 404 });
  const response = await post(`${app.origin}/api/runs.list`, app.headers(), "{");
  expect(await response.json()).toMatchObject({ code: "USAGE", message: "The request is not JSON." });
});

test("a Chromium-family browser is looked for where each system keeps it", async () => {
  await using app = await openApp();
  const { base } = app;
  writeFiles(base, { "bin/brave-browser": "", "Microsoft/Edge/Application/msedge.exe": "" });
  const PATH = [join(base, "none"), join(base, "bin")].join(delimiter);
  expect(findChromium({ platform: "linux", env: { PATH } })).toBe(join(base, "bin/brave-browser"));
  expect(findChromium({ platform: "win32", env: { LOCALAPPDATA: base } })).toMatch(/msedge\.exe$/);
  expect(findChromium({ platform: "linux", env: { PATH: base } })).toBeUndefined();
});
