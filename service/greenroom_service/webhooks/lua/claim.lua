#!lua flags=allow-oom
-- Leases what is due in an app's outbox, and says when a worker must look there again.
-- KEYS: the outbox, the schedule. ARGV: the app, the lease, the most to take, the schedule's lease,
-- the worker's time.
local now = tonumber(ARGV[5])
local taken = redis.call('ZRANGE', KEYS[1], '-inf', now, 'BYSCORE', 'LIMIT', 0, ARGV[3])
for _, name in ipairs(taken) do redis.call('ZADD', KEYS[1], now + ARGV[2], name) end

local due = tonumber(redis.call('ZRANGE', KEYS[1], 0, 0, 'WITHSCORES')[2])
if not due then
  redis.call('ZREM', KEYS[2], ARGV[1])
else
  -- If more is due already, the caller comes back for it, unless it dies.
  redis.call('ZADD', KEYS[2], due > now and due or now + ARGV[4], ARGV[1])
end
return taken
