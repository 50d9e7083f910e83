-- Where a command applies, as the server's arguments: the cursor's line, a range or the Visual selection.
local client = require('lore.client')
local reason = require('lore.reason')

local M = {}

function M.file_uri()
  if client.is_file(0) then
    return vim.uri_from_bufnr(0)
  end
  client.refuse('this buffer is not a file; open one, or save this one under a name')
end

function M.project_uri()
  local from = client.is_file(0) and vim.api.nvim_buf_get_name(0) or vim.fn.getcwd()
  return vim.uri_from_fname(vim.fs.root(from, '.git') or vim.fs.root(from, '.lore') or vim.fn.getcwd())
end

---Returns the first and last line, and whether they are those of a characterwise selection.
local function read_lines(call)
  -- A <Cmd> mapping runs in Visual mode and gives no range.
  local is_visual = vim.fn.mode():find('^[vV\22]') ~= nil
  if is_visual then
    vim.cmd('normal! \27')
  end
  local first, last, typed = vim.fn.line("'<"), vim.fn.line("'>"), reason.command_line()
  if is_visual or (call.range == 2 and call.line1 == first and call.line2 == last and (typed or "'<"):find("'<")) then
    return first, last, vim.fn.visualmode() == 'v'
  end
  return call.line1, call.line2, false
end

---Returns the selection's first column and the one after its last. They count bytes, as Neovim tells the server to.
local function read_columns(last)
  local text, stop = vim.fn.getline(last), vim.fn.col("'>") - 1
  if vim.o.selection ~= 'exclusive' then
    stop = stop + #vim.fn.matchstr(text, '.', stop)
  end
  return vim.fn.col("'<") - 1, math.min(stop, #text)
end

local function to_selection(first, start, last, stop)
  return { start = { line = first - 1, character = start }, ['end'] = { line = last - 1, character = stop } }
end

---Returns the selected text, or else the whole of the lines, as `uri` and `selection`. Nil if this is no file.
function M.code(call)
  local uri = M.file_uri()
  if not uri then
    return
  end
  local first, last, is_characterwise = read_lines(call)
  local start, stop = 0, #vim.fn.getline(last)
  if is_characterwise then
    start, stop = read_columns(last)
  end
  return { uri = uri, selection = to_selection(first, start, last, stop) }
end

---Returns the lines as a note's place: `uri` with `line` or `selection`, or alone for `:%`. Nil if this is no file.
function M.place(call)
  local place = M.code(call)
  if not place then
    return
  end
  local start, stop = place.selection.start, place.selection['end']
  local text = vim.fn.getline(stop.line + 1)
  local is_whole = start.character == 0 and stop.character == #text
  if is_whole and call.range == 2 and start.line == 0 and stop.line + 1 == vim.fn.line('$') then
    return { uri = place.uri }
  elseif start.line == stop.line then
    return { uri = place.uri, line = start.line + 1 }
  end
  -- Vim's selection includes the character under the cursor, even where that has only just entered a line.
  if stop.character < #text and stop.character == #vim.fn.matchstr(text, '.') then
    stop.character = 0
  end
  return place
end

return M
