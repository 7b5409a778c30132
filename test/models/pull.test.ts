import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { globSync, readdirSync, readFileSync } from "node:fs";
import { open, statfs } from "node:fs/promises";
import { connect } from "node:net";
import { basename, dirname, join } from "node:path";
import { promisify } from "node:util";
import { expect, onTestFinished, test, vi } from "vitest";
import { parseHubName } from "../../src/models/names.ts";
import { pullModel } from "../../src/models/pull.ts";
import { removeStored, storedModels } from "../../src/models/stored.ts";
import { listen, scratchFolder, startHub } from "./loopback.ts";
import { CONFIG, tinyModel } from "./tiny-model.ts";

// A test cannot fill a real disk.
vi.mock(import("node:fs/promises"), async (actual) => {
  const fs = await actual();
  return { ...fs, open: vi.fn(fs.open), statfs: vi.fn(fs.statfs) };
});

const MB = 1 << 20;
const WEIGHTS = Buffer.alloc(3 * MB, "0123456");
const ONE_FILE = { "m-Q4_K_M.gguf": WEIGHTS };

async function setUp(files = ONE_FILE) {
  const home = scratchFolder();
  const hub = await startHub({ "acme/m": files });
  const confirmDownload = vi.fn(async () => true);
  const pull = (name = "acme/m", options = {}) => pullModel(parseHubName(name), { home, confirmDownload, ...options });
  const onDisk = () => globSync("models/*/**/*", { cwd: home }).sort();
  return { home, hub, confirmDownload, pull, onDisk };
}

const isDownload = (request) => request.url.includes("/resolve/");
const intact = ({ file }) => readFileSync(file).equals(WEIGHTS);

test("offers the size, downloads the usual quantisation, and then needs no hub", async () => {
  const other = Buffer.from("other");
  const { hub, pull, confirmDownload, onDisk } = await setUp({
    "mmproj-Q4_K_M.gguf": other,
    "m-Q2_K.gguf": other,
    "long-m-Q4_K_M.gguf": WEIGHTS,
  });
  const onProgress = vi.fn();
  const model = await pull("hf:acme/m", { onProgress });
  expect(confirmDownload.mock.calls).toEqual([[{ name: "acme/m:Q4_K_M", bytes: 3 * MB }]]);
  expect(onProgress).toHaveBeenLastCalledWith({ stage: "Downloading acme/m:Q4_K_M", done: 3 * MB, total: 3 * MB });
  expect(intact(model)).toBe(true);
  expect(onDisk()).toEqual([join("models", "acme+m+Q4_K_M", "long-m-Q4_K_M.gguf")]);
  hub.stop();
  expect(await pull("ACME/M:q4_k_m")).toEqual(model);
});

test("fetches nothing when the offer is declined", async () => {
  const { hub, pull, onDisk } = await setUp();
  await expect(pull("acme/m", { confirmDownload: async () => false })).rejects.toThrow("declined");
  expect([hub.downloads(), onDisk()]).toEqual([[], []]);
});

test("gets every part of a split model, and names the quantisations when one is missing", async () => {
  const parts = ["m-Q8_0-00001-of-00002.gguf", "m-Q8_0-00002-of-00002.gguf"];
  const { pull } = await setUp({
    ...Object.fromEntries(parts.toReversed().map((part) => [`Q8_0/${part}`, Buffer.from(part)])),
    "m-Q6_K-00001-of-00002.gguf": WEIGHTS,
    ...ONE_FILE,
  });
  const { file } = await pull("acme/m:Q8_0");
  expect([basename(file), readdirSync(dirname(file))]).toEqual([parts[0], parts]);
  await expect(pull("acme/m:Q6_K")).rejects.toThrow("acme/m has no Q6_K. Choose one of Q8_0, Q4_K_M.");
});

test("imports safetensors and keeps only the result", async () => {
  const { pull, onDisk } = await setUp(tinyModel());
  await pull();
  expect(onDisk()).toEqual([join("models", "acme+m+Q4_0", "m-Q4_0.gguf")]);
});

test("refuses a model that it cannot import before fetching the weights", async () => {
  const { hub, pull, home } = await setUp(tinyModel({ "config.json": { ...CONFIG, architectures: ["Other"] } }));
  await expect(pull()).rejects.toMatchObject({ code: "UNSUPPORTED" });
  expect(hub.downloads().filter(({ url }) => url.endsWith(".safetensors"))).toEqual([]);
  expect(storedModels(home)).toEqual([]);
});

