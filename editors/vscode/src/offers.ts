// Which commands make sense for a note. The hover, the sidebar's menus and the palette all follow this table.

import { canReveal, placesOf } from "./places";
import type { Note } from "./protocol";

const isOpen = (note: Note) => note.status === "open";
const isInConflict = (note: Note) => isOpen(note) && Boolean(note.standing?.rivals.length);

export const OFFERS = {
  reveal: (note: Note) => placesOf(note).some(canReveal),
  openNote: () => true,
  verify: (note: Note) =>
    isOpen(note) && note.placement !== "lost" && placesOf(note).some((one) => one.line && one.freshness !== "fresh"),
  reattach: (note: Note) => isOpen(note) && note.scope !== "user",
  resolve: isOpen,
  reopen: (note: Note) => !isOpen(note),
  share: (note: Note) => note.scope === "personal",
  unshare: (note: Note) => note.scope === "team",
  accept: (note: Note) => isOpen(note) && note.claim?.accepted === null,
  settle: isInConflict,
  settleBoth: isInConflict,
  reject: (note: Note) => note.claim !== null,
  delete: (note: Note) => note.claim === null,
} satisfies Record<string, (note: Note) => boolean>;

export type Action = keyof typeof OFFERS;

export function offeredActions(note: Note): Action[] {
  return (Object.keys(OFFERS) as Action[]).filter((action) => OFFERS[action](note));
}
