package dev.thaw.cli.internal.input.sql;

import static org.assertj.core.api.Assertions.assertThat;

import dev.thaw.cli.internal.input.InputFolder;
import dev.thaw.cli.internal.input.ListedFile;
import dev.thaw.cli.internal.input.format.InputFormat;
import dev.thaw.cli.internal.input.value.ValueOptions;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.connector.file.src.FileSourceSplit;
import org.apache.flink.connector.file.src.reader.BulkFormat;
import org.apache.flink.connector.file.src.util.CheckpointedPosition;
import org.apache.flink.connector.file.src.util.RecordAndPosition;
import org.apache.flink.table.catalog.ObjectIdentifier;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.types.logical.IntType;
import org.apache.flink.table.types.logical.RowType;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class FileBulkFormatTest {
  @Test
  void aReaderRestoredAtAnyRowGoesOnWithTheNext(@TempDir Path folder) throws IOException {
    List<Integer> ids = IntStream.range(0, 600).boxed().toList();
    Files.write(folder.resolve("rows.csv"), ids.stream().map(String::valueOf).toList());
    RowType columns = RowType.of(new IntType());
    FileTable table =
        new FileTable(
            ObjectIdentifier.of("lake", "default", "f"),
            columns,
            new InputFolder(new org.apache.flink.core.fs.Path(folder.toUri()), null),
            new InputFormat(
                new ValueOptions("csv", Map.of(), ZoneOffset.UTC), columns, List.of(), null),
            new PartitionFolders(RowType.of(), "", ZoneOffset.UTC),
            null,
            null);
    ListedFile file = table.folder().list().get(0);
    FileBulkFormat rows = new FileBulkFormat(table, columns, List.of(), true, Long.MAX_VALUE);

    List<Integer> read = new ArrayList<>();
    FileSourceSplit split = OrderedFileSource.split(file);
    for (int count : new int[] {1, 255, 300, 44}) {
      try (BulkFormat.Reader<RowData> reader = rows.restoreReader(new Configuration(), split)) {
        BulkFormat.RecordIterator<RowData> batch = reader.readBatch();
        for (int left = count; left > 0; ) {
          RecordAndPosition<RowData> next = batch.next();
          if (next == null) {
            batch = reader.readBatch();
          } else {
            read.add(next.getRecord().getInt(0));
            split =
                split.updateWithCheckpointedPosition(
                    new CheckpointedPosition(next.getOffset(), next.getRecordSkipCount()));
            left--;
          }
        }
      }
    }
    assertThat(read).isEqualTo(ids);
  }
}
