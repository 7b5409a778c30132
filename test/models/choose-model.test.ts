import { existsSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test, vi } from "vitest";
import { prepareImport } from "../../src/models/import/import-llama.ts";
import { removeStored } from "../../src/models/stored.ts";
import { ollamaUrl } from "../../src/runtimes/discovery.ts";
import { chooseModel, useModel } from "../../src/session/choose-model.ts";
import { listModels } from "../../src/session/list-models.ts";
import { listen, scratchFolder, startHub, startLmStudio, startOllama } from "./loopback.ts";
import { tinyModel, writeFiles } from "./tiny-model.ts";

const LARGE = "unsloth/Qwen3.5-9B-GGUF";
const MEDIUM = "unsloth/Qwen3.5-4B-GGUF";
const SMALL = "HuggingFaceTB/SmolLM2-1.7B-Instruct";
const GGUF = { "q-Q4_K_M.gguf": Buffer.from("GGUF weights") };

const TOOLS = ["completion", "tools"];
const QWEN = { name: "qwen:latest", size: 5e9, capabilities: TOOLS };
const PLAIN = { name: "plain:1b", capabilities: ["completion"] };
const CLOUD = { name: "big:120b", remote_host: "https://cloud.invalid", capabilities: TOOLS };
const EMBEDDER = { name: "embed:latest", capabilities: ["embedding"] };
const GEMMA = { key: "google/gemma", type: "llm", capabilities: { trained_for_tool_use: true } };

async function setUp(places = {}, repos = { [LARGE]: GGUF, [MEDIUM]: GGUF, [SMALL]: tinyModel() }) {
  const hub = await startHub(repos);
  const options = {
    home: scratchFolder(),
    servers: [],
    folders: [],
    memory: { system: 16e9, gpu: 0 },
    confirmDownload: vi.fn(async () => true),
    ...places,
  };
  const choose = (settings = {}) => chooseModel(settings, options);
  return { hub, options, choose, remembered: () => existsSync(join(options.home, "model.json")) };
}

async function ggufIn(folder, name, template = "{{ tools }}") {
  const source = scratchFolder();
  writeFiles(source, tinyModel({ "chat_template.jinja": Buffer.from(template) }));
  await (await prepareImport(source, { name, quant: "Q4_0" }))(join(folder, name));
  return join(folder, name);
}

