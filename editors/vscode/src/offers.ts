// Which commands make sense for a note, by what the server offers. The hover, the sidebar and the palette follow this.

import { canReveal } from "./places";
import type { Note, Verb } from "./protocol";

const has = (verb: Verb) => (note: Note) => note.offers.includes(verb);

export const OFFERS = {
  reveal: (note: Note) => note.places.some(canReveal),
  openNote: has("open"),
  verify: has("verify"),
  reattach: has("reattach"),
  addPlace: (note: Note) => has("edit")(note) && has("reattach")(note),
  removePlace: (note: Note) => has("edit")(note) && note.places.length > 1,
  changeType: (note: Note) => has("edit")(note) && !note.claim,
  resolve: has("resolve"),
  reopen: has("reopen"),
  share: has("share"),
  unshare: has("unshare"),
  accept: has("accept"),
  settle: has("settle"),
  settleBoth: has("settle"),
  reject: (note: Note) => has("forget")(note) && note.claim !== null,
  delete: (note: Note) => has("forget")(note) && !note.claim,
} satisfies Record<string, (note: Note) => boolean>;

export type Action = keyof typeof OFFERS;

export function offeredActions(note: Note): Action[] {
  return (Object.keys(OFFERS) as Action[]).filter((action) => OFFERS[action](note));
}
