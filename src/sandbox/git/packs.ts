import { hash } from "node:crypto";
import { crc32, deflateSync } from "node:zlib";
import type { Repository } from "./repository.ts";

type ObjectFormat = Repository["objectFormat"];

const INDEX_HEADER = Buffer.from("ff744f6300000002", "hex");
const ID_TABLE_OFFSET = INDEX_HEADER.length + 256 * 4;
const BLOB_TYPE = 3;

/** A version 2 pack index, as described in gitformat-pack(5). */
export class PackIndex {
  readonly #bytes: Buffer;
  readonly #idLength: number;
  readonly #objectCount: number;

  constructor(bytes: Buffer, format: ObjectFormat) {
    this.#bytes = bytes;
    this.#idLength = format === "sha1" ? 20 : 32;
    this.#objectCount = bytes.readUInt32BE(ID_TABLE_OFFSET - 4);
    const minLength = ID_TABLE_OFFSET + this.#objectCount * (this.#idLength + 8);
    if (!bytes.subarray(0, INDEX_HEADER.length).equals(INDEX_HEADER) || bytes.length < minLength) {
      throw new Error("The pack index is truncated, or its version is not 2.");
    }
  }

  has(id: string): boolean {
    let [low, high] = [0, this.#objectCount];
    while (low < high) {
      const middle = (low + high) >>> 1;
      if (this.#getId(middle) < id) low = middle + 1;
      else high = middle;
    }
    return low < this.#objectCount && this.#getId(low) === id;
  }

  /** Returns the object ids in pack order, in which git reads them fastest. */
  listIds(): string[] {
    const offsetTable = ID_TABLE_OFFSET + this.#objectCount * (this.#idLength + 4);
    const getOffset = (index: number) => this.#bytes.readUInt32BE(offsetTable + index * 4);
    return Array.from({ length: this.#objectCount }, (_, index) => index)
      .sort((a, b) => getOffset(a) - getOffset(b))
      .map((index) => this.#getId(index));
  }

  #getId(index: number): string {
    const offset = ID_TABLE_OFFSET + index * this.#idLength;
    return this.#bytes.toString("hex", offset, offset + this.#idLength);
  }
}

/** Returns a blob as git hashes it and, after compression, stores it in a loose object. */
export function serializeBlob(content: Buffer): Buffer {
  return Buffer.concat([Buffer.from(`blob ${content.length}\0`), content]);
}

/** Builds a pack that stores each of `blobs` under the given id, which need not be the hash of its content. */
export function buildPack(blobs: Map<string, Buffer>, format: ObjectFormat): { pack: Buffer; index: Buffer } {
  const appendChecksum = (parts: Buffer[]) => {
    const body = Buffer.concat(parts);
    return Buffer.concat([body, hash(format, body, "buffer")]);
  };
  const sortedBlobs = [...blobs].sort(([a], [b]) => (a < b ? -1 : 1));
  const ids = sortedBlobs.map(([id]) => Buffer.from(id, "hex"));
  const entries = sortedBlobs.map(([, content]) => encodePackEntry(content));
  const header = Buffer.concat([Buffer.from("PACK"), encodeIntegers([2, entries.length])]);
  const pack = appendChecksum([header, ...entries]);

  const fanout = Array.from({ length: 256 }, (_, byte) => ids.findLastIndex((id) => id.readUInt8() <= byte) + 1);
  const offsets = [header.length];
  for (const entry of entries.slice(0, -1)) offsets.push((offsets.at(-1) ?? 0) + entry.length);
  const tables = [encodeIntegers(entries.map((entry) => crc32(entry))), encodeIntegers(offsets)];
  const packChecksum = pack.subarray(format === "sha1" ? -20 : -32);
  return { pack, index: appendChecksum([INDEX_HEADER, encodeIntegers(fanout), ...ids, ...tables, packChecksum]) };
}

function encodePackEntry(content: Buffer): Buffer {
  const header = [(BLOB_TYPE << 4) | (content.length & 15)];
  for (let size = content.length >>> 4; size > 0; size >>>= 7) header.push(size & 127);
  const continuedHeader = header.map((byte, index) => (index < header.length - 1 ? byte | 128 : byte));
  return Buffer.concat([Buffer.from(continuedHeader), deflateSync(content)]);
}

function encodeIntegers(values: number[]): Buffer {
  const bytes = Buffer.alloc(values.length * 4);
  for (const [index, value] of values.entries()) bytes.writeUInt32BE(value, index * 4);
  return bytes;
}
