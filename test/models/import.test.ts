import { join } from "node:path";
import { Tokenizer } from "@huggingface/tokenizers";
import { getLlama, LlamaLogLevel } from "node-llama-cpp";
import { expect, test } from "vitest";
import { prepareImport } from "../../src/models/import/import-llama.ts";
import { scratchFolder } from "./loopback.ts";
import { readGguf } from "./read-gguf.ts";
import { CONFIG, SHAPES, safetensors, TOKENIZER, tinyModel, WIDTH, weight, writeFiles } from "./tiny-model.ts";

async function imported(overrides = {}, options = {}) {
  const folder = scratchFolder();
  writeFiles(folder, tinyModel(overrides));
  const path = join(folder, "tiny.gguf");
  await (await prepareImport(folder, { name: "tiny", quant: "Q4_0", ...options }))(path);
  return { path, ...(await readGguf(path)) };
}

function decode({ type, bytes }): number[] {
  const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  if (type === "F32") return Array.from({ length: bytes.length / 4 }, (_, i) => view.getFloat32(i * 4, true));
  const size = type === "Q8_0" ? 34 : 18;
  return Array.from({ length: (bytes.length / size) * 32 }, (_, index) => {
    const [at, i] = [(index >> 5) * size, index & 31];
    const level =
      type === "Q8_0" ? view.getInt8(at + 2 + i) : ((bytes[at + 2 + (i & 15)] >> (i < 16 ? 0 : 4)) & 15) - 8;
    return level * view.getFloat16(at, true);
  });
}

const LLAMA3_TOKENIZER = {
  ...TOKENIZER,
  model: { ...TOKENIZER.model, ignore_merges: true },
  pre_tokenizer: {
    type: "Sequence",
    pretokenizers: [
      {
        type: "Split",
        behavior: "Isolated",
        invert: false,
        pattern: {
          Regex:
            "(?i:'s|'t|'re|'ve|'m|'ll|'d)|[^\\r\\n\\p{L}\\p{N}]?\\p{L}+|\\p{N}{1,3}| ?[^\\s\\p{L}\\p{N}]+[\\r\\n]*|\\s*[\\r\\n]+|\\s+(?!\\S)|\\s+",
        },
      },
      { type: "ByteLevel", add_prefix_space: false, use_regex: false },
    ],
  },
};
const LLAMA3_CONFIG = { ...CONFIG, rope_theta: 500_000, rope_scaling: { rope_type: "llama3", factor: 32 } };

test.each([
  ["SmolLM", TOKENIZER, CONFIG],
  ["Llama 3", LLAMA3_TOKENIZER, LLAMA3_CONFIG],
])("llama.cpp loads an imported %s, and tokenizes as tokenizer.json does", async (_, tokenizer, config) => {
  const { path } = await imported({ "tokenizer.json": tokenizer, "config.json": config });
  await using llama = await getLlama({ gpu: false, build: "never", logLevel: LlamaLogLevel.error });
  const model = await llama.loadModel({ modelPath: path });
  const text = "<|im_start|>hi 1212, it's é 😀\r\n<tool_call>";
  expect(model.tokenize(text, true)).toEqual(new Tokenizer(tokenizer, {}).encode(text).ids);
});

test("carries over the template, sampling and the kinds of token", async () => {
  const { metadata } = await imported({}, { sampling: { topP: 0.75 } });
  expect(metadata).toMatchObject({
    "tokenizer.ggml.pre": "smollm",
    "tokenizer.ggml.eos_token_id": 259,
    "tokenizer.ggml.add_bos_token": false,
    "tokenizer.chat_template": "{{ tools }}{{ messages }}",
    "llama.attention.head_count_kv": 2,
    "general.sampling.temp": 0.5,
    "general.sampling.top_k": 40,
    "general.sampling.top_p": 0.75,
  });
  expect(metadata["tokenizer.ggml.token_type"].slice(257, 262)).toEqual([1, 3, 3, 4, 5]);
});

test("a template in its own file wins, and a post-processor's first token is the BOS", async () => {
  const single = [{ SpecialToken: { id: "<|im_start|>" } }, { Sequence: { id: "A" } }];
  const { metadata } = await imported({
    "chat_template.jinja": Buffer.from("own"),
    "tokenizer.json": { ...TOKENIZER, post_processor: { processors: [{ type: "ByteLevel" }, { single }] } },
  });
  expect(metadata).toMatchObject({
    "tokenizer.chat_template": "own",
    "tokenizer.ggml.bos_token_id": 258,
    "tokenizer.ggml.add_bos_token": true,
  });
});

