import { execFile } from "node:child_process";
import { once } from "node:events";
import { cpSync, existsSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, relative } from "node:path";
import { promisify } from "node:util";
import { runInNewContext } from "node:vm";
import { publint } from "publint";
import { build } from "vite";
import { afterAll, beforeAll, expect, test } from "vitest";
import manifest from "../../package.json" with { type: "json" };
import { docxWith, pdfWith } from "../files/documents.ts";
import { startHub } from "../models/loopback.ts";
import { newUser, ROOT, scriptedServer } from "../support/cli.ts";
import { calling } from "../support/tools.ts";

const project = realpathSync(mkdtempSync(join(tmpdir(), "callwright-project-")));
const tarball = join(project, `callwright-${manifest.version}.tgz`);
const script = relative(ROOT, join(project, "node_modules/.bin/callwright"));

const QUICKLY = ["--prefer-offline", "--no-audit", "--no-fund"];

const run = (program, args, cwd = project) =>
  promisify(execFile)(program, args, { cwd }).then(
    ({ stdout }) => stdout,
    (error) => Promise.reject(new Error(error.message + error.stdout)),
  );

beforeAll(async () => {
  await run("npm", ["pack", "--pack-destination", project], ROOT);
  writeFileSync(join(project, "package.json"), '{"type": "module"}');
  const types = `@types/node@${manifest.devDependencies["@types/node"]}`;
  await run("npm", ["install", tarball, types, "zod", "diff", "--omit=optional", ...QUICKLY]);
  cpSync(join(ROOT, "examples"), project, { recursive: true });
});
afterAll(() => rmSync(project, { recursive: true, force: true }));

test("publint has no complaint", async () => {
  const { buffer } = new Uint8Array(readFileSync(tarball));
  expect((await publint({ pack: { tarball: buffer }, strict: true })).messages).toEqual([]);
});

test("the command does a job with each part that is started by its path", async () => {
  const { workspace, start } = newUser({ "a.pdf": pdfWith("In a PDF"), "b.docx": docxWith("In a DOCX") });
  const { flags, requests } = await scriptedServer([
    calling("read_file", { path: "a.pdf" }),
    calling("read_file", { path: "b.docx" }),
    calling("write_file", { path: "sum.js", content: "console.log(6 * 7);\n" }),
    calling("search", { pattern: "console" }),
    calling("run_command", { command: "node sum.js > sum.txt" }),
    "Done.",
  ]);
  const { code, stdout, stderr } = await start(["run", "--yes", ...flags, "Go"], { script });

  expect({ code, stdout }, stderr).toEqual({ code: 0, stdout: "Done.\n" });
  expect(JSON.stringify(requests.at(-1).messages)).toMatch(/In a PDF.*In a DOCX.*sum\.js:1/);
  expect(readFileSync(join(workspace, "sum.txt"), "utf8")).toBe("42\n");
  expect((await start(["--version"], { script })).stdout).toBe(`${manifest.version}\n`);
});

test("installed globally, in a folder with spaces and other scripts, the command runs a command", async () => {
  const prefix = join(project, "Zoë 山田");
  await run("npm", ["install", "--global", "--prefix", prefix, tarball, ...QUICKLY]);
  const { flags } = await scriptedServer([calling("run_command", { command: "node -p 6+7" }), "Done."]);
  const script = relative(ROOT, join(prefix, "bin/callwright"));
  const { code, stderr } = await newUser().start(["run", "--yes", ...flags, "Go"], { script });

  expect({ code, stderr }).toEqual({ code: 0, stderr: expect.stringMatching(/✓ run_command.* → 13/) });
});

test("without the embedded runtime, a model that needs it is refused before its download", async () => {
  const hub = await startHub({ "acme/m": { "m-Q4_0.gguf": Buffer.from("GGUF") } });
  const { code, stderr } = await newUser().start(["run", "--yes", "--model", "hf:acme/m", "Go"], { script });

  expect({ code, stderr }).toEqual({ code: 1, stderr: expect.stringMatching(/needs node-llama-cpp.*--url/) });
  expect(hub.requests).toEqual([]);
});

test.each([
  ["lookup-stock.ts", [calling("lookup_stock", { sku: "A-104" }), "There are 17."], "There are 17."],
  ["create-report.ts", [calling("create_report", { month: "2026-03", summary: "Up." })], "+# Report for 2026-03"],
  ["route.ts", [calling("classify", { intent: "tracking" })], "Showing your parcel"],
  ["fill.ts", [calling("fill_form", { city: "Lisbon", nights: 3, room: "double" })], "Check this, then submit it."],
])("the example %s runs", async (example, replies, printed) => {
  const { start } = newUser();
  await start(["models", "use", "scripted", ...(await scriptedServer(replies)).flags], { script });
  const { stdout, stderr } = await start([], { script: relative(ROOT, join(project, example)) });

  expect(stdout, stderr).toContain(printed);
});

test("the app serves its page and that page's script", async () => {
  const { child } = newUser().start(["app", "--port", "0", "--no-open"], { script });
  const address = String(await once(child.stdout, "data")).trim();

  const page = await (await fetch(address)).text();
  const code = await fetch(new URL(/<script[^>]* src="([^"]+)"/.exec(page)[1], address));
  expect([code.status, code.headers.get("content-type")]).toEqual([200, expect.stringContaining("javascript")]);
});

test("the types resolve, and the examples fit them", async () => {
  writeFileSync(
    join(project, "subpaths.ts"),
    `import { parse } from "callwright/parse";
    import { scriptedModel } from "callwright/testing";
    // @ts-expect-error
    parse(scriptedModel([]), { tools: [] });`,
  );
  const compilerOptions = { strict: true, noEmit: true, module: "nodenext", target: "esnext", types: ["node"] };
  writeFileSync(join(project, "tsconfig.json"), JSON.stringify({ compilerOptions }));
  expect(await run(process.execPath, [join(ROOT, "node_modules/typescript/bin/tsc")])).toBe("");
});

test("the library runs where it may load no native code, start nothing and read only its own files", async () => {
  const code = `import { createAgent } from "callwright";
    import { scriptedModel } from "callwright/testing";
    console.log((await createAgent({ model: scriptedModel(["Hello."]), tools: [] }).run("Hi")).answer);`;
  writeFileSync(join(project, "library.js"), code);
  const confined = ["--permission", `--allow-fs-read=${join(project, "node_modules")}`];

  expect(await run(process.execPath, [...confined, "library.js"])).toBe("Hello.\n");
  expect(existsSync(join(project, "node_modules/node-llama-cpp"))).toBe(false);
});

test("callwright/parse bundles for a browser, and runs without Node's globals", async () => {
  const entry = join(project, "page.js");
  writeFileSync(entry, 'export { parse } from "callwright/parse";');
  const [{ output }] = await build({
    root: project,
    configFile: false,
    logLevel: "error",
    build: { write: false, lib: { entry, name: "page", formats: ["iife"] } },
  });
  const [{ code, moduleIds }] = output;
  const { parse } = runInNewContext(`${code}; page`, { TextEncoder, URL });
  const tools = [{ name: "add", parameters: { type: "object", properties: { n: { type: "integer" } } } }];

  expect(moduleIds.filter((id) => !id.startsWith(project) && !id.includes("rolldown"))).toEqual([]);
  expect(parse('<tool_call>{"name": "add", "arguments": {"n": 1}}</tool_call>', { tools })).toMatchObject({
    calls: [{ name: "add", arguments: { n: 1 } }],
  });
});
