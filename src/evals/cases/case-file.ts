import { basename, dirname, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { parseDataFile } from "../../config/data-file.ts";
import { resolveServers } from "../../config/mcp-file.ts";
import { readUserFile } from "../../config/user-file.ts";
import { specOf } from "../../host/digest.ts";
import { connectMcp } from "../../mcp/connect.ts";
import { CallwrightError, messageOf } from "../../protocol/errors.ts";
import { isObject } from "../../protocol/json.ts";
import type { Tool } from "../../protocol/tool.ts";
import type { Suite } from "../suite.ts";
import { caseFileSchema, defaultId, withNamesChecked } from "./case-schema.ts";
import { mockTool } from "./mock-tool.ts";
import { toolCase } from "./tool-case.ts";

/** The user's own cases, over mock tools, a module's tools and MCP servers. */
export async function loadCaseFile(path: string, signal?: AbortSignal): Promise<Suite> {
  const file = await readUserFile(path);
  const { module, mcpServers, runWrites } = parseDataFile(file, caseFileSchema);
  const folder = dirname(path);
  await using resources = new AsyncDisposableStack();
  const mcp = resources.use(await connectMcp(resolveServers(mcpServers, folder), { signal, pins: NO_PINS }));
  const real = [...(module ? await importTools(resolve(folder, module)) : []), ...mcp.tools];
  const { instructions, tools, cases } = parseDataFile(file, withNamesChecked(real.map(({ name }) => name)));

  const safe = real.map((tool) => (runWrites || tool.effect === "read" ? tool : rehearsed(tool)));
  const makeTools = () => [...tools.map(mockTool), ...safe];
  const held = resources.move();
  return {
    name: basename(path),
    definition: [file.text, real.map(specOf)],
    cases: cases.map(({ id, ...rest }, at) => toolCase({ id: id ?? defaultId(at), instructions, ...rest }, makeTools)),
    [Symbol.asyncDispose]: () => held.disposeAsync(),
  };
}

/** A changed server is what an eval is there to measure. */
const NO_PINS = { get: () => undefined, set() {} };

/** Nobody approves an eval's calls, so a tool that changes things is checked and then not run. */
function rehearsed(tool: Tool): Tool {
  return { ...tool, execute() {}, resultSchema: undefined, postcondition: undefined };
}

async function importTools(path: string): Promise<Tool[]> {
  const exported: object = await import(pathToFileURL(path).href).catch((cause: unknown) => {
    throw new CallwrightError("INVALID_SETTINGS", `Cannot load ${path}: ${messageOf(cause)}`, { cause });
  });
  const tools = new Set(Object.values(exported).flat().filter(isTool));
  if (tools.size) return [...tools];
  throw new CallwrightError("INVALID_SETTINGS", `${path} exports no tool. Export what defineTool returns.`);
}

function isTool(value: unknown): value is Tool {
  return isObject(value) && typeof value.execute === "function" && typeof value.name === "string";
}
