import { resolve } from "node:path";
import * as z from "zod";
import type { McpServer } from "../protocol/agent-profile.ts";
import { CallwrightError } from "../protocol/errors.ts";
import { isObject } from "../protocol/json.ts";
import { parseDataFile } from "./data-file.ts";
import { expandTilde } from "./home.ts";
import { HEADER_NAME, type KeyValueKind, parseKeyValue } from "./key-value.ts";
import type { UserFile } from "./user-file.ts";

/** Accepts a mapping, or lines such as `Authorization: Bearer abc`: as one string, in a list, or in a key's position. */
function createKeyValueSchema(kind: KeyValueKind) {
  const parseLine = (line: string) => parseKeyValue(line, kind) ?? [line, undefined];

  function listEntries(input: unknown): unknown[][] {
    if (Array.isArray(input)) return input.flatMap(listEntries);
    if (!isObject(input))
      return String(input)
        .split("\n")
        .filter((line) => line.trim())
        .map(parseLine);
    return Object.entries(input).map(([key, value]) => {
      const isWholeLine = kind === "header" ? !HEADER_NAME.test(key) : /=|:\s/.test(key);
      // A line in a key's position was split at its first `=`, if it had one.
      return (isWholeLine && parseKeyValue(value ? `${key}=${value}` : key, kind)) || [key, value];
    });
  }

  return z.preprocess(
    (input, context) => {
      if (typeof input !== "string" && (typeof input !== "object" || input === null)) return input;
      const entries = listEntries(input);
      // The error names no key, because a line without a name may be the secret itself.
      if (entries.some(([, value]) => value === undefined || value === null)) context.addIssue(LINE_ERRORS[kind]);
      return Object.fromEntries(entries);
    },
    z.record(z.string(), z.string()),
  );
}

const LINE_ERRORS = {
  header: 'has an entry that is not a header. Write "Name: value".',
  variable: 'has an entry that is not a variable. Write "NAME=value".',
};

/** Entries get pasted from other programs' settings. None of these keys has an effect here. */
const FOREIGN_KEYS = ["description", "timeout", "autoApprove", "alwaysAllow", "transportType"];

const server = z
  .strictObject({
    command: z.string().min(1).optional(),
    args: z.array(z.string()).optional(),
    env: createKeyValueSchema("variable").optional(),
    cwd: z.string().optional(),
    url: z.string().min(1).optional(),
    headers: createKeyValueSchema("header").optional(),
    type: z.enum(["stdio", "http", "streamable-http", "streamableHttp"]).optional(),
    trusted: z.boolean().optional(),
    disabled: z.boolean().optional(),
    ...(Object.fromEntries(FOREIGN_KEYS.map((key) => [key, z.unknown().optional()])) as object),
  })
  .refine(({ command, url, disabled }) => disabled || !command !== !url, "needs either a command or a url.");

export const mcpServersSchema = z.record(z.string(), server);

/** Servers as they are written, with their variables still in place. */
export type ServerEntries = z.infer<typeof mcpServersSchema>;

/** Other keys at the top belong to other programs. An empty file has no servers. */
export function parseMcpFile(file: UserFile): ServerEntries {
  return parseDataFile(file, z.object({ mcpServers: mcpServersSchema }).nullable())?.mcpServers ?? {};
}

/** Gives a `cwd` to the entries that have none. */
export function startingIn(cwd: string, entries: ServerEntries = {}): ServerEntries {
  return Object.fromEntries(Object.entries(entries).map(([name, entry]) => [name, { cwd, ...entry }]));
}

/**
 * The servers that are switched on, with `${NAME}` and `${NAME:-fallback}` filled from the environment.
 * A relative `cwd` counts from `base`.
 */
export function resolveServers(entries: ServerEntries, base = "."): Record<string, McpServer> {
  const enabled = Object.entries(entries).filter(([, entry]) => !entry.disabled);
  return Object.fromEntries(
    enabled.map(([name, { command, args, env, cwd, url, headers, trusted }]) => {
      const written = url ? { url, headers, trusted } : { command, args, env, cwd, trusted };
      const fill = (_key: string, value: unknown) => (typeof value === "string" ? fillVariables(value, name) : value);
      const filled: McpServer = JSON.parse(JSON.stringify(written, fill));
      assertValidEntries(name, filled);
      if ("url" in filled) return [name, filled];
      return [
        name,
        { ...filled, command: expandTilde(filled.command), cwd: resolve(base, expandTilde(filled.cwd ?? ".")) },
      ];
    }),
  );
}

/** `fetch` and `spawn` would reject these with an error that quotes the name or value, which may be a secret. */
function assertValidEntries(serverName: string, server: McpServer): void {
  const createError = (cause: string) =>
    new CallwrightError("INVALID_SETTINGS", `The MCP server "${serverName}" ${cause}`);
  const isRemote = "url" in server;
  for (const [key, value] of Object.entries((isRemote ? server.headers : server.env) ?? {})) {
    if (isRemote && !HEADER_NAME.test(key)) throw createError(LINE_ERRORS.header);
    if (isRemote ? /[^\t -~\x80-\xff]/.test(value.trim()) : value.includes("\0"))
      throw createError(`has a line break or another invalid character in the value of ${key}.`);
  }
}

function fillVariables(text: string, serverName: string): string {
  return text.replace(/\$\{(?:env:)?(\w+)(?::-([^}]*))?\}/g, (_, variable: string, fallback?: string) => {
    const value = process.env[variable] || fallback;
    if (value !== undefined) return value;
    const message = `The MCP server "${serverName}" needs the environment variable ${variable}. Set it, or disable the server.`;
    throw new CallwrightError("INVALID_SETTINGS", message);
  });
}
