import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { newUser, scriptedServer } from "../support/cli.ts";
import { call, TWO_CASES } from "./support.ts";

test("--min sets the status, and the reports keep a model's text as text", async () => {
  const user = newUser({ "cases.yaml": TWO_CASES });
  const { flags } = await scriptedServer(Array(4).fill("<script>&\u001b[2J"));
  const files = ["--junit", "out/junit.xml", "--html", "page.html"];
  const strict = await user.callwright("eval", "cases.yaml", ...flags, ...files);
  expect(strict.code).toBe(1);
  expect(strict.stdout).toMatch(/Passed +50% \(9–91\) 1\/2/);

  const [junit, page] = ["out/junit.xml", "page.html"].map((name) => readFileSync(join(user.workspace, name), "utf8"));
  expect(junit).toContain('tests="2" failures="1"');
  for (const text of [junit, page]) expect(text).toContain("&#60;script&#62;&#38;\\u{1b}[2J");

  const lenient = await user.callwright("eval", "cases.yaml", ...flags, "--min", "0.5", "--json");
  expect(lenient.code).toBe(0);
  expect(JSON.parse(lenient.stdout).results[0].rates.passed.share).toBe(0.5);
});

test("--bare reads no call from the text, and --compare does not hold it to the minimum", async () => {
  const user = newUser({ "cases.yaml": TWO_CASES });
  const asText = '<tool_call>{"name": "get_weather", "arguments": {"city": "Oslo"}}</tool_call>';
  const { flags } = await scriptedServer([asText, "18.", asText, call("get_weather", { city: "Oslo" }), "18."]);
  const oslo = ["eval", "cases.yaml", ...flags, "--only", "oslo", "--bare", "--json"];
  const shares = ({ code, stdout }) => [code, ...JSON.parse(stdout).results.map(({ rates }) => rates.passed.share)];
  expect(shares(await user.callwright(...oslo, "--compare"))).toEqual([0, 1, 0]);
  expect(shares(await user.callwright(...oslo))).toEqual([0, 1]);
});

test("the turns suite runs in each set-up", async () => {
  const asText = '<tool_call>{"name": "tide_table", "arguments": {"harbour": "Whitby"}}</tool_call>';
  const { flags } = await scriptedServer(Array(3).fill(asText));
  const setUps = ["--compare", "--without", "claims", "--bare"];
  const { stdout } = await newUser().callwright("eval", "--suite", "turns", "--only", "tides-1", ...setUps, ...flags);
  expect(stdout).toMatch(/^turns: 1 case +scripted +scripted, without claims +scripted, bare\n/);
  expect(stdout).toMatch(/Passed .* 1\/1 .* 1\/1 .* 0\/1\n/);
});

test("--versus puts models side by side", async () => {
  const { flags, requests } = await scriptedServer(["Hi.", "Hi."]);
  const models = ["--model", "scripted", "--versus", "other"];
  const user = newUser({ "cases.yaml": TWO_CASES });
  const { stdout } = await user.callwright("eval", "cases.yaml", ...flags, ...models, "--only", "hello");
  expect(stdout).toMatch(/^cases\.yaml: 1 case +scripted +other\n/);
  expect(requests.map(({ model }) => model)).toEqual(["scripted", "other"]);
});

test("--without an aid that the profile lacks is refused before any request", async () => {
  const { flags, requests } = await scriptedServer([]);
  const user = newUser({ "cases.yaml": TWO_CASES });
  const result = await user.callwright("eval", "cases.yaml", ...flags, "--without", "examples");
  expect(result).toMatchObject({ code: 2, stderr: expect.stringMatching(/aid "examples".*Its aids: cycles, claims/) });
  expect(requests).toEqual([]);
});
