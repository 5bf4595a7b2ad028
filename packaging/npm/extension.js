// pi's `/inspect` command, and the audit before pi's trust question. The binary does the work.

import { execFile } from "node:child_process";

import {
  ProjectTrustStore,
  SettingsManager,
  getAgentDir,
  getPackageDir,
  hasTrustRequiringProjectResources,
} from "@earendil-works/pi-coding-agent";

import { binaryFor } from "./binary.js";

/** @import { ExtensionAPI, ExtensionContext, ProjectTrustContext } from "@earendil-works/pi-coding-agent" */

const USAGE = "/inspect, /inspect why TEXT, /inspect plan 60%, /inspect audit";

const COMMAND_SECONDS = 15;
/** pi's start waits for the audit, so it gets less time. */
const TRUST_SECONDS = 6;

/** The flags of pi that change what it loads. pi-inspect takes the same ones. */
const SWITCHES = "-nc --no-context-files -ns --no-skills -ne --no-extensions --no-mcp".split(" ");
const OPTIONS = "-e --extension --skill --system-prompt --append-system-prompt --session-dir".split(" ");

/** @param {ExtensionAPI} pi */
export default function (pi) {
  /** @type {string | undefined} Other extensions change the prompt only while a request is being sent. */
  let lastPrompt;

  pi.on("before_provider_request", (_event, ctx) => {
    lastPrompt = ctx.getSystemPrompt();
  });

  pi.on("project_trust", async (_event, ctx) => {
    if (ctx.hasUI && willAsk(ctx.cwd)) await showVerdict(ctx);
    return { trusted: "undecided" };
  });

  pi.registerCommand("inspect", {
    description: "Show where the tokens go; also: why TEXT, plan 60%, audit",
    getArgumentCompletions: (typed) =>
      ["why ", "plan 60%", "audit"].filter((value) => value.startsWith(typed)).map((value) => ({ value, label: value })),
    handler: async (line, ctx) => {
      const [, word, rest] = /^(\S*)\s*(.*)$/s.exec(line.trim()) ?? [];
      const args = commandFor(word, rest, ctx);
      if (!args) return show(ctx, `Usage: ${USAGE}`, "warning");
      const active = pi.getActiveTools();
      const tools = pi.getAllTools().filter((tool) => active.includes(tool.name));
      const request = JSON.stringify({
        prompt: lastPrompt ?? ctx.getSystemPrompt(),
        tools: tools.map(({ name, description, parameters }) => ({ name, description, parameters })),
      });
      const basis = lastPrompt
        ? "Counted: the live tools, and the prompt of the last real request."
        : "Counted: the live tools and the base prompt. No request has been sent yet, and extensions may add text to it.";
      try {
        const text = await run(ctx.cwd, args, { input: request, seconds: COMMAND_SECONDS, color: ctx.mode === "tui" });
        show(ctx, args.includes("--request") ? `${text}\n\n${basis}\nCommands: ${USAGE}` : text, "info");
      } catch (error) {
        show(ctx, failure(error), "error");
      }
    },
  });
}

/**
 * @param {string} word
 * @param {string} rest
 * @param {ExtensionContext} ctx
 */
function commandFor(word, rest, ctx) {
  const model = ctx.model ? ["--model", `${ctx.model.provider}/${ctx.model.id}`] : [];
  const launch = [...trustFlags(ctx), ...model, ...loadingFlags()];
  if (word === "") return ["prompt", "--summary", "--request", "-", ...launch];
  if (word === "plan") return ["budget", `--target=${rest || "60%"}`, "--request", "-", ...launch];
  if (word === "why" && rest) return ["files", `--why=${rest.replace(/^(["'])(.*)\1$/s, "$2")}`, ...launch];
  if (word === "audit" && !rest) return ["audit"];
  return undefined;
}

/**
 * The binary reads stored decisions itself, but cannot know one that holds for this session only.
 * @param {ExtensionContext} ctx
 */
