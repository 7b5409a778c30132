import { setTimeout as sleep } from "node:timers/promises";
import { defineTool } from "../../host/define-tool.ts";
import { type ErrorCode, ToolError } from "../../protocol/errors.ts";
import type { JsonObject } from "../../protocol/json.ts";
import type { ToolSpec } from "../../protocol/messages.ts";
import type { Effect, Tool } from "../../protocol/tool.ts";
import { fits, type Pattern } from "./matching.ts";

const HANG_LIMIT_MS = 200;

export interface MockResponse {
  /** Arguments to which this applies; any, when absent. */
  when?: Record<string, Pattern>;
  /** How often it applies in one case. */
  times?: number;
  result?: unknown;
  error?: string;
  code?: ErrorCode;
  /** Never returns, so that the host's own time limit ends the call. */
  hang?: boolean;
}

export interface MockTool extends ToolSpec {
  effect?: Effect;
  /** The first that applies is used, and `result` when none does. */
  responses?: MockResponse[];
  result?: unknown;
}

/** A tool that only answers. It counts its responses, so each trial needs a new one. */
export function mockTool({ responses = [], result, ...spec }: MockTool): Tool {
  const left = responses.map((response) => ({ times: Infinity, ...response }));
  return defineTool({
    ...spec,
    limits: responses.some(({ hang }) => hang) ? { timeoutMs: HANG_LIMIT_MS } : undefined,
    async execute(args, { signal }) {
      const response = left.find(({ when = {}, times }) => times > 0 && fits(args as JsonObject, when));
      if (!response) return result;
      response.times--;
      if (response.hang) await sleep(HANG_LIMIT_MS * 100, undefined, { signal });
      if (response.error) throw new ToolError(response.code ?? "TOOL_FAILED", response.error);
      return response.result;
    },
  }) as Tool;
}
