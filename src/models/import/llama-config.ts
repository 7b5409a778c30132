import { z } from "zod";
import { field, type Metadata } from "./gguf-writer.ts";
import { readJson, unsupported } from "./source-files.ts";

const size = z.int().positive();
const Architecture = z.object({ architectures: z.array(z.string()), quantization_config: z.unknown().optional() });

const Rope = z.object({
  type: z.string().optional(),
  rope_type: z.string().optional(),
  rope_theta: z.number().optional(),
  factor: z.number().default(8),
  low_freq_factor: z.number().default(1),
  high_freq_factor: z.number().default(4),
  original_max_position_embeddings: size.default(8192),
});

const Config = z
  .object({
    vocab_size: size.max(2 ** 22),
    hidden_size: size,
    intermediate_size: size,
    num_hidden_layers: size.max(1024),
    num_attention_heads: size,
    num_key_value_heads: size.nullish(),
    head_dim: size.nullish(),
    hidden_act: z.string().default("silu"),
    max_position_embeddings: size,
    rms_norm_eps: z.number(),
    tie_word_embeddings: z.boolean().default(false),
    bos_token_id: z.int().nullish(),
    eos_token_id: z.union([z.int(), z.array(z.int())]).nullish(),
    rope_theta: z.number().default(10_000),
    rope_scaling: Rope.nullish(),
    rope_parameters: Rope.nullish(),
  })
  .transform(({ rope_theta, rope_scaling, rope_parameters, ...config }) => {
    const rope = rope_parameters ?? rope_scaling ?? Rope.parse({});
    return {
      ...config,
      num_key_value_heads: config.num_key_value_heads ?? config.num_attention_heads,
      head_dim: config.head_dim ?? config.hidden_size / config.num_attention_heads,
      rope: { ...rope, type: rope.rope_type ?? rope.type ?? "default", theta: rope.rope_theta ?? rope_theta },
    };
  });

export type LlamaConfig = z.infer<typeof Config>;

export async function readLlamaConfig(folder: string): Promise<LlamaConfig> {
  const { architectures, quantization_config } = await readJson(folder, "config.json", Architecture);
  if (architectures[0] !== "LlamaForCausalLM") throw unsupported(`the architecture ${architectures[0]}`);
  if (quantization_config) throw unsupported("weights that are already quantised");
  const config = await readJson(folder, "config.json", Config);
  if (config.hidden_act !== "silu") throw unsupported(`the activation ${config.hidden_act}`);
  if (!["default", "llama3"].includes(config.rope.type)) throw unsupported(`${config.rope.type} rope scaling`);
  return config;
}

export function llamaMetadata(config: LlamaConfig): Metadata {
  return {
    "general.architecture": field.text("llama"),
    "llama.vocab_size": field.count(config.vocab_size),
    "llama.block_count": field.count(config.num_hidden_layers),
    "llama.context_length": field.count(config.max_position_embeddings),
    "llama.embedding_length": field.count(config.hidden_size),
    "llama.feed_forward_length": field.count(config.intermediate_size),
    "llama.attention.head_count": field.count(config.num_attention_heads),
    "llama.attention.head_count_kv": field.count(config.num_key_value_heads),
    "llama.attention.key_length": field.count(config.head_dim),
    "llama.attention.value_length": field.count(config.head_dim),
    "llama.attention.layer_norm_rms_epsilon": field.float(config.rms_norm_eps),
    "llama.rope.dimension_count": field.count(config.head_dim),
    "llama.rope.freq_base": field.float(config.rope.theta),
  };
}

/** Llama 3 stretches slow rotations by the full factor, leaves fast ones alone, and blends those between. */
export function ropeFactors({ rope, head_dim }: LlamaConfig): Float32Array {
  return Float32Array.from({ length: head_dim / 2 }, (_, pair) => {
    const wavelength = 2 * Math.PI * rope.theta ** ((2 * pair) / head_dim);
    const turns = rope.original_max_position_embeddings / wavelength;
    const blend = (turns - rope.low_freq_factor) / (rope.high_freq_factor - rope.low_freq_factor);
    const kept = Math.min(1, Math.max(0, blend));
    return 1 / ((1 - kept) / rope.factor + kept);
  });
}
