// A note's places, and the words for each.

import { Uri } from "vscode";
import type { Note, Place } from "./protocol";

export function uriOf(note: Note, place: Place): Uri {
  return Uri.joinPath(Uri.parse(note.root), place.path.replace(/\/$/, ""));
}

export function isOnFolder({ path }: Pick<Place, "path">): boolean {
  return path === "." || path.endsWith("/");
}

export function canReveal({ placement, path }: Place): boolean {
  return placement !== "lost" && path !== ".";
}

/** Spells a place as `src/pay.py:10-14` or as its glob. The whole repository is empty. */
export function spell({ path, line, end_line, match }: Place): string {
  const lines = line ? `:${line}${end_line && end_line > line ? `-${end_line}` : ""}` : "";
  return `${path === "." ? "" : path}${match ?? ""}${lines}`;
}

/** What is wrong at this place, if anything is. */
export function stateOf({ placement, freshness }: Place): "lost" | "line gone" | "changed" | undefined {
  if (placement === "lost") return "lost";
  if (placement === "symbol") return "line gone";
  return freshness === "changed" ? "changed" : undefined;
}
