export type Json = null | boolean | number | string | Json[] | JsonObject;
export type JsonObject = { [key: string]: Json };

/** Schemas come from users and servers, so each keyword is unknown until it is checked. */
export type JsonSchema = { readonly [keyword: string]: unknown };

export type Awaitable<T> = T | Promise<T>;

export function isObject(value: unknown): value is JsonObject {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** The object that the text holds, if it is JSON and holds one. */
export function parseObject(text: string): JsonObject | undefined {
  try {
    const value: unknown = JSON.parse(text);
    return isObject(value) ? value : undefined;
  } catch {
    return undefined;
  }
}

/** JSON text that is the same for equal values, whatever the order of their keys. */
export function canonicalJson(value: unknown): string {
  return JSON.stringify(value, (_, item: unknown) =>
    isObject(item) ? Object.fromEntries(Object.entries(item).sort(([a], [b]) => (a < b ? -1 : 1))) : item,
  );
}

type Defined<T> = { [Key in keyof T]?: Exclude<T[Key], undefined> };

/** A copy without the keys whose value is undefined, so that spreading it overrides only what was set. */
export function defined<T extends object>(values: T | undefined): Defined<T> {
  return Object.fromEntries(Object.entries(values ?? {}).filter(([, value]) => value !== undefined)) as Defined<T>;
}
