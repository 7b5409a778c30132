import { readSync } from "node:fs";

const WINDOW_BYTES = 1 << 20;
const MAX_ENTRIES = 100_000;
const MAX_LIST_LENGTH = 10_000_000;
const [STRING, ARRAY] = [8, 9];
/** By GGUF value type. */
const SCALAR_BYTES = [1, 1, 2, 2, 4, 4, 4, 1, undefined, undefined, 8, 8, 8];

/**
 * Whether a GGUF header holds together and ends inside its file. node-llama-cpp believes any count that it reads,
 * and a damaged one keeps it busy for ever.
 */
export function hasSoundHeader(fd: number, size: number): boolean {
  const window = Buffer.alloc(WINDOW_BYTES);
  let windowStart = -WINDOW_BYTES;
  let position = "GGUF".length;

  function atMost(limit: number, value: number): number {
    if (value > limit) throw new RangeError("Out of bounds");
    return value;
  }
  function skip(bytes: number): void {
    position = atMost(size, position + bytes);
  }
  function u32(): number {
    if (position + 4 > windowStart + WINDOW_BYTES) {
      windowStart = position;
      readSync(fd, window, 0, WINDOW_BYTES, position);
    }
    skip(4);
    return window.readUInt32LE(position - 4 - windowStart);
  }
  const u64 = () => u32() + u32() * 2 ** 32;

  function skipValue(type: number): void {
    if (type !== ARRAY) {
      skip(type === STRING ? u64() : (SCALAR_BYTES[type] ?? Infinity));
      return;
    }
    const itemType = u32();
    for (let left = atMost(MAX_LIST_LENGTH, u64()); left > 0; left--) skipValue(itemType);
  }

  try {
    if (![2, 3].includes(u32())) return false;
    const [tensors, keys] = [atMost(MAX_ENTRIES, u64()), atMost(MAX_ENTRIES, u64())];
    for (let left = keys; left > 0; left--) {
      skipValue(STRING);
      skipValue(u32());
    }
    for (let left = tensors; left > 0; left--) {
      skipValue(STRING);
      // Its dimensions, type and offset.
      skip(atMost(4, u32()) * 8 + 4 + 8);
    }
    return true;
  } catch (error) {
    if (error instanceof RangeError) return false;
    throw error;
  }
}
