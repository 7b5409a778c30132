import type { DynamicLibrary, WrappedFunction } from "node:ffi";
import { getSystemErrorMessage, getSystemErrorName } from "node:util";

type Argument = number | bigint | string | NodeJS.ArrayBufferView | null;

/** Arguments are passed in registers, so a function ignores those that it does not declare. */
const ARGUMENT_COUNT = 6;
const O_CLOEXEC = 0o2000000;

const functions = new Map<string, WrappedFunction>();
let loaded: { ffi: typeof import("node:ffi"); library: DynamicLibrary; errnoAddress: bigint } | undefined;

/** Loads `node:ffi` on first use, without its ExperimentalWarning. */
export function loadFfi() {
  if (loaded) return loaded;
  const { emitWarning } = process;
  process.emitWarning = () => {};
  try {
    const ffi = process.getBuiltinModule("node:ffi");
    const library = ffi.dlopen(null).lib;
    const errnoFunction = process.platform === "darwin" ? "__error" : "__errno_location";
    loaded = { ffi, library, errnoAddress: library.getFunction(errnoFunction, { return: "pointer" })() };
    return loaded;
  } finally {
    process.emitWarning = emitWarning;
  }
}

/** Calls the C function `name`, for which Node has no API. A negative result throws an error with errno's `code`. */
export function libc(name: string, ...args: Argument[]): number {
  const { ffi, library, errnoAddress } = loadFfi();
  const call = functions.getOrInsertComputed(name, () =>
    library.getFunction(name, { arguments: Array(ARGUMENT_COUNT).fill("pointer"), return: "int32" }),
  );
  const registers = args.map((arg) => (typeof arg === "number" ? BigInt.asUintN(64, BigInt(arg)) : arg));
  const result = Number(call(...registers, ...Array(ARGUMENT_COUNT - args.length).fill(null)));
  if (result >= 0) return result;
  const errno = -ffi.getInt32(errnoAddress);
  throw Object.assign(new Error(`${name}: ${getSystemErrorMessage(errno)}`), { code: getSystemErrorName(errno) });
}

/** A real pipe. Node's own are socket pairs, on which a program cannot open /dev/stdout. */
export function pipe(): { read: number; write: number } {
  const ends = new Int32Array(2);
  // On macOS, Node closes other descriptors as it spawns.
  if (process.platform === "linux") libc("pipe2", ends, O_CLOEXEC);
  else libc("pipe", ends);
  const [read = -1, write = -1] = ends;
  return { read, write };
}
