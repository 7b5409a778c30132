import type { GgufTensor } from "./gguf-writer.ts";
import { type LlamaConfig, ropeFactors } from "./llama-config.ts";
import { ENCODINGS, type Encoding } from "./quantize.ts";
import type { SourceTensor } from "./safetensors.ts";
import { damaged, unsupported } from "./source-files.ts";

interface Slot {
  from: string;
  to: string;
  shape: number[];
  /** Its rows are rotated by position. */
  rotary?: boolean;
}

function slotsOf(config: LlamaConfig): Slot[] {
  const { hidden_size: width, intermediate_size: inner, vocab_size: tokens } = config;
  const queries = config.num_attention_heads * config.head_dim;
  const keys = config.num_key_value_heads * config.head_dim;
  const layer: Slot[] = [
    { from: "input_layernorm", to: "attn_norm", shape: [width] },
    { from: "self_attn.q_proj", to: "attn_q", shape: [queries, width], rotary: true },
    { from: "self_attn.k_proj", to: "attn_k", shape: [keys, width], rotary: true },
    { from: "self_attn.v_proj", to: "attn_v", shape: [keys, width] },
    { from: "self_attn.o_proj", to: "attn_output", shape: [width, queries] },
    { from: "post_attention_layernorm", to: "ffn_norm", shape: [width] },
    { from: "mlp.gate_proj", to: "ffn_gate", shape: [inner, width] },
    { from: "mlp.up_proj", to: "ffn_up", shape: [inner, width] },
    { from: "mlp.down_proj", to: "ffn_down", shape: [width, inner] },
  ];
  const layers = Array.from({ length: config.num_hidden_layers }, (_, index) =>
    layer.map((slot) => ({ ...slot, from: `model.layers.${index}.${slot.from}`, to: `blk.${index}.${slot.to}` })),
  );
  return [
    { from: "model.embed_tokens", to: "token_embd", shape: [tokens, width] },
    ...layers.flat(),
    { from: "model.norm", to: "output_norm", shape: [width] },
    ...(config.tie_word_embeddings ? [] : [{ from: "lm_head", to: "output", shape: [tokens, width] }]),
  ];
}

/** The model's tensors under llama.cpp's names and in its row order. Each must be present and of the right shape. */
export function llamaTensors(config: LlamaConfig, source: Map<string, SourceTensor>, encoding: Encoding): GgufTensor[] {
  const slots = slotsOf(config);
  const expected = new Set(["lm_head.weight", ...slots.map(({ from }) => `${from}.weight`)]);
  const unknown = source.keys().find((name) => !expected.has(name) && !name.endsWith(".rotary_emb.inv_freq"));
  if (unknown) throw unsupported(`the tensor ${unknown}`);

  const output = config.tie_word_embeddings ? "token_embd" : "output";
  const tensors = slots.map(({ from, to, shape, rotary }): GgufTensor => {
    const tensor = source.get(`${from}.weight`);
    if (!tensor) throw damaged("weights file", `${from} is missing`);
    if (tensor.shape.join() !== shape.join()) throw damaged("weights file", `${from} does not fit config.json`);
    const width = shape.at(-1) as number;
    return {
      name: `${to}.weight`,
      shape,
      encoding: encodingFor(shape, to === output, encoding),
      unit: rotary ? config.head_dim * width : width,
      read: rotary ? interleaving(tensor, config.head_dim, width) : tensor.read,
    };
  });
  return config.rope.type === "llama3" ? [ropeTensor(config), ...tensors] : tensors;
}

function encodingFor([, width]: number[], isOutput: boolean, wanted: Encoding): Encoding {
  if (width === undefined) return ENCODINGS.F32;
  if (width % wanted.blockValues !== 0) return ENCODINGS.F16;
  // Every logit comes straight from the output matrix, so its errors cost the most.
  return isOutput && wanted === ENCODINGS.Q4_0 ? ENCODINGS.Q8_0 : wanted;
}

/** Transformers rotates each row of a head with the row half a head later; llama.cpp rotates neighbours. */
function interleaving(tensor: SourceTensor, headRows: number, width: number): SourceTensor["read"] {
  return async (start, values) => {
    await tensor.read(start, values);
    const head = new Float32Array(headRows * width);
    for (let at = 0; at < values.length; at += head.length) {
      head.set(values.subarray(at, at + head.length));
      for (let row = 0; row < headRows; row++) {
        const from = (row >> 1) + (row & 1) * (headRows / 2);
        values.set(head.subarray(from * width, (from + 1) * width), at + row * width);
      }
    }
  };
}

function ropeTensor(config: LlamaConfig): GgufTensor {
  const factors = ropeFactors(config);
  return {
    name: "rope_freqs.weight",
    shape: [factors.length],
    encoding: ENCODINGS.F32,
    unit: factors.length,
    read: async (_, values) => values.set(factors),
  };
}
