memory_size = 256
log_level   = "info"
