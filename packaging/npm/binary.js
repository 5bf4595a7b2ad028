// Finds the pi-inspect binary.

import { existsSync, realpathSync, statSync } from "node:fs";
import { createRequire } from "node:module";
import { homedir } from "node:os";
import path from "node:path";

export const PLATFORM_PACKAGE = `pi-inspect-${process.platform}-${process.arch}`;
const FILE = process.platform === "win32" ? "pi-inspect.exe" : "pi-inspect";

/** The binary of the package that npm installed for this platform. */
export function packagedBinary() {
  try {
    return createRequire(import.meta.url).resolve(`${PLATFORM_PACKAGE}/${FILE}`);
  } catch {
    return undefined;
  }
}

/**
 * The packaged binary, or else the one on PATH. Never one that the inspected folder or its repository supplies.
 * @param {string} folder
 */
export function binaryFor(folder) {
  const root = projectRoot(realpathSync(folder));
  const folders = (process.env.PATH ?? "").split(path.delimiter).filter((entry) => path.isAbsolute(entry));
  return [packagedBinary(), ...folders.map((entry) => path.join(entry, FILE))].find((file) => {
    if (!file || !statSync(file, { throwIfNoEntry: false })?.isFile()) return false;
    return !root || ![realpathSync(path.dirname(file)), realpathSync(file)].some((real) => contains(root, real));
  });
}

/**
 * The outermost repository around the folder, or else the folder. The home folder is the user's own, and no project.
 * @param {string} folder
 */
function projectRoot(folder) {
  const home = existsSync(homedir()) ? realpathSync(homedir()) : homedir();
  let root;
  for (let at = folder; !contains(at, home) && at !== path.dirname(at); at = path.dirname(at)) {
    if (at === folder || existsSync(path.join(at, ".git"))) root = at;
  }
  return root;
}

/**
 * @param {string} folder
 * @param {string} file
 */
function contains(folder, file) {
  const relative = path.relative(folder, file);
  return relative.split(path.sep)[0] !== ".." && !path.isAbsolute(relative);
}