describe("with no model named", () => {
  test("takes a local, tool-capable model from Ollama, and never asks about a cloud one", async () => {
    const ollama = await startOllama([CLOUD, { ...QWEN, name: "x:20b-cloud" }, EMBEDDER, PLAIN, QWEN]);
    const { choose, hub } = await setUp({ servers: [ollama, await startLmStudio([GEMMA])] });
    expect(await choose({ contextSize: 4096 })).toEqual({
      settings: { model: "qwen:latest", url: ollama.url, runtime: "ollama", contextSize: 4096 },
      why: "Using qwen:latest: it is on your running Ollama and can call tools.",
    });
    expect(ollama.shown.toSorted()).toEqual([EMBEDDER.name, PLAIN.name, QWEN.name]);
    expect(hub.requests).toEqual([]);
  });

  test("prefers a model that is loaded", async () => {
    const { choose } = await setUp({
      servers: [await startOllama([QWEN, { ...QWEN, name: "warm:1b", loaded: true }])],
    });
    expect((await choose()).settings.model).toBe("warm:1b");
  });

  test("then LM Studio, passing over a port that something else has", async () => {
    const foreign = { label: "Ollama", ...(await listen((_, response) => response.end("<html>"))) };
    const studio = await startLmStudio([{ key: "e", type: "embedding" }, GEMMA]);
    const { choose } = await setUp({ servers: [foreign, await startOllama([CLOUD, PLAIN]), studio] });
    expect((await choose()).settings).toEqual({ model: GEMMA.key, url: studio.url, runtime: "openai" });
  });

  test("then a file on disk whose template has tools", async () => {
    const folder = scratchFolder();
    await ggufIn(
      folder,
      "chat.gguf",
      "{{ messages }} and a template that is long enough to make this the largest file",
    );
    writeFileSync(join(folder, "damaged.gguf"), Buffer.alloc(1e6));
    const file = await ggufIn(folder, "tools.gguf");
    const { choose, hub } = await setUp({ folders: [folder, join(folder, "absent")] });
    expect((await choose()).settings).toEqual({ model: file, runtime: "embedded" });
    expect(hub.requests).toEqual([]);
  });

  test.each([
    [{ system: 32e9, gpu: 12e9 }, `${LARGE}:Q4_K_M`],
    [{ system: 64e9, gpu: 6e9 }, `${MEDIUM}:Q4_K_M`],
    [{ system: 4e9, gpu: 0 }, `${SMALL}:Q4_0`],
  ])("then downloads the default for %o", async (memory, name) => {
    const { choose, options } = await setUp({ memory });
    expect((await choose()).why).toContain(name);
    expect(options.confirmDownload.mock.calls).toEqual([[{ name, bytes: expect.any(Number) }]]);
  });

  test("says so when nothing fits", async () => {
    const { choose } = await setUp({ memory: { system: 1e9, gpu: 0 } });
    await expect(choose()).rejects.toMatchObject({ code: "MODEL_TOO_LARGE" });
  });

  test("moves down the list when the hub refuses, and applies the card's sampling under the user's", async () => {
    const { choose, hub } = await setUp();
    hub.intercept = (request, response) => request.url.includes("Qwen") && response.writeHead(403).end();
    const { settings, why } = await choose({ sampling: { temperature: undefined, topP: 0.8 } });
    expect(why).toContain(`the hub does not serve ${MEDIUM}`);
    expect(settings.sampling).toEqual({ temperature: 0, topP: 0.8 });
  });

  test.each([
    ["an outage", (response) => response.writeHead(503).end()],
    ["a dropped connection", (response) => response.destroy()],
  ])("%s never moves down the list", async (_, fail) => {
    const { choose, hub, remembered } = await setUp();
    hub.intercept = (request, response) => request.url.includes("Qwen") && fail(response);
    await expect(choose()).rejects.toMatchObject({ code: "DOWNLOAD_FAILED" });
    expect([hub.requests.filter(({ url }) => url.includes(SMALL)), remembered()]).toEqual([[], false]);
  });
});

describe("the choice", () => {
  test("is kept, offline and when a server appears, until its model is removed", async () => {
    const { choose, hub, options } = await setUp();
    const { settings } = await choose();
    hub.stop();
    options.servers = [await startOllama([QWEN])];
    expect(await choose()).toEqual({ settings, why: `Using ${MEDIUM}:Q4_K_M, as before.` });
    await removeStored(options.home, MEDIUM);
    expect((await choose()).settings.model).toBe(QWEN.name);
  });

  test("is an error, never a switch, when its model is gone, has moved to the cloud, or its server is down", async () => {
    const models = [QWEN];
    const ollama = await startOllama(models);
    const { choose } = await setUp({ servers: [ollama] });
    await choose();
    models[0] = { ...QWEN, name: "other:1b" };
    await expect(choose()).rejects.toThrow("qwen:latest is no longer on Ollama");
    models[0] = { ...CLOUD, name: QWEN.name };
    await expect(choose()).rejects.toThrow("now runs in the cloud");
    ollama.stop();
    await expect(choose()).rejects.toMatchObject({ code: "SERVER_UNREACHABLE" });
  });

  test("is not changed by one run on another runtime", async () => {
    const { choose } = await setUp({ servers: [await startOllama([QWEN])] });
    await choose();
    expect((await choose({ runtime: "embedded" })).settings.runtime).toBe("embedded");
    expect((await choose()).settings.model).toBe(QWEN.name);
  });

  test("is stored in a versioned file, which `use` replaces even when it is damaged", async () => {
    const { choose, options } = await setUp();
    const stored = join(options.home, "model.json");
    for (const text of ["{", '{"version": 1}', '{"version": 2, "model": "m"}']) {
      writeFileSync(stored, text);
      await expect(choose()).rejects.toMatchObject({ code: "INVALID_SETTINGS" });
    }
    await expect(useModel({ model: stored }, options)).rejects.toMatchObject({ code: "MODEL_DAMAGED" });
    const model = await ggufIn(scratchFolder(), "mine.gguf");
    await useModel({ model }, options);
    expect(JSON.parse(readFileSync(stored, "utf8"))).toEqual({
      version: 1,
      model,
      runtime: "embedded",
      automatic: false,
    });
    rmSync(model);
    await expect(choose()).rejects.toThrow("is no longer on disk");
  });

  test("may be a cloud model that the user names, but not one that the server lacks", async () => {
    const { choose, options, remembered } = await setUp({ servers: [await startOllama([CLOUD])] });
    await expect(useModel({ model: "typo", runtime: "ollama" }, options)).rejects.toMatchObject({
      code: "MODEL_NOT_FOUND",
    });
    expect(remembered()).toBe(false);
    await useModel({ model: CLOUD.name }, options);
    expect((await choose()).settings.model).toBe(CLOUD.name);
  });
});

