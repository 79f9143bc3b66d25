#!lua flags=allow-oom
-- One page of a scan, and which run of which primary gave it. A replica refuses it.
-- KEYS: the hash or sorted set, or none for SCAN. ARGV: the command, its cursor, its options.
local info = redis.call('INFO', 'server', 'replication')
local run = string.match(info, 'run_id:%x+') .. string.match(info, 'master_replid:%x+')
if KEYS[1] then return {run, redis.call(ARGV[1], KEYS[1], unpack(ARGV, 2))} end
return {run, redis.call(unpack(ARGV))}
