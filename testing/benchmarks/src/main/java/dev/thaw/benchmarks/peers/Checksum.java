package dev.thaw.benchmarks.peers;

import it.unimi.dsi.fastutil.HashCommon;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.TimestampData;

/** Hashes every column of an order. The sum over rows does not depend on their order. */
final class Checksum {
  private Checksum() {}

  static long of(RowData row, int key) {
    TimestampData time = row.getTimestamp(10, 6);
    long hash = key;
    hash = mix(hash, row.getLong(1));
    hash = mix(hash, row.getInt(2));
    hash = mix(hash, row.getString(3).hashCode());
    hash = mix(hash, row.getString(4).hashCode());
    hash = mix(hash, row.getInt(5));
    hash = mix(hash, row.getDecimal(6, 12, 2).toUnscaledLong());
    hash = mix(hash, row.isNullAt(7) ? -1 : Double.doubleToLongBits(row.getDouble(7)));
    hash = mix(hash, row.getBoolean(8) ? 1 : 0);
    hash = mix(hash, row.getString(9).hashCode());
    return mix(mix(hash, time.getMillisecond()), time.getNanoOfMillisecond());
  }

  private static long mix(long hash, long value) {
    return HashCommon.mix(HashCommon.mix(hash) + value);
  }
}