test.each([
  ["blk.0.ffn_down.weight", "Q4_0", 0.5 / 8],
  ["token_embd.weight", "Q8_0", 0.5 / 200],
  ["output_norm.weight", "F32", 0],
])("%s is stored as %s, within a step of its values", async (name, type, step) => {
  const tensor = (await imported()).tensors[name];
  expect(tensor.type).toBe(type);
  expect(Math.max(...decode(tensor).map((value, i) => Math.abs(value - weight(i))))).toBeLessThanOrEqual(step);
});

test("an output matrix of its own takes the higher precision", async () => {
  const { tensors } = await imported({
    "config.json": { ...CONFIG, tie_word_embeddings: false },
    "model.safetensors": safetensors({ ...SHAPES, "lm_head.weight": SHAPES["model.embed_tokens.weight"] }),
  });
  expect([tensors["token_embd.weight"].type, tensors["output.weight"].type]).toEqual(["Q4_0", "Q8_0"]);
});

test("interleaves the halves of each query and key head, and of no other tensor", async () => {
  const rowNumbers = safetensors(SHAPES, { valueAt: (index) => Math.floor(index / WIDTH) });
  const { tensors } = await imported({ "model.safetensors": rowNumbers }, { quant: "F32" });
  const rows = (name) => decode(tensors[`blk.0.${name}.weight`]).filter((_, i) => i % WIDTH === 0);
  expect(rows("attn_q").slice(48, 54)).toEqual([48, 56, 49, 57, 50, 58]);
  expect(rows("attn_k").slice(12, 20)).toEqual([6, 14, 7, 15, 16, 24, 17, 25]);
  expect(rows("attn_v").slice(0, 4)).toEqual([0, 1, 2, 3]);
});

test("shards of other number types, and a config with a BOM, give the same model", async () => {
  const shapes = Object.entries(SHAPES);
  const sharded = await imported({
    "config.json": Buffer.from(`\uFEFF${JSON.stringify(CONFIG)}\r\n`),
    "model.safetensors": undefined,
    "model-00001-of-00002.safetensors": safetensors(Object.fromEntries(shapes.slice(4)), { dtype: "F16" }),
    "model-00002-of-00002.safetensors": safetensors(Object.fromEntries(shapes.slice(0, 4)), { dtype: "F32" }),
  });
  expect(sharded.tensors).toEqual((await imported()).tensors);
});

test("Llama 3's rope scaling becomes a tensor of factors", async () => {
  const factors = decode((await imported({ "config.json": LLAMA3_CONFIG })).tensors["rope_freqs.weight"]);
  expect(factors).toEqual([1, 1, 1, 1, expect.closeTo(3.292, 3), 32, 32, 32]);
});

const { "model.norm.weight": _, ...withoutNorm } = SHAPES;
const weights = (bytes) => ({ "model.safetensors": bytes });
const config = (changes) => ({ "config.json": { ...CONFIG, ...changes } });
const tokenizer = (changes) => ({ "tokenizer.json": { ...TOKENIZER, ...changes } });

test.each([
  ["UNSUPPORTED", "architecture Qwen3ForCausalLM", config({ architectures: ["Qwen3ForCausalLM"] })],
  ["UNSUPPORTED", "yarn rope scaling", config({ rope_scaling: { type: "yarn" } })],
  ["UNSUPPORTED", "unknown pre-tokenizer (Whitespace)", tokenizer({ pre_tokenizer: { type: "Whitespace" } })],
  ["UNSUPPORTED", "SentencePiece", tokenizer({ pre_tokenizer: null })],
  ["UNSUPPORTED", "normalises text", tokenizer({ normalizer: { type: "NFC" } })],
  ["UNSUPPORTED", "I16 weights", weights(safetensors(SHAPES, { dtype: "I16" }))],
  ["UNSUPPORTED", "tensor extra.bias", weights(safetensors({ ...SHAPES, "extra.bias": [4] }))],
  ["MODEL_DAMAGED", '"hidden_size" is missing', config({ hidden_size: undefined })],
  ["MODEL_DAMAGED", "does not fit config.json", config({ intermediate_size: 128 })],
  ["MODEL_DAMAGED", "more than the model's 200 tokens", config({ vocab_size: 200 })],
  ["MODEL_DAMAGED", "model.norm is missing", weights(safetensors(withoutNorm))],
  ["MODEL_DAMAGED", "cut short", weights(safetensors(SHAPES).subarray(0, -1))],
  ["MODEL_DAMAGED", "no safetensors header", weights(Buffer.from("<!doctype html>"))],
  ["MODEL_DAMAGED", "not finite", weights(safetensors(SHAPES, { valueAt: () => Number.NaN }))],
])("%s: %s", async (code, cause, overrides) => {
  await expect(imported(overrides)).rejects.toMatchObject({ code, message: expect.stringContaining(cause) });
});
