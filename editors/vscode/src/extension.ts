import { commands, type ExtensionContext, window, workspace } from "vscode";
import { LanguageClient } from "vscode-languageclient/node";

let client: LanguageClient | undefined;
// Starts and stops take turns, or two quick changes of the setting would leave a server behind.
let lastTurn: Promise<void> = Promise.resolve();

export function activate(context: ExtensionContext): void {
  // Imports and samples may change outside the editor.
  const files = workspace.createFileSystemWatcher("**/*.{pol,csv,tsv,jsonl,parquet,arrow,gz,zst}");
  const start = async (): Promise<void> => {
    const command = workspace.getConfiguration("pol").get<string>("path") || "pol";
    const documentSelector = ["file", "untitled"].map((scheme) => ({ scheme, language: "pol" }));
    const server = { command, args: ["lsp"] };
    client = new LanguageClient("pol", "pol", server, { documentSelector, synchronize: { fileEvents: files } });
    await client.start().catch(() => offerSetting(command));
  };
  const restart = (): Promise<void> => {
    lastTurn = lastTurn.then(stop).then(start);
    return lastTurn;
  };
  context.subscriptions.push(
    files,
    commands.registerCommand("pol.restart", restart),
    workspace.onDidChangeConfiguration((change) => change.affectsConfiguration("pol.path") && restart()),
  );
  void restart();
}

export function deactivate(): Promise<void> {
  return lastTurn.then(stop);
}

async function stop(): Promise<void> {
  // A client that never started refuses to stop, and has nothing to stop.
  await client?.dispose().catch(() => undefined);
  client = undefined;
}

function offerSetting(command: string): void {
  const message = `Could not start "${command} lsp". Install pol, or say where it is in the setting pol.path.`;
  void window
    .showErrorMessage(message, "Open Settings")
    .then((choice) => choice && commands.executeCommand("workbench.action.openSettings", "pol.path"));
}
