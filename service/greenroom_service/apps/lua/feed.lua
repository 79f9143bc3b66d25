#!lua flags=allow-oom
-- Reads one partition of a feed.
-- KEYS: the feed. ARGV: the number of the last item read, how many to read.
-- Returns {the number of the last item ever added, the items from the last one read, the newest}.
if redis.call('EXISTS', KEYS[1]) == 0 then return {0, {}, {}} end
local facts, last = redis.call('XINFO', 'STREAM', KEYS[1]), 0
for at = 1, #facts, 2 do
  if facts[at] == 'last-generated-id' then last = tonumber(string.sub(facts[at + 1], 3)) end
end
local items = redis.call('XRANGE', KEYS[1], '0-' .. ARGV[1], '+', 'COUNT', ARGV[2] + 1)
return {last, items, ARGV[2] == '0' and redis.call('XRANGE', KEYS[1], '0-' .. last, '+') or {}}
