#!lua flags=allow-oom
-- Reads the labels that are on both indexes, walking the shorter one.
-- KEYS: one index or two. ARGV: the label to start after or '', how many, whether backwards.
local walked, other, wanted = KEYS[1], KEYS[2], tonumber(ARGV[2])
if other and redis.call('ZCARD', other) < redis.call('ZCARD', walked) then
  walked, other = other, walked
end
local from, to, order = '-', '+', {'BYLEX'}
if ARGV[3] == '1' then from, to, order = '+', '-', {'BYLEX', 'REV'} end
if ARGV[1] ~= '' then from = '(' .. ARGV[1] end

local found = {}
while true do
  local labels = redis.call('ZRANGE', walked, from, to, 'LIMIT', 0, wanted, unpack(order))
  for _, label in ipairs(labels) do
    if not other or redis.call('ZSCORE', other, label) then found[#found + 1] = label end
    if #found == wanted then return found end
  end
  if #labels < wanted then return found end
  from = '(' .. labels[wanted]
end
