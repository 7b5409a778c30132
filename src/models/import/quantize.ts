import { GGMLQuantizationType } from "@huggingface/gguf";
import { damaged } from "./source-files.ts";

/** One of ggml's ways to store numbers. `Math.fround` marks each step that ggml takes in 32 bits: the bytes match. */
export interface Encoding {
  type: GGMLQuantizationType;
  blockValues: number;
  blockBytes: number;
  encode(values: Float32Array, out: DataView): void;
}

const BLOCK = 32;
const MAGNITUDE = 0x7fffffff;
const INFINITY = 0x7f800000;

function bitsOf(values: Float32Array): Int32Array {
  return new Int32Array(values.buffer, values.byteOffset, values.length);
}

/** The index of a block's first value of greatest magnitude. Magnitudes order as integers, which needs no branch. */
function peakOf(bits: Int32Array, start: number): number {
  let greatest = 0;
  for (let i = start; i < start + BLOCK; i++) {
    const lead = ((bits[i] as number) & MAGNITUDE) - greatest;
    greatest += lead & ~(lead >> 31);
  }
  if (greatest >= INFINITY) throw damaged("weights file", "it holds values that are not finite");
  let peak = start;
  while (((bits[peak] as number) & MAGNITUDE) !== greatest) peak++;
  return peak;
}

/** From 0 to 15: the level 16, which the peak's opposite reaches, is stepped down. */
function nibble(value: number, inverseScale: number): number {
  const level = Math.fround(Math.fround(value * inverseScale) + 8.5) | 0;
  return level - (level >> 4);
}

const Q4_0: Encoding = {
  type: GGMLQuantizationType.Q4_0,
  blockValues: BLOCK,
  blockBytes: 18,
  encode(values, out) {
    const bits = bitsOf(values);
    for (let start = 0, at = 0; start < values.length; start += BLOCK, at += 18) {
      const scale = Math.fround((values[peakOf(bits, start)] as number) / -8);
      const inverse = scale ? Math.fround(1 / scale) : 0;
      out.setFloat16(at, scale, true);
      for (let i = 0; i < 16; i++) {
        const low = nibble(values[start + i] as number, inverse);
        const high = nibble(values[start + i + 16] as number, inverse);
        out.setUint8(at + 2 + i, low | (high << 4));
      }
    }
  },
};

const Q8_0: Encoding = {
  type: GGMLQuantizationType.Q8_0,
  blockValues: BLOCK,
  blockBytes: 34,
  encode(values, out) {
    const bits = bitsOf(values);
    for (let start = 0, at = 0; start < values.length; start += BLOCK, at += 34) {
      const scale = Math.fround(Math.abs(values[peakOf(bits, start)] as number) / 127);
      const inverse = scale ? Math.fround(1 / scale) : 0;
      out.setFloat16(at, scale, true);
      for (let i = 0; i < BLOCK; i++) {
        // C rounds halves away from zero, and Math.round upwards.
        const level = (Math.fround(Math.abs(values[start + i] as number) * inverse) + 0.5) | 0;
        const sign = (bits[start + i] as number) >> 31;
        out.setInt8(at + 2 + i, (level ^ sign) - sign);
      }
    }
  },
};

const F16: Encoding = {
  type: GGMLQuantizationType.F16,
  blockValues: 1,
  blockBytes: 2,
  encode: (values, out) => new Float16Array(out.buffer, out.byteOffset, values.length).set(values),
};

const F32: Encoding = {
  type: GGMLQuantizationType.F32,
  blockValues: 1,
  blockBytes: 4,
  encode: (values, out) => new Float32Array(out.buffer, out.byteOffset, values.length).set(values),
};

export const ENCODINGS = { Q4_0, Q8_0, F16, F32 };

export function encodedBytes(encoding: Encoding, values: number): number {
  return (values / encoding.blockValues) * encoding.blockBytes;
}
