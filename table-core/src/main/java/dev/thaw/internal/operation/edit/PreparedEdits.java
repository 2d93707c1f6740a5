package dev.thaw.internal.operation.edit;

import dev.thaw.internal.snapshot.manifest.ContentFile;
import dev.thaw.internal.write.files.WritePlan;
import dev.thaw.internal.write.files.WrittenFiles;
import dev.thaw.internal.write.files.WrittenFilesCodec;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.roaringbitmap.RoaringBitmap;

/**
 * The files and row removals that a statement's writers have prepared for its commit.
 *
 * @param hasNewKeys whether a row is inserted or has its key changed, so that keys must be checked
 */
public record PreparedEdits(List<FileEdit> files, WrittenFiles newRows, boolean hasNewKeys) {

  /** New rows as the sink writes them: with a key, they replace the rows that have it. */
  public static PreparedEdits ofUpserts(WrittenFiles written) {
    return new PreparedEdits(List.of(), written, false);
  }

  /** Combines the results of several writers. No two of them may edit the same file. */
  static PreparedEdits join(WritePlan plan, List<PreparedEdits> parts) {
    return new PreparedEdits(
        parts.stream().flatMap(part -> part.files.stream()).toList(),
        new WrittenFiles(
            plan.tableUuid(),
            plan.schema(),
            plan.spec(),
            parts.stream().flatMap(part -> part.newRows.files().stream()).toList()),
        parts.stream().anyMatch(part -> part.hasNewKeys));
  }

  /** The data files of the new and the updated rows. */
  Stream<ContentFile> newDataFiles() {
    return newRows.files().stream().filter(ContentFile::isData);
  }

  List<ContentFile> writtenFiles() {
    return Stream.concat(
            newRows.files().stream(), files.stream().flatMap(edit -> edit.newFiles().stream()))
        .toList();
  }

  /** These bytes pass between the tasks of one job, and are never stored. */
  public byte[] encode() {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (DataOutputStream out = new DataOutputStream(bytes)) {
      WrittenFilesCodec.write(
          new WrittenFiles(newRows.tableUuid(), newRows.schema(), newRows.spec(), writtenFiles()),
          out);
      out.writeInt(newRows.files().size());
      out.writeBoolean(hasNewKeys);
      out.writeInt(files.size());
      for (FileEdit edit : files) {
        out.writeUTF(edit.location());
        edit.removed().serialize(out);
        out.writeLong(edit.replacement() == null ? -1 : edit.replacement().sequence());
        out.writeInt(edit.newFiles().size());
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return bytes.toByteArray();
  }

  static PreparedEdits decode(byte[] bytes) {
    try (DataInputStream in = new DataInputStream(new ByteArrayInputStream(bytes))) {
      WrittenFiles all = WrittenFilesCodec.read(WrittenFilesCodec.VERSION, in);
      int next = in.readInt();
      WrittenFiles newRows =
          new WrittenFiles(all.tableUuid(), all.schema(), all.spec(), all.files().subList(0, next));
      boolean hasNewKeys = in.readBoolean();
      List<FileEdit> files = new ArrayList<>();
      for (int left = in.readInt(); left > 0; left--) {
        String location = in.readUTF();
        RoaringBitmap removed = new RoaringBitmap();
        removed.deserialize(in);
        long sequence = in.readLong();
        int end = next + in.readInt();
        files.add(
            new FileEdit(
                location,
                removed,
                sequence < 0
                    ? null
                    : new FileEdit.Replacement(all.files().subList(next, end), sequence)));
        next = end;
      }
      return new PreparedEdits(files, newRows, hasNewKeys);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
