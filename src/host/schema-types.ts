import type { StandardSchemaV1 } from "@standard-schema/spec";
import type { Json, JsonObject } from "../protocol/json.ts";

/** The type of what a schema accepts. A part of a JSON Schema that this does not follow, such as `$ref`, is `Json`. */
export type Infer<Schema> = Schema extends StandardSchemaV1 ? StandardSchemaV1.InferOutput<Schema> : FromJson<Schema>;

type FromJson<Schema> = Schema extends { const: infer Value }
  ? Value
  : Schema extends { enum: readonly (infer Value)[] }
    ? Value
    : Schema extends { type: infer Type }
      ? FromType<Type extends readonly (infer Each)[] ? Each : Type, Schema>
      : Schema extends { anyOf: readonly (infer Branch)[] } | { oneOf: readonly (infer Branch)[] }
        ? FromJson<Branch>
        : Json;

type Primitives = { string: string; number: number; integer: number; boolean: boolean; null: null };

type FromType<Type, Schema> = Type extends keyof Primitives
  ? Primitives[Type]
  : Type extends "array"
    ? (Schema extends { items: infer Item } ? FromJson<Item> : Json)[]
    : Type extends "object"
      ? FromObject<Schema, Schema extends { required: readonly (infer Key)[] } ? Key : never>
      : Json;

type FromObject<Schema, Needed> = Schema extends { properties: infer Fields }
  ? { -readonly [Key in keyof Fields & Needed]: FromJson<Fields[Key]> } & {
      -readonly [Key in Exclude<keyof Fields, Needed>]?: FromJson<Fields[Key]>;
    }
  : JsonObject;
