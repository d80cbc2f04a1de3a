"""The sizes at which one method overtakes another, where several modules depend on them. None changes a result."""

SMALL = 1 << 12  # elements; up to here a kernel call costs more than its loop, so the route with the fewest calls wins
FEW_ROWS = 1 << 15  # up to here they stay in the cache, and are quickest read twice. Their counts must fit 16 bits
THREAD_ROWS = 1 << 17  # of light work, such as counting; with fewer to a thread, waking it costs more than it saves
HEAVY_THREAD_ROWS = 1 << 15  # the same for hashing and sorting
CALL_ROWS = 1 << 24  # in one kernel call, so that Ctrl-C is heard soon
LONG_VALUES = 1 << 22  # from here on, a step that cannot be cut up may take a good part of a second
BATCH_ROWS = 1 << 17  # of work that is dealt out in batches: they stay in the cache, and even out the threads' loads
