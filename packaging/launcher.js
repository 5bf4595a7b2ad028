#!/usr/bin/env node
// Runs the binary of the package that npm installed for this platform.
"use strict";

const { spawnSync } = require("node:child_process");

const name = `pi-inspect-${process.platform}-${process.arch}`;

/** @param {string} message */
function fail(message) {
  console.error(`error: ${message}`);
  return 2;
}

function run() {
  let binary;
  try {
    binary = require.resolve(`${name}/pi-inspect${process.platform === "win32" ? ".exe" : ""}`);
  } catch {
    return fail(`the package ${name} is missing; reinstall with optional dependencies, or build with cargo`);
  }
  const { error, status, signal } = spawnSync(binary, process.argv.slice(2), { stdio: "inherit" });
  if (signal) process.kill(process.pid, signal);
  return error ? fail(`cannot run ${binary}: ${error.message}`) : (status ?? 2);
}

process.exitCode = run();
