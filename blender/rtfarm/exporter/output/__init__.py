"""What an export writes: files by hash, the cache, and the list of what will not match."""
