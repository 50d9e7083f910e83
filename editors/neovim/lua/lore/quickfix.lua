-- The server's records and findings as quickfix lists. The list of notes is the plugin's sidebar.
local client = require('lore.client')

local M = {}

local HOW_TO_START = 'no notes here; write one with :Lore add, or find some with :Lore scan'

---The list of notes that is kept current: its quickfix `id`, and the `arguments` that it was asked for with.
local listed = {}

---Builds an entry at the code, or at the note itself if there is no file to go to.
local function entry(item, text, type)
  local code = item.uri and vim.uri_to_fname(item.uri)
  local is_on_file = code and item.placement ~= 'lost' and item.rule ~= 'lost' and vim.fn.filereadable(code) == 1
  return {
    filename = vim.fn.fnamemodify(is_on_file and code or vim.uri_to_fname(item.noteUri), ':.'),
    lnum = (is_on_file or not code) and item.line or 1,
    end_lnum = is_on_file and item.end_line or nil,
    text = text,
    type = type,
    user_data = { lore = { note = item.noteUri, uri = item.root } },
  }
end

---Describes a place of the note, counted from 1, in a few words.
function M.describe(record, number)
  -- A 0.1.0 server sends no places.
  local places, labels = record.places or { record }, { record.kind == 'claim' and 'claim' or record.type }
  local place = places[number]
  for _, state in ipairs({
    { ('place %d of %d'):format(number, #places), #places > 1 },
    { ('on %s%s'):format(place.path == '.' and '' or place.path, place.match or ''), place.match },
    { 'resolved', record.status == 'resolved' },
    { 'broken', record.broken },
    { 'lost', place.placement == 'lost' },
    { 'line gone', place.placement == 'symbol' },
    { 'changed', place.freshness == 'changed' },
  }) do
    labels[#labels + 1] = state[2] and state[1] or nil
  end
  return ('%s (%s)'):format(record.title, table.concat(labels, ', '))
end

local function of_place(record, number)
  local place = (record.places or { record })[number]
  local uri = vim.uri_from_fname(vim.fs.joinpath(vim.uri_to_fname(record.root), place.path))
  local item = vim.tbl_extend('force', place, { uri = uri, noteUri = record.noteUri, root = record.root })
  return entry(item, M.describe(record, number))
end

---Builds an entry for each place of each note.
function M.of_records(records)
  local items = {}
  for _, record in ipairs(records) do
    for number in ipairs(record.places or { record }) do
      items[#items + 1] = of_place(record, number)
    end
  end
  return items
end

local function of_invalid(file)
  return entry(file, 'invalid note: ' .. file.cause, 'E')
end

function M.of_finding(finding)
  return entry(finding, finding.message, finding.level == 'error' and 'E' or 'N')
end

local function of_list(reply)
  if not reply.groups then
    return vim.list_extend(M.of_records(reply.records), vim.tbl_map(of_invalid, reply.invalid))
  end
  local items = {}
  for _, group in ipairs(reply.groups) do
    items[#items + 1] = { text = ('%s (%d)'):format(group.label, #group.items + #group.invalid), valid = false }
    for _, item in ipairs(group.items) do
      items[#items + 1] = of_place(reply.records[item.record + 1], item.place + 1)
    end
    for _, index in ipairs(group.invalid) do
      items[#items + 1] = of_invalid(reply.invalid[index + 1])
    end
  end
  return items
end

---Shows the items. They replace an earlier list of ours even if there are none, or it would look current.
function M.show(title, items, otherwise)
  listed = {}
  local is_ours = vim.startswith(vim.fn.getqflist({ title = 0 }).title, 'Lore ')
  if is_ours or #items > 0 then
    vim.fn.setqflist({}, is_ours and 'r' or ' ', { title = 'Lore ' .. title, items = items })
    vim.cmd(#items > 0 and 'botright copen' or 'cclose')
  end
  if #items == 0 then
    client.say(otherwise)
  end
end

---Shows the notes that the server's `list` gives for the arguments, and keeps them current.
function M.list(title, arguments)
  client.execute('list', arguments, function(reply)
    local items, is_filtered = of_list(reply), (arguments.types or arguments.text) and reply.total > 0
    M.show(title, items, is_filtered and 'no note matches' or HOW_TO_START)
    listed = #items > 0 and { id = vim.fn.getqflist({ id = 0 }).id, arguments = arguments } or {}
  end)
end

---Returns `note` and `uri` for the entry under the cursor, if this is the quickfix window and the entry is a note's.
function M.note_at_cursor()
  if vim.fn.win_gettype() == 'quickfix' then
    return vim.tbl_get(vim.fn.getqflist({ idx = vim.fn.line('.'), items = 0 }).items, 1, 'user_data', 'lore')
  end
end

---Returns the window of the list of notes, if that is in view.
local function find_window()
  local list = vim.fn.getqflist({ id = 0, winid = 0 })
  return list.id == listed.id and list.winid ~= 0 and list.winid or nil
end

local function refresh()
  local current = listed
  current.is_stale = not find_window()
  if current.is_stale then
    return
  end
  client.poll('list', current.arguments, function(reply)
    local window, items = find_window(), of_list(reply)
    if window and listed == current and not vim.deep_equal(items, current.items) then
      local view, index = vim.api.nvim_win_call(window, vim.fn.winsaveview), vim.fn.getqflist({ idx = 0 }).idx
      current.items = items
      vim.fn.setqflist({}, 'r', { id = current.id, items = items, idx = math.max(1, math.min(index, #items)) })
      vim.api.nvim_win_call(window, function()
        vim.fn.winrestview(view)
      end)
    end
  end)
end

---Makes the first note of the current file the list's current entry, unless one of its notes is.
local function follow_file()
  if not find_window() then
    return
  elseif listed.is_stale then
    refresh()
  end
  local list, buffer = vim.fn.getqflist({ idx = 0 }), vim.api.nvim_get_current_buf()
  local items = vim.fn.getqflist()
  local index = vim.iter(ipairs(items)):find(function(_, item)
    return item.bufnr == buffer
  end)
  if index and items[list.idx].bufnr ~= buffer then
    vim.fn.setqflist({}, 'a', { idx = index })
  end
end

function M.keep_current(group)
  vim.api.nvim_create_autocmd('User', { group = group, pattern = 'LoreNotesChanged', callback = refresh })
  -- A quickfix command that is entering the buffer must not have its list changed.
  vim.api.nvim_create_autocmd('BufEnter', { group = group, callback = vim.schedule_wrap(follow_file) })
end

return M
