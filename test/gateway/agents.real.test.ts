import { execFile } from "node:child_process";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { promisify } from "node:util";
import { beforeAll, expect, test } from "vitest";
import { newUser } from "../support/cli.ts";
import { CACHE } from "../support/reference-model.ts";

const run = promisify(execFile);
const INSTALLED = join(CACHE, "agents");

// They take 400 MB each, so they stay out of the lockfile.
beforeAll(async () => {
  const dependencies = { "@openai/codex": "0.177.4", "opencode-ai": "1.19.6" };
  mkdirSync(INSTALLED, { recursive: true });
  writeFileSync(
    join(INSTALLED, "package.json"),
    JSON.stringify({ dependencies, allowScripts: { "opencode-ai": true } }),
  );
  await run("npm", ["install", "--prefix", INSTALLED, "--no-audit", "--no-fund", "--prefer-offline"]);
});

test.each(["opencode", "Codex", "Codex's custom tool"])("%s writes a file through the gateway", async (agent) => {
  const { workspace, home } = newUser();
  mkdirSync(home);
  const env = {
    PATH: [join(INSTALLED, "node_modules/.bin"), dirname(process.execPath), "/usr/bin", "/bin"].join(":"),
    HOME: home,
    TMPDIR: home,
    npm_config_offline: "true",
    OPENCODE_DISABLE_AUTOUPDATE: "1",
    OPENCODE_DISABLE_MODELS_FETCH: "1",
    OPENCODE_DISABLE_DEFAULT_PLUGINS: "1",
  };
  const confined = [
    ...["--ro-bind", "/", "/", "--dev", "/dev", "--proc", "/proc", "--bind", dirname(home), dirname(home)],
    ...["--unshare-net", "--unshare-pid", "--die-with-parent", "--chdir", workspace],
  ];
  const job = [process.execPath, join(import.meta.dirname, "agent-job.ts"), agent];
  const { stdout, reports, messages } = JSON.parse((await run("bwrap", [...confined, ...job], { env })).stdout);

  expect(readFileSync(join(workspace, "hello.txt"), "utf8")).toBe("Hello\n");
  expect(stdout).toContain("The file is written.");
  expect(reports.filter(({ status }) => status !== 200)).toEqual([]);
  expect(reports).toContainEqual(expect.objectContaining({ attempts: 2, calls: 1, problems: ["VALIDATION_ERROR"] }));
  expect(messages.findLast(({ role }) => role === "assistant")).toMatchObject({
    reasoning: "One file.",
    content: "Writing it.",
  });
});
