#!/usr/bin/env node
// Runs the binary of the package that npm installed for this platform, and ends as the binary ends.

import { spawn } from "node:child_process";

import { PLATFORM_PACKAGE, packagedBinary } from "./binary.js";

/** @type {NodeJS.Signals[]} */
const SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP", "SIGQUIT"];

/** @param {string} message */
function fail(message) {
  console.error(`error: ${message}`);
  process.exit(2);
}

const binary = packagedBinary();
if (binary) {
  // Listen first, so that no signal ends this process alone.
  for (const signal of SIGNALS) process.on(signal, () => child.kill(signal));
  const child = spawn(binary, process.argv.slice(2), { stdio: "inherit" });
  child.on("error", (error) => fail(`cannot run ${binary}: ${error.message}`));
  child.on("exit", (status, signal) => {
    process.exitCode = status ?? 2;
    if (signal) process.removeAllListeners(signal).kill(process.pid, signal);
  });
} else {
  fail(`the package ${PLATFORM_PACKAGE} is missing. Reinstall with optional dependencies, or build with cargo.`);
}
