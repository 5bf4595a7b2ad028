// Starts `pi-inspect lsp`. Everything else happens in the server.
/* global require, exports */
const { workspace } = require("vscode");
const { LanguageClient } = require("vscode-languageclient/node");

/** @param {import("vscode").ExtensionContext} context */
exports.activate = async (context) => {
  const command = workspace.getConfiguration("pi-inspect").get("path", "pi-inspect");
  // Windows looks for a program in the working directory first, so that must not be the workspace.
  const server = { command, args: ["lsp"], options: { cwd: context.extensionPath } };
  // VS Code gives some instruction files a language of their own, so they are chosen by name.
  const patterns = ["**/*.{md,mdc,MD}", "**/pi-inspect.toml", "**/.*/**/*.{json,toml}", "**/.mcp.json"];
  const documentSelector = patterns.map((pattern) => ({ scheme: "file", pattern }));
  const client = new LanguageClient("pi-inspect", server, { documentSelector });
  context.subscriptions.push(client);
  await client.start();
};
