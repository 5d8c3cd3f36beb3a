// Read an OpenAPI document's schemas.

// Without references, and without the choice of null that only makes a field optional.
export function resolved(schema, spec) {
  const { $ref, anyOf, ...own } = schema;
  const inner = $ref ? spec.components.schemas[$ref.split("/").at(-1)] : anyOf?.find(({ type }) => type !== "null");
  return inner ? { ...resolved(inner, spec), ...own } : own;
}

export function fieldsOf(schema, spec) {
  const object = resolved(schema, spec);
  if (object.items) return fieldsOf(object.items, spec);
  return Object.entries(object.properties ?? {}).map(([name, given]) => {
    const field = resolved(given, spec);
    const isFile = field.format === "binary" || field.contentMediaType === "application/octet-stream";
    return { ...field, name, type: isFile ? "file" : field.type, required: Boolean(object.required?.includes(name)) };
  });
}
