-- Shows code and notes in windows, and keeps a note's buffer in step with its file.
local M = {}

function M.is_note(name)
  name = vim.fs.normalize(name)
  return (name:find('/notes/[^/]+%.md$') or name:find('/%.lore/local/[^/]+%.md$')) ~= nil
end

-- On Windows, a buffer's name may have either kind of slash.
local function normalize(name)
  return vim.fs.normalize(name, { expand_env = false })
end

local function find_loaded(uri)
  local name = normalize(vim.uri_to_fname(uri))
  return vim.iter(vim.api.nvim_list_bufs()):filter(vim.api.nvim_buf_is_loaded):find(function(buffer)
    return normalize(vim.api.nvim_buf_get_name(buffer)) == name
  end)
end

local function shows_code(window)
  local buffer = vim.api.nvim_win_get_buf(window)
  return vim.bo[buffer].buftype == ''
    and not M.is_note(vim.api.nvim_buf_get_name(buffer))
    and not vim.wo[window].winfixbuf
end

---Moves the cursor to a line of code, from 1. A note's window, or a list's, keeps what it shows.
function M.jump(uri, line)
  local buffer = vim.uri_to_bufnr(uri)
  local windows = { vim.fn.win_getid(), vim.fn.win_getid(vim.fn.winnr('#')), unpack(vim.api.nvim_tabpage_list_wins(0)) }
  local window = vim.fn.bufwinid(buffer)
  if buffer ~= vim.api.nvim_get_current_buf() then
    window = window ~= -1 and window or vim.iter(windows):filter(vim.api.nvim_win_is_valid):find(shows_code)
    if window then
      vim.api.nvim_set_current_win(window)
    else
      vim.cmd('aboveleft split')
    end
  end
  vim.cmd("normal! m'")
  vim.bo[buffer].buflisted = true
  vim.cmd('keepjumps hide buffer ' .. buffer)
  vim.fn.cursor(line or 1, 1)
  vim.cmd('normal! ^zv')
end

---Answers `window/showDocument`. A note opens in a split, so that the code stays in view and :wq returns to it.
function M.show_document(err, request, context)
  if request.selection and not M.is_note(vim.uri_to_fname(request.uri)) then
    M.jump(request.uri, request.selection.start.line + 1)
    return { success = true }
  end
  local window = vim.fn.bufwinid(vim.uri_to_bufnr(request.uri))
  if window ~= -1 then
    vim.api.nvim_set_current_win(window)
  else
    local code = vim.bo.buftype ~= '' and vim.iter(vim.api.nvim_tabpage_list_wins(0)):find(shows_code)
    vim.api.nvim_set_current_win(code or 0)
    -- A screen with no room for a split shows the note in the current window.
    pcall(vim.cmd.split)
  end
  local reply = vim.lsp.handlers['window/showDocument'](err, { uri = request.uri, takeFocus = true }, context)
  if not (reply.success and request.selection) then
    -- The frontmatter would fill the window.
    if reply.success and vim.fn.line('.') == 1 and vim.fn.search('^# ', 'W') > 0 then
      vim.cmd('normal! zt')
    end
    return reply
  end
  -- Neovim's own handler fails on the end of the text, where the reason for a new rule goes.
  vim.fn.cursor(request.selection.start.line + 1, request.selection.start.character + 1)
  if vim.fn.getline('.') == '# ' then
    -- The server removes an untouched draft when it is closed, which a hidden buffer is not.
    vim.bo.bufhidden = 'delete'
    vim.cmd.startinsert({ bang = true })
  end
  return reply
end

---Writes what is typed in the note's buffer, so that a command acts on the text that the user sees.
function M.save_note(note)
  local buffer = type(note) == 'string' and vim.startswith(note, 'file:') and find_loaded(note)
  if buffer and vim.bo[buffer].modified and vim.uv.fs_stat(vim.uri_to_fname(note)) then
    vim.api.nvim_buf_call(buffer, function()
      vim.cmd('silent update')
    end)
  end
end

---Puts the note's new file in every window of its old buffer.
local function follow(buffer, uri)
  local moved = vim.uri_to_bufnr(uri)
  vim.bo[moved].buflisted = true
  for _, window in ipairs(vim.fn.win_findbuf(buffer)) do
    vim.api.nvim_win_call(window, function()
      local view = vim.fn.winsaveview()
      vim.cmd('keepalt keepjumps buffer! ' .. moved)
      vim.fn.winrestview(view)
    end)
  end
end

---Rereads each note that was rewritten, and follows each that was moved. A buffer with unsaved text is left alone:
---once that is written, the server merges it into the note.
function M.reload_notes()
  for _, buffer in ipairs(vim.api.nvim_list_bufs()) do
    local name = vim.api.nvim_buf_is_loaded(buffer) and vim.api.nvim_buf_get_name(buffer)
    if name and M.is_note(name) and not vim.bo[buffer].modified and vim.fn.getcmdwintype() == '' then
      local move = vim.b[buffer].lore_move
      if vim.uv.fs_stat(name) then
        vim.cmd('silent checktime ' .. buffer)
      elseif move then
        if move.to then
          follow(buffer, move.to)
        end
        if vim.api.nvim_buf_is_valid(buffer) then
          vim.api.nvim_buf_delete(buffer, {})
        end
      end
    end
  end
end

---Takes note that a note's file has moved or, without `to`, is gone.
function M.note_moved(from, to)
  local buffer = find_loaded(from)
  if buffer then
    vim.b[buffer].lore_move = { to = to }
    M.reload_notes()
  end
end

return M
