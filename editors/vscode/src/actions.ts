// The `lore.*` commands.

import { commands, Disposable, Range, Uri, window } from "vscode";
import { cursor } from "./cursor";
import { parseLinkArgument } from "./hover";
import { type Action, OFFERS } from "./offers";
import { pickNote, pickPlace, search } from "./picker";
import { canReveal, isOnFolder, placesOf, stateOf, uriOf } from "./places";
import { askForReason, writeAtCursor, writeOnPath } from "./prompts";
import type { Change, Commands, Note } from "./protocol";
import type { Server } from "./server";

/** A row of the sidebar, which has an `id`, or what a script gives. `place` is the index of one of the note's places. */
interface Given {
  note?: Note;
  place?: number;
  id?: string;
  reason?: string;
}
/** What a command is given: one of those, a link's argument from the hover, or nothing from the palette. */
type Argument = Given | string | undefined;
type NoteCommand = (note: Note, given?: Given) => Promise<unknown>;

const CONFIRMATION_MS = 4000;

export function registerActions(server: Server): Disposable {
  const change = (verb: Change, done: string) => async (note: Note) => {
    await server.run(verb, { note: note.noteUri, uri: note.root });
    window.setStatusBarMessage(`Note ${done}`, CONFIRMATION_MS);
  };
  const settle = (both: boolean) => async (note: Note) => {
    await server.run("settle", { note: note.noteUri, uri: note.root, both });
  };
  const onNote: Record<Action, NoteCommand> = {
    reveal: (note, given) => reveal(note, given?.place),
    openNote,
    verify: (note, given) => {
      const isScripted = given?.note && !given.id;
      return verify(server, { note: note.noteUri, uri: note.root }, isScripted ? (given.reason ?? "") : undefined);
    },
    reattach: (note, given) => reattach(server, note, given?.place),
    resolve: change("resolve", "resolved"),
    reopen: change("reopen", "reopened"),
    share: withConfirmation("Share", "It moves to .lore/notes, for you to commit.", change("share", "shared")),
    unshare: change("unshare", "made personal"),
    accept: change("accept", "accepted"),
    settle: withConfirmation("Keep", "The claims that it conflicts with are resolved.", settle(false)),
    settleBoth: settle(true),
    reject: withConfirmation("Reject", "It is forgotten, and is not learned again.", change("forget", "rejected")),
    delete: withConfirmation("Delete", "It moves to the trash in lore-ls's data folder.", change("forget", "deleted")),
  };
  return Disposable.from(
    register("new", () => writeAtCursor(server)),
    register("newOnPath", (uri: Uri) => writeOnPath(server, uri)),
    register("verifyFromAction", (target: Commands["verify"][0]) => verify(server, target)),
    register("restart", () => server.restart()),
    register("search", async () => {
      const found = await search(server);
      if (found) await (found.wantsFile ? openNote : reveal)(found.note);
    }),
    ...(Object.keys(onNote) as Action[]).map((action) =>
      register(action, async (argument: Argument) => {
        const note = await noteFor(server, action, argument);
        if (note) await onNote[action](note, typeof argument === "object" ? argument : undefined);
      }),
    ),
  );
}

function register<Taken>(name: string, run: (argument: Taken) => Promise<unknown>): Disposable {
  return commands.registerCommand(`lore.${name}`, (argument: Taken) =>
    run(argument).catch((error: Error) => void window.showErrorMessage(breakLinks(error.message))),
  );
}

async function noteFor(server: Server, action: Action, argument: Argument): Promise<Note | undefined> {
  if (typeof argument !== "string") return argument?.note ?? pickNote(server, OFFERS[action]);
  // The hover would stay, with the note as it was. Older editors lack this command.
  commands.executeCommand("editor.action.hideHover").then(undefined, server.logFailure);
  const { noteUri, root } = parseLinkArgument(argument);
  const { records } = await server.run("list", {});
  const note = records.find((one) => one.noteUri === noteUri && one.root === root);
  if (!note) throw new Error("That note has been moved or deleted. Hover over the line again.");
  return note;
}

/** Verifies a note. Unless a reason is given, if only an empty one, it asks for one first. */
async function verify(server: Server, target: Commands["verify"][0], given?: string): Promise<void> {
  const reason = given ?? (await askForReason());
  if (reason === undefined) return;
  await server.run("verify", { ...target, reason: reason.trim() || undefined });
  window.setStatusBarMessage("Note verified", CONFIRMATION_MS);
}

/** Goes to the noted code, by default to a place that needs attention, or to the note's own file if there is none. */
async function reveal(note: Note, index?: number): Promise<unknown> {
  const broken = index === undefined ? note.broken?.[0] : undefined;
  if (broken) return openAt(Uri.parse(broken.uri), broken.line);
  const places = placesOf(note).filter((one, at) => canReveal(one) && at === (index ?? at));
  const place = places.find(stateOf) ?? places[0];
  if (!place) return openNote(note);
  if (isOnFolder(place)) return commands.executeCommand("revealInExplorer", uriOf(note, place));
  return openAt(uriOf(note, place), place.line);
}

async function openAt(uri: Uri, line: number | null): Promise<unknown> {
  const selection = line ? new Range(line - 1, 0, line - 1, 0) : undefined;
  return commands.executeCommand("vscode.open", uri, { selection });
}

async function openNote(note: Note): Promise<unknown> {
  // A claim that is served from crewlore's file is named by that file and its id.
  return window.showTextDocument(Uri.parse(note.noteUri.replace(/(?<=\.jsonl)%23[\w.-]+$/, "")));
}

async function reattach(server: Server, note: Note, given?: number): Promise<void> {
  const { document, line, endLine } = cursor();
  if (document.uri.toString() === Uri.parse(note.noteUri).toString()) {
    throw new Error("The cursor is in the note itself. Put it on the code that the note is about.");
  }
  const index = given ?? (await pickPlace(note));
  if (index === undefined) return;
  const place = placesOf(note).length > 1 ? index + 1 : undefined;
  await server.run("reattach", { note: note.noteUri, uri: document.uri.toString(), line, endLine, place });
}

function withConfirmation(verb: string, detail: string, run: NoteCommand): NoteCommand {
  return async (note) => {
    const question = breakLinks(`${verb} “${note.title}”?`);
    if (await window.showWarningMessage(question, { modal: true, detail }, verb)) await run(note);
  };
}

/** Breaks Markdown links, since the editor runs a `[label](command:…)` in a message. */
function breakLinks(message: string): string {
  return message.replaceAll("](", "] (");
}