test.each([
  ["honours", false],
  ["ignores", true],
])("goes on after a dropped connection, with a hub that %s ranges", async (_, ignoresRanges) => {
  const { hub, pull } = await setUp();
  hub.intercept = (request, response) => {
    if (!isDownload(request)) return false;
    if (hub.downloads().length > 1) return ignoresRanges && response.end(WEIGHTS);
    response.write(WEIGHTS.subarray(0, 2 * MB), () => response.destroy());
    return true;
  };
  expect(intact(await pull())).toBe(true);
  expect(hub.downloads().map(({ range }) => range)).toEqual([undefined, expect.stringMatching(/^bytes=[1-9]/)]);
});

test("waits for another process, and goes on from its bytes once it is killed", async () => {
  const { hub, pull, home, onDisk } = await setUp();
  hub.intercept = (request, response) => {
    const stalls = isDownload(request) && !request.headers.range;
    if (stalls) response.write(WEIGHTS.subarray(0, 2 * MB));
    return stalls;
  };
  const env = { ...process.env, CALLWRIGHT_HOME: home };
  const child = spawn(process.execPath, ["src/cli/main.ts", "models", "pull", "acme/m", "--yes"], { env });
  onTestFinished(() => void child.kill("SIGKILL"));
  await expect.poll(() => storedModels(home)[0]?.bytes, { timeout: 60_000 }).toBeGreaterThanOrEqual(MB);
  await expect(removeStored(home, "acme/m")).rejects.toMatchObject({ code: "BUSY" });

  const onProgress = ({ stage }) => stage.startsWith("Waiting") && child.kill("SIGKILL");
  const [model] = await Promise.all([pull("acme/m", { onProgress }), once(child, "exit")]);
  expect(intact(model)).toBe(true);
  expect(onDisk()).toHaveLength(1);
});

test("without a terminal or --yes, the command names the size and exits 3", async () => {
  const { hub, home } = await setUp();
  const env = { ...process.env, CALLWRIGHT_HOME: home };
  const run = promisify(execFile)(process.execPath, ["src/cli/main.ts", "models", "pull", "acme/m"], { env });
  await expect(run).rejects.toMatchObject({ code: 3, stdout: "", stderr: expect.stringMatching(/3 MB.*--yes.*\n$/) });
  expect(hub.downloads()).toEqual([]);
});

test("a refused file leaves nothing behind", async () => {
  const { hub, pull, home } = await setUp();
  hub.intercept = (request, response) => isDownload(request) && response.writeHead(403).end();
  await expect(pull()).rejects.toMatchObject({ code: "MODEL_NOT_FOUND" });
  expect(storedModels(home)).toEqual([]);
});

test("two pulls at once fetch the file once", async () => {
  const { hub, pull } = await setUp();
  const [first, second] = await Promise.all([pull(), pull()]);
  expect([first, hub.downloads().length]).toEqual([second, 1]);
});

test("a cancelled download is resumed, unless the file has changed since", async () => {
  const files = { ...ONE_FILE };
  const { pull, confirmDownload, onDisk } = await setUp(files);
  const cancelled = () => {
    const controller = new AbortController();
    const options = { signal: controller.signal, onProgress: () => controller.abort() };
    return expect(pull("acme/m", options)).rejects.toMatchObject({ name: "AbortError" });
  };
  await cancelled();
  await cancelled();
  expect(confirmDownload.mock.lastCall[0].bytes).toBeLessThanOrEqual(2 * MB);
  files["m-Q4_K_M.gguf"] = Buffer.from("revised");
  expect(readFileSync((await pull()).file, "utf8")).toBe("revised");
  expect(onDisk()).toHaveLength(1);
});

test.each([
  ["changed", Buffer.alloc(3 * MB)],
  ["too long", Buffer.concat([WEIGHTS, WEIGHTS])],
])("discards content that is %s, so that the next attempt succeeds", async (_, content) => {
  const { hub, pull } = await setUp();
  hub.intercept = (request, response) => isDownload(request) && hub.downloads().length === 1 && response.end(content);
  await expect(pull()).rejects.toThrow("wrong digest");
  expect(intact(await pull())).toBe(true);
});

