import { isObject, type JsonSchema } from "../protocol/json.ts";
import type { ToolSpec } from "../protocol/messages.ts";

const oneLine = (text: unknown) => (typeof text === "string" ? text.replace(/\s+/g, " ").trim() : "");

/** A tool as an indented list, in about half the tokens of its JSON. Keywords with no short form stay as JSON. */
export function outline({ name, description, parameters }: ToolSpec): string {
  const { type: _, description: __, ...schema } = parameters;
  const { notes, members } = describe(schema, "");
  return [`${name}${notes.length ? ` (${notes.join(", ")})` : ""}: ${oneLine(description)}`, ...members].join("\n");
}

function describe(schema: JsonSchema, indent: string): { notes: string[]; members: string[] } {
  const { type, properties, required, items, enum: choices, default: usual, ...rest } = schema;
  const { description: _, title: __, $schema: ___, additionalProperties: others, ...more } = rest;
  const unsaid = isObject(others) ? { ...more, additionalProperties: others } : more;
  const item = isObject(items) ? describe(items, indent) : undefined;
  const itemNotes = [...(item?.notes ?? []), oneLine(isObject(items) ? items.description : "")].filter(Boolean);
  const kind = Array.isArray(choices) ? choices.map((choice) => JSON.stringify(choice)) : [type ?? []].flat();
  const notes = [
    kind.join(" or ") + (itemNotes.length ? ` of ${itemNotes.join(", ")}` : ""),
    usual === undefined ? "" : `default ${JSON.stringify(usual)}`,
    Object.keys(unsaid).length ? JSON.stringify(unsaid) : "",
  ].filter(Boolean);

  const members = Object.entries(isObject(properties) ? properties : {}).flatMap(([key, member]) => {
    const inner = describe(isObject(member) ? member : {}, `${indent}  `);
    const about = [...([required].flat().includes(key) ? [] : ["optional"]), ...inner.notes].join(", ");
    const meaning = oneLine(isObject(member) ? member.description : "");
    return [`${indent}- ${key}${about && ` (${about})`}${meaning && `: ${meaning}`}`, ...inner.members];
  });
  return { notes, members: [...members, ...(item?.members ?? [])] };
}
