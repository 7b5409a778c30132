import { expect, test } from "vitest";
import { chooseModel } from "../../src/session/choose-model.ts";
import { smallModel } from "../support/reference-model.ts";
import { OLLAMA_PLAIN_TEMPLATE, startOllama } from "../support/servers.ts";
import { scratchFolder } from "./loopback.ts";

test("picks the tool-capable model of a real Ollama", async () => {
  await using ollama = await startOllama();
  await ollama.create("capable", await smallModel());
  await ollama.create("plain", await smallModel(), { template: OLLAMA_PLAIN_TEMPLATE });
  const servers = [{ label: "Ollama", url: ollama.url }];
  const options = { home: scratchFolder(), servers, folders: [], confirmDownload: async () => false };
  expect((await chooseModel({}, options)).settings).toEqual({
    model: "capable:latest",
    url: ollama.url,
    runtime: "ollama",
  });
});
