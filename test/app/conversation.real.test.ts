import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { scriptedModel } from "../../src/testing/index.ts";
import { newUser, scriptedServer } from "../support/cli.ts";
import { calling, tagged } from "../support/tools.ts";
import { gate, streamingModel } from "./harness.ts";
import { button, link, send, useBrowser, violations } from "./pages.ts";

const open = useBrowser();
const writing = (path, content = "hello\n") => calling("write_file", { path, content });

test("a change is previewed, outlives a reload, is approved by keyboard, and is undone", async () => {
  const { app, page } = await open({ models: { one: [writing("a.txt", "-- one\n+++ two\n"), "Done."] } });
  const file = join(app.workspace, "a.txt");
  await send(page, "Write a file.");
  await button(page, "Allow once").waitFor();
  await page.getByLabel("Follow up").fill("Half a thought");
  await page.reload();
  await button(page, "Allow once").waitFor();
  expect(await page.getByLabel("Follow up").inputValue()).toBe("Half a thought");
  expect(await page.locator(".call .diff > *").allTextContents()).toEqual(["+-- one", "++++ two"]);
  expect(existsSync(file)).toBe(false);
  expect(await violations(page)).toEqual([]);

  await button(page, "Allow once").press("Enter");
  await page.getByText("1 changed file").waitFor();
  await page.getByRole("status").getByText("Answered.").waitFor();
  expect(await page.locator(":focus").getAttribute("aria-label")).toBe("Follow up");
  await button(page, "Undo").click();
  expect(await violations(page)).toEqual([]);
  await button(page.getByRole("dialog"), "Undo").click();
  await page.getByText("These changes have been undone.").waitFor();
  expect(existsSync(file)).toBe(false);
  await button(page, "Redo").click();
  await button(page, "Undo").waitFor();
  expect(readFileSync(file, "utf8")).toBe("-- one\n+++ two\n");
});

test("overwriting what a redo left is listed, confirmed, and reversible after a reload", async () => {
  const { app, page } = await open({ models: { one: [writing("a.txt"), "Done."] } });
  const file = join(app.workspace, "a.txt");
  const dialog = page.getByRole("dialog");
  await send(page, "Write a file.");
  await button(page, "Allow once").click();
  await page.getByText("Created: a.txt").waitFor();
  await button(page, "Undo this request").click();
  await button(dialog, "Undo").click();
  await page.getByText("Undid request 1. Deleted: a.txt").waitFor();
  await page.getByText("1 changed file").waitFor({ state: "detached" });

  writeFileSync(file, "mine");
  await button(page, "Redo").click();
  await button(page, "Restore those too").click();
  await dialog.getByText("a.txt will be replaced").waitFor();
  expect(await violations(page)).toEqual([]);
  expect(readFileSync(file, "utf8")).toBe("mine");
  await button(dialog, "Overwrite").click();
  await button(page, "Put my versions back").waitFor();
  expect(readFileSync(file, "utf8")).toBe("hello\n");

  await page.reload();
  await button(page, "Put my versions back").click();
  await expect.poll(() => readFileSync(file, "utf8"), { timeout: 30_000 }).toBe("mine");
});

test("a server that outlives the answer is not shown as done, and its crash is reported", async () => {
  const files = { "server.cjs": 'require("http").createServer(() => process.exit(3)).listen(0)' };
  const script = [calling("run_command", { command: "node server.cjs" }), "It runs."];
  const { page } = await open({ models: { one: script }, files });
  await send(page, "Start the server.");
  await button(page, "Allow once").click();
  await page.getByText("`node server.cjs` is still running").waitFor();
  await button(page, /^run_command node server.cjs Still running/).waitFor();
  await fetch(await link(page, /^http:/).getAttribute("href")).catch(() => {});
  await page.getByText("`node server.cjs` failed in the background with exit code 3").waitFor();
  await button(page, /^run_command node server.cjs Failed/).waitFor();
  expect(await violations(page)).toEqual([]);
});

