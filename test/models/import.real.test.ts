import { hash } from "node:crypto";
import { globSync, readFileSync } from "node:fs";
import { json } from "node:stream/consumers";
import { Tokenizer } from "@huggingface/tokenizers";
import { getLlama, LlamaLogLevel } from "node-llama-cpp";
import { expect, test } from "vitest";
import { HubRepository } from "../../src/models/hub.ts";
import { pullModel } from "../../src/models/pull.ts";
import { SMALL_MODEL } from "../support/reference-model.ts";
import { scratchFolder } from "./loopback.ts";
import { readGguf } from "./read-gguf.ts";

// The same digests of llama.cpp's own conversion, which needs PyTorch and so is recorded:
//   convert_hf_to_gguf.py SmolLM2-135M-Instruct --outtype f32 --outfile f32.gguf   (v0.9.0)
//   llama-quantize f32.gguf reference.gguf Q4_0                                    (b9222)
const REFERENCE = {
  tensors: "d792fb064726e828fef43452597d791426c53e9f32d84bc6ccacd4bd6edabecb",
  vocabulary: "7e8f2b2a1efc7c92f84b96c217c532f03cde2f9ce659db02b29c48e9332d18c0",
};

function digests({ tensors, metadata }) {
  const lines = Object.entries(tensors).map(
    ([name, { type, shape, bytes }]) => `${name} ${type} ${shape} ${hash("sha256", bytes)}`,
  );
  const vocabulary = ["tokens", "token_type", "merges"].map((key) => metadata[`tokenizer.ggml.${key}`]);
  return { tensors: hash("sha256", lines.sort().join("\n")), vocabulary: hash("sha256", JSON.stringify(vocabulary)) };
}

const TEXTS = [
  '<|im_start|>assistant\n<tool_call>[{"name": "lookup_stock", "arguments": {"sku": "A-104", "n": 1234567}}]</tool_call><|im_end|>',
  "It's 3.14159 , isn't it ?  \t two  spaces\r\n\r\nnaïve 東京 Привет 👩‍🔬 ½ ٣",
  ...globSync("src/models/**/*.ts").map((path) => readFileSync(path, "utf8")),
];

test("a model pulled from Hugging Face equals llama.cpp's conversion, and tokenizes as its tokenizer.json", async () => {
  const { file } = await pullModel(SMALL_MODEL, { home: scratchFolder(), confirmDownload: async () => true });
  expect(digests(await readGguf(file))).toEqual(REFERENCE);

  await using hub = new HubRepository(SMALL_MODEL.repo);
  const tokenizer = new Tokenizer(await json(hub.read("tokenizer.json", 0)), {});
  await using llama = await getLlama({ gpu: false, build: "never", logLevel: LlamaLogLevel.error });
  const model = await llama.loadModel({ modelPath: file });
  for (const text of TEXTS) {
    const tokens = model.tokenize(text, true);
    expect(tokens).toEqual(tokenizer.encode(text).ids);
    expect(model.detokenize(tokens, true)).toBe(text);
  }
});
