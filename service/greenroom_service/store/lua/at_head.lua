#!lua flags=allow-oom
-- Runs effects only if the log's head is still the one that they were worked out from.
-- KEYS: the log, then the key of each effect.
-- ARGV: the head's hash ('' for no log), then each effect as a count, a command and arguments.
local head = redis.call('XREVRANGE', KEYS[1], '+', '-', 'COUNT', '1')[1]
if (head and head[2][2] or '') ~= ARGV[1] then return 0 end
local at = 2
for effect = 2, #KEYS do
  local last = at + 1 + ARGV[at]
  redis.call(ARGV[at + 1], KEYS[effect], unpack(ARGV, at + 2, last))
  at = last + 1
end
return 1