test("a denial tells the model why, and always covers the pattern until it is revoked", async () => {
  const model = scriptedModel([writing("a.txt"), writing("notes/b.txt"), writing("notes/c.txt"), "Done."]);
  const { app, page } = await open({ models: { one: model } });
  await send(page, "Write files.");
  await page.getByLabel("Reason to deny").fill("Put it in notes.");
  await page.keyboard.press("Enter");
  await button(page, /^Always allow write_file notes/).click();
  await page.getByText("2 changed files").waitFor();
  expect(model.requests[1].messages.at(-1).content).toContain("Put it in notes.");
  expect(existsSync(join(app.workspace, "a.txt"))).toBe(false);
  await button(page, /write_file a.txt Denied/).waitFor();

  await link(page, "Agents").click();
  await link(page, /^default/).click();
  await button(page, /^Revoke/).click();
  await page.getByText("Nothing.").waitFor();
});

test("a reply streams, is stopped, is followed up, and is found again", async () => {
  const reasoning = { type: "reasoning", text: "Weighing it." };
  const model = streamingModel([[reasoning, "A **bold** start, and then\n", gate()], ["Pelicans fish."]]);
  const { page } = await open({ models: { one: model } });
  await send(page, "Tell me something.");
  await page.locator("strong", { hasText: "bold" }).waitFor();
  expect(await page.getByText("Weighing it.").count()).toBe(0);
  await button(page, "Reasoning").click();
  await page.getByText("Weighing it.").waitFor();
  await button(page, "Stop").click();
  await button(page, "Carry on").waitFor();
  await send(page, "About birds.");
  await page.getByText("Pelicans fish.").waitFor();
  await page.getByText("1.2K of 8.2K tokens").waitFor();

  const search = page.getByRole("searchbox");
  await search.fill("walrus");
  await page.getByText("Nothing matches.").waitFor();
  await search.fill("pelican");
  await link(page, /^Tell me something/).waitFor();
  await button(page, "Delete this run").click();
  await button(page, "Delete").click();
  await page.getByText("Nothing matches.").waitFor();
});

test("model text and file content stay text", async () => {
  const answer = `<img src=x onerror="document.title='owned'"> <script>1</script>
![chart](https://example.invalid/leak.png) [run](javascript:alert(1)) [inside](/#token=x) [docs](https://example.invalid/)`;
  const script = [writing("a\u202etxt.sh", "<b>safe</b>\u202e\u001b[2K\n"), answer];
  const { page } = await open({ models: { one: script } });
  await send(page, "Go.");
  await button(page, "Allow once").waitFor();
  const shown = await page.locator(".call.asking").textContent();
  expect(shown).toContain("a\\u{202e}txt.sh");
  expect(shown).toContain("+<b>safe</b>\\u{202e}\\u{1b}[2K");
  expect(shown).not.toContain("\u202e");
  await button(page, "Allow once").click();
  await page.getByText("[image: chart]").waitFor();
  expect(await page.locator("main :is(img, script, b)").count()).toBe(0);
  expect(await page.locator("main a").evaluateAll((links) => links.map(({ href }) => href))).toEqual([
    "https://example.invalid/",
  ]);
});

test("the inspector shows a turn from request to result, and a false claim is marked", async () => {
  const damaged = `<tool_call>\n{"name": "read_file", "arguments": {"path": 'a.txt'}}\n</tool_call>`;
  const claims = Array.from({ length: 6 }, () => ["I have created b.txt."]);
  const model = streamingModel([[tagged("read_fil", { wrong: 1 })], [damaged], ...claims]);
  const { page } = await open({ models: { one: model }, files: { "a.txt": "inside" } });
  await send(page, "Read a.txt, then create b.txt.");
  await page.getByText("Unverified.", { exact: true }).waitFor();
  await page
    .locator(".turn", { hasText: "repaired" })
    .getByRole("button", { name: /^Inspect/ })
    .click();

  const inspector = page.getByRole("region", { name: "Inspector" });
  expect(await inspector.locator("mark.repair").count()).toBe(1);
  expect(await inspector.textContent()).toMatch(/Reply 1 of 2.*Reply 2 of 2.*hermes.*schema: passed.*inside/s);
  await button(inspector, "Rendered prompt").first().click();
  await inspector.getByText("Read a.txt, then create b.txt.").waitFor();
  await button(inspector, "Request").first().click();
  await inspector.getByText('"role": "user"').waitFor();
  expect(await violations(page)).toEqual([]);
});

