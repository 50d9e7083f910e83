// The commands that write a note or act on one.

import { commands, Disposable, ProgressLocation, Uri, window, workspace } from "vscode";
import { contributes } from "../package.json";
import { cursor, findCursor, isInNoteTab, open, openAt } from "./cursor";
import { openPathSetting } from "./executable";
import { parseLinkArgument } from "./hover";
import { TYPES } from "./looks";
import { breakLinks, confirm, register } from "./messages";
import { type Action, offeredActions, OFFERS } from "./offers";
import {
  chooseNote,
  choosePlaceToMove,
  notesHere,
  pickNote,
  pickNoteForRule,
  pickPlace,
  search,
  UNFINISHED,
} from "./picker";
import { canReveal, isOnFolder, stateOf, uriOf } from "./places";
import { askForCode } from "./placing";
import { askForReason, askForType, writeAtCursor, writeOnPath } from "./prompts";
import type { Change, Commands, Cursor, Note, RuleKind } from "./protocol";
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

// These bring a note to the cursor, so the note that is there already is seldom the one that is meant.
const QUESTIONS: Partial<Record<Action, string>> = {
  reattach: "Which note moves here?",
  addPlace: "Which note also applies here?",
};

export function registerActions(server: Server): Disposable {
  const change = (verb: Change, done: string) => async (note: Note) => {
    await server.run(verb, { note: note.noteUri, uri: note.root });
    confirm(`${done}: ${note.title}`);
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
    addPlace: (note) => addPlace(server, note),
    removePlace: (note, given) => removePlace(server, note, given?.place),
    changeType: (note) => changeType(server, note),
    resolve: change("resolve", "Resolved"),
    reopen: change("reopen", "Reopened"),
    share: withConfirmation("Share", "It moves to .lore/notes, for you to commit.", change("share", "Shared")),
    unshare: change("unshare", "Made personal"),
    accept: change("accept", "Accepted"),
    settle: withConfirmation("Keep", "The claims that it conflicts with are resolved.", settle(false)),
    settleBoth: settle(true),
    reject: withConfirmation("Reject", "It is forgotten, and is not learned again.", change("forget", "Rejected")),
    delete: withConfirmation("Delete", "It moves to the trash in lore-ls's data folder.", change("forget", "Deleted")),
  };
  return Disposable.from(
    register("new", () => (isInNoteTab() ? offerActions(server) : writeAtCursor(server))),
    register("require", () => addRule(server, "require")),
    register("forbid", () => addRule(server, "forbid")),
    register("scan", () => scan(server)),
    register("setPath", openPathSetting),
    register("newOnPath", (uri: Uri) => writeOnPath(server, uri)),
    register("verifyFromAction", (target: Commands["verify"][0]) => verify(server, target)),
    register("restart", () => server.restart()),
    register("search", async () => {
      const found = await search(server);
      if (found) await (found.wantsFile ? openNote : reveal)(found.note);
    }),
    ...(Object.keys(onNote) as Action[]).map((action) =>
      register(action, async (argument: Argument, ...selection: unknown[]) => {
        // A row's menu gives two arguments, with no row in them if the view has replaced it meanwhile.
        const note = await (!argument && selection.length
          ? pickNote(server, OFFERS[action], "The list changed meanwhile. Which note?")
          : noteFor(server, action, argument));
        if (note) await onNote[action](note, typeof argument === "object" ? argument : undefined);
      }),
    ),
  );
}

async function noteFor(server: Server, action: Action, argument: Argument): Promise<Note | undefined> {
  if (typeof argument !== "string") {
    if (argument?.note) return argument.note;
    const question = !isInNoteTab() && QUESTIONS[action];
    return question ? pickNote(server, OFFERS[action], question) : chooseNote(server, OFFERS[action]);
  }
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
  const { title } = await server.run("verify", { ...target, reason: reason.trim() || undefined });
  confirm(`Verified: ${title}`);
}

