import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { REFERENCE_MODEL } from "../../src/models/ranked.ts";
import { scriptedModel } from "../../src/testing/index.ts";
import { startHub, startOllama } from "../models/loopback.ts";
import { tinyModel } from "../models/tiny-model.ts";
import { referenceModel } from "../support/reference-model.ts";
import { calling } from "../support/tools.ts";
import { button, link, send, useBrowser, violations } from "./pages.ts";

const open = useBrowser();

test("a newcomer with no model downloads one, and an example gets a folder of its own", async () => {
  const hub = await startHub({ [REFERENCE_MODEL.repo]: tinyModel() });
  const model = scriptedModel([calling("write_file", { path: "main.go", content: "package main\n" }), "Done."]);
  const { app, page } = await open({ loadModel: async () => model });
  const download = button(page, /^Download \d+ kB$/);
  await download.waitFor();
  expect(hub.downloads()).toEqual([]);
  expect(page.url()).toBe(`${app.origin}/`);
  expect(await violations(page)).toEqual([]);

  const held = Promise.withResolvers();
  hub.intercept = (request, response) =>
    request.url.endsWith(".safetensors") && held.promise.then(() => response.destroy());
  await download.click();
  await page.getByRole("progressbar").waitFor();
  await button(page, "Pause").click();
  hub.intercept = () => held.resolve();
  await download.click();

  await button(page, /^A Go web service/).click();
  await button(page, "Allow once").click();
  await page.getByText("1 changed file").waitFor();
  expect(readFileSync(join(app.projects, "go-hello/main.go"), "utf8")).toBe("package main\n");
});

test("a running server's models are found, and one is made the default", async () => {
  const capabilities = ["completion", "tools"];
  const ollama = await startOllama(["a:1b", "b:4b"].map((name) => ({ name, size: 2e9, capabilities })));
  const { app, page } = await open({ places: { servers: [ollama], folders: [] } });
  await page.getByRole("option", { name: "a:1b (default)" }).waitFor({ state: "attached" });
  await link(page, "Models").click();
  await button(page, "Use b:4b").click();
  await button(page, "Use a:1b").waitFor();
  expect(await app.call("models.default")).toEqual({ name: "b:4b" });
});

test("an agent is created, used, copied and deleted", async () => {
  const model = scriptedModel(["Hello."]);
  const { app, page } = await open({ models: { one: model }, files: { "notes/a.txt": "" } });
  const saved = (name) => parse(readFileSync(join(app.home, `agents/${name}.yaml`), "utf8"));
  await link(page, "Agents").click();
  await link(page, "New agent").click();
  await page.getByLabel("Agent name").fill("scribe");
  await page.getByLabel("Instructions").fill("Be brief.");
  await button(page, "Browse…").click();
  await page.getByLabel("Path", { exact: true }).fill(app.home);
  await page.getByText("This holds Callwright's own data.").waitFor();
  await page.getByLabel("Path", { exact: true }).fill(app.workspace);
  await button(page, "notes").click();
  expect(await violations(page)).toEqual([]);
  await button(page, "Use this folder").click();
  await page.getByRole("dialog").waitFor({ state: "detached" });
  await page.getByLabel("Write paths").fill("../outside");
  await page.getByLabel("Programs").fill("");
  await page.getByLabel("search", { exact: true }).uncheck();
  await page.getByLabel("Turns").fill("7");
  await button(page, "Save").click();
  await page.getByRole("alert").getByText("stay inside it").waitFor();
  await page.getByLabel("Write paths").fill("*.md\n\ndrafts/**");
  await button(page, "Save").click();
  await link(page, /^scribe/).waitFor();
  expect(saved("scribe")).toEqual({
    instructions: "Be brief.",
    workspace: join(app.workspace, "notes"),
    permissions: { write: ["*.md", "drafts/**"], programs: [] },
    tools: expect.not.arrayContaining(["search"]),
    limits: { steps: 7 },
  });
  expect(await violations(page)).toEqual([]);

  await link(page, "New job").click();
  await page.getByLabel("Agent", { exact: true }).selectOption("scribe");
  await send(page, "Greet me.");
  await page.getByText("notes · scribe").waitFor();
  await page.getByText("Hello.").waitFor();
  expect(model.requests[0].messages[0].content).toContain("Be brief.");

  await page.goto(`${app.origin}/agents/scribe`);
  await button(page, "Copy").click();
  await page.keyboard.press("Enter");
  await page.getByRole("heading", { name: "scribe-copy" }).waitFor();
  await button(page, "Add a server").click();
  await page.getByLabel("Server name").fill("notes");
  await page.getByLabel("Program or URL").fill("node");
  await page.getByLabel("Arguments").fill("my server.js");
  await page.getByLabel("Environment").fill("MODE=a=b");
  expect(await violations(page)).toEqual([]);
  await button(page, "Save").click();
  await link(page, /^scribe-copy/).click();
  const notes = { command: "node", args: ["my server.js"], env: { MODE: "a=b" } };
  expect(saved("scribe-copy")).toEqual({ ...saved("scribe"), mcpServers: { notes } });
  await button(page, "Delete").click();
  await button(page.getByRole("dialog"), "Delete").click();
  await link(page, /^scribe/).waitFor();
  expect((await app.call("agents.list")).map(({ name }) => name)).toEqual(["default", "scribe"]);
});

