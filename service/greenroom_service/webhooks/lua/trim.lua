#!lua flags=allow-oom
-- Drops the oldest deliveries of one status from the log.
-- KEYS: the index of that status, the index of all, the deliveries. ARGV: how many to keep.
for _, id in ipairs(redis.call('ZRANGE', KEYS[1], 0, -1 - ARGV[1])) do
  redis.call('ZREM', KEYS[1], id)
  redis.call('ZREM', KEYS[2], id)
  redis.call('HDEL', KEYS[3], id)
end
return 0
