import { isObject, type JsonSchema } from "../protocol/json.ts";
import { checkedSchema } from "../schema/check.ts";

type Resolve = (reference: string, from: JsonSchema) => unknown;

export function typeOf(value: unknown): string {
  if (value === null) return "null";
  return Array.isArray(value) ? "array" : typeof value;
}

function typesOf(schema: JsonSchema): unknown[] {
  if (schema.type) return [schema.type].flat().map((type) => (type === "integer" ? "number" : type));
  if (Array.isArray(schema.enum)) return schema.enum.map(typeOf);
  if ("const" in schema) return [typeOf(schema.const)];
  return schema.properties ? ["object"] : [];
}

const shapes = new WeakMap<JsonSchema, Shape>();

/** What a schema allows at one place, over all its branches. It only guides reading: validation has the last word. */
export class Shape {
  static readonly ANY = new Shape([], () => undefined);

  readonly #resolve: Resolve;
  readonly #schemas: JsonSchema[];
  readonly #types: Set<unknown>;
  readonly #children = new Map<string | number | undefined, Shape>();
  readonly keys: ReadonlySet<string>;
  readonly required: ReadonlySet<unknown>;

  static of(root: JsonSchema): Shape {
    return shapes.getOrInsertComputed(root, () => {
      const checked = checkedSchema(root);
      if (typeof checked === "string") return Shape.ANY;
      return new Shape([checked.root], (reference, from) => checked.validator.resolve(reference, from));
    });
  }

  /** References are not followed, since each belongs to its own root. */
  static union(roots: JsonSchema[]): Shape {
    return new Shape(roots, () => undefined);
  }

  private constructor(roots: unknown[], resolve: Resolve) {
    const schemas = new Set<JsonSchema>(roots.filter(isObject));
    for (const schema of schemas) {
      const target = typeof schema.$ref === "string" ? resolve(schema.$ref, schema) : undefined;
      for (const branch of [target, schema.allOf, schema.anyOf, schema.oneOf].flat())
        if (isObject(branch)) schemas.add(branch);
    }
    this.#resolve = resolve;
    this.#schemas = [...schemas];
    this.#types = new Set(this.#schemas.flatMap(typesOf));
    this.keys = new Set(this.#schemas.flatMap(({ properties }) => Object.keys(Object(properties))));
    this.required = new Set(this.#schemas.flatMap(({ required }) => required ?? []));
  }

  allows(type: string): boolean {
    return this.#types.size === 0 || this.#types.has(type);
  }

  property(key: string): Shape {
    const declared = this.keys.has(key);
    return this.#child(declared ? key : undefined, ({ properties, additionalProperties, patternProperties }) => {
      if (!declared) return [additionalProperties, ...Object.values(Object(patternProperties))];
      return isObject(properties) && Object.hasOwn(properties, key) ? properties[key] : undefined;
    });
  }

  item(index: number): Shape {
    const tuple = (schema: JsonSchema) => [schema.prefixItems, schema.items].find(Array.isArray) ?? [];
    const isListed = this.#schemas.some((schema) => index < tuple(schema).length);
    return this.#child(
      isListed ? index : -1,
      (schema) => tuple(schema)[index] ?? [schema.items, schema.additionalItems].find(isObject),
    );
  }

  #child(id: string | number | undefined, pick: (schema: JsonSchema) => unknown): Shape {
    if (!this.#schemas.length) return this;
    return this.#children.getOrInsertComputed(id, () => new Shape(this.#schemas.flatMap(pick), this.#resolve));
  }
}