test.each(["../../../m-Q4_0.gguf", "..\\..\\m-Q4_0.gguf", "/tmp/m-Q4_0.gguf"])(
  "%s stays in its folder",
  async (path) => {
    const { hub, pull, home } = await setUp({ [path]: WEIGHTS });
    hub.intercept = (request, response) => !request.url.includes("/tree/") && response.end(WEIGHTS);
    expect(dirname((await pull()).file)).toBe(join(home, "models", "acme+m+Q4_0"));
  },
);

test.each(["../m", "acme/..", "acme/m/x", "acme/m:../x", "acme/m?x", "m"])("%s is not a hub name", (name) => {
  expect(parseHubName(name)).toBeUndefined();
});

test("names a full disk, before the download and during it", async () => {
  const { pull, confirmDownload } = await setUp();
  vi.mocked(statfs).mockResolvedValueOnce({ bavail: 1, bsize: 4000 });
  await expect(pull()).rejects.toMatchObject({ code: "DISK_FULL", message: expect.stringMatching(/3 MB.*4 kB free/) });
  expect(confirmDownload).not.toHaveBeenCalled();
  vi.mocked(open).mockRejectedValueOnce(Object.assign(new Error("no space"), { code: "ENOSPC" }));
  await expect(pull()).rejects.toMatchObject({ code: "DISK_FULL" });
});

test("sends HF_TOKEN to the hub, and not where the hub redirects", async () => {
  const { hub, pull } = await setUp();
  vi.stubEnv("HF_TOKEN", "hf_secret");
  const seen = [];
  const storage = await listen(
    (request, response) => seen.push(request.headers.authorization) && response.end(WEIGHTS),
  );
  hub.intercept = (request, response) =>
    isDownload(request) && response.writeHead(302, { location: storage.url }).end();
  await pull();
  expect(hub.requests.map(({ authorization }) => authorization)).toEqual(["Bearer hf_secret", "Bearer hf_secret"]);
  expect(seen).toEqual([undefined]);
});

test("goes through the proxy that the environment names", async () => {
  const { hub, pull } = await setUp();
  let proxied = 0;
  const proxy = await listen(async (request, response) => {
    proxied++;
    response.end(await (await fetch(hub.url + request.url.slice(hub.url.length))).bytes());
  });
  proxy.server.on("connect", (_, client) => {
    proxied++;
    client.write("HTTP/1.1 200 OK\r\n\r\n");
    const upstream = connect(hub.server.address().port, "127.0.0.1");
    for (const socket of [client, upstream]) socket.on("error", () => socket.destroy());
    client.pipe(upstream).pipe(client);
  });
  vi.stubEnv("HTTP_PROXY", proxy.url);
  expect(intact(await pull())).toBe(true);
  expect(proxied).toBeGreaterThan(0);
});

test.each([
  [401, undefined, "MODEL_NOT_FOUND"],
  [401, "hf_expired", "DOWNLOAD_FAILED"],
  [403, undefined, "MODEL_NOT_FOUND"],
  [429, undefined, "DOWNLOAD_FAILED"],
  [503, undefined, "DOWNLOAD_FAILED"],
  [200, undefined, "DOWNLOAD_FAILED"],
])("a page with status %i, with the token %s, is %s", async (status, token, code) => {
  const { hub, pull } = await setUp();
  vi.stubEnv("HF_TOKEN", token);
  hub.intercept = (_, response) => response.writeHead(status).end("<html>");
  await expect(pull()).rejects.toMatchObject({ code });
});

test("removes only a download that the name singles out", async () => {
  const { pull, home } = await setUp({ ...ONE_FILE, "m-Q8_0.gguf": WEIGHTS });
  const { file } = await pull();
  await pull("acme/m:Q8_0");
  await expect(removeStored(home, "acme/m")).rejects.toThrow("Name one of acme/m:Q4_K_M, acme/m:Q8_0.");
  await expect(removeStored(home, file)).rejects.toMatchObject({ code: "MODEL_NOT_FOUND" });
  await removeStored(home, "m:q8_0");
  expect(storedModels(home).map(({ name }) => name)).toEqual(["acme/m:Q4_K_M"]);
});
