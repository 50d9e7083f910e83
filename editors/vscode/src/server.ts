// The lore-ls process: starting it, stopping it and running its commands.

import { homedir } from "node:os";
import { setTimeout } from "node:timers/promises";
import { type CancellationToken, commands, EventEmitter, window, workspace } from "vscode";
import { ExecuteCommandRequest, LanguageClient, RevealOutputChannelOn, State } from "vscode-languageclient/node";
import { explainMissing, findExecutable } from "./executable";
import { type Commands, NOTES_CHANGED } from "./protocol";

// A wrong program may never answer, and must not hold up the restart that corrects it.
const START_LIMIT_MS = 30_000;

export class Server {
  readonly log = window.createOutputChannel("Lore", { log: true });
  private readonly stateChanged = new EventEmitter<void>();
  private readonly notesChanged = new EventEmitter<void>();
  readonly onDidChangeState = this.stateChanged.event;
  /** Fires when notes change, and when the server starts or stops. */
  readonly onDidChangeNotes = this.notesChanged.event;
  executable: string | undefined;
  private client: LanguageClient | undefined;
  private starting: Promise<void> = Promise.resolve();

  get isRunning(): boolean {
    return this.client?.state === State.Running;
  }

  restart(): Promise<void> {
    this.starting = this.starting.then(() => this.stop()).then(() => this.start());
    return this.starting;
  }

  async stop(): Promise<void> {
    const client = this.client;
    this.client = undefined;
    await client?.dispose().catch(this.logFailure);
  }

  /** Returns the running client, after any start that is under way. */
  async ready(): Promise<LanguageClient> {
    await this.starting;
    if (!this.client || !this.isRunning) throw new Error('lore-ls is not running. Run "Lore: Restart Server".');
    return this.client;
  }

  async run<Verb extends keyof Commands>(
    verb: Verb,
    argument: Commands[Verb][0],
    token?: CancellationToken,
  ): Promise<Commands[Verb][1]> {
    const params = { command: `lore-ls.${verb}`, arguments: [argument] };
    return (await (await this.ready()).sendRequest(ExecuteCommandRequest.type, params, token)) as Commands[Verb][1];
  }

  /** Logs a failure of background work, which would otherwise be shown again and again. */
  readonly logFailure = (error: unknown): undefined => {
    this.log.warn(String(error));
  };

  private async start(): Promise<void> {
    this.executable = await findExecutable();
    if (this.executable) {
      this.client = this.createClient(this.executable);
      // The client tells the user of a failed start itself.
      await Promise.race([this.client.start().catch(this.logFailure), setTimeout(START_LIMIT_MS)]);
    } else {
      void explainMissing();
    }
    this.announce();
  }

  private createClient(command: string): LanguageClient {
    // Windows looks for programs, such as git, in the current folder first, so that must not be the workspace.
    const program = { command, args: ["serve"], options: { cwd: homedir() } };
    const client = new LanguageClient("lore", "Lore", program, {
      documentSelector: [{ scheme: "file" }],
      outputChannel: this.log,
      revealOutputChannelOn: RevealOutputChannelOn.Never,
      initializationOptions: () => ({
        notifyNotesChanged: true,
        severity: workspace.getConfiguration("lore").get("severity"),
        // marks.ts draws the titles, and hover.ts the hover.
        inlayHints: false,
      }),
      middleware: {
        provideHover: () => undefined,
        // The server's own command never asks for a reason, since scripts call it.
        provideCodeActions: async (document, range, context, token, next) => {
          const actions = await next(document, range, context, token);
          for (const { command } of actions ?? []) {
            if (typeof command === "object" && command.command === "lore-ls.verify") {
              command.command = "lore.verifyFromAction";
            }
          }
          return actions;
        },
      },
    });
    client.onNotification(NOTES_CHANGED, () => this.notesChanged.fire());
    client.onDidChangeState(({ newState }) => newState === State.Starting || this.announce());
    return client;
  }

  private announce(): void {
    void commands.executeCommand("setContext", "lore.server", this.isRunning ? "running" : "stopped");
    this.stateChanged.fire();
    this.notesChanged.fire();
  }
}
