#!lua flags=allow-oom
-- Changes a key only if it still has the value that was read.
-- KEYS: the key. ARGV: that value or '', the new one or '' to delete it, the seconds to keep it.
if (redis.call('GET', KEYS[1]) or '') ~= ARGV[1] then return 0 end
if ARGV[2] == '' then
  redis.call('DEL', KEYS[1])
else
  redis.call('SET', KEYS[1], ARGV[2], 'EX', ARGV[3])
end
return 1
