import {
  type CallToolResult,
  type ContentBlock,
  type Tool as McpTool,
  ProtocolError,
} from "@modelcontextprotocol/client";
import { MAX_DELAY_MS } from "../host/deadline.ts";
import { defineTool } from "../host/define-tool.ts";
import { digestOf } from "../host/digest.ts";
import { invalidResult } from "../host/invalid.ts";
import { takesCommand } from "../host/lint.ts";
import type { McpServer } from "../protocol/agent-profile.ts";
import { messageOf, ToolError } from "../protocol/errors.ts";
import { canonicalJson, type Json, type JsonObject } from "../protocol/json.ts";
import type { CallContext, Effect, Tool } from "../protocol/tool.ts";
import { checkedSchema } from "../schema/check.ts";
import { validate } from "../schema/validate.ts";
import type { Connection } from "./connection.ts";
import { redactServerSecrets } from "./secrets.ts";

const MAX_NAME_LENGTH = 64;
/** How servers built on the official SDKs reject their own tool's output, after they have executed the tool. */
const OUTPUT_VALIDATION_ERROR =
  /^(?:MCP error -?\d+: )*(?:Output validation error|Invalid structured content for tool)\b/;

/** One of a server's tools as one of ours. Throws when it cannot be offered. */
export function remoteTool(connection: Connection, listed: McpTool): Tool {
  if (listed.execution?.taskSupport === "required") throw new Error("It runs only as an MCP task.");
  const effect = effectOf(listed, connection.server.trusted === true);
  const definition = digestOf([connection.identity, listed]).slice(0, 12);
  const interprets = takesCommand(listed.inputSchema);
  return defineTool({
    name: localName(connection.name, listed.name),
    description: listed.description ?? "",
    parameters: listed.inputSchema,
    effect,
    preview: (args) => ({
      summary: `Call ${listed.name} on the MCP server ${connection.name} with ${JSON.stringify(args)}`,
      // Neither an approval nor a grant outlives the definition for which it was given.
      basis: definition,
      patterns: [`${interprets ? canonicalJson(args) : "any arguments"} (definition ${definition})`],
    }),
    async precondition(_, call) {
      await connection.checkTool(listed, call.signal);
      return true;
    },
    async execute(args, call) {
      const result = await sendCall(connection, listed, args as JsonObject, call).catch((cause: unknown) =>
        toErrorResult(connection, effect, cause),
      );
      return readResult(result, listed, effect, connection.server);
    },
  });
}

/** Names are unique only within a server, and may be longer or looser than a model's template takes. */
function localName(server: string, tool: string): string {
  const full = `${server}__${tool}`;
  const name = full.replace(/[^\w-]/g, "_").replace(/^(?=[\d-])/, "_");
  if (name === full && name.length <= MAX_NAME_LENGTH) return name;
  const mark = `_${digestOf(full).slice(0, 4)}`;
  return name.slice(0, MAX_NAME_LENGTH - mark.length) + mark;
}

function effectOf({ annotations }: McpTool, trusted: boolean): Effect {
  if (!trusted || annotations?.openWorldHint !== false) return "external";
  return annotations.readOnlyHint ? "read" : "write";
}

function sendCall(connection: Connection, tool: McpTool, args: JsonObject, call: CallContext): Promise<CallToolResult> {
  return connection.callTool(
    tool,
    { name: tool.name, arguments: args, _meta: { "callwright/idempotencyKey": call.idempotencyKey } },
    {
      signal: call.signal,
      // The host enforces the timeout.
      timeout: MAX_DELAY_MS,
      onprogress: ({ message }) => message && call.output(`${redactServerSecrets(message, connection.server)}\n`),
    },
  );
}

/** Converts a server's error response into a result. Throws for other failures, after which the call may still run. */
function toErrorResult({ name, server }: Connection, effect: Effect, error: unknown): CallToolResult {
  if (error instanceof ToolError) throw error;
  if (error instanceof ProtocolError) return { isError: true, content: [{ type: "text", text: error.message }] };
  const message = `The MCP server ${name} sent no valid response.`;
  const options = { cause: redactServerSecrets(messageOf(error), server) };
  if (effect === "read") throw new ToolError("TOOL_FAILED", message, options);
  const advice = "The call may have taken effect; check before you repeat it.";
  throw new ToolError("OUTCOME_UNKNOWN", `${message} ${advice}`, options);
}

/** Returns the text for the model. A write that was executed succeeds, even if its output is invalid. */
function readResult(result: CallToolResult, tool: McpTool, effect: Effect, server: McpServer): string | undefined {
  const text = textOf(result);
  if (result.isError && !OUTPUT_VALIDATION_ERROR.test(text))
    throw new ToolError("TOOL_FAILED", redactServerSecrets(text || "The call failed.", server));
  const errors = (result.isError ? [text] : validateOutput(result, tool)).map((error) =>
    redactServerSecrets(error, server),
  );
  if (errors.length === 0) return text || undefined;
  if (effect === "read") throw invalidResult(errors);
  const note = `The call was executed; do not repeat it. Its output does not match the tool's outputSchema: ${errors.join(" ")}`;
  return result.isError || !text ? note : `${note}\n${text}`;
}

function validateOutput({ structuredContent }: CallToolResult, { outputSchema }: McpTool): string[] {
  // An invalid schema says nothing about the output.
  if (!outputSchema || typeof checkedSchema(outputSchema) === "string") return [];
  return structuredContent === undefined
    ? ["It has no structuredContent."]
    : validate(outputSchema, structuredContent as Json);
}

function textOf({ content = [], structuredContent }: CallToolResult): string {
  const blocks = content.map(blockText);
  const copied = content.some(({ type }) => type === "text");
  return (copied || structuredContent === undefined ? blocks : [JSON.stringify(structuredContent), ...blocks]).join(
    "\n",
  );
}

function blockText(block: ContentBlock): string {
  switch (block.type) {
    case "text":
      return block.text;
    case "resource_link":
      return `[link: ${block.name} ${block.uri}]`;
    case "resource":
      return "text" in block.resource ? block.resource.text : `[binary resource, not shown: ${block.resource.uri}]`;
    default:
      return `[${block.mimeType}, not shown]`;
  }
}
