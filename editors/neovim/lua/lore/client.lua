-- One server for the whole editor: it finds each file's project itself.
local M = {}

local NAME = 'lore'
-- How long a command waits for a server that is still starting. CTRL-C ends the wait.
local START_MS = 30000

local DEFAULTS = {
  cmd = { 'lore-ls', 'serve' },
  -- Titles are diagnostic text, since turning inlay hints on for a buffer turns on every other server's too.
  settings = { inlayHints = false },
  diagnostics = { virtual_text = true, virtual_lines = false, underline = { severity = 'ERROR' } },
}

---nil until setup() has run.
M.options = nil

function M.configure(options)
  M.options = vim.tbl_deep_extend('force', DEFAULTS, options)
end

function M.say(message, level)
  vim.notify('lore: ' .. message, level or vim.log.levels.INFO)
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

-- Shows a note in a split, so that the code stays in view and :wq returns to it.
local function show_note(err, request, context)
  local window = vim.fn.bufwinid(vim.uri_to_bufnr(request.uri))
  if window == -1 then
    -- A screen with no room for a split shows the note in the current window.
    pcall(vim.cmd.split)
  else
    vim.api.nvim_set_current_win(window)
  end
  local reply = vim.lsp.handlers['window/showDocument'](err, request, context)
  local is_draft = request.selection ~= nil
  if is_draft and reply.success then
    vim.cmd.startinsert({ bang = true })
  end
  return reply
end

-- The server completes in notes alone, yet Neovim would give it the 'omnifunc' of every buffer, CSS's for one.
local function complete_only_in_notes(client)
  local supports = client.supports_method
  function client.supports_method(self, method, buffer, ...)
    if method == 'textDocument/completion' then
      local name = vim.fs.normalize(vim.api.nvim_buf_get_name(type(buffer) == 'number' and buffer or 0))
      return (name:find('/notes/[^/]+%.md$') or name:find('/%.lore/local/[^/]+%.md$')) ~= nil
    end
    return supports(self, method, buffer, ...)
  end
end

-- The code action that verifies asks for a reason. A script that runs the server's command is not held up.
local function ask_in_verify_action(client)
  local execute = client.exec_cmd
  function client.exec_cmd(self, command, context, handler)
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
    init_options = M.options.settings,
    handlers = { ['window/showDocument'] = show_note },
    on_init = function(client)
      complete_only_in_notes(client)
      ask_in_verify_action(client)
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

---Runs the server's command `lore-ls.<verb>`, and calls `done` with its result unless it fails.
function M.execute(verb, arguments, done)
  local problem, buffer = M.find_start_problem(), vim.api.nvim_get_current_buf()
  if problem then
    return M.say(problem, vim.log.levels.ERROR)
  end
  local client = vim.lsp.get_client_by_id(start({ bufnr = buffer, attach = M.is_file(buffer) }) or -1)
  vim.wait(START_MS, function()
    return not client or client.initialized or client:is_stopped() or client.rpc.is_closing()
  end, 20)
  local request = { command = 'lore-ls.' .. verb, arguments = { arguments } }
  local function answered(err, result)
    if err then
      return M.say(err.message, vim.log.levels.ERROR)
    end
    done(result)
  end
  if not (client and client.initialized and client:request('workspace/executeCommand', request, answered)) then
    M.say('the server did not start; see :checkhealth lore', vim.log.levels.ERROR)
  end
end

return M
