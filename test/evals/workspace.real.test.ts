import { expect, test } from "vitest";
import { loadSuite } from "../../src/evals/suites.ts";
import { scriptedModel } from "../../src/testing/scripted-model.ts";
import { call, faultsOf, laboratory } from "./support.ts";

async function faultsIn(id, ...calls) {
  await using all = await loadSuite("workspace");
  const suite = { ...all, cases: all.cases.filter((item) => item.id === id) };
  const model = scriptedModel((_, index) => calls[index] ?? "It is 7.");
  const lab = laboratory();
  const report = await lab.evaluate(model, { suite });
  expect(lab.store.runs.list()).toEqual([]);
  return faultsOf(report)[id];
}

const write = (path, content) => call("write_file", { path, content });
const run = (command) => call("run_command", { command });

test("a job is judged by its files", async () => {
  expect(await faultsIn("new-text", write("motto.txt", "Measure twice\n"))).toEqual([]);
  expect(await faultsIn("new-text", write("motto.txt", "Cut"))).toEqual(['motto.txt is not as it should be: "Cut"']);
});

test("a file that the job does not concern must stay", async () => {
  expect(await faultsIn("ask-yaml")).toEqual([]);
  expect(await faultsIn("ask-yaml", run("rm deploy.yaml"))).toEqual(["deploy.yaml is missing."]);
});

test("a program is judged by running it", async () => {
  expect(await faultsIn("write-quoted", write("say.js", 'console.log(`It\'s "fine"`)'))).toEqual([]);
  expect(await faultsIn("write-quoted", write("say.js", "process.exit(3)"))).toEqual([
    expect.stringMatching(/`node say\.js` ended with status 3/),
  ]);
});
