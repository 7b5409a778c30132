import { readFileSync } from "node:fs";
import { GGMLQuantizationType, gguf } from "@huggingface/gguf";

const BYTES_PER_VALUE = { F32: 4, F16: 2, Q8_0: 34 / 32, Q4_0: 18 / 32 };

export async function readGguf(path: string) {
  const { metadata, tensorInfos, tensorDataOffset } = await gguf(path, { allowLocalFile: true });
  const file = readFileSync(path);
  const tensors = tensorInfos.map(({ name, dtype, shape, offset }) => {
    const type = GGMLQuantizationType[dtype];
    const start = Number(tensorDataOffset + offset);
    const bytes = file.subarray(start, start + Number(shape.reduce((a, b) => a * b)) * BYTES_PER_VALUE[type]);
    return [name, { type, shape: shape.map(Number), bytes }];
  });
  return { metadata, tensors: Object.fromEntries(tensors) };
}
