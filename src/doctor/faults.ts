import type { ModelInfo } from "../protocol/model.ts";
import type { Layer } from "./diagnosis.ts";

type Runtime = ModelInfo["runtime"];

interface Fault {
  layer: Layer;
  summary: string;
  /** By runtime, where the remedy differs. */
  fix: { any: string } & Partial<Record<Runtime, string>>;
}

const TEMPLATE_FIX = {
  any: "Give the server the model's own tool template (vLLM: --chat-template FILE), and check that no proxy drops `tools`.",
  embedded: "Use a GGUF file whose chat template has tools.",
  ollama:
    "In the Modelfile, use a TEMPLATE that prints .Tools, .ToolCalls and messages of the role tool, or the model's RENDERER and PARSER lines; then run `ollama create` again.",
  "llama-server": "Start llama-server with --jinja --chat-template-file FILE, where FILE is the model's tool template.",
};

const MODEL_FIX = {
  any: "Try --temperature 0, and weights of Q4 or better. If nothing changes, use a model that is trained for tools.",
};

export const FAULTS = {
  serverFails: {
    layer: "server",
    summary: "The server is not there, or answers with an error.",
    fix: { any: "Do as the error says. The server's log may say more." },
  },
  modelUnusable: {
    layer: "model",
    summary: "The model cannot be loaded.",
    fix: { any: "Do as the error says." },
  },
  noToolsSent: {
    layer: "client",
    summary: "The request offered no tools.",
    fix: { any: "Check the agent's `tools` and `permissions`; `callwright tools` prints what the model is offered." },
  },
  templateLacksTools: {
    layer: "template",
    summary: "The chat template does not show the tools to the model.",
    fix: TEMPLATE_FIX,
  },
  templateFails: { layer: "template", summary: "The chat template fails on this conversation.", fix: TEMPLATE_FIX },
  resultDropped: {
    layer: "template",
    summary: "The tool's result does not reach the model after its call.",
    fix: TEMPLATE_FIX,
  },
  contextTooSmall: {
    layer: "context",
    summary: "The context is too small for tools, a task and its results.",
    fix: {
      any: "Load the model with 16384 tokens or more (vLLM: --max-model-len; LM Studio: Context Length).",
      embedded: "Use --context 16384 or more, with a model that is trained for that much.",
      ollama:
        "Put `PARAMETER num_ctx 16384` in the Modelfile, or set OLLAMA_CONTEXT_LENGTH=16384 for the server; for Callwright, use --context 16384. Ollama never gives more than the model is trained for.",
      "llama-server": "Start llama-server with --ctx-size 16384 for each of its --parallel slots.",
    },
  },
  parserOff: {
    layer: "parser",
    summary: "vLLM was started without a tool parser.",
    fix: { any: "Start vLLM with --enable-auto-tool-choice --tool-call-parser NAME, where NAME fits the model." },
  },
  parserLosesCall: {
    layer: "parser",
    summary: "The model writes a call, and the server's parser loses or damages it.",
    fix: {
      any: "Choose the server's parser for this model's format (vLLM: --tool-call-parser NAME).",
      ollama:
        "In the Modelfile, correct or remove the PARSER line. Without one, the TEMPLATE's .ToolCalls part must write calls as the model does.",
      "llama-server":
        "llama-server derives its parser from the template: start it with --chat-template-file FILE, where FILE writes calls as the model does.",
    },
  },
  streamingDiffers: {
    layer: "streaming",
    summary: "The server reads the same call differently when it streams.",
    fix: { any: "Update the server. Until then, have its clients use the setting of `stream` that works." },
  },
  onlyTalks: { layer: "model", summary: "The model sees the tools, and talks instead of calling.", fix: MODEL_FIX },
  brokenCalls: { layer: "model", summary: "The model tries to call, but writes no usable call.", fix: MODEL_FIX },
  wrongCall: { layer: "model", summary: "The model's call is well formed, but not the right one.", fix: MODEL_FIX },
  neverEnds: {
    layer: "model",
    summary: "The model uses up its tokens before it finishes a call.",
    fix: { any: `Use --no-think if it reasons. ${MODEL_FIX.any}` },
  },
  ignoresResult: { layer: "model", summary: "The model gets the tool's result, and does not use it.", fix: MODEL_FIX },
  invalidArguments: {
    layer: "schema",
    summary: "The call does not fit the tool's schema.",
    fix: { any: "Simplify the schema and describe each argument; `callwright tools` flags the weak ones." },
  },
  refused: {
    layer: "policy",
    summary: "The call was sound, and a permission, an approval or a limit stopped it.",
    fix: { any: "If the call should run, approve it or widen the agent's permissions with `callwright agents edit`." },
  },
  toolBroken: {
    layer: "tool",
    summary: "The call was sound, and the tool failed or did not have its effect.",
    fix: { any: "Repair the tool, or what it depends on. Another model would not help." },
  },
} as const satisfies Record<string, Fault>;

export type FaultId = keyof typeof FAULTS;

export function fixFor(id: FaultId, runtime: Runtime | undefined): string {
  const { fix }: Fault = FAULTS[id];
  return (runtime && fix[runtime]) ?? fix.any;
}
