import { expect, test } from "vitest";
import { button, link, send, useBrowser } from "./pages.ts";

const open = useBrowser();
const getSettings = async (app) => (await app.call("agents.list"))[0].settings;

async function openDefaultAgent(page) {
  await link(page, "Agents").click();
  await link(page, /^default/).click();
}

test("a new job's form keeps a job that failed to start, and never one that was sent", async () => {
  const { page } = await open({ models: { one: () => "Hello." } });
  const readForm = () =>
    Promise.all(["Describe a job", "Check command"].map((label) => page.getByLabel(label).inputValue()));
  await page.getByLabel("Check command").fill("echo 'unclosed");
  await send(page, "Greet me.");
  await page.getByRole("alert").waitFor();
  expect(await readForm()).toEqual(["Greet me.", "echo 'unclosed"]);

  await page.getByLabel("Check command").fill("true");
  await button(page, "Send").click();
  await page.getByText("Hello.").waitFor();
  await link(page, "New job").click();
  expect(await readForm()).toEqual(["", ""]);

  // The user leaves the screen before the job has started.
  const { promise: isReleased, resolve: release } = Promise.withResolvers();
  await page.route("**/runs.start", (route) => isReleased.then(() => route.continue()));
  await page.getByLabel("Check command").fill("true");
  await send(page, "Greet me again.");
  await link(page, "Agents").click();
  release();
  await link(page, /Greet me again/).waitFor();
  await link(page, "New job").click();
  expect(await readForm()).toEqual(["", ""]);
});

test("the agent form rejects a list of patterns, and understands a header", async () => {
  const { app, page } = await open({ models: { one: [] } });
  await openDefaultAgent(page);
  await button(page, "Add a server").click();
  await page.getByLabel("Server name").fill("wiki");
  await page.getByLabel("Program or URL").fill(`${app.origin}/mcp`);
  await page.getByLabel("Headers").fill("Bearer abc");
  expect(await page.getByLabel("Headers").evaluate((field) => field.validationMessage)).toContain("Name: value");
  await page.getByLabel("Headers").fill("Authorization: Bearer abc==");
  await page.getByLabel("Read paths").fill("**\n!private.txt, !src");
  await button(page, "Save").click();
  await page.getByRole("alert").getByText("Put each on its own line").waitFor();
  await page.getByLabel("Read paths").fill("**\n!private.txt\n!src");
  await button(page, "Save").click();
  await link(page, "New agent").waitFor();
  expect(await getSettings(app)).toMatchObject({
    permissions: { read: ["**", "!private.txt", "!src"] },
    mcpServers: { wiki: { headers: { Authorization: "Bearer abc==" } } },
  });
});

test("a stale form cannot restore wider permissions, even after the agent is fetched again", async () => {
  const { app, page } = await open({ models: { one: [] } });
  await openDefaultAgent(page);
  await page.getByLabel("Programs").fill("ls");
  await app.call("agents.update", { name: "default", changes: { permissions: { write: [] } } });
  for (let attempt = 0; attempt < 2; attempt++) {
    await Promise.all([page.waitForResponse("**/agents.list"), button(page, "Save").click()]);
    await page.getByRole("alert").getByText("has changed since you opened it").waitFor();
  }
  expect(await getSettings(app)).toEqual({ permissions: { write: [] } });
});
