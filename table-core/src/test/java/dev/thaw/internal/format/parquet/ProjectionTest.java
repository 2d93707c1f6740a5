package dev.thaw.internal.format.parquet;

import static dev.thaw.internal.format.parquet.ParquetFiles.assertHolds;
import static dev.thaw.schema.Field.optional;
import static dev.thaw.schema.Field.required;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.thaw.error.CorruptFileException;
import dev.thaw.error.UnsupportedFeatureException;
import dev.thaw.internal.format.AbsentColumns;
import dev.thaw.internal.format.FileSummary;
import dev.thaw.internal.format.NameMapping;
import dev.thaw.internal.format.RowFileReader;
import dev.thaw.internal.format.parquet.read.ParquetReader;
import dev.thaw.io.Storage;
import dev.thaw.row.Row;
import dev.thaw.schema.Field;
import dev.thaw.schema.ListType;
import dev.thaw.schema.OpaqueType;
import dev.thaw.schema.StructType;
import dev.thaw.schema.Type;
import dev.thaw.schema.Types;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.apache.parquet.example.data.Group;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Finding requested fields in files of other shapes. */
class ProjectionTest {
  private static final Field X = optional("x", Types.INT).withId(10);
  private static final Field ADDED = new Field(99, "added", Types.INT, false, null, "7", null);

  @TempDir Path folder;

  private static StructType column(Type type) {
    return Types.struct(optional("v", type).withId(1));
  }

  private static Type listOf(Type element) {
    return new ListType(optional("element", element).withId(2));
  }

  private static List<Row> rowsOf(Object... values) {
    return Arrays.stream(values).map(value -> Row.of(value)).toList();
  }

  /** A null, an empty group, and a filled one. */
  private Path groups(String annotation, String content, Consumer<Group> fill) throws IOException {
    return ExampleFiles.write(
        folder,
        "optional group v (" + annotation + ") = 1 {" + content + "}",
        3,
        (row, i) -> {
          if (i == 1) {
            row.addGroup(0);
          } else if (i == 2) {
            fill.accept(row.addGroup(0));
          }
        });
  }

  @Test
  void readsLegacyLists() throws IOException {
    assertHolds(
        groups("LIST", "repeated int32 e;", list -> list.append("e", 1).append("e", 2)),
        column(listOf(Types.INT)),
        rowsOf(null, List.of(), List.of(1, 2)));
    assertHolds(
        groups(
            "LIST",
            "repeated group bag { optional int32 item; }",
            list -> list.addGroup(0).add(0, 1)),
        column(listOf(Types.INT)),
        rowsOf(null, List.of(), List.of(1)));
    for (String element :
        List.of(
            "array { required int32 x = 10; }",
            "v_tuple { required int32 x = 10; }",
            "e { required int32 x = 10; optional int32 y; }")) {
      assertHolds(
          groups("LIST", "repeated group " + element, list -> list.addGroup(0).add(0, 1)),
          column(listOf(Types.struct(X))),
          rowsOf(null, List.of(), List.of(Row.of(1))));
    }
    assertHolds(
        groups(
            "LIST",
            "repeated group array (LIST) { repeated int32 array; }",
            list -> {
              list.addGroup(0).append("array", 1).append("array", 2);
              list.addGroup(0);
            }),
        column(listOf(listOf(Types.INT))),
        rowsOf(null, List.of(), List.of(List.of(1, 2), List.of())));
  }

  @Test
  void readsLegacyMaps() throws IOException {
    StructType type = column(Types.map(Types.STRING, Types.INT));
    Consumer<Group> pair = map -> map.addGroup(0).append("k", "a").append("n", 1);
    for (String[] annotations :
        new String[][] {{"MAP", "(MAP_KEY_VALUE)"}, {"MAP_KEY_VALUE", ""}}) {
      assertHolds(
          groups(
              annotations[0],
              "repeated group map " + annotations[1] + " { required binary k; optional int32 n; }",
              pair),
          type,
          rowsOf(null, Map.of(), Map.of("a", 1)));
    }
    assertHolds(
        groups(
            "MAP",
            "repeated group map { required binary k; }",
            map -> map.addGroup(0).append("k", "a")),
        type,
        rowsOf(null, Map.of(), Collections.singletonMap("a", null)));
  }

  @Test
  void structsKeepTheirNullsWhenNoRequestedFieldIsStored() {
    Path file = folder.resolve("f");
    Field inner =
        optional("inner", new ListType(optional("element", Types.INT).withId(4))).withId(3);
    Row filled = Row.of(List.of(1, 2, 3));
    ParquetFiles.write(
        file,
        column(listOf(Types.struct(inner))),
        rowsOf(null, Arrays.asList(filled, null, Row.of((Object) null), filled), List.of()),
        Map.of());

    assertHolds(
        file,
        column(listOf(Types.struct(ADDED))),
        rowsOf(null, Arrays.asList(Row.of(7), null, Row.of(7), Row.of(7)), List.of()));
    assertHolds(
        file,
        column(listOf(Types.struct())),
        rowsOf(null, Arrays.asList(Row.of(), null, Row.of(), Row.of()), List.of()));
  }

