import { readFileSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, expect, test } from "vitest";
import { newUser } from "../support/cli.ts";
import { referenceModel } from "../support/reference-model.ts";
import { OLLAMA_PLAIN_TEMPLATE, startLlamaServer, startOllama } from "../support/servers.ts";

let model = "";
beforeAll(async () => {
  model = await referenceModel();
});

async function expectJobDone(...flags) {
  const { workspace, callwright } = newUser();
  const job = "Create hello.txt containing the words: Hello from Callwright";
  const { code, stderr } = await callwright("run", "--yes", "--temperature", "0", ...flags, job);
  expect(code, stderr).toBe(0);
  expect(readFileSync(join(workspace, "hello.txt"), "utf8").trim()).toBe("Hello from Callwright");
}

test("the reference model does a job on the embedded runtime", () => expectJobDone("--model", model));

test("and on llama-server", async () => {
  await using server = await startLlamaServer(model, ["--ctx-size", "4096"]);
  await expectJobDone("--url", server.url);
});

test("and on Ollama", async () => {
  await using server = await startOllama();
  await server.create("reference", model, { template: OLLAMA_PLAIN_TEMPLATE, parameters: { num_thread: 2 } });
  await expectJobDone("--url", server.url, "--model", "reference", "--context", "4096");
});

// The examples sample with no seed, as a user's copy would.
test.each([
  ["lookup-stock", /\b17\b/],
  ["route", /parcel on the map/],
  ["fill", /Lisbon.*3.*double.*Check this/s],
])("the example %s runs on it", { retry: 3 }, async (example, output) => {
  const { callwright, start } = newUser();
  await callwright("models", "use", model);
  const { code, stdout, stderr } = await start([], { script: `examples/${example}.ts` });
  expect({ code, stdout }, stderr).toEqual({ code: 0, stdout: expect.stringMatching(output) });
});
