import { Template } from "@huggingface/jinja";

interface Node {
  type: string;
  [field: string]: unknown;
}

const isNode = (value: unknown): value is Node => typeof value === "object" && value !== null && "type" in value;

function replaceNodes(value: unknown, replace: (node: Node) => Node): unknown {
  if (Array.isArray(value)) return value.map((item) => replaceNodes(item, replace));
  if (value instanceof Map) return new Map([...value].map(([key, item]) => [key, replaceNodes(item, replace)]));
  if (!isNode(value)) return value;
  const fields = Object.entries(value).map(([name, field]) => [name, replaceNodes(field, replace)]);
  return replace(Object.fromEntries(fields));
}

/** The syntax tree of `expression`, with `operand` in place of X. */
function around(operand: unknown, expression: string): Node {
  const [tree] = new Template(`{{ ${expression} }}`).parsed.body;
  return replaceNodes(tree, (node) => (node.value === "X" && isNode(operand) ? operand : node)) as Node;
}

const TEXT_FILTERS = new Set(["upper", "lower", "trim", "capitalize", "string"]);

function forgive(node: Node): Node {
  if (node.type === "MemberExpression" && node.computed && isNode(node.property))
    return node.property.type === "MemberExpression"
      ? { ...node, property: around(node.property, "X | default('')") }
      : node;
  if (node.type !== "FilterExpression" || !isNode(node.filter) || !isNode(node.operand)) return node;
  // Anything but a name or a lookup may have effects, and must be evaluated once.
  if (!["Identifier", "MemberExpression"].includes(node.operand.type)) return node;
  if (node.filter.value === "length") return { ...node, operand: around(node.operand, "X | default('')") };
  if (!TEXT_FILTERS.has(String(node.filter.value))) return node;
  const asText = "(X | tojson) if X is mapping else 'None' if X is none else (X | default('') | string)";
  return { ...node, operand: around(node.operand, asText) };
}

/**
 * Templates are written for Python's Jinja, where a text filter takes any value and a missing one is empty. This
 * library throws there instead, as it does for Gemma 4 on any property without a `type`.
 */
export function compileTemplate(source: string): Template {
  const template = new Template(source);
  template.parsed = replaceNodes(template.parsed, forgive) as Template["parsed"];
  return template;
}
