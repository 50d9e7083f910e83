-- :Lore and its completion.
local client = require('lore.client')
local quickfix = require('lore.quickfix')
local reason = require('lore.reason')

local M = {}

local NO_NOTE = 'there is no note on this line'
local KINDS = {
  'also=',
  'exclude=',
  'scope=personal',
  'scope=team',
  'scope=user',
  'type=ai-instruction',
  'type=doc',
  'type=note',
  'type=todo',
  'type=warning',
}

local function refuse(message)
  client.say(message, vim.log.levels.ERROR)
end

local function file_uri()
  if client.is_file(0) then
    return vim.uri_from_bufnr(0)
  end
  refuse('this buffer is not a file; open one, or save this one under a name')
end

local function project_uri()
  local from = client.is_file(0) and vim.api.nvim_buf_get_name(0) or vim.fn.getcwd()
  return vim.uri_from_fname(vim.fs.root(from, '.git') or vim.fs.root(from, '.lore') or vim.fn.getcwd())
end

local function path_uri(path)
  if path == '' then
    return project_uri()
  end
  local file = vim.fn.fnamemodify(vim.fn.expand(path), ':p')
  if vim.uv.fs_stat(file) then
    return vim.uri_from_fname(file)
  end
  refuse(('there is no file or folder %q'):format(path))
end

---Takes `scope=`, `type=`, `also=` and `exclude=` off the front of the text.
local function split_kinds(text)
  local kinds = {}
  while true do
    local key, value, rest = text:match('^(%l+)=(%S*)%s*(.*)')
    if key == 'also' or key == 'exclude' then
      kinds[key] = vim.list_extend(kinds[key] or {}, { value })
    elseif key == 'scope' or key == 'type' then
      kinds[key] = value
    else
      return kinds, text
    end
    text = rest
  end
end

local function add(text, call)
  local arguments, title = split_kinds(text)
  local is_whole_file = call.range == 2 and call.line1 == 1 and call.line2 == vim.fn.line('$')
  arguments.uri = file_uri()
  arguments.line = not is_whole_file and call.line1 or nil
  arguments.endLine = not is_whole_file and call.line2 > call.line1 and call.line2 or nil
  arguments.title = title ~= '' and title or nil
  if arguments.uri then
    client.execute('add', arguments, function(record)
      if record.file then
        client.say('added ' .. record.file)
      end
    end)
  end
end

local function list(path)
  local uri = path_uri(path)
  if uri then
    client.execute('list', { uri = uri }, function(reply)
      local items = quickfix.of_records(reply.records)
      vim.list_extend(items, vim.tbl_map(quickfix.of_invalid, reply.invalid))
      quickfix.show('list', items, 'no notes here; write one with :Lore add')
    end)
  end
end

local function search(query)
  if query == '' then
    return refuse('give the words to look for, as in :Lore search retry')
  end
  client.execute('search', { uri = project_uri(), query = query }, function(reply)
    local count = reply.total > #reply.records and (' (best %d of %d)'):format(#reply.records, reply.total) or ''
    quickfix.show('search ' .. query .. count, quickfix.of_records(reply.records), 'no note matches')
  end)
end

local function check(text)
  local since, path = text:match('^since=(%S+)%s*(.*)')
  local uri = path_uri(path or text)
  if uri then
    client.execute('check', { uri = uri, since = since }, function(reply)
      quickfix.show('check', vim.tbl_map(quickfix.of_finding, reply.findings), 'no note needs attention')
    end)
  end
end

---Returns the id and a label of each open note on the line. A range has its diagnostic on its first line alone.
local function notes_on(line)
  local seen = {}
  local diagnostics = vim.tbl_filter(function(diagnostic)
    local data = diagnostic.source == 'lore' and vim.tbl_get(diagnostic, 'user_data', 'lsp', 'data')
    if type(data) ~= 'table' or not data.id or seen[data.id] then
      return false
    end
    seen[data.id] = diagnostic.lnum < line and line <= (data.endLine or diagnostic.lnum + 1)
    return seen[data.id]
  end, vim.diagnostic.get(0))
  return vim.tbl_map(function(diagnostic)
    return { id = diagnostic.user_data.lsp.data.id, label = diagnostic.message }
  end, diagnostics)
