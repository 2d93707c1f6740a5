package dev.thaw.internal.write.merge;

import static org.assertj.core.api.Assertions.assertThat;

import dev.thaw.internal.data.value.JavaValues;
import dev.thaw.internal.data.vector.Batch;
import dev.thaw.internal.snapshot.metadata.TableProperties;
import dev.thaw.internal.write.merge.MergeFunction.Result;
import dev.thaw.row.Change;
import dev.thaw.row.Row;
import dev.thaw.schema.Schema;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;

/** What a table keeps of one key between flushes: its row, and its remembered deletes. */
final class OneKey {
  private final Schema schema;
  private final MergeRules rules;
  private final MergeFunction function;
  private final List<Row> deletes = new ArrayList<>();
  private final Random order = new Random(0);
  Row row;

  OneKey(Schema schema, MergeRules rules) {
    this.schema = schema;
    this.rules = rules;
    this.function = rules.newFunction();
  }

  /** From text such as {@code a=1; b=2}. */
  static TableProperties properties(String text) {
    Map<String, String> values = new LinkedHashMap<>();
    for (String pair : text.split("; ", -1)) {
      values.put(pair.substring(0, pair.indexOf('=')), pair.substring(pair.indexOf('=') + 1));
    }
    return new TableProperties(values);
  }

  static MergeRules rules(Schema schema, String properties) {
    MergeRules.check(schema, properties(properties));
    return MergeRules.of(schema, properties(properties));
  }

  Result flush(List<Change> changes) {
    function.start();
    if (row != null) {
      function.stored(batch(row), 1);
    } else {
      Collections.shuffle(deletes, order);
      deletes.forEach(delete -> function.deleted(batch(delete), 1));
    }
    changes.forEach(change -> function.add(change.kind(), batch(change.row()), 1));
    Batch out = Batch.empty(schema.struct());
    Result result = function.finish(out);
    assertThat(out.size()).isEqualTo(result == Result.UNCHANGED ? 0 : 1);
    for (int i = 0; i < out.columnCount(); i++) {
      assertThat(out.column(i).size()).isEqualTo(out.size());
    }
    if (result == Result.ROW) {
      row = JavaValues.row(schema.struct(), out, 0);
    } else if (result == Result.DELETED) {
      row = null;
      remember(JavaValues.row(schema.struct(), out, 0));
    }
    return result;
  }

  private void remember(Row deleted) {
    assertThat(deleted.get(0)).isNotNull();
    Object[] kept = new Object[deleted.size()];
    for (int i = 0; i < kept.length; i++) {
      kept[i] = i == 0 || rules.rememberedIds().contains(i + 1) ? deleted.get(i) : null;
    }
    if (!rules.rememberedIds().isEmpty()) {
      deletes.add(Row.of(kept));
    }
  }

  /** The row comes second, so that a function that ignores its position fails. */
  private Batch batch(Row values) {
    Batch batch = Batch.empty(schema.struct());
    JavaValues.appendRow(schema.struct(), batch, Row.of(new Object[values.size()]));
    JavaValues.appendRow(schema.struct(), batch, values);
    return batch;
  }
}
