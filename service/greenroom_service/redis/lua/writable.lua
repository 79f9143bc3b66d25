#!lua
-- Does nothing, but Redis refuses to start it while it could not take a write.
return 1
