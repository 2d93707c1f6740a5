package dev.thaw.table;

import static dev.thaw.testing.Warehouse.KEYED;
import static dev.thaw.testing.Warehouse.deleteWhere;
import static dev.thaw.testing.Warehouse.files;
import static dev.thaw.testing.Warehouse.insert;
import static dev.thaw.testing.Warehouse.newTable;
import static dev.thaw.testing.Warehouse.rows;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.sun.management.ThreadMXBean;
import dev.thaw.catalog.TableLoader;
import dev.thaw.error.CorruptFileException;
import dev.thaw.error.ThawException;
import dev.thaw.error.UnsupportedFeatureException;
import dev.thaw.filter.Filter;
import dev.thaw.internal.base.json.Json;
import dev.thaw.internal.format.avro.LoadedFile;
import dev.thaw.io.InputFile;
import dev.thaw.io.Storage;
import dev.thaw.row.Row;
import dev.thaw.testing.Edits;
import dev.thaw.testing.Judge;
import dev.thaw.testing.Replay;
import dev.thaw.testing.WatchedStorage;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.zip.CRC32;
import org.apache.avro.file.DataFileReader;
import org.apache.avro.file.DataFileWriter;
import org.apache.avro.generic.GenericDatumWriter;
import org.apache.avro.generic.GenericRecord;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** Seeded damage to each file of a table, which is then read as a user would. */
@Timeout(value = 10, unit = TimeUnit.MINUTES, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class MutatedTableTest {
  private static final int ROUNDS = Integer.getInteger("thaw.mutations", 400);
  private static final ThreadMXBean THREADS = (ThreadMXBean) ManagementFactory.getThreadMXBean();
  private static final List<String> JSON_VALUES =
      List.of(
          "null",
          "-1",
          "0",
          "2147483647",
          "9223372036854775807",
          "1e99",
          "\"\"",
          "\"x\"",
          "true",
          "[]",
          "[1]",
          "{}",
          "[{}]");

  @TempDir Path folder;
  private final Random random = new Random(11);
  private Table table;
  private String location;
  private Map<Row, Long> rows;

  @BeforeEach
  void createTable() {
    table = newTable(folder, KEYED, "truncate(10, id)", "format-version", "3");
    insert(table, LongStream.range(0, 9).mapToObj(id -> Row.of(id, "v" + id % 3)).toList());
    insert(table, Row.of(1L, "new"));
    deleteWhere(table, Filter.in("id", List.of(2L, 5L)));
    table.refs().newTag("tag").create();
    location = table.location();
    rows = Replay.counts(Judge.rows(table));
  }

  @Test
  void aFileWithAChecksumFailsByNameOrGivesTheRightRows() throws IOException {
    List<Path> files = new ArrayList<>(Edits.manifests(table));
    files.add(Edits.manifestList(table));
    files.addAll(files(Path.of(location, "data")));

    for (int round = 0; round < 2 * ROUNDS; round++) {
      Path file = files.get(round % files.size());
      byte[] bytes = mutated(Files.readAllBytes(file), 0);
      try {
        assertThat(Replay.counts(read(file, bytes)))
            .as("round %d, %s", round, file)
            .isEqualTo(rows);
      } catch (CorruptFileException | UnsupportedFeatureException e) {
        assertThat(e).hasMessageContaining(file.toString());
      }
    }
  }

  @Test
  void anotherWritersManifestFailsWithAnErrorOfOurs() throws IOException {
    List<Path> files = new ArrayList<>(Edits.manifests(table));
    files.add(Edits.manifestList(table));

    for (Path file : files) {
      ByteArrayOutputStream plain = new ByteArrayOutputStream();
      int headerLength;
      try (DataFileReader<GenericRecord> in = Edits.open(file);
          DataFileWriter<GenericRecord> out = new DataFileWriter<>(new GenericDatumWriter<>())) {
        headerLength = (int) out.create(in.getSchema(), plain).sync();
        out.appendAllFrom(in, true);
      }
      assertThat(Replay.counts(read(file, plain.toByteArray()))).isEqualTo(rows);
      for (int round = 0; round < ROUNDS / 2; round++) {
        assertOnlyOurErrors(file, mutated(plain.toByteArray(), round % 4 == 0 ? 0 : headerLength));
      }
    }
  }

  @Test
  void metadataWithAnyValueReplacedFailsWithAnErrorOfOurs() throws IOException {
    Path file = Edits.metadataFile(table);
    byte[] whole = Files.readAllBytes(file);

    for (int round = 0; round < 2 * ROUNDS; round++) {
      JsonNode json = Json.parse(whole);
      List<Consumer<JsonNode>> places = new ArrayList<>();
      collectPlaces(json, places);
      places
          .get(random.nextInt(places.size()))
          .accept(Json.parse(JSON_VALUES.get(random.nextInt(JSON_VALUES.size()))));
      assertOnlyOurErrors(
          file, round % 4 == 0 ? mutated(whole, 0) : json.toString().getBytes(UTF_8));
    }
  }

  @Test
  void aMalformedDeletionVectorWithAValidChecksumFailsWithAnErrorOfOurs() throws IOException {
    Path file =
        files(folder).stream()
            .filter(path -> path.toString().endsWith(".puffin"))
            .findFirst()
            .orElseThrow();
    byte[] whole = Files.readAllBytes(file);
    int start = 2 * Integer.BYTES;
    int length = ByteBuffer.wrap(whole).getInt(Integer.BYTES);

    for (int round = 0; round < ROUNDS; round++) {
      byte[] vector = mutated(Arrays.copyOfRange(whole, start, start + length), Integer.BYTES);
      CRC32 checksum = new CRC32();
      checksum.update(vector);
      assertOnlyOurErrors(
          file,
          ByteBuffer.wrap(whole.clone())
              .put(start, vector)
              .putInt(start + length, (int) checksum.getValue())
              .array());
    }
  }

  private static void collectPlaces(JsonNode json, List<Consumer<JsonNode>> places) {
    if (json instanceof ObjectNode object) {
      object.fieldNames().forEachRemaining(name -> places.add(value -> object.set(name, value)));
    } else if (json instanceof ArrayNode array) {
      IntStream.range(0, array.size()).forEach(i -> places.add(value -> array.set(i, value)));
    }
    json.forEach(child -> collectPlaces(child, places));
  }

  /** Flips a bit, or overwrites a few bytes so that a length there becomes huge or arbitrary. */
  private byte[] mutated(byte[] whole, int from) {
    byte[] bytes = whole.clone();
    int at = from + random.nextInt(bytes.length - from);
    int kind = random.nextInt(3);
    if (kind == 0) {
      bytes[at] ^= (byte) (1 << random.nextInt(8));
    }
    for (int end = Math.min(bytes.length, at + 1 + random.nextInt(4)); kind > 0 && at < end; at++) {
      bytes[at] = (byte) (kind == 1 ? 0xFE : random.nextInt());
    }
    return bytes;
  }

  private void assertOnlyOurErrors(Path file, byte[] bytes) {
    try {
      assertThat(read(file, bytes)).hasSizeLessThan(20);
    } catch (ThawException e) {
      assertThat(e).hasMessageStartingWith("Table " + location);
    }
  }

  private List<Row> read(Path file, byte[] bytes) {
    Storage storage =
        new WatchedStorage() {
          @Override
          public InputFile open(String name) {
            return name.equals(file.toString()) ? new LoadedFile(name, bytes) : super.open(name);
          }
        };
    long allocated = THREADS.getCurrentThreadAllocatedBytes();
    try {
      return rows(TableLoader.fromLocation(location).withStorage(storage).load());
    } finally {
      assertThat(THREADS.getCurrentThreadAllocatedBytes() - allocated).isLessThan(64 << 20);
    }
  }
}
