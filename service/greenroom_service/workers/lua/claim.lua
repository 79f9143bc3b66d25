#!lua
-- Leases the ids that are due, by moving them into the future.
-- A full Redis refuses it: the work could not be done, and the leases would use up its disk.
-- KEYS: the schedule. ARGV: the lease in milliseconds, the most to take.
-- Returns {time, when the next id is due or 0, the ids}.
local clock = redis.call('TIME')
local now = clock[1] * 1000 + math.floor(clock[2] / 1000)
local ids = redis.call('ZRANGE', KEYS[1], '-inf', now, 'BYSCORE', 'LIMIT', 0, ARGV[2])
for _, id in ipairs(ids) do redis.call('ZADD', KEYS[1], now + ARGV[1], id) end
return {now, tonumber(redis.call('ZRANGE', KEYS[1], 0, 0, 'WITHSCORES')[2] or 0), ids}
