import { open } from "node:fs/promises";
import { type GGUFTypedMetadata, GGUFValueType, type MetadataValue, serializeGgufMetadata } from "@huggingface/gguf";
import { type Encoding, encodedBytes } from "./quantize.ts";
import { type SourceTensor, valueCount } from "./safetensors.ts";

export interface GgufTensor extends SourceTensor {
  name: string;
  encoding: Encoding;
  /** Reads begin and end at multiples of this many values. */
  unit: number;
}

interface Field {
  value: MetadataValue;
  type: GGUFValueType;
  subType?: GGUFValueType;
}

/** An undefined field is left out. */
export type Metadata = Record<string, Field | undefined>;

function fieldOf<T extends MetadataValue>(type: GGUFValueType, subType?: GGUFValueType) {
  return (value: T | null | undefined): Field | undefined => (value == null ? undefined : { value, type, subType });
}

export const field = {
  text: fieldOf<string>(GGUFValueType.STRING),
  flag: fieldOf<boolean>(GGUFValueType.BOOL),
  count: fieldOf<number>(GGUFValueType.UINT32),
  integer: fieldOf<number>(GGUFValueType.INT32),
  float: fieldOf<number>(GGUFValueType.FLOAT32),
  texts: fieldOf<string[]>(GGUFValueType.ARRAY, GGUFValueType.STRING),
  integers: fieldOf<number[]>(GGUFValueType.ARRAY, GGUFValueType.INT32),
};

const ALIGNMENT = 32;
/** Small enough to stay in the processor's cache between reading and encoding. */
const PIECE_VALUES = 1 << 19;

function aligned(bytes: number): number {
  return Math.ceil(bytes / ALIGNMENT) * ALIGNMENT;
}

function tensorBytes({ encoding, shape }: GgufTensor): number {
  return encodedBytes(encoding, valueCount(shape));
}

/** Writes one piece at a time, so memory does not grow with the model. `onPiece` may throw to stop. */
export async function writeGguf(
  path: string,
  metadata: Metadata,
  tensors: GgufTensor[],
  onPiece: (done: number, total: number) => void,
): Promise<void> {
  await using file = await open(path, "w");
  await file.appendFile(header(metadata, tensors));

  const capacity = Math.max(PIECE_VALUES, ...tensors.map(({ unit }) => unit));
  const values = new Float32Array(capacity);
  const encoded = new Uint8Array(values.byteLength);
  const total = tensors.reduce((sum, tensor) => sum + tensorBytes(tensor), 0);
  let done = 0;
  for (const tensor of tensors) {
    const length = valueCount(tensor.shape);
    const step = capacity - (capacity % tensor.unit);
    for (let start = 0; start < length; start += step) {
      const piece = values.subarray(0, Math.min(step, length - start));
      const bytes = encodedBytes(tensor.encoding, piece.length);
      await tensor.read(start, piece);
      tensor.encoding.encode(piece, new DataView(encoded.buffer));
      await file.appendFile(encoded.subarray(0, bytes));
      done += bytes;
      onPiece(done, total);
    }
    await file.appendFile(padding(tensorBytes(tensor)));
  }
  await file.sync();
}

function padding(bytes: number): Buffer {
  return Buffer.alloc(aligned(bytes) - bytes);
}

function header(metadata: Metadata, tensors: GgufTensor[]): Buffer {
  const fields = Object.entries(metadata).filter(([, value]) => value);
  const typed = {
    version: { value: 3, type: GGUFValueType.UINT32 },
    tensor_count: { value: BigInt(tensors.length), type: GGUFValueType.UINT64 },
    kv_count: { value: BigInt(fields.length), type: GGUFValueType.UINT64 },
    ...Object.fromEntries(fields),
  } as GGUFTypedMetadata;
  // The tensor table follows the metadata directly, so the library must not pad it.
  const parts = [serializeGgufMetadata(typed, { alignment: 1 })];
  let offset = 0;
  for (const tensor of tensors) {
    const name = Buffer.from(tensor.name);
    const dimensions = tensor.shape.toReversed().map(uint64);
    parts.push(uint64(name.length), name, uint32(dimensions.length), ...dimensions);
    parts.push(uint32(tensor.encoding.type), uint64(offset));
    offset += aligned(tensorBytes(tensor));
  }
  const unpadded = Buffer.concat(parts);
  return Buffer.concat([unpadded, padding(unpadded.length)]);
}

function uint32(value: number): Uint8Array {
  return new Uint8Array(Uint32Array.of(value).buffer);
}

function uint64(value: number): Uint8Array {
  return new Uint8Array(BigUint64Array.of(BigInt(value)).buffer);
}
