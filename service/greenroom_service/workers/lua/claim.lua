#!lua
-- Leases the ids that are due, by moving them into the future. A full Redis refuses it, so that
-- leases can't use up the last of a disk.
-- KEYS: the schedule. ARGV: the worker's time, the lease in milliseconds, the most to take.
-- Returns {Redis's time, when the next id is due or 0, the ids}.
local ids = redis.call('ZRANGE', KEYS[1], '-inf', ARGV[1], 'BYSCORE', 'LIMIT', 0, ARGV[3])
for _, id in ipairs(ids) do redis.call('ZADD', KEYS[1], ARGV[1] + ARGV[2], id) end
local clock = redis.call('TIME')
local now = clock[1] * 1000 + math.floor(clock[2] / 1000)
return {now, tonumber(redis.call('ZRANGE', KEYS[1], 0, 0, 'WITHSCORES')[2] or 0), ids}