describe("a named model", () => {
  test("is looked for on servers before the hub, unless it says hf:", async () => {
    const servers = [await startOllama([QWEN]), await startLmStudio([GEMMA])];
    const { choose, remembered } = await setUp({ servers }, { [GEMMA.key]: GGUF });
    expect(await choose({ model: "qwen" })).toEqual({
      settings: { model: QWEN.name, url: servers[0].url, runtime: "ollama" },
    });
    expect((await choose({ model: GEMMA.key })).settings.url).toBe(servers[1].url);
    expect((await choose({ model: `hf:${GEMMA.key}` })).settings.model).toMatch(/q-Q4_K_M\.gguf$/);
    expect(remembered()).toBe(false);
  });

  test.each(["models/absent.gguf", "./absent", "absent", "package.json", ""])(
    "%j is not found, and the hub is not asked",
    async (model) => {
      const { choose, hub } = await setUp();
      await expect(choose({ model })).rejects.toMatchObject({ code: "MODEL_NOT_FOUND" });
      expect(hub.requests).toEqual([]);
    },
  );
});

describe("a named server", () => {
  test("that is an Ollama gets a local model, with or without tools", async () => {
    const ollama = await startOllama([CLOUD, EMBEDDER, PLAIN]);
    const { choose } = await setUp({ servers: [ollama] });
    for (const settings of [{ runtime: "ollama" }, { url: `${ollama.url}/v1` }])
      expect((await choose(settings)).settings.model).toBe(PLAIN.name);
    const { url } = await startOllama([CLOUD]);
    for (const runtime of [undefined, "openai"])
      await expect(choose({ url, runtime })).rejects.toThrow("has no local chat model");
  });

  test("of another kind is left to its runtime", async () => {
    const { url } = await listen((_, response) => response.writeHead(404).end());
    const { choose } = await setUp();
    expect(await choose({ url })).toEqual({ settings: { url } });
    await expect(choose({ url, runtime: "embedded" })).rejects.toMatchObject({ code: "USAGE" });
  });
});

test("the listing shows where each model is, and which is chosen", async () => {
  const files = { "q-Q4_K_M.gguf": readFileSync(await ggufIn(scratchFolder(), "q.gguf")) };
  const { options } = await setUp({ servers: [await startOllama([CLOUD, QWEN])] }, { [MEDIUM]: files });
  await useModel({ model: MEDIUM }, options);
  expect((await listModels(options)).map(({ name, where, chosen }) => [name, where, chosen])).toEqual([
    [CLOUD.name, "Ollama cloud", false],
    [QWEN.name, "Ollama", false],
    [`${MEDIUM}:Q4_K_M`, "disk", true],
  ]);
});

test.each([
  ["", "http://127.0.0.1:11434"],
  ["0.0.0.0", "http://127.0.0.1:11434"],
  [":9000", "http://127.0.0.1:9000"],
  ["box:80", "http://box"],
  ["[::]:9000", "http://[::1]:9000"],
  [' "https://box/ollama/" ', "https://box/ollama"],
])("OLLAMA_HOST=%j means %s", (host, url) => {
  expect(ollamaUrl(host)).toBe(url);
});
