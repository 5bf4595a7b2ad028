// Runs inside the sandbox. Defines the stub for imports that are not loaded, and calls the agent's driver.

/**
 * @typedef {object} Input
 * @property {string} cwd
 * @property {string | null} base
 * @property {string} appended
 * @property {{ path: string, content: string }[]} context
 * @property {{ name: string, description: string, path: string }[]} skills
 * @property {string[]} tools
 * @property {{ id: string, name: string, provider: string } | null} model
 * @property {{ readme: string, docs: string, examples: string }} cited
 */
/** @typedef {Record<string, Record<string, any>>} Modules The agent's modules, by file name without `.js`. */
/** @typedef {{ name: string, description: string, parameters: unknown }} Tool */
/**
 * @typedef {object} Driver
 * @property {(modules: Modules, input: Input) => Tool[]} tools
 * @property {(modules: Modules, input: Input, tools: any[]) => unknown} prompt
 */

const TRACE = "\u0001stub\u0001";
let uses = 0;
let usedAsNumber = false;

/** A stub that accepts any operation. Converting it to a string gives TRACE, so its use is detected. @type {any} */
export const inert = new Proxy(function () {}, {
  get(_target, key) {
    uses++;
    if (key === Symbol.toPrimitive) {
      return (/** @type {string} */ hint) => {
        usedAsNumber ||= hint === "number";
        return TRACE;
      };
    }
    if (key === Symbol.iterator) return () => [inert].values();
    return key === "then" ? undefined : inert;
  },
  apply: () => (uses++, inert),
  construct: () => (uses++, inert),
});

/** @param {string} text */
const isTainted = (text) => text.includes(TRACE) || (usedAsNumber && text.includes("NaN"));

/**
 * The prompt, the prompt with marks, and the tools as JSON.
 * @param {Driver} driver @param {Modules} modules @param {Input} plain @param {Input} marked
 * @returns {string[]}
 */
export function render(driver, modules, plain, marked) {
  const tools = driver.tools(modules, plain);
  let tainted = false;
  const sent = tools.map(({ name, description, parameters }) => ({ name, description, parameters }));
  const json = JSON.stringify(sent, (_key, value) => {
    tainted ||= value === inert || Number.isNaN(value) || (typeof value === "string" && isTainted(value));
    return value;
  });
  const usesBefore = uses;
  const prompts = [plain, marked].map((input) => driver.prompt(modules, input, tools));
  const isOurs = (/** @type {string} */ text) => isTainted(text) && !isTainted(JSON.stringify(plain).replaceAll("\\u0001", "\u0001"));
  if (tainted || uses > usesBefore || prompts.some((prompt) => typeof prompt !== "string" || isOurs(prompt))) {
    throw new Error("it uses a module that the sandbox does not load");
  }
  return [...prompts.map(String), json];
}
