// Runs inside the sandbox: calls pi's tool definitions and prompt builder the way its session does.

/** @import { Input, Modules, Tool } from "../../../sandbox/runtime.js" */
/** @typedef {Record<string, unknown>} Schema */

/** @type {Input["cited"]} */
let cited;

/** @type {WeakSet<Schema>} */
const optional = new WeakSet();

/** @param {string} type */
const scalar = (type) => (/** @type {Schema} */ options) => ({ type, ...options });

/** The TypeBox constructors that tool definitions use. */
const Type = {
  String: scalar("string"),
  Number: scalar("number"),
  Integer: scalar("integer"),
  Boolean: scalar("boolean"),
  /** @param {unknown} value @param {Schema} options */
  Literal: (value, options) => ({ type: typeof value, const: value, ...options }),
  /** @param {Schema[]} anyOf @param {Schema} options */
  Union: (anyOf, options) => ({ anyOf, ...options }),
  /** @param {Schema} items @param {Schema} options */
  Array: (items, options) => ({ type: "array", items, ...options }),
  /** @param {Schema} schema */
  Optional(schema) {
    const copy = { ...schema };
    optional.add(copy);
    return copy;
  },
  /** @param {Record<string, Schema>} properties @param {Schema} options */
  Object(properties, options) {
    const required = Object.keys(properties).filter((key) => !optional.has(properties[key]));
    return { type: "object", ...(required.length > 0 && { required }), properties, ...options };
  },
};

/** Imports that get a real value in place of a stub. */
export const supplied = {
  Type,
  getReadmePath: () => cited.readme,
  getDocsPath: () => cited.docs,
  getExamplesPath: () => cited.examples,
  /** @param {{ content: string, sections?: Record<string, string | null> }} message */
  getSystemMessageText: ({ content, sections }) => [content, ...Object.values(sections ?? {})].filter(Boolean).join("\n\n"),
};

/** @param {Modules} modules @param {Input} input @returns {Tool[]} */
export function tools(modules, input) {
  return input.tools.map((name) => {
    const factory = Object.keys(modules[name]).find((key) => key.toLowerCase() === `create${name}tooldefinition`);
    if (!factory) throw new Error(`it does not define the tool ${name}`);
    return modules[name][factory](input.cwd);
  });
}

/**
 * @param {Modules} modules @param {Input} input
 * @param {{ name: string, promptSnippet?: string, promptGuidelines?: string[] }[]} definitions
 * @returns {unknown}
 */
export function prompt(modules, input, definitions) {
  cited = input.cited;
  const builder = modules["system-prompt"];
  const snippets = definitions.map((tool) => [tool.name, tool.promptSnippet?.replace(/\s+/g, " ").trim()]);
  const guidelines = Object.fromEntries(definitions.map((tool) => [tool.name, tool.promptGuidelines ?? []]));
  return builder.buildSystemPrompt({
    cwd: input.cwd,
    customPrompt: input.base ?? undefined,
    appendSystemPrompt: input.appended,
    contextFiles: input.context,
    skills: input.skills.map(({ name, description, path }) => ({ name, description, filePath: path })),
    selectedTools: input.tools,
    toolSnippets: Object.fromEntries(snippets),
    model: input.model ?? undefined,
    // Builders with sections take the guidelines tool by tool, earlier ones as one list.
    ...("buildSystemPromptSections" in builder
      ? { toolGuidelines: guidelines }
      : { promptGuidelines: Object.values(guidelines).flat() }),
  });
}
