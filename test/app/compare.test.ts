import { mkdirSync, readdirSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { calling } from "../support/tools.ts";
import { gate, openApp, streamingModel } from "./harness.ts";

const tree = (folder) => readdirSync(folder, { recursive: true }).map(String);

/** Comparisons make their copies here, from now on. */
function scratchOf(app) {
  const scratch = join(app.base, "scratch");
  mkdirSync(scratch);
  vi.stubEnv("TMPDIR", scratch);
  onTestFinished(() => void vi.unstubAllEnvs());
  return scratch;
}

function start(app, names) {
  const models = names.map((name) => ({ model: app.fileOf(name) }));
  return app.call("compare.start", { prompt: "Do it.", workspace: app.workspace, models });
}

function ended(app) {
  const state = () => app.call("compare.state").then((job) => job.status !== "running" && job);
  return vi.waitUntil(state, { timeout: 60_000 });
}

test("each lane has its own copy, without secrets, and nothing is left behind", async () => {
  const copied = [];
  const look = () => copied.push(...tree(scratch).flatMap((path) => /\/workspace\/(.*)/.exec(path)?.[1] ?? []));
  const models = {
    one: [calling("write_file", { path: "new.txt", content: "one\n" }), "Done."],
    two: [() => look() && "Nothing to do."],
  };
  const files = { "a.txt": "a", ".env": "KEY=1", "deep/id_rsa": "key", ".git/config": "token", ".aws/config": "" };
  await using app = await openApp({ models, files });
  symlinkSync("a.txt", join(app.workspace, "inside"));
  symlinkSync(join(app.workspace, ".env"), join(app.workspace, "absolute"));
  symlinkSync("../../home/store.db", join(app.workspace, "outside"));
  const before = tree(app.workspace).filter((path) => !path.startsWith("outside/"));
  const scratch = scratchOf(app);

  await start(app, ["one", "two", "gone"]);
  const { lanes } = (await ended(app)).progress;
  expect(lanes.map(({ files }) => files.map(({ path }) => path))).toEqual([["new.txt"], [], []]);
  expect(lanes[2].error).toMatch(/no model file/);
  expect(copied.sort()).toEqual(["a.txt", "deep", "inside"]);
  expect(app.loads).toEqual(["load one", "unload one", "load two"]);
  expect([tree(app.workspace), tree(scratch)]).toEqual([before, []]);
  expect(readFileSync(join(app.workspace, ".env"), "utf8")).toBe("KEY=1");
  expect(await app.call("runs.list", { search: "", limit: 9 })).toEqual([]);
});

test("a stopped comparison runs no more lanes, and cleans up", async () => {
  const reached = Promise.withResolvers();
  await using app = await openApp({ models: { one: streamingModel([[reached.resolve, gate()]]) } });
  const scratch = scratchOf(app);
  await start(app, ["one", "one"]);
  await reached.promise;
  await expect(start(app, ["one", "one"])).rejects.toMatchObject({ code: "BUSY" });
  await app.call("compare.stop");
  expect(await ended(app)).toMatchObject({ status: "stopped", progress: { lanes: [{}, { status: "queued" }] } });
  expect(tree(scratch)).toEqual([]);
});
