#!lua flags=allow-oom
-- Reads the server's record, writing it first if this Redis has none.
-- KEYS: the record. ARGV: the fields and values of a new one.
local clock = redis.call('TIME')
if redis.call('EXISTS', KEYS[1]) == 0 then
  redis.call('HSET', KEYS[1], 'founded', clock[1] .. '.' .. clock[2], unpack(ARGV))
end
return {clock[1] * 1000 + math.floor(clock[2] / 1000), redis.call('HGETALL', KEYS[1])}
