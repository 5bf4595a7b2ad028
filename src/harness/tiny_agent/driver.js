// Runs inside the sandbox: builds tiny-agent's Agent and takes its first message.

/** @import { Input, Modules, Tool } from "../../sandbox/runtime.js" */

/** @type {Input} */
let current;

// The modules keep the working directory from when they load; this one follows the input instead.
Object.assign(Reflect.get(globalThis, "process"), { cwd: () => ({ toString: () => current.cwd }) });
Object.assign(globalThis, { fetch: undefined });

/** Imports that get a real value in place of a stub. The builder resolves one path: that of AGENTS.md. */
export const supplied = { resolve: () => current.context[0]?.path };

/** @param {Modules} modules @param {Input} input @returns {Tool[]} */
export function tools(modules, input) {
  /** @type {Tool[]} */
  const builtIn = modules.tools.builtInTools;
  return input.tools.flatMap((name) => builtIn.filter((tool) => tool.name === name));
}

/** @param {Modules} modules @param {Input} input @param {Tool[]} chosen @returns {unknown} */
export function prompt(modules, input, chosen) {
  current = input;
  const instructions = input.context[0]?.content ?? "";
  const agent = new modules.index.Agent(input.skills, undefined, undefined, undefined, instructions, undefined, chosen);
  return agent.messages[0].content;
}