function trustFlags(ctx) {
  const stored = new ProjectTrustStore(getAgentDir()).get(ctx.cwd);
  if (stored === ctx.isProjectTrusted() || !hasTrustRequiringProjectResources(ctx.cwd)) return [];
  return [ctx.isProjectTrusted() ? "--approve" : "--no-approve"];
}

function loadingFlags() {
  const typed = process.argv.slice(2);
  const flags = [];
  for (let index = 0; index < typed.length; index++) {
    if (SWITCHES.includes(typed[index])) flags.push(typed[index]);
    else if (OPTIONS.includes(typed[index])) flags.push(typed[index], typed[++index] ?? "");
  }
  return flags;
}

/**
 * pi sends the event even if it will not ask, because a decision is stored or a setting makes one.
 * @param {string} folder
 */
function willAsk(folder) {
  if (new ProjectTrustStore(getAgentDir()).get(folder) !== null) return false;
  return SettingsManager.create(folder, getAgentDir(), { projectTrusted: false }).getDefaultProjectTrust() === "ask";
}

/**
 * Before its trust question, pi shows dialogs but no notices.
 * @param {ProjectTrustContext} ctx
 */
async function showVerdict(ctx) {
  let text;
  try {
    text = await run(ctx.cwd, ["audit"], { input: "", seconds: TRUST_SECONDS, color: ctx.mode === "tui" });
  } catch (error) {
    return console.error(`${failure(error)} This folder was not audited.`);
  }
  // The verdict comes first, and must stay on the screen.
  const lines = text.split("\n");
  const room = Math.max(12, (process.stdout.rows ?? 40) - 10);
  const cut = lines.length > room ? [`… For the other ${lines.length - room} lines, refuse trust and type /inspect audit.`] : [];
  await ctx.ui.select(["pi-inspect audit", ...lines.slice(0, room), ...cut].join("\n"), ["Continue to pi's trust question"]);
}

/**
 * Runs the binary in a folder, and resolves to what it printed.
 * @param {string} folder
 * @param {string[]} args
 * @param {{ input: string, seconds: number, color: boolean }} how
 * @returns {Promise<string>}
 */
function run(folder, args, { input, seconds, color }) {
  return new Promise((resolve, reject) => {
    const binary = binaryFor(folder);
    if (!binary) throw new Error("its binary was not found outside this folder. Reinstall the package, or put it on PATH");
    const env = {
      ...process.env,
      PI_CODING_AGENT_DIR: getAgentDir(),
      COLUMNS: String((process.stdout.columns ?? 84) - 4),
      CLICOLOR_FORCE: color ? "1" : undefined,
    };
    const options = { cwd: folder, env, timeout: seconds * 1000, killSignal: 9, maxBuffer: 16 << 20 };
    const child = execFile(binary, [...args, "--harness=pi", `--pi=${getPackageDir()}`], options, (error, out, err) => {
      // Exit code 1 means that there are findings.
      if (!error || (error.code === 1 && out)) resolve(out.trimEnd());
      else if (error.killed) reject(new Error(`it gave no answer in ${seconds} seconds`));
      else reject(new Error(err.trim() || `it ended with ${error.signal ?? error.code}`));
    });
    // Not every command reads the request.
    child.stdin?.on("error", () => {}).end(input);
  });
}

/** @param {unknown} error */
function failure(error) {
  const cause = error instanceof Error ? error.message : String(error);
  return `pi-inspect failed: ${cause.replace(/\s+/g, " ").slice(0, 300).replace(/\.$/, "")}.`;
}

/**
 * Shows text to the user. Unlike a message, a notice never reaches the model.
 * @param {ExtensionContext} ctx
 * @param {string} text
 * @param {"info" | "warning" | "error"} level
 */
function show(ctx, text, level) {
  if (!ctx.hasUI) return console.log(text);
  // pi dims a notice, which is hard to read at this length.
  const lines = text.split("\n").map((line) => (ctx.mode === "tui" && level === "info" ? `\x1b[0m${line}` : line));
  ctx.ui.notify(lines.join("\n"), level);
}
