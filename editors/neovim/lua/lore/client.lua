-- One server for the whole editor: it finds each file's project itself.
local buffers = require('lore.buffers')

local M = {}

local NAME = 'lore'
-- How long a command waits for a server that is still starting or indexing. CTRL-C ends the wait.
local PATIENCE_MS = 30000
-- How long keys are held back for a list, so that <CR> does not open a row of the one before. A slower list comes later.
local LIST_MS = 3000
local LISTS = { check = true, list = true, search = true }

local DEFAULTS = {
  cmd = { 'lore-ls', 'serve' },
  -- Titles are diagnostic text, since turning inlay hints on for a buffer turns on every other server's too.
  settings = { inlayHints = false },
  diagnostics = {
    virtual_text = true,
    virtual_lines = false,
    underline = { severity = 'ERROR' },
    ['lore/ranges'] = true,
  },
  keys = true,
}

---nil until setup() has run.
M.options = nil

function M.configure(options)
  M.options = vim.tbl_deep_extend('force', DEFAULTS, options)
end

function M.say(message, level)
  vim.notify('lore: ' .. message, level or vim.log.levels.INFO)
end

function M.refuse(message)
  M.say(message, vim.log.levels.ERROR)
end

---Returns why the server cannot be started, or nil.
function M.find_start_problem()
  local program = M.options.cmd[1] or ''
  if vim.fn.executable(program) == 0 then
    return ('cannot find %q; install it with `pipx install .` in a clone of lore-ls, or set `cmd` in setup()'):format(program)
  end
end

function M.is_file(buffer)
  if not vim.api.nvim_buf_is_loaded(buffer) or vim.bo[buffer].buftype ~= '' then
    return false
  end
  local name = vim.api.nvim_buf_get_name(buffer)
  return name ~= '' and not name:find('^%a[%w+.-]+://') and vim.fn.isdirectory(name) == 0
end

function M.running()
  return vim.lsp.get_clients({ name = NAME })[1]
end

---Returns the value without JSON's nulls, which arrive as vim.NIL in some versions of Neovim.
local function drop_nulls(value)
  if type(value) == 'table' then
    for key, part in pairs(value) do
      value[key] = drop_nulls(part)
    end
  end
  if value ~= vim.NIL then
    return value
  end
end

local function announce_change()
  buffers.reload_notes()
  vim.api.nvim_exec_autocmds('User', { pattern = 'LoreNotesChanged', modeline = false })
end

local HANDLERS = {
  ['window/showDocument'] = buffers.show_document,
  ['lore-ls/notesChanged'] = announce_change,
  ['lore-ls/noteMoved'] = function(_, move)
    buffers.note_moved(move.from, drop_nulls(move.to))
  end,
}

-- The server completes in notes alone, yet Neovim would give it the 'omnifunc' of every buffer, CSS's for one.
local function complete_only_in_notes(client)
  local supports = client.supports_method
  function client.supports_method(self, method, buffer, ...)
    if method == 'textDocument/completion' then
      return buffers.is_note(vim.api.nvim_buf_get_name(type(buffer) == 'number' and buffer or 0))
    end
    return supports(self, method, buffer, ...)
  end
end

-- The code action that verifies asks for a reason. A script that runs the server's command is not held up.
local function prepare_code_actions(client)
  local execute = client.exec_cmd
  function client.exec_cmd(self, command, context, handler)
    buffers.save_note(vim.tbl_get(command, 'arguments', 1, 'note'))
    if command.command ~= 'lore-ls.verify' or (context or {}).method ~= 'textDocument/codeAction' then
      return execute(self, command, context, handler)
    end
    require('lore.reason').ask(function(reason)
      command.arguments[1].reason = reason
      execute(self, command, context, handler)
    end)
  end
end

local function start(options)
  local folder = vim.fn.getcwd()
  return vim.lsp.start({
    name = NAME,
    cmd = M.options.cmd,
    -- Not root_dir, which other plugins take for the project of every attached buffer.
    workspace_folders = folder ~= '' and { { uri = vim.uri_from_fname(folder), name = folder } } or nil,
    init_options = vim.tbl_extend('force', M.options.settings, { notifyNotesChanged = true }),
    handlers = HANDLERS,
    on_init = function(client)
      complete_only_in_notes(client)
      prepare_code_actions(client)
      vim.diagnostic.config(M.options.diagnostics, vim.lsp.diagnostic.get_namespace(client.id))
    end,
  }, vim.tbl_extend('error', options, {
    reuse_client = function(client)
      return client.name == NAME and not client:is_stopped()
    end,
  }))
end

function M.attach(buffer)
  if not M.is_file(buffer) then
    return
  end
  local problem = M.find_start_problem()
  if problem then
    return vim.notify_once('lore: ' .. problem, vim.log.levels.WARN)
  end
  start({ bufnr = buffer })
end

function M.detach(buffer)
  local client = M.running()
  if client and client.attached_buffers[buffer] then
    vim.lsp.buf_detach_client(buffer, client.id)
  end
end

---Returns the server, once it has started, or nil after saying why it has not.
local function connect()
  local problem, buffer = M.find_start_problem(), vim.api.nvim_get_current_buf()
  if problem then
    return M.refuse(problem)
  end
  local client = vim.lsp.get_client_by_id(start({ bufnr = buffer, attach = M.is_file(buffer) }) or -1)
  vim.wait(PATIENCE_MS, function()
    return not client or client.initialized or client:is_stopped() or client.rpc.is_closing()
  end, 20)
  if client and client.initialized and not client.rpc.is_closing() then
    return client
  end
  M.refuse('the server did not start; see :checkhealth lore')
end

local function to_request(verb, arguments)
  return 'workspace/executeCommand', { command = 'lore-ls.' .. verb, arguments = { arguments } }
end

---Runs the server's command `lore-ls.<verb>`, and calls `done` with its result unless it fails.
function M.execute(verb, arguments, done)
  local client = connect()
  if not client then
    return
  end
  buffers.save_note(arguments.note)
  local is_answered, method, request = false, to_request(verb, arguments)
  client:request(method, request, function(err, result)
    is_answered = true
    if err then
      return M.refuse(err.message)
    end
    buffers.reload_notes()
    done(drop_nulls(result))
  end)
  if LISTS[verb] then
    vim.wait(LIST_MS, function()
      return is_answered
    end, 5)
  end
end

---Returns the result of a command that only reads, or nil if it fails. Keys that are typed ahead wait for it.
function M.fetch(verb, arguments)
  local client = connect()
  if not client then
    return
  end
  local method, request = to_request(verb, arguments)
  local reply = client:request_sync(method, request, PATIENCE_MS, 0)
  if not reply or reply.err then
    return M.refuse(reply and reply.err.message or 'no answer yet; the server may still be indexing, so try again')
  end
  return drop_nulls(reply.result)
end

---Like `execute`, for what the user did not ask for: it starts no server and shows no failure.
function M.poll(verb, arguments, done)
  local client, method, request = M.running(), to_request(verb, arguments)
  if client then
    client:request(method, request, function(err, result)
      if not err then
        done(drop_nulls(result))
      end
    end)
  end
end

return M
