package dev.thaw.internal.write.files;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.thaw.internal.TableAccess;
import dev.thaw.internal.data.spill.Workspace;
import dev.thaw.internal.data.value.Bytes;
import dev.thaw.internal.data.value.JavaValues;
import dev.thaw.internal.snapshot.manifest.ContentFile;
import dev.thaw.internal.snapshot.manifest.FileMetrics;
import dev.thaw.internal.snapshot.manifest.Partition;
import dev.thaw.internal.snapshot.store.TableHandle;
import dev.thaw.internal.write.flush.ChangeWriter;
import dev.thaw.partition.PartitionSpec;
import dev.thaw.row.ChangeKind;
import dev.thaw.row.Row;
import dev.thaw.schema.Schema;
import dev.thaw.schema.Types;
import dev.thaw.testing.RandomRows;
import dev.thaw.testing.Warehouse;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.roaringbitmap.RoaringBitmap;

class WrittenFilesCodecTest {
  @TempDir Path folder;

  private static byte[] bytesOf(WrittenFiles written) throws IOException {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    WrittenFilesCodec.write(written, new DataOutputStream(bytes));
    return bytes.toByteArray();
  }

  private static WrittenFiles read(byte[] bytes) throws IOException {
    return WrittenFilesCodec.read(
        WrittenFilesCodec.VERSION, new DataInputStream(new ByteArrayInputStream(bytes)));
  }

  @Test
  void aFlushOfEveryTypeComesBackEqualAndACutOneFails() throws IOException {
    Schema schema = new Schema(0, RandomRows.allTypes().struct(), List.of(1));
    TableHandle table =
        TableAccess.handle(
            Warehouse.newTable(
                folder, schema, "opt_double, opt_decimal38, opt_string, days(opt_date)"));
    try (ChangeWriter writer =
        new ChangeWriter(
            table.storage(),
            WritePlan.of(table, table.refresh(), Map.of()),
            Workspace.standard())) {
      for (Row row : new RandomRows(1).rows(schema.struct(), 20)) {
        writer.write(
            ChangeKind.INSERT,
            row,
            (given, batch) -> JavaValues.appendRow(schema.struct(), batch, given));
      }
      WrittenFiles written = writer.flush();
      byte[] bytes = bytesOf(written);
      assertThat(written.files()).hasSizeGreaterThan(10);
      assertThat(read(bytes)).isEqualTo(written);
      assertThatThrownBy(() -> read(Arrays.copyOf(bytes, bytes.length - 1)))
          .isInstanceOf(EOFException.class);
    }
  }

  private static String hex(String json) {
    return HexFormat.of().formatHex(json.replace('\'', '"').getBytes(UTF_8));
  }

  /** Savepoints hold these bytes. */
  @Test
  void theBytesNeverChange() throws IOException {
    FileMetrics metrics =
        new FileMetrics(
            Map.of(), Map.of(1, 2L), Map.of(), Map.of(), Map.of(1, Bytes.utf8("a")), Map.of());
    WrittenFiles written =
        new WrittenFiles(
            "u",
            new Schema(3, Types.struct(), List.of()),
            new PartitionSpec(1, List.of()),
            List.of(
                new ContentFile(
                    ContentFile.Content.DATA,
                    "f",
                    "AVRO",
                    Partition.of(1, new Object[] {null, 1.0, BigDecimal.ONE}),
                    2,
                    9,
                    metrics,
                    List.of(7),
                    null,
                    ContentFile.Details.ofNewFile(List.of(4L)))));
    String version1 =
        String.join(
            "",
            "000175",
            "0000002b" + hex("{'type':'struct','fields':[],'schema-id':3}"),
            "00000019" + hex("{'spec-id':1,'fields':[]}"),
            "00000001",
            "000444415441" + "000166" + "00044156524f",
            "00000001" + "00000003" + "00" + "023ff0000000000000" + "03000131",
            "0000000000000002" + "0000000000000009",
            "00000000" + "0000000100000001010000000000000002" + "00000000" + "00000000",
            "0000000100000001040000000161" + "00000000",
            "0000000100000007" + "000000010000000000000004");
    DataInputStream stored =
        new DataInputStream(new ByteArrayInputStream(HexFormat.of().parseHex(version1)));
    assertThat(WrittenFilesCodec.read(1, stored))
        .isEqualTo(
            new WrittenFiles(
                "u", written.schema(), written.spec(), written.files(), List.of(), ""));
    assertThat(stored).isEmpty();

    WriterPart part =
        new WriterPart(
            "w",
            List.of("f"),
            true,
            List.of(),
            new WriterPart.Lookup(5L, List.of("g"), Map.of("h", RoaringBitmap.bitmapOf(6))),
            new WriterPart.Merge(true, "2", List.of(), List.of()));
    WrittenFiles lookedUp =
        new WrittenFiles(
            "u", written.schema(), written.spec(), written.files(), List.of(part), "r");
    String version2 =
        String.join(
            "",
            version1,
            "040000000172" + "00000001",
            "000177" + "00000001000166" + "01" + "00000000",
            "010000000000000005" + "00000001000167",
            "00000001000168" + "00000012" + "3a3000000100000000000000100000000600",
            "01" + "01" + "0000000132" + "00000000" + "00000000");
    assertThat(HexFormat.of().formatHex(bytesOf(lookedUp))).isEqualTo(version2);
    assertThat(read(HexFormat.of().parseHex(version2))).isEqualTo(lookedUp);
  }
}
