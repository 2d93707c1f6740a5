package dev.thaw.benchmarks.soak;

import static java.util.Objects.requireNonNull;

import dev.thaw.row.Row;
import java.util.Objects;
import java.util.stream.Stream;

/** A hash of each key's row, which takes far less memory than the rows. Keys count from 0. */
final class Model {
  /** Equal for the same rows in any order. */
  record Checksum(long rows, long sum) {
    static Checksum of(Stream<Row> rows) {
      var hashes = rows.mapToLong(Model::hash).summaryStatistics();
      return new Checksum(hashes.getCount(), hashes.getSum());
    }
  }

  private static final long ABSENT = 0;

  private final long[] hashes;
  private long rows;
  private long sum;

  Model(int keys) {
    this.hashes = new long[keys];
  }

  /** Returns whether the key is new. */
  boolean put(Row row) {
    return set(row, hash(row)) == ABSENT;
  }

  /** Removes the row's key, and returns whether it had this row. */
  boolean remove(Row row) {
    return set(row, ABSENT) == hash(row);
  }

  Checksum checksum() {
    return new Checksum(rows, sum);
  }

  private long set(Row row, long hash) {
    int key = ((Long) requireNonNull(row.get(0))).intValue();
    long old = hashes[key];
    hashes[key] = hash;
    rows += (hash == ABSENT ? 0 : 1) - (old == ABSENT ? 0 : 1);
    sum += hash - old;
    return old;
  }

  private static long hash(Row row) {
    long hash = 0;
    for (int column = 0; column < Workload.SCHEMA.struct().fields().size(); column++) {
      hash = (hash + Objects.hashCode(row.get(column))) * 0x9E3779B97F4A7C15L;
      hash ^= hash >>> 32;
    }
    return hash | 1;
  }
}