test("a command's output is live, and its server has a link and a stop button", async () => {
  const files = {
    "server.js": `console.log("warming up");
      const timer = setInterval(() => {
        if (!require("fs").existsSync("go")) return;
        clearInterval(timer);
        require("http").createServer((_, response) => response.end("hello")).listen(0);
      }, 20);`,
  };
  const script = [calling("run_command", { command: "node server.js" }), "It runs."];
  const { app, page } = await open({ models: { one: script }, files });
  await send(page, "Start the server.");
  await button(page, "Allow once").click();
  await page.locator(".tail", { hasText: "warming up" }).waitFor();
  writeFileSync(join(app.workspace, "go"), "");

  const url = await link(page, /^http:/).getAttribute("href");
  expect(await (await fetch(url)).text()).toBe("hello");
  await page.getByRole("status").getByText("Answered.").waitFor();
  await expect(app.begin()).rejects.toThrow(/has a command running in this folder/);
  await button(page, `Stop ${url}`).click();
  await page.getByText("Running servers").waitFor({ state: "detached" });
});

test("a run from the terminal appears, and is approved here", async () => {
  const user = newUser();
  const server = await scriptedServer([writing("a.txt"), "Done."]);
  const { page } = await open({ home: user.home, modelSettings: { url: server.flags[1] } });
  expect((await user.callwright("run", ...server.flags, "From the terminal.")).code).toBe(3);
  await link(page, /From the terminal.*Needs you/).click();
  await button(page, "Allow once").click();
  await page.getByText("1 changed file").waitFor();
  expect(readFileSync(join(user.workspace, "a.txt"), "utf8")).toBe("hello\n");
});

test("after a dropped connection and a restart, the question and the approval are still there", async () => {
  const script = [calling("ask_user", { question: "Which name?" }), writing("a.txt"), "Done."];
  const { app, page } = await open({ models: { one: script } });
  await send(page, "Write a file.");
  await page.getByLabel("Your answer").waitFor();
  await page.context().setOffline(true);
  await page.getByText("Callwright does not answer.").waitFor();
  await page.context().setOffline(false);
  await page.getByLabel("Your answer").fill("a.txt");
  await page.keyboard.press("Enter");
  await button(page, "Allow once").waitFor();

  await app.restart();
  await page.getByText("Open Callwright from its own address").waitFor();
  expect(await violations(page)).toEqual([]);
  await (await page.context().newPage()).goto(app.running().address);
  await button(page, "Allow once").click();
  await page.getByText("1 changed file").waitFor();
  expect(await page.locator(".user-message").count()).toBe(1);
});

test("a long run shows its end, and the rest on request", async () => {
  const files = Object.fromEntries(Array.from({ length: 40 }, (_, number) => [`${number}.txt`, `${number}`]));
  const reads = Object.keys(files).map((path) => calling("read_file", { path }));
  const { page } = await open({ models: { one: [...reads, "All read."] }, files });
  await send(page, "Read them.");
  await page.getByText("All read.").waitFor();
  const first = button(page, /^read_file 0\.txt/);
  expect(await first.count()).toBe(0);
  await button(page, /^Show earlier/).click();
  await first.click();
  await button(page, "Go to the latest").click();
  await first.waitFor({ state: "detached" });
  expect(await page.locator(".transcript").evaluate(({ scrollTop }) => scrollTop)).toBe(0);
});

test("a job with a check is not done until the check succeeds", async () => {
  const { page } = await open({ models: { one: ["Nothing to do.", writing("a.txt"), "Done."] } });
  await page.getByLabel("Check command").fill("cat a.txt");
  await send(page, "Get it ready.");
  await button(page, "Allow once").click();
  await page.getByRole("status").getByText("Answered.").waitFor();
  await button(page, /^Callwright prompted the model/).click();
  expect(await page.locator(".aside").textContent()).toContain("cat a.txt");
});
