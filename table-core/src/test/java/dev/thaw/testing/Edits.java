package dev.thaw.testing;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.thaw.catalog.TableLoader;
import dev.thaw.internal.TableAccess;
import dev.thaw.internal.base.json.Json;
import dev.thaw.io.Storage;
import dev.thaw.table.Table;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import org.apache.avro.file.DataFileReader;
import org.apache.avro.file.DataFileWriter;
import org.apache.avro.file.SeekableByteArrayInput;
import org.apache.avro.generic.GenericDatumReader;
import org.apache.avro.generic.GenericDatumWriter;
import org.apache.avro.generic.GenericRecord;

/** Changes a table's files in place, as another writer might have written them. */
public final class Edits {
  private Edits() {}

  public static Path metadataFile(Table table) {
    return Path.of(TableAccess.handle(table).refreshVersion().file());
  }

  public static Path manifestList(Table table) {
    return Path.of(TableAccess.handle(table).refresh().history().current().manifestList());
  }

  /** The current snapshot's manifests, newest first. */
  public static List<Path> manifests(Table table) {
    return TableAccess.handle(table)
        .manifests()
        .manifestsOf(TableAccess.handle(table).refresh().history().current())
        .stream()
        .map(manifest -> Path.of(manifest.location()))
        .toList();
  }

  /** Changes the current metadata file, and returns the table opened anew. */
  public static Table metadata(Table table, Consumer<ObjectNode> edit) throws IOException {
    String location = table.location();
    Path file = metadataFile(table);
    ObjectNode json = (ObjectNode) Json.parse(Files.readAllBytes(file));
    edit.accept(json);
    overwrite(file, json.toString().getBytes(UTF_8));
    return TableLoader.fromLocation(location).load();
  }

  public static DataFileReader<GenericRecord> open(Path avroFile) throws IOException {
    return new DataFileReader<>(
        new SeekableByteArrayInput(Files.readAllBytes(avroFile)), new GenericDatumReader<>());
  }

  /** Changes the text of a manifest's Avro schema, and the {@code data_file} of each entry. */
  public static void manifest(
      Path file, UnaryOperator<String> schemaEdit, Consumer<GenericRecord> edit)
      throws IOException {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (DataFileReader<GenericRecord> in = open(file);
        DataFileWriter<GenericRecord> out = new DataFileWriter<>(new GenericDatumWriter<>())) {
      in.getMetaKeys().stream()
          .filter(key -> !key.startsWith("avro."))
          .forEach(key -> out.setMeta(key, in.getMeta(key)));
      out.create(
          new org.apache.avro.Schema.Parser().parse(schemaEdit.apply(in.getSchema().toString())),
          bytes);
      for (GenericRecord entry : in) {
        edit.accept((GenericRecord) entry.get("data_file"));
        out.append(entry);
      }
    }
    overwrite(file, bytes.toByteArray());
  }

  public static void overwrite(Path file, byte[] content) {
    Storage.local().replace(file.toString(), content);
  }
}
