// How soon the app can be used, how soon a long run opens, and whether frames are dropped while it streams.
import { setTimeout as sleep } from "node:timers/promises";
import type { Page } from "playwright-core";
import { openBrowser } from "../test/app/browser.ts";
import { openApp, streamingModel } from "../test/app/harness.ts";
import { tagged } from "../test/support/tools.ts";
import { median, printTable } from "./measure.ts";

const ROUNDS = 5;
/** Each makes four events. */
const TURNS = 1250;
const TOKEN_MS = 10;
const FRAME_MS = 1000 / 60;

const section = (number: number) =>
  `## Part ${number}\n\nSome **prose** with \`code\` in it, long enough to wrap onto a second line of the column.\n\n` +
  `- one ${number}\n- two\n\n\`\`\`js\nconst part = ${number};\n\nconsole.log(part);\n\`\`\`\n\n`;
const tokens = `${Array.from({ length: 30 }, (_, number) => section(number)).join("")}The end.`.match(/.{1,4}/gs) ?? [];
const paths = Array.from({ length: TURNS }, (_, number) => `notes/${number}.txt`);
const model = streamingModel([
  ...paths.map((path) => [`Next is **${path}**.\n`, tagged("read_file", { path })]),
  ["All read."],
  tokens.flatMap((token) => [token, () => sleep(TOKEN_MS)]),
]);
model.info.contextSize = 2 ** 22;

await using browser = await openBrowser();
const files = Object.fromEntries(paths.map((path) => [path, `The text of ${path}.\n`.repeat(5)]));
await using app = await openApp({ page: browser.page, models: { model }, files });
await app.call("agents.create", { name: "long", changes: { limits: { steps: 2 * TURNS, calls: 2 * TURNS } } });
const id = await app.begin("Read every note.", { agent: "long" });
const { events } = await app.until(id);
const { address } = app.running();
const runAddress = address.replace("#", `runs/${id}#`);

/** From the start of navigation, with an empty cache, to the first frame that has this text. */
async function msUntil(address: string, text: string): Promise<number> {
  const times: number[] = [];
  for (let round = 0; round < ROUNDS; round++) {
    await using page = await browser.visit(address);
    const seen = await page.waitForFunction(
      (text) => document.body.textContent.includes(text) && performance.now(),
      text,
    );
    times.push(Number(await seen.jsonValue()));
  }
  return median(times);
}

/** Watches the frames that are drawn while `work` goes on. */
async function frames(page: Page, label: string, work: () => Promise<unknown>) {
  const recording = await page.evaluateHandle(() => {
    const times: number[] = [];
    const record = (time: number) => times.push(time) && requestAnimationFrame(record);
    requestAnimationFrame(record);
    return times;
  });
  const chromium = await page.context().newCDPSession(page);
  await chromium.send("Performance.enable", { timeDomain: "threadTicks" });
  await work();
  const { metrics } = await chromium.send("Performance.getMetrics");
  const busyMs = 1000 * (metrics.find(({ name }) => name === "TaskDuration")?.value ?? Number.NaN);
  const times = await recording.jsonValue();
  const gaps = times.slice(1).map((time, index) => time - (times[index] ?? time));
  const dropped = gaps.reduce((sum, gap) => sum + Math.max(0, Math.round(gap / FRAME_MS) - 1), 0);
  return [label, gaps.length, dropped, Math.max(...gaps), busyMs / gaps.length];
}

printTable(
  ["From navigation until", "Median ms"],
  [
    ["A job can be sent", await msUntil(address, "(default)")],
    [`A run of ${events.length.toLocaleString("en")} events shows its answer`, await msUntil(runAddress, "All read.")],
  ],
);

await using page = await browser.visit(runAddress);
await page.getByText("All read.").waitFor();
async function stream() {
  await app.call("runs.send", { id, prompt: "Now write it up." });
  await app.until(id, undefined, events.length - 1);
}
printTable(
  ["In that run", "Frames", "Dropped", "Longest ms", "Page CPU ms a frame"],
  [
    await frames(page, "Idle, as a control", () => sleep(5000)),
    await frames(page, `${tokens.length} tokens of Markdown, one each ${TOKEN_MS} ms`, stream),
  ],
);
await page.getByText("The end.").waitFor();
