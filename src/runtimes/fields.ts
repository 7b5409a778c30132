import { isObject, type JsonObject } from "../protocol/json.ts";

// Servers and model files leave fields out, or fill them with null: these read what is there.

export const asObject = (value: unknown): JsonObject => (isObject(value) ? value : {});

export const asObjects = (value: unknown): JsonObject[] => (Array.isArray(value) ? value.filter(isObject) : []);

export const asString = (value: unknown): string => (typeof value === "string" ? value : "");

export const asNumber = (value: unknown): number | undefined =>
  typeof value === "number" && Number.isFinite(value) ? value : undefined;