test("two models are compared side by side, and the result outlives a reload", async () => {
  const models = {
    one: [calling("write_file", { path: "a.txt", content: "a" }), "Done."],
    two: () => "I wrote a.txt.",
  };
  const { page } = await open({ models });
  await link(page, "Compare").click();
  await page.getByLabel("Model 2").selectOption({ label: "two.gguf" });
  await send(page, "Write a.txt.");
  await page.getByRole("columnheader", { name: "2. two unverified" }).waitFor();
  await page.reload();
  await page.getByRole("columnheader", { name: "1. one answered" }).waitFor();
  const cells = (row) => page.getByRole("row", { name: row }).getByRole("cell").allTextContents();
  expect(await cells(/^Score/)).toEqual([
    expect.stringMatching(/^Calls1Formatsnative/),
    expect.stringMatching(/^Calls0/),
  ]);
  expect(await cells(/^End/)).toEqual([expect.stringContaining("a.txt"), expect.stringContaining("No files changed.")]);
  expect(await violations(page)).toEqual([]);
});

test("the doctor lights the failing node", async () => {
  const { page } = await open({ models: { talker: () => "I would rather talk." } });
  await link(page, "Models").click();
  await button(page, "Run the doctor").click();
  await page.getByRole("alert").getByText("the fault is in the model").waitFor();
  expect(await page.locator(".tree [aria-current]").textContent()).toMatch(/^The raw text holds a call.*failed$/s);
  expect(await violations(page)).toEqual([]);
});

test("an eval is charted", async () => {
  const { page } = await open({ models: { talker: () => "I would rather talk." } });
  await link(page, "Models").click();
  await page.getByLabel("Suite").selectOption("Single turns");
  await button(page, "Run the eval").click();
  const rates = page.getByRole("table", { name: "Rates" });
  expect(await rates.getByRole("row", { name: /^False calls/ }).textContent()).toMatch(/^False calls0%0\/\d+$/);
  await page.getByRole("rowheader", { name: "mixed" }).waitFor();
  await button(page, /^\d+ failures$/).click();
  expect(await violations(page)).toEqual([]);
});

test("a narrow window has every screen behind a menu, and none of them overflows", async () => {
  const { page } = await open({ models: { one: ["Hello."] } }, { viewport: { width: 360, height: 640 } });
  const overflow = () => page.evaluate(() => document.documentElement.scrollWidth - innerWidth);
  await send(page, "Greet me.");
  await page.getByText("Hello.").waitFor();
  expect([await overflow(), await violations(page)]).toEqual([0, []]);
  for (const name of ["Agents", "Compare", "Models"]) {
    await button(page, "Menu").click();
    await link(page, name).click();
    await page.getByRole("heading", { name, level: 1 }).waitFor();
    expect([await overflow(), await link(page, name).isVisible()]).toEqual([0, false]);
  }
});

test("the chosen theme is kept, and Chromium finds the app installable", async () => {
  const { page } = await open({ models: { one: [] } });
  await button(page, /^Theme/).dblclick();
  await page.reload();
  await button(page, /^Theme: dark/).waitFor();
  expect(await page.evaluate(() => getComputedStyle(document.body).backgroundColor)).toBe("rgb(26, 27, 29)");
  const chromium = await page.context().newCDPSession(page);
  const { installabilityErrors } = await chromium.send("Page.getInstallabilityErrors");
  // A test's profile is a private one, in which nothing can be installed.
  expect(installabilityErrors.filter(({ errorId }) => errorId !== "in-incognito")).toEqual([]);
});

test("the reference model does a job", async () => {
  const modelSettings = { model: await referenceModel(), sampling: { temperature: 0 } };
  const { app, page } = await open({ modelSettings });
  page.setDefaultTimeout(600_000);
  await send(page, "Save the word hello in a file named note.txt.");
  await button(page, "Allow once").waitFor();
  await page.getByText(/tokens\/s/).waitFor();
  // A small model may pick another name. What must hold is that the card told the truth.
  const path = await page.locator(".asking > button .mono").textContent();
  const added = await page.locator(".asking .added").allTextContents();
  await button(page, "Allow once").click();
  await page.getByText("1 changed file").waitFor();
  const written = readFileSync(join(app.workspace, path), "utf8");
  expect(written.trimEnd()).toBe(
    added
      .map((line) => line.slice(1))
      .join("\n")
      .trimEnd(),
  );
  expect(written).toMatch(/hello/i);
});
