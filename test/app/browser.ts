import { mkdtempDisposableSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { chromium } from "playwright-core";
import { build } from "vite";
import { findChromium } from "../../src/app/window.ts";

/** Chromium, and the page as it is shipped, built to a folder of its own. */
export async function openBrowser() {
  const executablePath = findChromium();
  if (!executablePath) throw new Error("Install Chromium, and put it on PATH.");
  await using stack = new AsyncDisposableStack();
  const { path } = stack.use(mkdtempDisposableSync(join(tmpdir(), "callwright-page-")));
  const { NODE_ENV } = process.env;
  // Vite would follow the test runner's NODE_ENV, and bundle React's development build.
  process.env.NODE_ENV = "production";
  await build({
    configFile: join(import.meta.dirname, "../../web/vite.config.ts"),
    logLevel: "error",
    build: { outDir: path },
  }).finally(() => Object.assign(process.env, { NODE_ENV }));
  const browser = stack.use(await chromium.launch({ executablePath }));

  /** A new profile's tab. `faults` gathers errors, breaches of the security policy and requests to other hosts. */
  async function visit(address, options) {
    const context = await browser.newContext({ viewport: { width: 1280, height: 800 }, ...options });
    const page = await context.newPage();
    const faults = [];
    page.on("pageerror", (error) => faults.push(error.message));
    page.on("console", (line) => /Content Security Policy/.test(line.text()) && faults.push(line.text()));
    page.on("request", (request) => request.url().startsWith(new URL(address).origin) || faults.push(request.url()));
    await page.goto(address);
    return Object.assign(page, { faults, [Symbol.asyncDispose]: () => context.close() });
  }

  const held = stack.move();
  return { page: path, visit, [Symbol.asyncDispose]: () => held.disposeAsync() };
}
