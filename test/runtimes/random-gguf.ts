import { type Metadata, PLAIN_TEMPLATE, type Tensors, vocabularyFor, writeGguf } from "../support/scripted-gguf.ts";

const WIDTH = 64;
const SQUARE = [WIDTH, WIDTH];
const FEED_FORWARD = { attn_norm: [WIDTH], ffn_gate: SQUARE, ffn_up: SQUARE, ffn_down: SQUARE };
const ATTENTION = { attn_q: SQUARE, attn_k: SQUARE, attn_v: SQUARE, attn_output: SQUARE };
const NORMED = { attn_q_norm: [WIDTH], attn_k_norm: [WIDTH], post_attention_norm: [WIDTH] };

const ARCHITECTURES: Record<string, { settings: Metadata; layers: Record<string, number[]>[] }> = {
  llama: { settings: {}, layers: Array(2).fill({ ...FEED_FORWARD, ...ATTENTION, ffn_norm: [WIDTH] }) },
  // Sliding-window attention.
  gemma3: {
    settings: { "attention.sliding_window": 128 },
    layers: Array(6).fill({ ...FEED_FORWARD, ...ATTENTION, ...NORMED, ffn_norm: [WIDTH], post_ffw_norm: [WIDTH] }),
  },
  // Partly recurrent.
  qwen35: {
    settings: {
      full_attention_interval: 2,
      "rope.dimension_count": 16,
      "rope.dimension_sections": [3, 3, 2, 0],
      "ssm.conv_kernel": 4,
      "ssm.inner_size": 64,
      "ssm.state_size": 32,
      "ssm.time_step_rank": 2,
      "ssm.group_count": 2,
    },
    layers: [
      {
        ...FEED_FORWARD,
        post_attention_norm: [WIDTH],
        attn_qkv: [WIDTH, 3 * WIDTH],
        attn_gate: SQUARE,
        ssm_conv1d: [4, 3 * WIDTH],
        "ssm_dt.bias": [2],
        ssm_a: [2],
        ssm_beta: [WIDTH, 2],
        ssm_alpha: [WIDTH, 2],
        ssm_norm: [32],
        ssm_out: SQUARE,
      },
      { ...FEED_FORWARD, ...ATTENTION, ...NORMED, attn_q: [WIDTH, 2 * WIDTH] },
    ],
  },
};

/** A tiny model with seeded random weights. What it writes depends on the whole prompt, so a wrong state shows. */
export function writeRandomGguf(path: string, architecture: string): Promise<string> {
  const { settings, layers } = ARCHITECTURES[architecture];
  const vocabulary = vocabularyFor(PLAIN_TEMPLATE);
  const shapes = {
    token_embd: [WIDTH, vocabulary.types.size],
    output: [WIDTH, vocabulary.types.size],
    output_norm: [WIDTH],
    ...Object.fromEntries(
      layers.flatMap((layer, index) => Object.entries(layer).map(([name, shape]) => [`blk.${index}.${name}`, shape])),
    ),
  };

  let seed = 1;
  const random = () => {
    seed = (seed * 48_271) % 2_147_483_647;
    return seed / 2_147_483_647 - 0.5;
  };
  const tensors: Tensors = {};
  for (const [name, shape] of Object.entries(shapes)) {
    const length = shape.reduce((a, b) => a * b);
    const data = Float32Array.from({ length }, (_, index) => {
      if (name.endsWith("norm")) return 1;
      if (name.endsWith("ssm_a")) return -0.01;
      // Only printable ASCII is ever written, so that a reply reads back as the same tokens.
      if (name === "output" && (index < 33 * WIDTH || index >= 127 * WIDTH)) return 0;
      return random() / 2;
    });
    tensors[/(bias|ssm_a)$/.test(name) ? name : `${name}.weight`] = { shape, data };
  }

  const own = {
    context_length: 4096,
    embedding_length: WIDTH,
    feed_forward_length: WIDTH,
    block_count: layers.length,
    "attention.head_count": 1,
    "attention.head_count_kv": 1,
    "attention.layer_norm_rms_epsilon": 1e-6,
    ...settings,
  };
  const prefixed = Object.fromEntries(Object.entries(own).map(([key, value]) => [`${architecture}.${key}`, value]));
  return writeGguf(path, { "general.architecture": architecture, ...prefixed, ...vocabulary.metadata() }, tensors);
}