  @Test
  void structsOfOnlyUnknownFieldsKeepTheirNullsAndCanBePromoted() {
    Path file = folder.resolve("f");
    List<Row> rows = rowsOf(null, Row.of((Object) null));

    FileSummary summary =
        ParquetFiles.write(file, column(Types.struct(X.withType(Types.UNKNOWN))), rows, Map.of());

    assertThat(summary.columns()).isEmpty();
    assertHolds(file, column(Types.struct(X.withType(Types.UNKNOWN))), rows);
    assertHolds(file, column(Types.struct(X.withType(Types.STRING))), rows);
  }

  @Test
  void readsNoColumnsRepeatedColumnsAndAbsentOnes() {
    Path file = folder.resolve("f");
    ParquetFiles.write(file, Types.struct(X), ParquetFiles.rows(5000, i -> Row.of(i)), Map.of());
    Field partition = required("p", Types.LONG).withId(50);

    assertHolds(file, Types.struct(), Collections.nCopies(5000, Row.of()));
    AbsentColumns absent = new AbsentColumns(file.toString(), Map.of(50, 3L));
    try (RowFileReader reader =
        ParquetReader.open(Storage.local().open(file.toString()), NameMapping.NONE, absent)) {
      ParquetFiles.assertReads(
          reader,
          Types.struct(X, ADDED, partition, X),
          ParquetFiles.rows(5000, i -> Row.of(i, 7, 3L, i)),
          ParquetFiles.all(5000));
      assertThat(reader.stores(X.id())).isTrue();
      assertThat(reader.stores(ADDED.id())).isFalse();
    }
  }

  @Test
  void aNullInARequiredFieldIsCorrupt() {
    Path file = folder.resolve("f");
    ParquetFiles.write(
        file, column(Types.struct(X)), rowsOf(Row.of(1), null, Row.of((Object) null)), Map.of());
    StructType strict = column(Types.struct(X.withRequired(true)));

    assertThat(ParquetFiles.read(file, strict, 2)).isEqualTo(rowsOf(Row.of(1), null));
    assertThatThrownBy(() -> ParquetFiles.read(file, strict, 3))
        .isInstanceOf(CorruptFileException.class)
        .hasMessageContaining("required column 'x'");
  }

  @Test
  void aFieldStoredUnderAnotherParentIsNotTakenForAbsent() throws IOException {
    Path file =
        ExampleFiles.write(
            folder,
            "optional group v { optional int32 x = 10; }",
            1,
            (row, i) -> row.addGroup(0).add(0, 4));

    assertThatThrownBy(() -> ParquetFiles.read(file, column(Types.struct(X)), 1))
        .isInstanceOf(CorruptFileException.class)
        .hasMessageContaining("field id 10");
  }

  private Path withoutIds() throws IOException {
    return ExampleFiles.write(
        folder,
        "required int32 a; optional group b (LIST) { repeated group bag { optional group item {"
            + " optional int32 x; } } }",
        1,
        (row, i) -> row.append("a", 1).addGroup("b").addGroup(0).addGroup(0).add(0, 2));
  }

  @Test
  void findsFieldsWithoutIdsThroughTheNameMapping() throws IOException {
    Path file = withoutIds();
    NameMapping mapping =
        NameMapping.parse(
            """
            [{"field-id": 1, "names": ["v", "b"], "fields": [
              {"field-id": 2, "names": ["element"], "fields": [{"field-id": 10, "names": ["x"]}]}]}]
            """);
    StructType type =
        Types.struct(
            optional("v", listOf(Types.struct(X, ADDED))).withId(1),
            optional("a", Types.INT).withId(5));

    try (RowFileReader reader =
        ParquetReader.open(
            Storage.local().open(file.toString()),
            mapping,
            new AbsentColumns(file.toString(), Map.of()))) {
      ParquetFiles.assertReads(
          reader, type, List.of(Row.of(List.of(Row.of(2, 7)), null)), ParquetFiles.all(1));
      assertThat(reader.stores(X.id())).isTrue();
    }
  }

  @Test
  void numbersColumnsByPositionWithoutAMapping() throws IOException {
    Path file = withoutIds();
    Field second = optional("second", listOf(Types.struct(X))).withId(2);

    assertHolds(
        file,
        Types.struct(second, optional("first", Types.INT).withId(1)),
        List.of(Row.of(List.of(Row.of(2)), 1)));
    assertThatThrownBy(
            () ->
                ParquetFiles.read(
                    file, Types.struct(second.withType(listOf(Types.struct(ADDED)))), 1))
        .isInstanceOf(UnsupportedFeatureException.class)
        .hasMessageContaining("schema.name-mapping.default");
  }

  @Test
  void refusesAVariantOnlyWhenItIsRequested() throws IOException {
    Path file =
        ExampleFiles.write(
            folder,
            "required int32 x = 10; optional group v = 1 { required binary metadata; required"
                + " binary value; }",
            1,
            (row, i) -> row.add(0, 4));

    assertHolds(file, Types.struct(X), rowsOf(4));
    assertThatThrownBy(() -> ParquetFiles.read(file, column(new OpaqueType("variant")), 1))
        .isInstanceOf(UnsupportedFeatureException.class)
        .hasMessageContainingAll("'v'", "variant");
  }
}
