import { z } from "zod";
import { field, type Metadata } from "./gguf-writer.ts";
import type { LlamaConfig } from "./llama-config.ts";
import { PreTokenizer, preTokenizerName } from "./pre-tokenizer.ts";
import { damaged, readJson, readText, unsupported } from "./source-files.ts";

const id = z.int().nonnegative();
const Template = z.object({
  single: z.array(z.object({ SpecialToken: z.object({ id: z.string() }).optional() })).optional(),
});

const Tokenizer = z.object({
  added_tokens: z.array(z.object({ id, content: z.string(), special: z.boolean() })).default([]),
  normalizer: z.object({ type: z.string() }).nullish(),
  pre_tokenizer: PreTokenizer.nullish(),
  post_processor: Template.extend({ processors: z.array(Template).optional() }).nullish(),
  model: z.object({
    type: z.literal("BPE"),
    byte_fallback: z.boolean().default(false),
    ignore_merges: z.boolean().default(false),
    // Kept as it was parsed: a copy would lose a token named `__proto__`.
    vocab: z.custom<Record<string, number>>((vocab) => z.record(z.string(), id).safeParse(vocab).success),
    merges: z.array(z.union([z.string(), z.tuple([z.string(), z.string()]).transform((pair) => pair.join(" "))])),
  }),
});

const token = z.union([z.string(), z.object({ content: z.string() }).transform(({ content }) => content)]).nullish();
const TokenizerConfig = z.object({
  bos_token: token,
  eos_token: token,
  unk_token: token,
  pad_token: token,
  chat_template: z.union([z.string(), z.array(z.object({ name: z.string(), template: z.string() }))]).nullish(),
});

const TOKEN_TYPE = { normal: 1, control: 3, userDefined: 4, unused: 5 };

/** The vocabulary and chat template of a byte-level BPE tokenizer. */
export async function tokenizerMetadata(folder: string, model: LlamaConfig): Promise<Metadata> {
  const tokenizer = await readJson(folder, "tokenizer.json", Tokenizer);
  const config = await readJson(folder, "tokenizer_config.json", TokenizerConfig);
  if (tokenizer.model.byte_fallback || !tokenizer.pre_tokenizer) throw unsupported("a SentencePiece tokenizer");
  if (tokenizer.normalizer) throw unsupported(`a tokenizer that normalises text (${tokenizer.normalizer.type})`);
  const pre = preTokenizerName(tokenizer.pre_tokenizer, tokenizer.model.ignore_merges);

  const { tokens, types } = vocabulary(tokenizer, model.vocab_size);
  const idOf = (text?: string | null) => (text && tokens.includes(text) ? tokens.indexOf(text) : undefined);
  const processors = tokenizer.post_processor?.processors ?? [tokenizer.post_processor];
  const opening = processors.find((processor) => processor?.single)?.single?.[0]?.SpecialToken?.id;
  return {
    "tokenizer.ggml.model": field.text("gpt2"),
    "tokenizer.ggml.pre": field.text(pre),
    "tokenizer.ggml.tokens": field.texts(tokens),
    "tokenizer.ggml.token_type": field.integers(types),
    "tokenizer.ggml.merges": field.texts(tokenizer.model.merges),
    "tokenizer.ggml.bos_token_id": field.count(idOf(opening ?? config.bos_token) ?? model.bos_token_id),
    "tokenizer.ggml.eos_token_id": field.count(idOf(config.eos_token) ?? [model.eos_token_id].flat()[0]),
    "tokenizer.ggml.unknown_token_id": field.count(idOf(config.unk_token)),
    "tokenizer.ggml.padding_token_id": field.count(idOf(config.pad_token)),
    "tokenizer.ggml.add_bos_token": field.flag(opening !== undefined),
    // Otherwise llama.cpp may drop the space before punctuation from what the model wrote.
    "tokenizer.ggml.clean_spaces": field.flag(false),
    ...templates((await readText(folder, "chat_template.jinja")) ?? config.chat_template),
  };
}

function vocabulary(tokenizer: z.infer<typeof Tokenizer>, size: number): { tokens: string[]; types: number[] } {
  const tokens = Array.from({ length: size }, (_, index) => `[PAD${index}]`);
  const types = tokens.map(() => TOKEN_TYPE.unused);
  const put = (index: number, text: string, type: number) => {
    if (index >= size) throw damaged("tokenizer.json", `it has more than the model's ${size} tokens`);
    tokens[index] = text;
    types[index] = type;
  };
  for (const [text, index] of Object.entries(tokenizer.model.vocab)) put(index, text, TOKEN_TYPE.normal);
  for (const { id, content, special } of tokenizer.added_tokens) {
    // Some models forget to mark their turn markers as special, which would let a user's text produce them.
    const control = special || /^<[|｜].*[|｜]>$/.test(content);
    put(id, content, control ? TOKEN_TYPE.control : TOKEN_TYPE.userDefined);
  }
  return { tokens, types };
}

function templates(source: z.infer<typeof TokenizerConfig>["chat_template"]): Metadata {
  if (!Array.isArray(source)) return { "tokenizer.chat_template": field.text(source) };
  const named = (wanted: string) => field.text(source.find(({ name }) => name === wanted)?.template);
  return { "tokenizer.chat_template": named("default"), "tokenizer.chat_template.tool_use": named("tool_use") };
}
