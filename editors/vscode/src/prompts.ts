// Asks for a new note's type, scope and title, and for why a note still holds.

import { type QuickPickItem, Range, type Uri, window, workspace } from "vscode";
import { cursor } from "./cursor";
import { TYPES } from "./looks";
import type { Commands, NoteType, Scope } from "./protocol";
import type { Server } from "./server";

type Answers = Pick<Commands["add"][0], "type" | "scope" | "title">;

const TYPE_CHOICES = Object.entries(TYPES).map(([type, { codicon, name, purpose }]) => ({
  type: type as NoteType,
  label: `$(${codicon}) ${name}`,
  description: purpose,
}));

const SCOPE_CHOICES: (QuickPickItem & { scope: Scope })[] = [
  { scope: "personal", label: "$(person) Personal", description: "Only for you; ignored by git" },
  { scope: "team", label: "$(organization) Team", description: "Committed with the code" },
];

/** A title whose note could not be written, to offer again. */
let unwritten: string | undefined;

export async function writeAtCursor(server: Server): Promise<void> {
  const { document, line, endLine } = cursor();
  const noted = () => document.getText(new Range(line - 1, 0, endLine ?? line, 0));
  const before = noted();
  const answers = await ask(server, `${workspace.asRelativePath(document.uri)}:${line}${endLine ? `-${endLine}` : ""}`);
  if (!answers) return;
  if (noted() !== before) throw new Error("The code changed while you were typing. Try again; your title is kept.");
  await server.run("add", { uri: document.uri.toString(), line, endLine, ...answers });
  unwritten = undefined;
}

export async function writeOnPath(server: Server, uri: Uri): Promise<void> {
  const answers = await ask(server, workspace.asRelativePath(uri));
  if (!answers) return;
  await server.run("add", { uri: uri.toString(), ...answers });
  unwritten = undefined;
}

/** Returns the reason, which may be empty, or nothing if the user cancels. */
export async function askForReason(): Promise<string | undefined> {
  return window.showInputBox({
    title: "Verify the note",
    prompt: "Reviewers see the reason. Leave it empty to give none.",
    placeHolder: "Why does it still hold?",
    ignoreFocusOut: true,
  });
}

async function ask(server: Server, place: string): Promise<Answers | undefined> {
  await server.ready();
  const title = `New note on ${place}`;
  const type = await window.showQuickPick(TYPE_CHOICES, { title, placeHolder: "Type" });
  const scope = type && (await window.showQuickPick(SCOPE_CHOICES, { title, placeHolder: "Scope" }));
  if (!type || !scope) return undefined;
  const prompt = "Leave it empty to write a longer note in a tab.";
  const text = await window.showInputBox({
    title,
    prompt,
    placeHolder: "Title",
    value: unwritten,
    ignoreFocusOut: true,
  });
  unwritten = text?.trim() || undefined;
  return text === undefined ? undefined : { type: type.type, scope: scope.scope, title: unwritten };
}
