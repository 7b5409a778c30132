import { AxeBuilder } from "@axe-core/playwright";
import { afterAll, expect, onTestFinished } from "vitest";
import { openBrowser } from "./browser.ts";
import { openApp } from "./harness.ts";

const PATIENCE_MS = 60_000;

/** One browser for a file. What it returns opens an app in a new tab, whose faults fail the test. */
export function useBrowser() {
  const opening = openBrowser();
  afterAll(async () => (await opening)[Symbol.asyncDispose]());

  return async (options, tab) => {
    const browser = await opening;
    const app = await openApp({ page: browser.page, ...options });
    const page = await browser.visit(app.running().ticketAddress, tab);
    page.setDefaultTimeout(PATIENCE_MS);
    onTestFinished(async () => {
      await page[Symbol.asyncDispose]();
      await app[Symbol.asyncDispose]();
      expect(page.faults).toEqual([]);
    });
    return { app, page };
  };
}

export const button = (scope, name) => scope.getByRole("button", { name, exact: true });
export const link = (scope, name) => scope.getByRole("link", { name, exact: true });

export async function send(page, prompt) {
  await page.locator(".composer textarea").fill(prompt);
  await button(page, "Send").click();
}

/** What axe holds against the screen, in either theme. */
export async function violations(page) {
  const found = [];
  for (const colorScheme of ["dark", "light"]) {
    await page.emulateMedia({ colorScheme });
    const results = await new AxeBuilder({ page }).setLegacyMode().analyze();
    for (const { id, nodes } of results.violations)
      found.push(...nodes.map(({ html, failureSummary }) => `${colorScheme} ${id}: ${html} ${failureSummary}`));
  }
  return found;
}
