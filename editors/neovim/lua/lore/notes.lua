-- The subcommands of :Lore that change a note, and how each finds the note that is meant.
local client = require('lore.client')
local cursor = require('lore.cursor')
local quickfix = require('lore.quickfix')
local reason = require('lore.reason')

local M = {}

local function offering(verb, records)
  return vim.tbl_filter(function(record)
    return vim.list_contains(record.offers, verb)
  end, records)
end

---Asks for one of the choices, each a `label` and `arguments`, and calls `act` with its arguments.
local function pick(prompt, choices, act)
  local function label(choice)
    return choice.label
  end
  vim.ui.select(choices, { prompt = prompt, format_item = label, kind = 'lore' }, function(choice)
    if choice then
      act(choice.arguments)
    end
  end)
end

local function to_choice(record)
  return { label = record.title, arguments = { note = record.noteUri, uri = record.root } }
end

---Calls `act` with the arguments that name a note: the quickfix entry's, the buffer's own, or one around the cursor.
local function choose_here(verb, call, act)
  local listed = quickfix.note_at_cursor()
  if listed then
    return act(listed)
  end
  local here = cursor.code(call)
  local reply = here and client.fetch('list', here)
  if not reply then
    return
  end
  local records = offering(verb, reply.records)
  if #reply.records == 0 then
    client.refuse('there is no note on this line or around it; :Lore list shows them all')
  elseif #records == 1 or #reply.records == 1 and verb == 'verify' then
    act(to_choice(records[1] or reply.records[1]).arguments)
  elseif #records > 1 and reason.can_ask() then
    pick(('Note to %s:'):format(verb), vim.tbl_map(to_choice, records), act)
  else
    -- The server takes the innermost, or says why none will do.
    act(here)
  end
end

---Runs the command, and says `done` with the note's title in place of %s.
local function execute(verb, arguments, done)
  client.execute(verb, arguments, function(record)
    if done then
      client.say(done:format(('“%s”'):format(record.title)))
    end
  end)
end

local function merge(...)
  return vim.tbl_extend('force', ...)
end

---Builds a subcommand that takes no argument.
function M.plain(verb, done)
  return function(text, call)
    if text ~= '' then
      return client.refuse((':Lore %s takes no argument; it acts on the note at the cursor'):format(verb))
    end
    choose_here(verb, call, function(note)
      execute(verb, note, done)
    end)
  end
end

function M.verify(text, call)
  local asks = text == '' and reason.is_typed() and not call.smods.silent
  choose_here('verify', call, function(note)
    local function send(why)
      execute('verify', merge(note, { reason = why }), 'verified %s')
    end
    if asks then
      return reason.ask(send)
    end
    send(text ~= '' and text or nil)
  end)
end

function M.set_type(text, call)
  choose_here('edit', call, function(note)
    client.execute('edit', merge(note, { type = text ~= '' and text or 'ask' }), function(record)
      client.say(('“%s” has the type %s'):format(record.title, record.type))
    end)
  end)
end

---Builds the subcommand that makes the selected code a rule: of a new note, or of one that is around the code.
function M.rule(kind)
  return function(title, call)
    local code = cursor.code(call)
    local reply = code and (title == '' and reason.can_ask() and client.fetch('list', code) or { records = {} })
    if not reply then
      return
    end
    local function send(note)
      local arguments = merge(note, code, { rule = kind, title = title ~= '' and title or nil })
      execute(note.note and 'edit' or 'add', arguments, ('%%s now %ss this code'):format(kind))
    end
    local choices = vim.tbl_map(to_choice, offering('edit', reply.records))
    if #choices == 0 then
      return send({})
    end
    pick(('Note to %s this code:'):format(kind), { { label = 'A new note', arguments = {} }, unpack(choices) }, send)
  end
end

---Calls `act` with a note of the project that has the words, or with one of its places. Those in trouble come first.
local function choose_anywhere(verb, words, prompt, act)
  local reply = client.fetch('list', { uri = cursor.project_uri(), text = words, groupBy = 'state' })
  if not reply then
    return
  end
  local choices, seen = {}, {}
  for _, group in ipairs(reply.groups) do
    for _, item in ipairs(group.items) do
      local record = reply.records[item.record + 1]
      local is_offered = not seen[record] and vim.list_contains(record.offers, verb)
      seen[record] = true
      for number, place in ipairs(is_offered and record.places or {}) do
        local label = quickfix.describe(record, number) .. '  ' .. table.concat({ place.path, place.line }, ':')
        local arguments = { note = record.noteUri, place = verb == 'reattach' and number or nil }
        choices[#choices + 1] = (number == 1 or arguments.place) and { label = label, arguments = arguments } or nil
      end
    end
  end
  if #choices == 0 then
    client.refuse(words == '' and 'there is no note yet; write one with :Lore add' or 'no note has these words')
  elseif #choices == 1 and words ~= '' then
    act(choices[1].arguments)
  else
    pick(prompt, choices, act)
  end
end

function M.reattach(words, call)
  local place = cursor.place(call)
  if place and not (words == '' and require('lore.review').reattach(place)) then
    choose_anywhere('reattach', words, 'Note to move here:', function(note)
      execute('reattach', merge(note, place), 'reattached %s')
    end)
  end
end

function M.add_place(words, call)
  local place = cursor.place(call)
  if place then
    choose_anywhere('edit', words, 'Note that also applies here:', function(note)
      execute('edit', merge(note, place, { addPlace = true }), 'added this place to %s')
    end)
  end
end

return M
