import type { ModelInfo } from "../protocol/model.ts";

// How each API describes models.

/** Clients switch features on by Ollama's version. This is the one whose API the gateway follows. */
export const OLLAMA_VERSION = "0.24.0";

const EPOCH = new Date(0).toISOString();
const FAMILY = "callwright";
const DETAILS = { format: "gguf", family: FAMILY, families: [FAMILY], parameter_size: "", quantization_level: "" };

/** In OpenAI's shape and Anthropic's at once, since they share the path. */
export function modelEntry(name: string, served: ModelInfo) {
  const context = name === served.name ? served.contextSize : undefined;
  const openAi = { id: name, object: "model", created: 0, owned_by: FAMILY, context_length: context };
  return { ...openAi, type: "model", display_name: name, created_at: EPOCH };
}

export function modelList(names: string[], served: ModelInfo) {
  const data = names.map((name) => modelEntry(name, served));
  return { object: "list", data, has_more: false, first_id: names[0], last_id: names.at(-1) };
}

export function ollamaTag(name: string) {
  return { name, model: name, modified_at: EPOCH, size: 0, digest: "", details: DETAILS };
}

/** Every model can call tools here, and some clients look for that in the template. */
export function ollamaDescription({ contextSize }: Pick<ModelInfo, "contextSize">) {
  return {
    capabilities: ["completion", "tools"],
    template: "{{ .Tools }}",
    parameters: contextSize ? `num_ctx ${contextSize}` : "",
    details: DETAILS,
    model_info: { "general.architecture": FAMILY, [`${FAMILY}.context_length`]: contextSize },
    modified_at: EPOCH,
  };
}
