#!lua flags=allow-oom
-- Runs effects only if a delivery's record is as it was read, and its game has not been purged.
-- KEYS: the deliveries, the game's log, then the key of each effect.
-- ARGV: the delivery's id, its record or '', whether it needs its game, then each effect as a count,
--       a command and arguments.
if (redis.call('HGET', KEYS[1], ARGV[1]) or '') ~= ARGV[2] then return 'changed' end
if ARGV[3] == '1' and redis.call('EXISTS', KEYS[2]) == 0 then return 'purged' end
local at = 4
for effect = 3, #KEYS do
  local last = at + 1 + ARGV[at]
  redis.call(ARGV[at + 1], KEYS[effect], unpack(ARGV, at + 2, last))
  at = last + 1
end
return 'saved'
