-- Walks through the notes that need attention: the code above, and below it what changed and what can be done.
local buffers = require('lore.buffers')
local client = require('lore.client')
local reason = require('lore.reason')

local M = {}

local KEYS = { verify = 'v', resolve = 'r', reattach = 'a', open = 'o', skip = 's' }
local DIFF_GROUPS = { ['+'] = 'Added', ['-'] = 'Removed', ['@'] = 'Comment' }
local MAX_HEIGHT = 16

local marks = vim.api.nvim_create_namespace('lore.review')

---The walk in progress: its `buffer`, the `skipped` notes, its first `total`, and the note that `awaits` a place.
local walk

local function key_of(step)
  return step.record and step.record.noteUri or step.uri
end

local function stop()
  if walk then
    vim.api.nvim_buf_delete(walk.buffer, { force = true })
  end
end

local function open_panel()
  local buffer = vim.api.nvim_create_buf(false, true)
  vim.api.nvim_buf_set_name(buffer, 'lore://review')
  local window = vim.api.nvim_open_win(buffer, false, { split = 'below', win = -1, height = 5, style = 'minimal' })
  for name, value in pairs({ winfixheight = true, winfixbuf = true, wrap = true, linebreak = true }) do
    vim.wo[window][0][name] = value
  end
  vim.bo[buffer].bufhidden, vim.bo[buffer].filetype = 'wipe', 'lore-review'
  vim.api.nvim_create_autocmd('BufWipeout', {
    buffer = buffer,
    callback = function()
      walk = nil
    end,
  })
  return buffer
end

---Fills the panel with lines, each a list of pieces: a text and its highlight group.
local function draw(lines)
  local buffer = walk.buffer
  vim.bo[buffer].modifiable = true
  vim.api.nvim_buf_clear_namespace(buffer, marks, 0, -1)
  vim.api.nvim_buf_set_lines(buffer, 0, -1, true, vim.fn['repeat']({ '' }, #lines))
  for number, pieces in ipairs(lines) do
    local column = 0
    for _, piece in ipairs(pieces) do
      local text = piece[1]:gsub('[\r\n]', ' ')
      vim.api.nvim_buf_set_text(buffer, number - 1, column, number - 1, column, { text })
      vim.api.nvim_buf_set_extmark(buffer, marks, number - 1, column, { end_col = column + #text, hl_group = piece[2] })
      column = column + #text
    end
  end
  vim.bo[buffer].modifiable = false
  local window = vim.fn.win_findbuf(buffer)[1]
  local height = vim.api.nvim_win_text_height(window, {}).all
  vim.api.nvim_win_set_height(window, math.min(height, MAX_HEIGHT, math.floor(vim.o.lines / 2)))
  vim.api.nvim_win_set_cursor(window, { 1, 0 })
  return window
end

local advance

local function run(verb, arguments)
  local current = walk
  client.execute(verb, arguments, function()
    if verb ~= 'open' and walk == current then
      advance()
    end
  end)
end

local function choose(step, choice)
  if choice.verb == 'skip' then
    walk.skipped[key_of(step)] = true
    return advance()
  end
  local verb = choice.command:match('[^.]+$')
  if choice.needsPlace then
    walk.awaits = choice.arguments
    buffers.jump(step.uri, step.line)
    client.say('move to the code or select it, then run :Lore reattach')
  elseif verb == 'verify' then
    reason.ask(function(why)
      run(verb, vim.tbl_extend('force', choice.arguments, { reason = why }))
    end)
  else
    run(verb, choice.arguments)
  end
end

---Maps a key to each choice, and returns the lines that say so. Likely lines for the note have a number each.
local function offer(step)
  for _, old in ipairs(vim.api.nvim_buf_get_keymap(walk.buffer, 'n')) do
    if vim.startswith(old.desc or '', 'lore: ') then
      vim.keymap.del('n', old.lhs, { buffer = walk.buffer })
    end
  end
  local lines = { {} }
  local function add(line, key, title, act)
    vim.keymap.set('n', key, act, { buffer = walk.buffer, nowait = true, desc = 'lore: ' .. title })
    vim.list_extend(line, { { key, 'Special' }, { (' %s   '):format(title) } })
  end
  for _, choice in ipairs(step.choices) do
    local is_numbered = choice.verb == 'reattach' and not choice.needsPlace or not KEYS[choice.verb]
    if is_numbered then
      lines[#lines + 1] = {}
    end
    local key = is_numbered and tostring(#lines - 1) or KEYS[choice.verb]
    add(lines[is_numbered and #lines or 1], key, choice.title, function()
      choose(step, choice)
    end)
  end
  add(lines[1], 'q', 'Quit', stop)
  return lines
end

local function show(step, position)
  buffers.jump(step.uri, step.line)
  local code = vim.api.nvim_get_current_win()
  local lines = { { { position, 'Comment' }, { step.title, 'Title' } }, { { step.message, 'DiagnosticWarn' } } }
  vim.list_extend(lines, offer(step))
  local body = vim.split(step.record and step.record.body or '', '\n', { trimempty = true })
  for _, part in ipairs({ step.diff, body }) do
    lines[#lines + 1] = #part > 0 and {} or nil
    for _, text in ipairs(part) do
      lines[#lines + 1] = { { text, part == step.diff and DIFF_GROUPS[text:sub(1, 1)] or nil } }
    end
  end
  vim.api.nvim_set_current_win(draw(lines))
  vim.fn.win_execute(code, 'normal! zz')
end

---Shows the first note that is not skipped. It is asked for anew each time, as one fix may settle several notes.
function advance()
  local skipped = walk and walk.skipped or {}
  local reply = client.fetch('review', { limit = vim.tbl_count(skipped) + 1 })
  if not reply then
    return
  end
  local passed, step = vim.iter(ipairs(reply.steps)):find(function(_, one)
    return not skipped[key_of(one)]
  end)
  if not step then
    stop()
    return client.say(reply.total == 0 and 'no note needs attention' or ('review done; %d skipped'):format(reply.total))
  end
  walk = walk or { buffer = open_panel(), skipped = {}, total = 0 }
  walk.awaits, walk.total = nil, math.max(walk.total, reply.total)
  show(step, ('%d of %d  '):format(walk.total - reply.total + passed, walk.total))
end

function M.start()
  stop()
  advance()
end

---Gives the place to the note that the walk wants one for. Returns whether there is such a note.
function M.reattach(place)
  local arguments = walk and walk.awaits
  if arguments then
    run('reattach', vim.tbl_extend('force', arguments, place))
  end
  return arguments ~= nil
end

return M
