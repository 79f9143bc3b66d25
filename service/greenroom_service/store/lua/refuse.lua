#!lua
-- Keeps a refusal in its sender's own ring, so that nobody can push out another's.
-- KEYS: the log, its refusals. ARGV: the sender, the ring's size, the refusal.
if redis.call('EXISTS', KEYS[1]) == 0 then return 0 end
local count = redis.call('HINCRBY', KEYS[2], ARGV[1], 1)
return redis.call('HSET', KEYS[2], ARGV[1] .. '#' .. count % ARGV[2], ARGV[3])
