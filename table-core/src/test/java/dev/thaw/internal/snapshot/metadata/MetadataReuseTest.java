package dev.thaw.internal.snapshot.metadata;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.thaw.error.CorruptFileException;
import dev.thaw.internal.TableAccess;
import dev.thaw.internal.base.json.Json;
import dev.thaw.row.Row;
import dev.thaw.table.Table;
import dev.thaw.testing.Warehouse;
import java.nio.file.Path;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Set;
import java.util.stream.LongStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class MetadataReuseTest {
  private TableMetadata known;
  private ObjectNode json;

  @BeforeEach
  void createTable(@TempDir Path folder) {
    Table table =
        Warehouse.newTable(folder, Warehouse.KEYLESS, "", "snapshots", "\"snapshots\":[{é}]");
    LongStream.range(0, 6).forEach(id -> Warehouse.insert(table, Row.of(id, "x")));
    known = TableAccess.handle(table).refresh();
    json = (ObjectNode) Json.parse(MetadataWriter.write(known));
  }

  private TableMetadata read(String text) {
    return MetadataReader.read("v9.metadata.json", text.getBytes(UTF_8), known);
  }

  @Test
  void takesOverUnchangedSnapshotsButNoChangedOne() {
    json.withArrayProperty("snapshots").remove(0);
    ((ObjectNode) json.get("snapshots").get(2).get("summary")).put("note", "é ] }");

    TableMetadata next = read(json.toString());

    assertThat(Json.parse(MetadataWriter.write(next))).isEqualTo(json);
    Set<StoredSnapshot> instances = Collections.newSetFromMap(new IdentityHashMap<>());
    instances.addAll(known.history().snapshots().values());
    assertThat(next.history().snapshots().values())
        .extracting(instances::contains)
        .containsExactly(false, true, false, true, true);
  }

  @Test
  void readsAnyLayoutOfTheSameJson() {
    ArrayNode snapshots = json.withArrayProperty("snapshots");
    snapshots.add(snapshots.remove(1));
    for (byte[] text :
        List.of(
            json.toPrettyString().getBytes(UTF_8),
            ("\uFEFF" + json).getBytes(UTF_8),
            json.toString().getBytes(java.nio.charset.StandardCharsets.UTF_16))) {
      assertThat(Json.parse(MetadataWriter.write(MetadataReader.read("f", text, known))))
          .isEqualTo(json);
    }
  }

  @Test
  void refusesAFileThatIsCutOrGarbledAnywhere() {
    String text = json.toString();
    for (int end = 0; end < text.length(); end += 7) {
      String cut = text.substring(0, end);
      assertThatThrownBy(() -> read(cut)).isInstanceOf(CorruptFileException.class);
    }
    for (String separator : List.of("}{", "},,{", "},7,{", "},]{")) {
      String garbled = text.replace("},{\"sequence-number", separator + "\"sequence-number");
      assertThatThrownBy(() -> read(garbled)).isInstanceOf(CorruptFileException.class);
    }
  }
}