end

---Calls `act` with the id of the only note, or of the one that the user picks.
local function choose(verb, notes, otherwise, act)
  if #notes == 0 then
    return refuse(otherwise)
  elseif #notes == 1 then
    return act(notes[1].id)
  end
  local function label(note)
    return note.label
  end
  vim.ui.select(notes, { prompt = ('Note to %s:'):format(verb), format_item = label }, function(note)
    if note then
      act(note.id)
    end
  end)
end

local function execute_on_note(verb, done, arguments)
  client.execute(verb, arguments, function(record)
    if done then
      client.say(('%s “%s”'):format(done, record.title))
    end
  end)
end

local function refuse_argument(verb)
  refuse((':Lore %s takes no argument; it acts on the note on this line'):format(verb))
end

---Builds a subcommand that acts on the note that covers the cursor's line.
local function on_note(verb, done)
  return function(text, call)
    if text ~= '' then
      return refuse_argument(verb)
    end
    local uri = file_uri()
    if uri then
      choose(verb, notes_on(call.line1), NO_NOTE, function(id)
        execute_on_note(verb, done, { note = id, uri = uri })
      end)
    end
  end
end

local function verify(text, call)
  local uri, asks = file_uri(), text == '' and reason.is_typed() and not call.smods.silent
  if not uri then
    return
  end
  choose('verify', notes_on(call.line1), NO_NOTE, function(id)
    local function send(why)
      execute_on_note('verify', 'verified', { note = id, uri = uri, reason = why })
    end
    if asks then
      return reason.ask(send)
    end
    send(text ~= '' and text or nil)
  end)
end

---A resolved note has no diagnostic, so this takes the notes of the line's hover.
local function reopen(text, call)
  if text ~= '' then
    return refuse_argument('reopen')
  end
  local uri = file_uri()
  if not uri then
    return
  end
  client.execute('hover', { uri = uri, line = call.line1 }, function(reply)
    local notes = {}
    for _, part in ipairs(reply.parts) do
      if type(part.record) == 'table' and part.record.status == 'resolved' then
        notes[#notes + 1] = { id = part.record.id, label = part.record.title }
      end
    end
    choose('reopen', notes, 'there is no resolved note on this line; :Lore list shows them all', function(id)
      execute_on_note('reopen', 'reopened', { note = id, uri = uri })
    end)
  end)
end

local function filter_by_prefix(lead, words)
  return vim.tbl_filter(function(word)
    return vim.startswith(word, lead)
  end, words)
end

local function complete_kinds(lead, before)
  local _, title = split_kinds(before)
  return title == '' and filter_by_prefix(lead, KINDS) or {}
end

local function complete_path(lead)
  return vim.tbl_map(vim.fn.fnameescape, vim.fn.getcompletion(lead, 'file'))
end

local SUBCOMMANDS = {
  add = { run = add, complete = complete_kinds },
  check = { run = check, complete = complete_path },
  list = { run = list, complete = complete_path },
  open = { run = on_note('open') },
  reopen = { run = reopen },
  resolve = { run = on_note('resolve', 'resolved') },
  search = { run = search },
  verify = { run = verify },
}
local NAMES = vim.fn.sort(vim.tbl_keys(SUBCOMMANDS))

function M.run(call)
  local name, text = vim.trim(call.args):match('^(%S*)%s*(.*)')
  if not SUBCOMMANDS[name] then
    return refuse('use :Lore with one of ' .. table.concat(NAMES, ', '))
  end
  SUBCOMMANDS[name].run(text, call)
end

function M.complete(lead, line, position)
  local name, before = line:sub(1, position - #lead):match('L%l*%s+(%S+)%s+(.*)')
  if not name then
    return filter_by_prefix(lead, NAMES)
  end
  local complete = vim.tbl_get(SUBCOMMANDS, name, 'complete')
  return complete and complete(lead, before) or {}
end

return M
