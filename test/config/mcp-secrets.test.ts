import { expect, test } from "vitest";
import { loadAgent } from "../../src/config/agents.ts";
import { parseKeyValue } from "../../src/config/key-value.ts";
import { scratchFolders } from "../support/scratch-store.ts";

const URL_LINE = "url: http://127.0.0.1/mcp";

async function loadServer(...lines) {
  const text = `mcpServers:\n  s:\n${lines.map((line) => `    ${line}\n`).join("")}`;
  return (await loadAgent("a", scratchFolders({ "home/agents/a.yaml": text }))).profile.mcpServers.s;
}

test.each([
  "Authorization: Bearer a=b:c==",
  "Authorization:Bearer a=b:c==",
  "Authorization = Bearer a=b:c==",
  '"Authorization": "Bearer a=b:c==",',
  "-H 'Authorization: Bearer a=b:c=='",
])("the header line %s is understood", (line) => {
  expect(parseKeyValue(line, "header")).toEqual(["Authorization", "Bearer a=b:c=="]);
});

test.each([
  ["KEY=a: b=", ["KEY", "a: b="]],
  ["KEY: a=b", ["KEY", "a=b"]],
  ['export KEY="a b"', ["KEY", "a b"]],
  ['"KEY":"a",', ["KEY", "a"]],
  ["Logging:Level=Debug", ["Logging:Level", "Debug"]],
  ["EMPTY=", ["EMPTY", ""]],
  ["token-without-a-name", undefined],
])("the variable line %s gives %j", (line, expected) => {
  expect(parseKeyValue(line, "variable")).toEqual(expected);
});

test.each([
  '{"Authorization: Bearer a=b": ""}',
  '{"Authorization: Bearer a": "b"}',
  '["Authorization: Bearer a=b"]',
  "[{Authorization: Bearer a=b}]",
  "Authorization=Bearer a=b",
  "{Authorization=Bearer a=b}",
])("a profile's headers %s are understood", async (headers) => {
  expect((await loadServer(URL_LINE, `headers: ${headers}`)).headers).toEqual({ Authorization: "Bearer a=b" });
});

test.each(['{"KEY: a": ""}', "[KEY=a]", "KEY=a", "{KEY=a}"])("a profile's env %s is understood", async (env) => {
  expect((await loadServer("command: x", `env: ${env}`)).env).toEqual({ KEY: "a" });
});

test.each([
  [URL_LINE, 'headers: {"Bearer s3cr3t": ""}'],
  [URL_LINE, "headers: {Bearer s3cr3t}"],
  [URL_LINE, "headers: [Bearer s3cr3t]"],
  [URL_LINE, 'headers: {Authorization: "Bearer\\ns3cr3t"}'],
  [URL_LINE, "headers: {Authorization: “s3cr3t”}"],
  [URL_LINE, '"Authorization: Bearer s3cr3t": ""'],
  [URL_LINE, "headers: Authorization: Bearer s3cr3t"],
  ["command: x", "env: [s3cr3t]"],
  ["command: x", "env: {s3cr3t}"],
  ["command: x", "env: {KEY: *s3cr3t}"],
  ["command: x", "env: {KEY: !s3cr3t }"],
  ["command: x", "env:", "  KEY: |s3cr3t"],
  ["command: x", 'env: {KEY: "s3cr3t\\0"}'],
])("an error does not print the secret: %s, %s", async (...lines) => {
  const error = await loadServer(...lines).catch((error) => error);
  expect(error).toMatchObject({ code: "INVALID_SETTINGS", message: expect.not.stringContaining("s3cr3t") });
});
