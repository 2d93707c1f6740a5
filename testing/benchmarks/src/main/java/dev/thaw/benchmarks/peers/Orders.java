package dev.thaw.benchmarks.peers;

import static java.nio.charset.StandardCharsets.UTF_8;

import it.unimi.dsi.fastutil.HashCommon;
import java.io.Serializable;
import java.util.Arrays;
import java.util.stream.IntStream;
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
record Orders(int changes, int keys, Keys style, Ids ids, Merging merging) implements Serializable {
  static final int PARALLELISM = 2;
  static final int COLUMNS = 11;
  static final String NAMES =
      "id, customer, product, status, country, quantity, amount, discount, gift, address,"
          + " ordered_at";

  private static final int DELETE_ONE_IN = 20;
  private static final int DAYS = 365;
  private static final long FIRST_MILLIS = 1_735_689_600_000L;
  private static final byte[] KEY_PREFIX = "order-".getBytes(UTF_8);
  private static final int KEY_DIGITS = 16;
  private static final byte[] UUID_FORM = "00000000-0000-0000-0000-000000000000".getBytes(UTF_8);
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
    /** Inserts with ascending ids, whose times span a year. */
    YEAR,
    /** Those, and then changes: four in five to the last week's keys, and the rest to any. */
    RECENT
  }

  /** What a key's number becomes in the column {@code id}. */
  enum Ids {
    NUMBER,
    /** Random text of 22 characters. */
    STRING,
    /** A random UUID, as text of 36 characters. */
    UUID
  }

  static Orders ascending(int rows) {
    return new Orders(rows, rows, Keys.ASCENDING, Ids.NUMBER, Merging.NONE);
  }

  Orders with(Ids other) {
    return new Orders(changes, keys, style, other, merging);
  }

  Orders with(Merging other) {
    return new Orders(changes, keys, style, ids, other);
  }

  boolean repeatsKeys() {
    return style != Keys.ASCENDING && style != Keys.YEAR;
  }

  boolean onlyInserts() {
    return !repeatsKeys() || merging != Merging.NONE;
  }

  /** Whether its table is partitioned by the day of {@code ordered_at}, which a key keeps. */
  boolean spansYear() {
    return style == Keys.YEAR || style == Keys.RECENT;
  }

  String columns() {
    return "id "
        + idType()
        + " NOT NULL, customer BIGINT, product INT, status STRING, country STRING, quantity INT,"
        + " amount DECIMAL(12, 2), discount DOUBLE, gift BOOLEAN, address STRING, ordered_at"
        + " TIMESTAMP(6)";
  }

  String idType() {
    return ids == Ids.NUMBER ? "BIGINT" : "STRING";
  }

  int keyOf(long change) {
    if (!repeatsKeys()) {
      return (int) change;
    }
    double uniform = (HashCommon.murmurHash3(change + 1) >>> 11) * 0x1p-53;
    int keysPerHalf = keys / PARALLELISM;
    int half = (int) (change * PARALLELISM / changes);
    long inHalf = change - (long) half * changes / PARALLELISM;
    if (style == Keys.RECENT && inHalf < keysPerHalf) {
      return PARALLELISM * (int) inHalf + half;
    }
    return PARALLELISM * (int) (placeOf(uniform) * keysPerHalf) + half;
  }

  /** Where a key lies among all keys. Both numbers are from 0 to below 1. */
  private double placeOf(double uniform) {
    if (style != Keys.RECENT) {
      return style == Keys.SKEWED ? uniform * uniform * uniform : uniform;
    }
    return uniform < 0.2 ? uniform / 0.2 : (DAYS - 7 + 7 * (uniform - 0.2) / 0.8) / DAYS;
  }

  boolean deletes(long change) {
    return !onlyInserts() && HashCommon.murmurHash3(~change) % DELETE_ONE_IN == 0;
  }

  GenericRowData change(long change) {
    GenericRowData row = row(keyOf(change), change);
    merging.leaveOutColumns(row, change);
    if (!onlyInserts()) {
      row.setRowKind(deletes(change) ? RowKind.DELETE : RowKind.UPDATE_AFTER);
    }
    return row;
  }

  /** A key's row with the values of a change. */
  GenericRowData row(int key, long change) {
    long a = HashCommon.murmurHash3(3 * change + 0x5EED0000_00000001L) >>> 1;
    long b = HashCommon.murmurHash3(a) >>> 1;
    GenericRowData row = new GenericRowData(COLUMNS);
    row.setField(0, idOf(key));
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
        spansYear()
            ? TimestampData.fromEpochMillis(FIRST_MILLIS + key * (DAYS * 86_400_000L / keys))
            : TimestampData.fromEpochMillis(
                FIRST_MILLIS + 3 * change, (int) ((b >>> 52) % 1000) * 1000));
    return row;
  }

  /** The sum of the hashes of the rows that are left after all changes. */
  long checksum() {
    return Arrays.stream(finalHashes()).sum();
  }

  /** The sum over the rows that a look-up of each change's key finds after all changes. */
  long lookupChecksum() {
    long[] hashes = finalHashes();
    return IntStream.range(0, changes).mapToLong(change -> hashes[keyOf(change)]).sum();
  }

  private long[] finalHashes() {
    int[] last = new int[keys];
    Arrays.fill(last, -1);
    int[] previous = new int[changes];
    for (int change = 0; change < changes; change++) {
      previous[change] = last[keyOf(change)];
      last[keyOf(change)] = deletes(change) ? -1 : change;
    }
    long[] hashes = new long[keys];
    Arrays.setAll(hashes, key -> last[key] < 0 ? 0 : hashOf(merged(last[key], previous), key));
    return hashes;
  }

  private GenericRowData merged(int last, int[] previous) {
    GenericRowData row = change(last);
    for (int older = previous[last];
        older >= 0 && merging != Merging.NONE;
        older = previous[older]) {
      merging.addOlder(row, change(older));
    }
    return row;
  }

  /** The number of a row's key. */
  int keyIn(RowData row) {
    if (ids == Ids.NUMBER) {
      return Math.toIntExact(row.getLong(0));
    }
    BinaryStringData text = (BinaryStringData) row.getString(0);
    long mixed = 0;
    for (int at = ids == Ids.STRING ? KEY_PREFIX.length : 0, left = KEY_DIGITS; left > 0; at++) {
      if (text.byteAt(at) != '-') {
        mixed = mixed << 4 | Character.digit(text.byteAt(at), 16);
        left--;
      }
    }
    return Math.toIntExact(HashCommon.invMix(mixed));
  }

  Object idOf(int key) {
    if (ids == Ids.NUMBER) {
      return (long) key;
    }
    long mixed = HashCommon.mix((long) key);
    byte[] text =
        ids == Ids.UUID
            ? UUID_FORM.clone()
            : Arrays.copyOf(KEY_PREFIX, KEY_PREFIX.length + KEY_DIGITS);
    int end = putHex(mixed, text, ids == Ids.UUID ? 0 : KEY_PREFIX.length);
    if (ids == Ids.UUID) {
      putHex(HashCommon.murmurHash3(mixed), text, end);
    }
    return StringData.fromBytes(text);
  }

  /** Steps over dashes, and returns where it ended. */
  private static int putHex(long bits, byte[] text, int from) {
    int at = from;
    for (int shift = Long.SIZE - 4; shift >= 0; shift -= 4) {
      at += text[at] == '-' ? 1 : 0;
      text[at++] = (byte) "0123456789abcdef".charAt((int) (bits >>> shift) & 15);
    }
    return at;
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
    long hash = key;
    // A partial update sets each of these three groups of columns as a whole.
    if (!row.isNullAt(1)) {
      TimestampData time = row.getTimestamp(10, 6);
      hash = mix(mix(hash, row.getLong(1)), row.getInt(2));
      hash = mix(mix(hash, time.getMillisecond()), time.getNanoOfMillisecond());
    }
    if (!row.isNullAt(3)) {
      hash = mix(mix(hash, row.getString(3).hashCode()), row.getString(4).hashCode());
      hash = mix(hash, row.getString(9).hashCode());
    }
    if (!row.isNullAt(5)) {
      hash = mix(mix(hash, row.getInt(5)), row.getDecimal(6, 12, 2).toUnscaledLong());
      hash = mix(hash, row.isNullAt(7) ? -1 : Double.doubleToLongBits(row.getDouble(7)));
      hash = mix(hash, row.getBoolean(8) ? 1 : 0);
    }
    return hash;
  }

  private static long mix(long hash, long value) {
    return HashCommon.mix(HashCommon.mix(hash) + value);
  }
}
