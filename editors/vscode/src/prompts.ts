// Asks for a new note's type, scope and title, and for why a note still holds.

import { type QuickPickItem, Range, type Uri, window, workspace } from "vscode";
import { cursor } from "./cursor";
import { TYPES } from "./looks";
import type { Commands, NoteType, RuleKind, Scope } from "./protocol";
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

/** Writes a note on the cursor's line or the selected ones, or one that has the selected code as its `rule`. */
export async function writeAtCursor(server: Server, rule?: RuleKind): Promise<void> {
  const here = cursor();
  const { document, selection } = window.activeTextEditor!;
  const noted = () => document.getText(new Range(selection.start.line, 0, selection.end.line + 1, 0));
  const [before, file] = [noted(), workspace.asRelativePath(document.uri.fsPath)];
  const place = selection.isSingleLine ? `${file}:${selection.start.line + 1}` : `the selected lines of ${file}`;
  const answers = await ask(server, rule ? `New note that ${rule}s the selected code` : `New note on ${place}`, !rule);
  if (!answers) return;
  if (noted() !== before) throw new Error("The code changed while you were typing. Try again; your title is kept.");
  await server.run("add", { ...here, ...answers, rule });
  unwritten = undefined;
}

export async function writeOnPath(server: Server, uri: Uri): Promise<void> {
  const answers = await ask(server, `New note on ${workspace.asRelativePath(uri)}`, true);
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

export async function askForType(title: string, current?: NoteType): Promise<NoteType | undefined> {
  const choices = TYPE_CHOICES.filter(({ type }) => type !== current);
  return (await window.showQuickPick(choices, { title, placeHolder: "Type" }))?.type;
}

async function ask(server: Server, title: string, needsType: boolean): Promise<Answers | undefined> {
  await server.ready();
  const type = needsType ? await askForType(title) : undefined;
  if (needsType && !type) return undefined;
  const scope = await window.showQuickPick(SCOPE_CHOICES, { title, placeHolder: "Scope" });
  if (!scope) return undefined;
  const prompt = "Leave it empty to write a longer note in a tab.";
  const text = await window.showInputBox({
    title,
    prompt,
    placeHolder: "Title",
    value: unwritten,
    ignoreFocusOut: true,
  });
  unwritten = text?.trim() || undefined;
  return text === undefined ? undefined : { type, scope: scope.scope, title: unwritten };
}
