#!lua flags=allow-oom
-- Reads the server's record, writing it first if this Redis has none.
-- KEYS: the record. ARGV: the secret's fingerprint, the partition count.
if redis.call('EXISTS', KEYS[1]) == 0 then
  redis.call('HSET', KEYS[1], 'fingerprint', ARGV[1], 'partitions', ARGV[2], 'key 0', 0)
end
local clock = redis.call('TIME')
return {clock[1] * 1000 + math.floor(clock[2] / 1000), redis.call('HGETALL', KEYS[1])}
