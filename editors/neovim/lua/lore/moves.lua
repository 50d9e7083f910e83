-- Moves the cursor from note to note.
local buffers = require('lore.buffers')
local client = require('lore.client')
local cursor = require('lore.cursor')

local M = {}

local NONE = {
  file = 'there is no note in this file',
  project = 'there is no note in this project',
  note = 'this note has no other place to go to',
  attention = 'no note needs attention',
}

-- Where the last move between places ended. Another note may be there too, and the next move stays with this one.
local last_stop = {}

local function step(within, backwards)
  local is_file = client.is_file(0)
  if not is_file and (within == 'file' or within == 'note') then
    return cursor.file_uri()
  end
  local uri, line = is_file and vim.uri_from_bufnr(0) or cursor.project_uri(), is_file and vim.fn.line('.') or 1
  local note = within == 'note' and last_stop.uri == uri and last_stop.line == line and last_stop.note or nil
  local arguments = { uri = uri, line = line, within = within, backwards = backwards, note = note, show = false }
  local reply = client.fetch('next', arguments)
  local target = reply and reply.target
  if not target then
    return reply and client.say(NONE[within])
  end
  buffers.jump(target.uri, target.line)
  note = within == 'note' and target.record.noteUri or nil
  last_stop = { uri = vim.uri_from_bufnr(0), line = vim.fn.line('.'), note = note }
  return target
end

---Goes to the next note `within` the file, the project or those that need attention, or to a `note`'s next place.
function M.go(within, backwards, count)
  local target
  for _ = 1, count do
    target = step(within, backwards)
    if not target then
      return
    end
  end
  local title = target.record and target.record.title or 'invalid note'
  local text = ('(%d of %d%s) %s'):format(target.number, target.total, target.wrapped and ', wrapped' or '', title)
  -- A message that fills the line would ask for a key. So would one that follows the new file's name undrawn.
  vim.cmd.redraw()
  vim.api.nvim_echo({ { vim.fn.printf('%.*S', vim.v.echospace, text) } }, false, {})
end

return M
