package dev.thaw.benchmarks.peers;

import static java.nio.charset.StandardCharsets.UTF_8;

import it.unimi.dsi.fastutil.HashCommon;
import java.io.Serializable;
import java.util.Arrays;
import org.apache.flink.table.data.DecimalData;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.data.TimestampData;
import org.apache.flink.table.data.binary.BinaryStringData;
import org.apache.flink.types.RowKind;

/**
 * The input: change number {@code n} is a function of {@code n} alone. Each half of the numbers has
 * its own keys, so two source subtasks give a defined end state.
 */
record Orders(int changes, int keys, Keys style) implements Serializable {
  static final int PARALLELISM = 2;
  static final int COLUMNS = 11;

  private static final int DELETE_ONE_IN = 20;
  private static final long FIRST_MILLIS = 1_735_689_600_000L;
  private static final byte[] KEY_PREFIX = "order-".getBytes(UTF_8);
  private static final int KEY_DIGITS = 16;
  private static final byte[] ROAD = " Road, ".getBytes(UTF_8);
  private static final StringData[] STATUSES =
      strings("new paid paid packed shipped shipped delivered returned");
  private static final StringData[] COUNTRIES =
      strings("US US US DE DE GB FR JP BR IN CA AU NL SE ES IT");
  private static final StringData[] STREETS =
      strings(
          "High Station Mill Church Park Harbour Orchard Market Bridge Meadow Castle Spring Forest"
              + " Lake Garden Union");

  /** How the key of a change is chosen. */
  enum Keys {
    /** Inserts with ascending ids. */
    ASCENDING,
    UNIFORM,
    /** The cube of a uniform number: a tenth of the keys get nearly half of the changes. */
    SKEWED,
    /** Uniform, as text of 22 characters. */
    STRING
  }

  static Orders ascending(int rows) {
    return new Orders(rows, rows, Keys.ASCENDING);
  }

  String columns() {
    return "id "
        + (style == Keys.STRING ? "STRING" : "BIGINT")
        + " NOT NULL, customer BIGINT, product INT, status STRING, country STRING, quantity INT,"
        + " amount DECIMAL(12, 2), discount DOUBLE, gift BOOLEAN, address STRING, ordered_at"
        + " TIMESTAMP(6)";
  }

  int keyOf(long change) {
    if (style == Keys.ASCENDING) {
      return (int) change;
    }
    double uniform = (HashCommon.murmurHash3(change + 1) >>> 11) * 0x1p-53;
    double place = style == Keys.SKEWED ? uniform * uniform * uniform : uniform;
    int keysPerHalf = keys / PARALLELISM;
    int half = (int) (change * PARALLELISM / changes);
    return PARALLELISM * (int) (place * keysPerHalf) + half;
  }

  boolean deletes(long change) {
    return style != Keys.ASCENDING && HashCommon.murmurHash3(~change) % DELETE_ONE_IN == 0;
  }

  GenericRowData change(long change) {
    GenericRowData row = row(keyOf(change), change);
    if (style != Keys.ASCENDING) {
      row.setRowKind(deletes(change) ? RowKind.DELETE : RowKind.UPDATE_AFTER);
    }
    return row;
  }

  /** A key's row with the values of a change. */
  GenericRowData row(int key, long change) {
    long a = HashCommon.murmurHash3(3 * change + 0x5EED0000_00000001L) >>> 1;
    long b = HashCommon.murmurHash3(a) >>> 1;
    GenericRowData row = new GenericRowData(COLUMNS);
    row.setField(0, style == Keys.STRING ? text(key) : (Object) (long) key);
    row.setField(1, a % 1_000_000);
    row.setField(2, (int) ((a >>> 20) % 20_000));
    row.setField(3, STATUSES[(int) (a >>> 36) & 7]);
    row.setField(4, COUNTRIES[(int) (a >>> 40) & 15]);
    row.setField(5, 1 + ((int) (a >>> 44) & 7));
    row.setField(6, DecimalData.fromUnscaledLong(b % 200_000, 12, 2));
    row.setField(7, ((a >>> 48) & 3) == 0 ? null : ((a >>> 50) & 7) * 0.05);
    row.setField(8, ((a >>> 54) & 15) == 0);
    row.setField(9, address(b >>> 20));
    row.setField(
        10,
        TimestampData.fromEpochMillis(FIRST_MILLIS + 3 * change, (int) ((b >>> 52) % 1000) * 1000));
    return row;
  }

  /** The sum of the hashes of the rows that are left after all changes. */
  long checksum() {
    int[] last = new int[keys];
    Arrays.fill(last, -1);
    for (int change = 0; change < changes; change++) {
      last[keyOf(change)] = deletes(change) ? -1 : change;
    }
    return Arrays.stream(last)
        .filter(change -> change >= 0)
        .mapToLong(change -> hashOf(change(change), keyOf(change)))
        .sum();
  }

  /** The number of a row's key. */
  int keyIn(RowData row) {
    if (style != Keys.STRING) {
      return Math.toIntExact(row.getLong(0));
    }
    BinaryStringData text = (BinaryStringData) row.getString(0);
    long mixed = 0;
    for (int i = 0; i < KEY_DIGITS; i++) {
      mixed = mixed << 4 | Character.digit(text.byteAt(KEY_PREFIX.length + i), 16);
    }
    return Math.toIntExact(HashCommon.invMix(mixed));
  }

  private static StringData text(int key) {
    byte[] text = Arrays.copyOf(KEY_PREFIX, KEY_PREFIX.length + KEY_DIGITS);
    long mixed = HashCommon.mix((long) key);
    for (int i = text.length - 1; i >= KEY_PREFIX.length; i--, mixed >>>= 4) {
      text[i] = (byte) "0123456789abcdef".charAt((int) mixed & 15);
    }
    return StringData.fromBytes(text);
  }

  /** Such as "271 Harbour Road, 40213". */
  private static StringData address(long bits) {
    byte[] street = STREETS[(int) bits & 15].toBytes();
    byte[] text = new byte[4 + street.length + 12];
    putDigits(100 + (bits >>> 4) % 900, text, 0, 3);
    text[3] = ' ';
    System.arraycopy(street, 0, text, 4, street.length);
    System.arraycopy(ROAD, 0, text, 4 + street.length, ROAD.length);
    putDigits((bits >>> 14) % 100_000, text, text.length - 5, text.length);
    return StringData.fromBytes(text);
  }

  private static void putDigits(long number, byte[] text, int from, int to) {
    long rest = number;
    for (int i = to - 1; i >= from; i--, rest /= 10) {
      text[i] = (byte) ('0' + rest % 10);
    }
  }

  private static StringData[] strings(String words) {
    return Arrays.stream(words.split(" "))
        .map(word -> StringData.fromBytes(word.getBytes(UTF_8)))
        .toArray(StringData[]::new);
  }

  /** Hashes every column of an order. The sum over rows does not depend on their order. */
  static long hashOf(RowData row, int key) {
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
