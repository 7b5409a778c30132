import type { ModelInfo } from "../protocol/model.ts";

export const KEY_VARIABLE = "CALLWRIGHT_GATEWAY_KEY";

const ASSUMED_CONTEXT = 32_768;

interface Gateway {
  url: string;
  model: Pick<ModelInfo, "name" | "contextSize">;
  needsKey: boolean;
}

export function opencodeSettings({ url, model: { name, contextSize = ASSUMED_CONTEXT }, needsKey }: Gateway): string {
  const options = { baseURL: `${url}/v1`, ...(needsKey && { apiKey: `{env:${KEY_VARIABLE}}` }) };
  const models = { [name]: { limit: { context: contextSize, output: Math.floor(contextSize / 4) } } };
  return `{
  "model": ${JSON.stringify(`callwright/${name}`)},
  "provider": {"callwright": {
    "npm": "@ai-sdk/openai-compatible",
    "options": ${JSON.stringify(options)},
    "models": ${JSON.stringify(models)}
  }}
}`;
}

export function codexSettings({ url, model: { name, contextSize = ASSUMED_CONTEXT }, needsKey }: Gateway): string {
  return `model = ${JSON.stringify(name)}
model_provider = "callwright"
model_context_window = ${contextSize}
[model_providers.callwright]
name = "Callwright"
base_url = "${url}/v1"${needsKey ? `\nenv_key = "${KEY_VARIABLE}"` : ""}`;
}

function claudeCodeSettings({ url, model: { name, contextSize = ASSUMED_CONTEXT }, needsKey }: Gateway): string {
  const quoted = `'${name.replaceAll("'", String.raw`'\''`)}'`;
  const key = needsKey ? `"$${KEY_VARIABLE}"` : "none";
  return `ANTHROPIC_BASE_URL='${url}' ANTHROPIC_AUTH_TOKEN=${key} \\
  CLAUDE_CODE_MAX_CONTEXT_TOKENS=${contextSize} claude --model ${quoted}`;
}

function continueSettings({ url, model: { name, contextSize = ASSUMED_CONTEXT }, needsKey }: Gateway): string {
  return `models:
  - name: Callwright
    provider: openai
    model: ${JSON.stringify(name)}
    apiBase: ${url}/v1
    apiKey: ${needsKey ? `\${{ secrets.${KEY_VARIABLE} }}` : "none"}
    capabilities: [tool_use]
    defaultCompletionOptions: {contextLength: ${contextSize}}`;
}

function openWebUiSettings({ url, needsKey }: Gateway): string {
  return `URL: ${url}/v1
Key: ${needsKey ? `the value of ${KEY_VARIABLE}` : "none"}
In the model's advanced parameters, set Function Calling to Native.`;
}

/** For each client, where its settings go and what they are. The key itself is never among them. */
export function clientSettings(gateway: Gateway): [place: string, settings: string][] {
  return [
    ["opencode, in opencode.json", opencodeSettings(gateway)],
    ["Codex, in ~/.codex/config.toml", codexSettings(gateway)],
    ["Claude Code, in a shell", claudeCodeSettings(gateway)],
    ["Continue, in ~/.continue/config.yaml", continueSettings(gateway)],
    ["Open WebUI, in Admin Settings > Connections > OpenAI API", openWebUiSettings(gateway)],
  ];
}