/** Goes to the noted code, by default to a place that needs attention, or to the note's own file if there is none. */
async function reveal(note: Note, index?: number): Promise<unknown> {
  const broken = index === undefined ? note.broken?.[0] : undefined;
  if (broken) return openAt(Uri.parse(broken.uri), broken.line);
  const places = note.places.filter((one, at) => canReveal(one) && at === (index ?? at));
  const place = places.find(stateOf) ?? places[0];
  if (!place) return openNote(note);
  if (isOnFolder(place)) return commands.executeCommand("revealInExplorer", uriOf(note, place));
  return openAt(uriOf(note, place), place.line);
}

async function openNote(note: Note): Promise<unknown> {
  // A claim that is served from crewlore's file is named by that file and its id.
  return open(Uri.parse(note.noteUri.replace(/(?<=\.jsonl)%23[\w.-]+$/, "")));
}

/** Offers what can be done to the note whose tab is active, where a new note would be on that note's own text. */
async function offerActions(server: Server): Promise<void> {
  const [note] = await notesHere(server);
  if (!note) throw new Error(UNFINISHED);
  const items = offeredActions(note)
    .filter((action) => action !== "openNote")
    .flatMap((action) => contributes.commands.filter(({ command }) => command === `lore.${action}`))
    .map(({ command, title }) => ({ command, label: title }));
  const chosen = await window.showQuickPick(items, { title: note.title, placeHolder: "What to do with this note" });
  if (chosen) await commands.executeCommand(chosen.command, { note, id: note.noteUri });
}

/** The cursor if it is in code, and otherwise the code that the user then selects. */
async function codeFor(note: Note): Promise<Cursor | undefined> {
  return (!isInNoteTab() && findCursor()) || askForCode(note.title);
}

async function reattach(server: Server, note: Note, given?: number): Promise<void> {
  const index = given ?? (await choosePlaceToMove(note));
  const code = index !== undefined && (await codeFor(note));
  if (!code) return;
  await server.run("reattach", { note: note.noteUri, ...code, place: note.places.length > 1 ? index + 1 : undefined });
  confirm(`Reattached: ${note.title}`);
}

async function addPlace(server: Server, note: Note): Promise<void> {
  const code = await codeFor(note);
  if (!code) return;
  const { places } = await server.run("edit", { note: note.noteUri, ...code, addPlace: true });
  confirm(`At ${places.length} places: ${note.title}`);
}

async function removePlace(server: Server, note: Note, given?: number): Promise<void> {
  const index = given ?? (await pickPlace(note, "Which place is removed?"));
  if (index === undefined) return;
  await server.run("edit", { note: note.noteUri, uri: note.root, removePlace: index + 1 });
  confirm(`Place removed: ${note.title}`);
}

async function changeType(server: Server, note: Note): Promise<void> {
  const type = await askForType(`${TYPES[note.type].name}: ${note.title}`, note.type);
  if (!type) return;
  await server.run("edit", { note: note.noteUri, uri: note.root, type });
  confirm(`${TYPES[type].name}: ${note.title}`);
}

async function addRule(server: Server, rule: RuleKind): Promise<void> {
  const code = cursor();
  if (isInNoteTab() || window.activeTextEditor?.selection.isEmpty) throw new Error(`Select the code to ${rule} first.`);
  const note = await pickNoteForRule((await notesHere(server)).filter(OFFERS.changeType));
  if (note === null) await writeAtCursor(server, rule);
  if (!note) return;
  await server.run("edit", { note: note.noteUri, ...code, rule });
  confirm(`Rule added: ${note.title}`);
}

async function scan(server: Server): Promise<void> {
  const folders = workspace.workspaceFolders ?? [];
  if (!folders.length) throw new Error("Open the project's folder first.");
  const folder = folders.length > 1 ? await window.showWorkspaceFolderPick() : folders[0];
  if (!folder) return;
  const progress = { location: ProgressLocation.Notification, title: breakLinks(`Scanning ${folder.name}`) };
  await window.withProgress(progress, () => server.run("scan", { uri: folder.uri.toString() }));
}

function withConfirmation(verb: string, detail: string, run: NoteCommand): NoteCommand {
  return async (note) => {
    const question = breakLinks(`${verb} “${note.title}”?`);
    if (await window.showWarningMessage(question, { modal: true, detail }, verb)) await run(note);
  };
}
