import { type FileHandle, open, readdir } from "node:fs/promises";
import { join } from "node:path";
import { z } from "zod";
import { damaged, parseJson, unsupported } from "./source-files.ts";

export interface SourceTensor {
  /** Outermost dimension first. */
  shape: number[];
  /** Fills `values` with the tensor's values from index `start` on. */
  read(start: number, values: Float32Array): Promise<void>;
}

interface NumberType {
  bytes: number;
  widen(stored: ArrayBuffer, values: Float32Array): void;
}

const NUMBER_TYPES = new Map<string, NumberType>([
  ["F32", { bytes: 4, widen: (stored, values) => values.set(new Float32Array(stored, 0, values.length)) }],
  ["F16", { bytes: 2, widen: (stored, values) => values.set(new Float16Array(stored, 0, values.length)) }],
  ["BF16", { bytes: 2, widen: widenBrainFloats }],
]);

/** A brain float is the upper half of a 32-bit float. */
function widenBrainFloats(stored: ArrayBuffer, values: Float32Array): void {
  const halves = new Uint16Array(stored, 0, values.length);
  const bits = new Int32Array(values.buffer, values.byteOffset, values.length);
  for (let i = 0; i < halves.length; i++) bits[i] = (halves[i] as number) << 16;
}

/** The format's own limit. */
const MAX_HEADER_BYTES = 100_000_000;
const count = z.int().nonnegative();
const Header = z
  .object({ __metadata__: z.unknown().optional() })
  .catchall(z.object({ dtype: z.string(), shape: z.array(count), data_offsets: z.tuple([count, count]) }));

export function isWeightsFile(name: string): boolean {
  return /^model(-\d+-of-\d+)?\.safetensors$/.test(name);
}

export function valueCount(shape: number[]): number {
  return shape.reduce((product, size) => product * size, 1);
}

/** The tensors of all shards in a folder, to be read one piece at a time until `files` is disposed of. */
export async function openTensors(folder: string, files: AsyncDisposableStack): Promise<Map<string, SourceTensor>> {
  const tensors = new Map<string, SourceTensor>();
  let scratch = new ArrayBuffer(0);
  for (const name of (await readdir(folder)).filter(isWeightsFile)) {
    const file = files.use(await open(join(folder, name)));
    const { entries, dataStart, dataBytes } = await readHeader(file, name);
    for (const [tensor, { dtype, shape, data_offsets }] of entries) {
      const type = NUMBER_TYPES.get(dtype);
      if (!type) throw unsupported(`${dtype} weights`);
      const [begin, end] = data_offsets;
      if (end > dataBytes) throw damaged(name, "it is cut short");
      if (end - begin !== valueCount(shape) * type.bytes) throw damaged(name, `${tensor} does not fit its shape`);
      tensors.set(tensor, {
        shape,
        async read(start, values) {
          const length = values.length * type.bytes;
          if (scratch.byteLength < length) scratch = new ArrayBuffer(length);
          const position = dataStart + begin + start * type.bytes;
          const { bytesRead } = await file.read(new Uint8Array(scratch), 0, length, position);
          if (bytesRead < length) throw damaged(name, "it is cut short");
          type.widen(scratch, values);
        },
      });
    }
  }
  return tensors;
}

async function readHeader(file: FileHandle, name: string) {
  const { size } = await file.stat();
  const length = Number((await file.read(Buffer.alloc(8), 0, 8, 0)).buffer.readBigUInt64LE());
  if (length > Math.min(size - 8, MAX_HEADER_BYTES)) throw damaged(name, "it has no safetensors header");
  const { buffer } = await file.read(Buffer.alloc(length), 0, length, 8);
  const { __metadata__, ...entries } = parseJson(buffer.toString(), name, Header);
  return { entries: Object.entries(entries), dataStart: 8 + length, dataBytes: size - 8 - length };
}
