import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { newUser } from "../support/cli.ts";
import { referenceModel } from "../support/reference-model.ts";

// The example samples with no seed.
test("the example create-report waits, and a second process approves it", { retry: 3 }, async () => {
  const { callwright, start, workspace } = newUser();
  const script = "examples/create-report.ts";
  const report = join(workspace, "reports/acme/2026-03.md");
  await callwright("models", "use", await referenceModel());

  const { stdout, stderr } = await start([], { script });
  expect(stdout, stderr).toContain("+# Report for 2026-03");
  expect(existsSync(report)).toBe(false);

  await start(/create-report\.ts (.*)/.exec(stdout)[1].split(" "), { script });
  expect(readFileSync(report, "utf8")).toMatch(/sales/i);
});
