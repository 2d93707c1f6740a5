package dev.thaw.benchmarks.peers;

/**
 * What one JVM does and measures.
 *
 * @param warehouse the name of the folder of the table {@code db.orders}
 * @param options for the table if the step creates it, the kind of deletes if it follows it, and
 *     otherwise for the read
 */
record Step(
    Task task,
    Engine engine,
    Orders orders,
    boolean keyed,
    String warehouse,
    String options,
    int heapMegabytes) {
  private static final int HEAP_MEGABYTES = 4096;

  enum Task {
    /** The generator into Flink's {@code blackhole}. */
    GENERATE,
    WRITE,
    /** A write with one small commit after another. */
    COMMIT,
    COMPACT,
    SCAN,
    READ_UPSERTS,
    READ_BEFORE_IMAGES,
    /** A lookup join of the key of each change. */
    LOOKUP,
    FOLLOW_UPSERTS,
    FOLLOW_BEFORE_IMAGES,
    LATENCY
  }

  static Step write(Engine engine, Orders orders, String warehouse, String options) {
    return new Step(
        Task.WRITE, engine, orders, orders.repeatsKeys(), warehouse, options, HEAP_MEGABYTES);
  }

  /** Another task on the same table. */
  Step then(Task next, String nextOptions) {
    return new Step(next, engine, orders, keyed, warehouse, nextOptions, HEAP_MEGABYTES);
  }

  Step by(Engine other) {
    return new Step(task, other, orders, keyed, warehouse, options, heapMegabytes);
  }

  Step withKey() {
    return new Step(task, engine, orders, true, warehouse, options, heapMegabytes);
  }

  /** For a peer that holds every key on the heap, so that it is not slowed by a full one. */
  Step onLargeHeap() {
    return onHeapOf(2 * HEAP_MEGABYTES);
  }

  Step onHeapOf(int megabytes) {
    return new Step(task, engine, orders, keyed, warehouse, options, megabytes);
  }

  Step onSmallHeap() {
    return onHeapOf(512);
  }
}
