// The notes of every open project, fetched again whenever the server says that they changed.

import { setTimeout } from "node:timers/promises";
import { type Disposable, EventEmitter } from "vscode";
import { coalesce } from "./coalesce";
import type { Listing } from "./protocol";
import type { Server } from "./server";

// Several projects often change at once.
const BURST_MS = 50;
// An edit that moves a note changes the listing, and a large one takes the server a while. So a fetch waits this many
// times as long as the last one took, which leaves the server mostly free for the open files.
const REST_FACTOR = 4;
// A fetch can also be slow because it waited for indexing, which is no reason to rest.
const MAX_REST_MS_PER_NOTE = 0.5;
const NOTHING: Listing = { records: [], invalid: [] };

export class LiveListing implements Disposable {
  current = NOTHING;
  private readonly changed = new EventEmitter<void>();
  readonly onDidChange = this.changed.event;
  private readonly subscription: Disposable;

  constructor(server: Server) {
    let restUntil = 0;
    const fetch = async () => {
      await setTimeout(Math.max(0, restUntil - performance.now()));
      const begun = performance.now();
      this.current = server.isRunning ? await fetchListing(server) : NOTHING;
      const ended = performance.now();
      restUntil = ended + Math.min(REST_FACTOR * (ended - begun), this.current.records.length * MAX_REST_MS_PER_NOTE);
      this.changed.fire();
    };
    this.subscription = server.onDidChangeNotes(coalesce(BURST_MS, fetch, server.logFailure));
  }

  dispose(): void {
    this.subscription.dispose();
  }
}

export async function fetchListing(server: Server): Promise<Listing> {
  const { records, invalid } = await server.run("list", {});
  return { records: distinct(records), invalid: distinct(invalid) };
}

/** Drops duplicates, since every project lists the user's own notes. */
export function distinct<Item extends { noteUri: string; root: string; scope: string }>(items: Item[]): Item[] {
  const key = (item: Item) => (item.scope === "user" ? item.noteUri : `${item.root} ${item.noteUri}`);
  return [...new Map(items.map((item) => [key(item), item])).values()];
}
