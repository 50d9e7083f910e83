// Hands opencode's events to `lore-ls hook` in Claude Code's protocol, and its answers to the model.
// `lore-ls setup opencode` writes this file and replaces it on an update. Nothing here may hold up or fail a session.
import { execFile, execFileSync } from "node:child_process";

// Setup fills this in: the command, and for each event its timeout and a pattern for the tools that it concerns.
const LORE_LS = {};

const TOOLS = new Map([
  ["read", "Read"],
  ["edit", "Edit"],
  ["write", "Write"],
  ["apply_patch", "apply_patch"],
  ["bash", "Bash"],
  ["task", "Agent"],
]);
const UNFINISHED = [undefined, "tool-calls", "unknown"];

export const LoreLs = async ({ client, directory }) => {
  const [program, ...words] = LORE_LS.command;
  const sessions = new Map();

  const options = (event) => ({
    cwd: directory,
    encoding: "utf8",
    timeout: LORE_LS.events[event].seconds * 1000,
    killSignal: "SIGKILL",
    windowsHide: true,
  });
  const payload = (session, event, fields) =>
    JSON.stringify({ hook_event_name: event, cwd: directory, ...session.ids, ...fields });

  /** Returns the hook's text for the model, or nothing if it has none, fails or takes too long. */
  const ask = (session, event, fields) =>
    new Promise((resolve) => {
      const child = execFile(program, words, options(event), (_, stdout) => resolve(stdout));
      child.stdin.on("error", () => {});
      child.stdin.end(payload(session, event, fields));
    })
      .then((stdout) => JSON.parse(stdout).hookSpecificOutput.additionalContext)
      .catch(() => undefined);

  const askAboutTool = (session, event, tool, args, fields) => {
    const name = TOOLS.get(tool);
    const wanted = new RegExp(`^(${LORE_LS.events[event].matcher ?? ".*"})$`);
    // Claude Code has no patches, so its matchers do not name them.
    if (!name || !wanted.test(name === "apply_patch" ? "Edit" : name)) {
      return undefined;
    }
    const { filePath, oldString, newString, patchText, command, workdir } = args ?? {};
    const input = { file_path: filePath, old_string: oldString, new_string: newString, patch: patchText };
    return ask(session, event, { tool_name: name, tool_input: { ...input, command, workdir }, ...fields });
  };

  const findRoot = async (id) => {
    const parent = (await client.session.get({ path: { id } })).data?.parentID;
    return parent ? findRoot(parent) : id;
  };

  const open = async (id) => {
    if (!sessions.has(id)) {
      const root = await findRoot(id);
      const ids = { session_id: root, agent_id: root === id ? undefined : id };
      sessions.set(id, sessions.get(id) ?? { ids, start: "startup", waiting: new Map() });
    }
    return sessions.get(id);
  };

  /** Returns the briefing, if the session has begun or was compacted since the last call. */
  const brief = (session) => {
    const source = session.start;
    session.start = undefined;
    return source && ask(session, session.ids.agent_id ? "SubagentStart" : "SessionStart", { source });
  };

  // opencode has no hook for the end of a turn, and `opencode run` exits as soon as the session is idle. But it goes on
  // if a message has arrived by then. It does not wait for an event's handler, so this one blocks.
  const stop = (id, session, status) => {
    const event = session.ids.agent_id ? "SubagentStop" : "Stop";
    const input = payload(session, event, { status, stop_hook_active: Boolean(session.reason) });
    session.isWorking = false;
    const answer = execFileSync(program, words, { ...options(event), input, stdio: "pipe" });
    const { decision, reason } = JSON.parse(answer || "{}");
    if (decision !== "block") {
      return undefined;
    }
    session.reason = reason;
    const { agent, model, system } = session.request;
    const body = { agent, model, variant: model?.variant, system, parts: [{ type: "text", text: reason }] };
    return client.session.prompt({ path: { id }, body });
  };

  const hooks = {
    // The text becomes a hidden part of the message, so it is still there when the session is resumed.
    "chat.message": async ({ sessionID }, { message, parts }) => {
      const session = await open(sessionID);
      const typed = parts.filter((part) => part.type === "text" && !part.synthetic);
      const prompt = typed.map((part) => part.text).join("\n");
      Object.assign(session, { request: message, isWorking: true });
      if (prompt === session.reason || !parts.length) {
        return;
      }
      session.reason = undefined;
      const briefing = await brief(session);
      const text = join(briefing, !session.ids.agent_id && (await ask(session, "UserPromptSubmit", { prompt })));
      if (text) {
        // Parts are kept in the order of their ids.
        const id = `${parts.map((part) => part.id).sort().at(-1)}lore`;
        parts.push({ id, sessionID, messageID: message.id, type: "text", synthetic: true, text });
      }
    },

    "tool.execute.before": async ({ tool, sessionID, callID }, { args }) => {
      const session = await open(sessionID);
      if (TOOLS.has(tool)) {
        const text = join(await brief(session), await askAboutTool(session, "PreToolUse", tool, args));
        session.waiting.set(callID, text);
      }
    },

    "tool.execute.after": async ({ tool, sessionID, callID, args }, result) => {
      const session = await open(sessionID);
      if (TOOLS.has(tool) && result) {
        const told = [callID, "failed"].map((key) => session.waiting.get(key));
        [callID, "failed"].forEach((key) => session.waiting.delete(key));
        const { output, metadata } = result;
        const fields = tool === "bash" ? { tool_response: { output, exit_code: metadata?.exit } } : {};
        result.output = join(result.output, ...told, await askAboutTool(session, "PostToolUse", tool, args, fields));
      }
    },

    event: async ({ event: { type, properties } }) => {
      const { info, part } = properties ?? {};
      const id = properties?.sessionID ?? info?.sessionID ?? part?.sessionID;
      const session = sessions.get(id);
      if (!session) {
        return;
      }
      if (type === "message.part.updated" && part.type === "tool") {
        session.withTool = part.messageID;
        // A tool that fails has no result to add to, so what it was told goes with the next one.
        if (part.state.status === "error") {
          session.waiting.set("failed", join(session.waiting.get("failed"), session.waiting.get(part.callID)));
          session.waiting.delete(part.callID);
        }
      } else if (type === "message.updated" && info.role === "assistant" && session.isWorking) {
        const isLast = !UNFINISHED.includes(info.finish) && !info.summary && info.id !== session.withTool;
        if (isLast && info.id !== session.ended) {
          session.ended = info.id;
          await stop(id, session, info.error ? "error" : "completed");
        }
      } else if (type === "session.idle" && session.isWorking) {
        await stop(id, session, "aborted");
      } else if (type === "session.compacted") {
        session.start = "compact";
      }
    },

    dispose: async () => {
      const main = [...sessions.values()].filter((session) => !session.ids.agent_id);
      await Promise.all(main.map((session) => ask(session, "SessionEnd")));
    },
  };

  return Object.fromEntries(Object.entries(hooks).map(([name, hook]) => [name, failOpen(hook)]));
};

function join(...texts) {
  return texts.filter(Boolean).join("\n\n");
}

function failOpen(hook) {
  return (...values) => hook(...values).catch(() => {});
}
