"use strict";
// Starts `hooklint server`. Everything else is the server's work.

const os = require("node:os");
const { setTimeout: delay } = require("node:timers/promises");
const vscode = require("vscode");
const { LanguageClient } = require("vscode-languageclient/node");
const { locate } = require("./locate");

// VS Code gives SKILL.md, *.prompt.md and .claude/agents/*.md languages of their own.
const MARKDOWN = ["markdown", "skill", "prompt", "chatagent"];
const LANGUAGES = ["json", "jsonc", ...MARKDOWN, "shellscript", "python", "javascript", "typescript"];
const START_SECONDS = 15;
const INSTALL =
  "Install it from its source folder or git URL, as in `pipx install ./hooklint`, or set hooklint.path. " +
  "It is not on PyPI, so do not install it by name.";

let client;
let log;
let queue = Promise.resolve(); // one start or stop at a time

function complain(message, buttons) {
  log.error(message);
  const commands = { ...buttons, Retry: ["hooklint.restart"] };
  vscode.window
    .showErrorMessage(message, ...Object.keys(commands))
    .then((choice) => choice && vscode.commands.executeCommand(...commands[choice]));
}

async function start() {
  const { isTrusted, workspaceFolders = [] } = vscode.workspace;
  const folders = workspaceFolders.filter(({ uri }) => uri.scheme === "file").map(({ uri }) => uri.fsPath);
  // Until the workspace is trusted, this is the user's own value: see restrictedConfigurations in package.json.
  const setting = String(vscode.workspace.getConfiguration("hooklint").get("path") ?? "").trim();
  const { program, needsTrust } = locate(setting, folders, isTrusted);
  const settings = { "Open Settings": ["workbench.action.openSettings", "hooklint.path"] };
  if (needsTrust) {
    const message = "hooklint was not started: the only copy found is inside this workspace, which is not trusted.";
    return complain(message, { "Manage Trust": ["workbench.trust.manage"] });
  }
  if (!program) {
    const message = setting
      ? `hooklint.path is "${setting}", but no program was found there.`
      : `hooklint was not found ${isTrusted ? "in .venv or " : ""}on PATH. ${INSTALL}`;
    return complain(message, settings);
  }

  // The shims of pyenv, asdf and mise choose what to run from files in the current folder.
  const cwd = (isTrusted && folders[0]) || os.homedir();
  const documentSelector = LANGUAGES.map((language) => ({ scheme: "file", language }));
  const server = { command: program, args: ["server"], options: { cwd } };
  log.info(`Starting ${program} server`);
  const starting = new LanguageClient("hooklint", "hooklint", server, { documentSelector, outputChannel: log });
  client = starting;
  // A client cannot be stopped while it starts, so wait for it, but not for ever.
  const outcome = starting.start().then(
    () => void (client === starting || dispose(starting)),
    (error) => error?.message ?? String(error),
  );
  const problem = await Promise.race([outcome, delay(START_SECONDS * 1000, `no answer in ${START_SECONDS} seconds`)]);
  if (problem) complain(`\`${program} server\` did not start: ${problem}`, settings);
}

function dispose(old) {
  return old?.dispose().catch((error) => log.warn(`Stopping the server: ${error.message}`));
}

function stop() {
  const old = client;
  client = undefined;
  return dispose(old);
}

function enqueue(...steps) {
  for (const step of steps) queue = queue.then(step).catch((error) => log.error(error));
  return queue;
}

function activate(context) {
  const restart = () => enqueue(stop, start);
  log = vscode.window.createOutputChannel("hooklint", { log: true });
  context.subscriptions.push(
    log,
    vscode.commands.registerCommand("hooklint.restart", restart),
    vscode.workspace.onDidGrantWorkspaceTrust(restart),
    vscode.workspace.onDidChangeWorkspaceFolders(restart),
    vscode.workspace.onDidChangeConfiguration((event) => event.affectsConfiguration("hooklint.path") && restart()),
  );
  return restart();
}

module.exports = { activate, deactivate: () => enqueue(stop) };
