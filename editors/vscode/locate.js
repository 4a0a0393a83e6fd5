"use strict";
// Finds the hooklint program. Nothing here starts it.

const fs = require("node:fs");
const os = require("node:os");
const path = require("node:path");

const WINDOWS = process.platform === "win32";
const IN_VENV = WINDOWS ? ".venv/Scripts/hooklint.exe" : ".venv/bin/hooklint";

function isProgram(file) {
  try {
    fs.accessSync(file, fs.constants.X_OK);
    return fs.statSync(file).isFile();
  } catch {
    return false;
  }
}

function spellings(file) {
  try {
    return [file, fs.realpathSync.native(file)];
  } catch {
    return [file];
  }
}

/** Whether the file, its folder or what either links to lies in one of the folders. */
function isInside(file, folders) {
  const places = [...spellings(file), ...spellings(path.dirname(file))];
  return folders.flatMap(spellings).some((folder) =>
    places.some((place) => {
      const below = path.relative(folder, place);
      return below.split(path.sep)[0] !== ".." && !path.isAbsolute(below);
    }),
  );
}

/** Relative entries are left out: they would be resolved against whatever folder is current. */
function onPath(name) {
  const file = WINDOWS && !path.extname(name) ? `${name}.exe` : name;
  const entries = (process.env.PATH ?? "").split(path.delimiter);
  return entries.filter((entry) => path.isAbsolute(entry)).map((entry) => path.join(entry, file));
}

function candidates(setting, folders) {
  if (!setting) return [...folders.map((folder) => path.join(folder, IN_VENV)), ...onPath("hooklint")];
  if (/^~[/\\]/.test(setting)) return [path.join(os.homedir(), setting.slice(2))];
  if (path.isAbsolute(setting)) return [setting];
  if (path.basename(setting) === setting) return onPath(setting);
  return folders.map((folder) => path.resolve(folder, setting.replace(/^\$\{workspaceFolder\}/, ".")));
}

/**
 * Gives `program`, an absolute path, if there is one that may be started.
 * `needsTrust` says that the only ones found belong to an untrusted workspace.
 */
function locate(setting, folders, isTrusted) {
  const found = candidates(setting, folders).filter(isProgram);
  const program = found.find((file) => isTrusted || !isInside(file, folders));
  return { program, needsTrust: !program && found.length > 0 };
}

module.exports = { locate };
