package dev.thaw.cli.internal.input.format;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import dev.thaw.cli.internal.input.ListedFile;
import it.unimi.dsi.fastutil.longs.Long2IntOpenHashMap;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.regex.Pattern;
import org.apache.commons.codec.digest.MurmurHash3;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.util.RowDataUtil;
import org.jspecify.annotations.Nullable;

/**
 * Refuses a Debezium event whose old row may hold only its key, where a statement needs more of it.
 *
 * <p>The other columns of such a row are absent, null or, if they are NOT NULL in the database,
 * zero or empty. A whole row can look the same, so it passes if an earlier event added that row.
 */
public final class OldRowCheck {
  /** Zero or empty, as Debezium spells text, decimals, UUIDs, JSON, dates and times. */
  private static final Pattern ZERO =
      Pattern.compile("[-0:.Z]*|AA==|\\{}|1970-01-01(T00:00:00[.0]*Z)?");

  private final InputFormat format;
  private final List<String> key;
  private final List<String> needed;

  /** The number of live rows, by hash, that look as if they held only a key. */
  private final Long2IntOpenHashMap added = new Long2IntOpenHashMap();

  /**
   * @param key empty if it is unknown
   * @param columns the columns whose old values decide what a delete or an update retracts
   */
  public OldRowCheck(InputFormat format, List<String> key, List<String> columns) {
    this.format = format;
    this.key = key;
    this.needed =
        format.options().isDebezium()
            ? columns.stream().filter(column -> !key.contains(column)).toList()
            : List.of();
  }

  /** Checks a file that is read after those of earlier calls. */
  public void check(ListedFile file) throws IOException {
    read(file, true);
  }

  /** Records the rows of a file that was checked before the job was restored. */
  public void restore(ListedFile file) throws IOException {
    read(file, false);
  }

  private void read(ListedFile file, boolean refuses) throws IOException {
    if (needed.isEmpty()) {
      return;
    }
    try (FileRowReader reader =
        format.open(file, new ReadRequest(format.select(List.of()), false))) {
      for (RowData change = reader.next(); change != null; change = reader.next()) {
        Map<String, JsonNode> filled = filledFields(reader.values());
        String lacking = lackingColumn(filled);
        if (lacking == null) {
          continue;
        }
        if (RowDataUtil.isAccumulateMsg(change)) {
          added.addTo(hash(filled), 1);
        } else if (!remove(hash(filled)) && refuses) {
          throw file.problem(
              reader.line(),
              lacking,
              "The old row in \"before\" has no value here, and may hold only its key, so the query"
                  + " could miss the row that it replaces or deletes. "
                  + (key.isEmpty() ? "If the row is whole, declare the PRIMARY KEY. " : "")
                  + DebeziumChanges.OLD_ROWS_ADVICE);
        }
      }
    }
  }

  /** A needed column without a value, unless the row is known to hold more than its key. */
  private @Nullable String lackingColumn(Map<String, JsonNode> filled) {
    if (!key.isEmpty() && filled.size() > key.stream().filter(filled::containsKey).count()) {
      return null;
    }
    return needed.stream().filter(column -> !filled.containsKey(column)).findFirst().orElse(null);
  }

  private boolean remove(long hash) {
    int count = added.remove(hash);
    if (count > 1) {
      added.put(hash, count - 1);
    }
    return count > 0;
  }

  private long hash(Map<String, JsonNode> filled) {
    List<Optional<JsonNode>> values =
        format.columns().getFieldNames().stream()
            .map(column -> Optional.ofNullable(filled.get(column)))
            .toList();
    return MurmurHash3.hash128x64(values.toString().getBytes(UTF_8))[0];
  }

  /** The fields that are not null, zero or empty, by their names in any letter case. */
  private static Map<String, JsonNode> filledFields(JsonNode row) {
    Map<String, JsonNode> filled = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    for (Map.Entry<String, JsonNode> field : row.properties()) {
      if (isFilled(field.getValue())) {
        filled.put(field.getKey(), field.getValue());
      }
    }
    return filled;
  }

  private static boolean isFilled(JsonNode value) {
    return switch (value.getNodeType()) {
      case BOOLEAN -> value.booleanValue();
      case NUMBER -> value.doubleValue() != 0;
      case STRING -> !ZERO.matcher(value.textValue()).matches();
      case OBJECT -> !filledFields(value).isEmpty();
      default -> !value.isEmpty();
    };
  }
}
